// Lets the dynamic loader run natively, and finds the moment to take over: after the libraries are
// mapped and relocated, before any constructor. The program is relocated last, and its RELRO segment is
// then protected, so that mprotect is the sign. Without RELRO, the loader's setting of FS serves.
#include <asm/prctl.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include "tracer/process/fixed_layout.h"
#include "tracer/process/lifecycle.h"
#include "tracer/process/procfs.h"

enum { CODE_SELECTOR_64_BIT = 0x33 };

static uint64_t find_relro(const struct tracee_group *group)
{
	uint64_t headers = procfs_auxiliary(group->pid, AT_PHDR),
		 count = procfs_auxiliary(group->pid, AT_PHNUM);
	uint64_t bias = 0, relro = 0;
	Elf64_Phdr header;
	for (uint64_t at = 0;
	     at < count && memory_read(group->memory, headers + at * sizeof(header), &header, sizeof(header));
	     at++) {
		if (header.p_type == PT_PHDR)
			bias = headers - header.p_vaddr;
		if (header.p_type == PT_GNU_RELRO)
			relro = header.p_vaddr;
	}
	return relro ? bias + relro : 0;
}

void loading_begin(struct tracee *tracee)
{
	struct tracee_group *group = tracee->group;
	group->memory = procfs_open_memory(tracee->tid, O_RDWR);
	if (group->guardian->request->fragments)
		fixed_layout_start(tracee, group->memory); // the timed run reports a failure
	if (tracee_regs(tracee)->cs != CODE_SELECTOR_64_BIT || !procfs_auxiliary(group->pid, AT_BASE))
		return;
	group->program_relro = find_relro(group);
	mappings list = { 0 };
	ph_error_free(procfs_mappings(tracee->tid, &list));
	const struct mapping *loader = mappings_find(&list, tracee_regs(tracee)->rip);
	if (loader)
		group->loader_code = (struct byte_range){ loader->begin, loader->end };
	mappings_free(&list);
}

bool loading_is_over(struct tracee *tracee)
{
	struct tracee_group *group = tracee->group;
	const uint64_t *args = tracee->call.args;
	ph_addr pc = tracee_regs(tracee)->rip;
	if (!group->loader_code.end)
		return true;
	if (pc < group->loader_code.begin || pc > group->loader_code.end) {
		front_tell(group->guardian, MESSAGE_LOSS,
		           "process %d ran up to its first system call before tracing began", group->pid);
		return true;
	}
	if (group->program_relro)
		return tracee->call.number == SYS_mprotect && group->program_relro - args[0] < args[1];
	return tracee->call.number == SYS_arch_prctl && args[0] == ARCH_SET_FS;
}
