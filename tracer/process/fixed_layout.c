#include "tracer/process/fixed_layout.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tracer/process/arena.h"
#include "tracer/process/procfs.h"

// Together below the 128 KiB of stack that the kernel maps at first.
enum { ENVIRONMENT_ROOM = 96 << 10, POINTER_ROOM = 24 << 10 };
enum { BLOCK_BYTES = 4096, MOST_START_BYTES = 16 << 20 };

#define FAR_FROM_EVERYTHING (UINT64_C(1) << 44)

void fixed_layout_prepare(void)
{
	personality(personality(UINT32_MAX) | ADDR_NO_RANDOMIZE);
	// Else the first call through each slot would write to it, unseen.
	setenv("LD_BIND_NOW", "1", true);
}

/** Without the vDSO, reading a clock is a system call, which can be seen. Returns the end of the vector. */
static uint64_t *hide_vdso(uint64_t *start)
{
	uint64_t *at = start + 1 + *start + 1;
	while (*at++)
		continue;
	for (; *at != AT_NULL; at += 2)
		if (*at == AT_SYSINFO_EHDR)
			*at = AT_IGNORE;
	return at + 2;
}

/**
 * `start` is a copy of the stack: the count and pointers, and above them the strings. The program's name
 * stays where it is, like the environment, so that it may be spelt in any way.
 */
static bool move_start(struct tracee *tracee, int memory, uint64_t *start, ph_addr sp)
{
	size_t count = *start, pointer_bytes = (hide_vdso(start) - start) * sizeof(*start);
	if (!count)
		return false;
	const char *name = (char *)start + (start[1] - sp), *last = (char *)start + (start[count] - sp);
	const char *first = name + strlen(name) + 1;
	size_t text_bytes = last + strlen(last) + 1 - first;
	uint64_t text = STACK_TOP - ENVIRONMENT_ROOM - text_bytes;
	ph_addr new_sp = (text - count * sizeof(*start) - POINTER_ROOM) & -UINT64_C(16);
	if (new_sp + pointer_bytes > text || sp + pointer_bytes < text + text_bytes)
		return false;
	for (size_t at = count; at > 1; at--)
		start[at] += text - start[2];
	if (!memory_write(memory, new_sp, start, pointer_bytes) ||
	    !memory_write(memory, text, first, text_bytes))
		return false;
	tracee_regs_to_change(tracee)->rsp = new_sp;
	return true;
}

bool fixed_layout_start(struct tracee *tracee, int memory)
{
	uint64_t sp = tracee_regs(tracee)->rsp, size = STACK_TOP - sp;
	if (size > MOST_START_BYTES)
		return false;
	uint64_t *start = ph_calloc(size + 1, 1);
	bool has_fixed_layout = memory_read(memory, sp, start, size) && move_start(tracee, memory, start, sp);
	free(start);
	return has_fixed_layout;
}

/** Libraries size their buffers by these, and with them all that is allocated later would move. */
static void fixed_layout_status(int memory, int fd, ph_addr address, bool input_is_file)
{
	struct stat status;
	if (!memory_read(memory, address, &status, sizeof(status)))
		return;
	status.st_blksize = BLOCK_BYTES;
	bool is_stream = fd == STDOUT_FILENO || fd == STDERR_FILENO || (fd == STDIN_FILENO && !input_is_file);
	if (is_stream && S_ISREG(status.st_mode)) {
		status.st_mode ^= S_IFREG ^ S_IFIFO;
		status.st_size = 0;
	}
	memory_write(memory, address, &status, sizeof(status));
}

void fixed_layout_system_call(struct tracee *tracee, int memory, bool input_is_file)
{
	const uint64_t *args = tracee->call.args;
	long number = tracee->call.number;
	int fd = (int)args[0];
	if ((number != SYS_fstat && number != SYS_newfstatat && number != SYS_ioctl) ||
	    tracee_regs(tracee)->rax)
		return;
	if (number == SYS_fstat)
		fixed_layout_status(memory, fd, args[1], input_is_file);
	else if (number == SYS_newfstatat && args[3] & AT_EMPTY_PATH)
		fixed_layout_status(memory, fd, args[2], input_is_file);
	else if (number == SYS_ioctl && (uint32_t)args[1] == TCGETS && fd <= STDERR_FILENO)
		tracee_regs_to_change(tracee)->rax = -ENOTTY;
}

/** The kernel maps nothing above the loader, and the first arena will fill the gap that this leaves. */
static uint64_t place_above_loader(const struct tracee *tracee)
{
	mappings list = { 0 };
	uint64_t end = procfs_auxiliary(tracee->group->pid, AT_BASE), above = 0;
	ph_error_free(procfs_mappings(tracee->tid, &list));
	vec_each(mapping, &list)
		if (end && !above && mapping->end > end) {
			if (mapping->begin - end < ARENA_CODE_BYTES)
				end = mapping->end;
			else
				above = mapping->begin;
		}
	mappings_free(&list);
	return above > end + 2 * (uint64_t)ARENA_CODE_BYTES ? end + ARENA_CODE_BYTES : 0;
}

uint64_t fixed_layout_place(const struct tracee *tracee)
{
	uint64_t place = FAR_FROM_EVERYTHING;
	vec_each(range, &tracee->group->injected)
		place += (range->end - range->begin + SEGMENT_BYTES - 1) & -(uint64_t)SEGMENT_BYTES;
	return tracee->group->injected.count ? place : place_above_loader(tracee) ?: place;
}
