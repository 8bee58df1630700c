// What the program's system calls do to its mappings: code that changes, memory that gets a second address,
// and room that the engine stands in the way of.
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/text.h"
#include "tracer/process/lifecycle.h"
#include "tracer/process/procfs.h"

enum { PAGE_BYTES = 4096, DONTNEED_LOCKED = 24, GUARD_INSTALL = 102 };

static const struct byte_range everywhere = { 0, UINT64_MAX };

static bool overlap(struct byte_range a, struct byte_range b)
{
	return a.begin < b.end && b.begin < a.end;
}

static bool discards_pages(uint64_t advice)
{
	return advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE ||
	       advice == DONTNEED_LOCKED || advice == GUARD_INSTALL;
}

/** The ranges whose mapping or contents the call would change. */
static size_t remapped_ranges(const struct tracee *tracee, struct byte_range ret[2])
{
	const uint64_t *args = tracee->call.args;
	ret[0] = (struct byte_range){ args[0], args[0] + args[1] };
	switch (tracee->call.number) {
	case SYS_mmap:
		return (args[3] & (MAP_FIXED | MAP_FIXED_NOREPLACE)) != 0;
	case SYS_mremap:
		ret[1] = (struct byte_range){ args[4], args[4] + args[2] };
		return args[3] & MREMAP_FIXED ? 2 : 1;
	case SYS_madvise:
		return discards_pages(args[2]);
	case SYS_munmap:
	case SYS_remap_file_pages:
	case SYS_mprotect:
	case SYS_pkey_mprotect:
		return 1;
	default:
		return 0;
	}
}

bool mappings_wanted_by_call(const struct tracee *tracee)
{
	struct byte_range ranges[2];
	for (size_t count = remapped_ranges(tracee, ranges); count-- > 0;)
		vec_each(injected, &tracee->group->injected)
			if (overlap(ranges[count], *injected))
				return true;
	return false;
}

/** How much the call would add to the address space. */
static uint64_t bytes_wanted(const struct tracee *tracee)
{
	const uint64_t *args = tracee->call.args;
	uint64_t program_break = tracee->group->program_break;
	switch (tracee->call.number) {
	case SYS_mmap:
		return args[1];
	case SYS_mremap:
		return args[2] > args[1] ? args[2] - args[1] : 0;
	case SYS_brk:
		return program_break && args[0] > program_break ? args[0] - program_break : 0;
	default:
		return 0;
	}
}

bool mappings_exhaust_limit(const struct tracee *tracee)
{
	uint64_t wanted = bytes_wanted(tracee), ours = 0;
	struct rlimit limit;
	if (!wanted || prlimit(tracee->tid, RLIMIT_AS, NULL, &limit) != 0 ||
	    limit.rlim_cur == RLIM_INFINITY || wanted > limit.rlim_cur)
		return false;
	vec_each(injected, &tracee->group->injected)
		ours += injected->end - injected->begin;
	uint64_t total = procfs_status_number(tracee->tid, "VmSize", 10) * 1024 + wanted;
	return total + PAGE_BYTES > limit.rlim_cur && total - ours <= limit.rlim_cur;
}

void group_note_code(struct tracee *tracee, const struct reply *reply)
{
	struct tracee_group *group = tracee->group;
	if (reply->code_begin == reply->code_end)
		return;
	vec_each(code, &group->code)
		if (code->range.begin == reply->code_begin && code->range.end == reply->code_end)
			return;
	vec_push(&group->code,
	         (struct known_code){ { reply->code_begin, reply->code_end }, reply->code_inode });
}

static void report_changed_code(struct tracee *tracee, struct byte_range range)
{
	struct tracee_group *group = tracee->group;
	bool is_known = false;
	for (size_t at = group->code.count; at-- > 0;) {
		struct byte_range code = group->code.items[at].range;
		is_known |= overlap(range, code);
		if (range.begin <= code.begin && code.end <= range.end)
			vec_remove(&group->code, at);
	}
	if (!is_known)
		return;
	front_ask(tracee,
	          &(struct message){ .kind = MESSAGE_CODE_CHANGED,
	                             .address = range.begin,
	                             .size = range.end - range.begin },
	          -1);
	if (group->driver->code_changed)
		group->driver->code_changed(group);
}

/** The descriptor whose file the call writes, or could write from now on; else -1. */
static int written_descriptor(const struct tracee *tracee)
{
	const uint64_t *args = tracee->call.args;
	switch (tracee->call.number) {
	case SYS_write:
	case SYS_writev:
	case SYS_pwrite64:
	case SYS_pwritev:
	case SYS_pwritev2:
	case SYS_sendfile:
	case SYS_ftruncate:
	case SYS_fallocate:
		return (int)args[0];
	case SYS_splice:
	case SYS_copy_file_range:
		return (int)args[2];
	case SYS_mmap:
		return args[3] & MAP_SHARED && !(args[3] & MAP_ANONYMOUS) ? (int)args[4] : -1;
	default:
		return -1;
	}
}

static bool is_process_memory(const char *link)
{
	char path[64] = "";
	return readlink(link, path, sizeof(path) - 1) > 0 && starts_with(path, "/proc/") &&
	       strcmp(strrchr(path, '/'), "/mem") == 0;
}

/** A private mapping shows its file's later contents too. */
static bool writes_code(const struct tracee *tracee)
{
	int fd = written_descriptor(tracee);
	if (fd <= STDERR_FILENO)
		return false;
	char link[64];
	struct stat file;
	snprintf(link, sizeof(link), "/proc/%d/fd/%d", tracee->tid, fd);
	if (stat(link, &file) != 0 || !S_ISREG(file.st_mode))
		return false;
	vec_each(code, &tracee->group->code)
		if (code->inode == file.st_ino)
			return true;
	return !file.st_size && is_process_memory(link);
}

/** Since Linux 6.13, a process can give itself any advice in this way. */
static bool discards_listed_pages(const struct tracee *tracee)
{
	return tracee->call.number == SYS_process_madvise && discards_pages(tracee->call.args[3]);
}

void mappings_check_aliases(struct tracee *tracee)
{
	struct tracee_group *group = tracee->group;
	const struct trace_request *request = group->guardian->request;
	if (group->has_aliases || !(request->finds_loops || request->fragments))
		return;
	mappings list = { 0 };
	ph_error_free(procfs_mappings(tracee->tid, &list));
	vec_each(mapping, &list) {
		if (!mapping->shared || !mapping->writable || group->has_aliases ||
		    !mappings_find_alias(&list, mapping, false))
			continue;
		group->has_aliases = true;
		front_tell(group->guardian, MESSAGE_LOSS,
		           "process %d maps part of %s at two addresses; a dependence from one to the other "
		           "cannot be seen",
		           group->pid, mapping->path);
	}
	mappings_free(&list);
}

static bool may_make_alias(const struct tracee *tracee)
{
	const uint64_t *args = tracee->call.args;
	long number = tracee->call.number;
	return number == SYS_shmat || number == SYS_remap_file_pages || (number == SYS_mremap && !args[1]) ||
	       (number == SYS_mmap && !(args[3] & MAP_ANONYMOUS)) ||
	       ((number == SYS_mprotect || number == SYS_pkey_mprotect) && args[2] & PROT_WRITE);
}

void mappings_follow_call(struct tracee *tracee)
{
	struct byte_range ranges[2];
	for (size_t count = remapped_ranges(tracee, ranges); count-- > 0;)
		report_changed_code(tracee, ranges[count]);
	if (writes_code(tracee) || discards_listed_pages(tracee))
		report_changed_code(tracee, everywhere);
	if (may_make_alias(tracee))
		mappings_check_aliases(tracee);
}
