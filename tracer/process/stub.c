#include "tracer/process/stub.h"

#include <sys/syscall.h>

#include "tracer/process/procfs.h"

enum { STUB_CODE_BYTES = 144, PAGE_BYTES = 4096, RESTART_FROM_BLOCK = 516 /* ERESTART_RESTARTBLOCK */ };

extern const uint8_t stub_begin[];

struct stub {
	uint64_t margin[3]; // the padding's first zeros may belong to what comes before it
	uint8_t code[STUB_CODE_BYTES];
	struct saved_thread {
		uint64_t mask, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11;
		ph_addr rip;
	} saved;
};

static const struct stub blank;

static bool read_stub(const struct tracee_group *group, ph_addr address, struct stub *ret)
{
	return address && memory_read(group->memory, address, ret, sizeof(*ret));
}

static bool is_blank(const struct tracee_group *group, ph_addr address)
{
	struct stub stub;
	return read_stub(group, address, &stub) && memcmp(&stub, &blank, sizeof(stub)) == 0;
}

/** Passes over the stubs of killed guardians, since a signal handler may still return to one. */
static uint64_t find_room_in(const struct tracee_group *group, const struct mapping *mapping)
{
	struct stub stub;
	uint64_t at = mapping->end - sizeof(stub);
	while (at > mapping->end - PAGE_BYTES && read_stub(group, at, &stub) &&
	       memcmp(stub.code, stub_begin, sizeof(stub.code)) == 0)
		at -= sizeof(stub);
	return is_blank(group, at) ? at : 0;
}

static uint64_t find_room(const struct tracee *tracee)
{
	uint64_t room = 0;
	mappings list = { 0 };
	ph_error_free(procfs_mappings(tracee->tid, &list));
	// The vDSO first: it stays, and is not the program's.
	for (int want_vdso = 1; want_vdso >= 0; want_vdso--)
		vec_each(mapping, &list)
			if (!room && mapping->readable && mapping->executable && !mapping->writable &&
			    !mapping->shared &&
			    (want_vdso ? strcmp(mapping->path, "[vdso]") == 0 : mapping->inode != 0))
				room = find_room_in(tracee->group, mapping);
	mappings_free(&list);
	return room;
}

static struct saved_thread save_thread(struct tracee *tracee, uint64_t mask)
{
	const struct user_regs_struct *regs = tracee_regs(tracee);
	struct saved_thread saved = { mask,     regs->rax, regs->rcx, regs->rdx, regs->rsi, regs->rdi,
		                      regs->r8, regs->r9,  regs->r10, regs->r11, regs->rip };
	if (tracee_will_restart(tracee)) { // as the kernel would
		saved.rax = (long)regs->rax == -RESTART_FROM_BLOCK ? SYS_restart_syscall : regs->orig_rax;
		saved.rip -= SYSCALL_LENGTH;
	}
	return saved;
}

bool stub_write(struct tracee *tracee, uint64_t mask)
{
	struct tracee_group *group = tracee->group;
	if (!is_blank(group, group->stub))
		group->stub = find_room(tracee);
	struct stub stub = { .saved = save_thread(tracee, mask) };
	memcpy(stub.code, stub_begin, sizeof(stub.code));
	return group->stub && memory_write(group->memory, group->stub, &stub, sizeof(stub));
}

void stub_erase(const struct tracee_group *group)
{
	memory_write(group->memory, group->stub, &blank, sizeof(blank));
}

ph_addr stub_address(const struct tracee_group *group, const uint8_t *label)
{
	return group->stub + offsetof(struct stub, code) + ((uintptr_t)label - (uintptr_t)stub_begin);
}
