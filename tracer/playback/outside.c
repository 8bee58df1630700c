#include "tracer/playback/outside.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "tracer/playback/digest.h"
#include "tracer/playback/system_call_kinds.h"
#include "tracer/process/procfs.h"

/** Takes over `deed`. */
static void obstruct(struct outside *outside, char *deed)
{
	if (outside->obstacle)
		free(deed);
	else
		outside->obstacle = deed;
}

static bool opens_file(long number)
{
	return number == SYS_openat || number == SYS_open || number == SYS_creat;
}

static bool reads_file(long number)
{
	return number == SYS_read || number == SYS_readv || number == SYS_pread64 || number == SYS_preadv;
}

/** These describe the machine, and differ from run to run as a clock does. */
static bool is_machine_state(const char *link, const char *path)
{
	struct statfs system;
	return strcmp(path, "/etc/ld.so.cache") == 0 ||
	       (statfs(link, &system) == 0 &&
	        (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
	         system.f_type == CGROUP2_SUPER_MAGIC));
}

static bool is_after(const struct timespec *time, const struct timespec *limit)
{
	return time->tv_sec != limit->tv_sec ? time->tv_sec > limit->tv_sec : time->tv_nsec > limit->tv_nsec;
}

/** A time in the future comes from another machine's clock. */
static bool has_changed(const struct outside *outside, const struct stat *status)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return outside->unchanged_since.tv_sec && is_after(&status->st_mtim, &outside->unchanged_since) &&
	       !is_after(&status->st_mtim, &now);
}

static uint64_t file_key(const struct stat *status)
{
	return u64_mix(status->st_dev) + status->st_ino;
}

static void note_file(struct outside *outside, const char *link, const char *path, const struct stat *status)
{
	struct play_file file = { .step = outside->step };
	bool is_blank = S_ISCHR(status->st_mode) &&
	                (status->st_rdev == makedev(1, 3) || status->st_rdev == makedev(1, 5));
	if (is_blank || u64_map_get(&outside->own_files, file_key(status)) || is_machine_state(link, path))
		return;
	struct ph_error *err = S_ISREG(status->st_mode) ? digest_of_file(link, &file.digest) : NULL;
	if (err || !S_ISREG(status->st_mode))
		obstruct(outside, ph_format("the program reads %s, whose content cannot be checked", path));
	else if (has_changed(outside, status))
		obstruct(outside,
		         ph_format("the program reads %s, which was changed during the recording", path));
	file.path = ph_strdup(path);
	vec_push(&outside->files, file);
	ph_error_free(err);
}

static void note_reading(struct outside *outside, const struct replica *replica, int fd)
{
	char link[64], path[PATH_MAX] = "";
	struct stat status;
	if (fd == STDIN_FILENO && !outside->has_replaced_input) {
		outside->reads_input = true;
		return;
	}
	if (u64_map_get(&outside->known_descriptors, fd))
		return;
	u64_map_put(&outside->known_descriptors, fd, outside);
	snprintf(link, sizeof(link), "/proc/%d/fd/%d", replica->stopped->tracee.tid, fd);
	if (stat(link, &status) == 0 && readlink(link, path, sizeof(path) - 1) > 0)
		note_file(outside, link, stand_ins_path(&outside->stand_ins, &status) ?: path, &status);
}

/** The allocator and mkstemp ask for one word, which no result depends on. */
static bool is_library_randomness(const uint64_t *args)
{
	return args[1] == sizeof(uint64_t) && args[2] == GRND_NONBLOCK;
}

static struct ph_error *enter_uncontained(struct outside *outside, struct replica *replica, long number)
{
	struct tracee *tracee = &replica->stopped->tracee;
	if (opens_file(number))
		return outside->is_muted ? stand_ins_redirect(&outside->stand_ins, replica) : NULL;
	if (system_call_changes_files(number)) {
		if ((tracee->call.cancelled = outside->is_muted))
			tracee_regs_to_change(tracee)->orig_rax = -1;
		return NULL;
	}
	uint64_t flags = number == SYS_clone ? tracee->call.args[0] : 0;
	if (number == SYS_clone3)
		memory_read(replica->memory, tracee->call.args[0], &flags, sizeof(flags));
	if (flags & CLONE_THREAD) {
		obstruct(outside, ph_strdup("the program has several threads"));
		return NULL;
	}
	if (number == SYS_clone || number == SYS_clone3 || number == SYS_fork || number == SYS_vfork ||
	    number == SYS_execve)
		return ph_error_new("the program starts another process");
	return number == SYS_socket
	               ? ph_error_new("the program opens a socket")
	               : ph_error_new("the program makes system call %ld, whose effects cannot be undone",
	                              number);
}

struct ph_error *outside_enter(struct outside *outside, struct replica *replica)
{
	long number = replica->stopped->tracee.call.number;
	const uint64_t *args = replica->stopped->tracee.call.args;
	if (reads_file(number))
		note_reading(outside, replica, (int)args[0]);
	else if (number == SYS_mmap && !(args[3] & MAP_ANONYMOUS))
		note_reading(outside, replica, (int)args[4]);
	else if (number == SYS_getrandom && !is_library_randomness(args))
		obstruct(outside, ph_strdup("the program takes random numbers from the kernel"));
	return system_call_is_contained(replica->pid, number, args)
	               ? NULL
	               : enter_uncontained(outside, replica, number);
}

static XXH3_state_t *output_state(struct outside *outside, enum output_kind kind)
{
	if (!outside->outputs[kind]) {
		if (!(outside->outputs[kind] = XXH3_createState()))
			ph_out_of_memory();
		XXH3_64bits_reset(outside->outputs[kind]);
	}
	return outside->outputs[kind];
}

static void digest_output(struct outside *outside, const struct replica *replica, uint64_t size)
{
	const struct tracee *tracee = &replica->stopped->tracee;
	const uint64_t *args = tracee->call.args;
	bool is_vector = tracee->call.number == SYS_writev || tracee->call.number == SYS_pwritev;
	struct iovec part = { (void *)args[1], size };
	if ((!is_vector && tracee->call.number != SYS_write && tracee->call.number != SYS_pwrite64) ||
	    (int)args[0] == STDERR_FILENO)
		return;
	for (uint64_t at = args[1];
	     size && (!is_vector || memory_read(replica->memory, at, &part, sizeof(part)));
	     at += sizeof(part)) {
		size_t count = ph_min(size, part.iov_len);
		void *bytes = ph_calloc(count + 1, 1);
		memory_read(replica->memory, (uintptr_t)part.iov_base, bytes, count);
		XXH3_64bits_update(
			output_state(outside, (int)args[0] == STDOUT_FILENO ? OUTPUT_STANDARD : OUTPUT_FILES),
			bytes, count);
		free(bytes);
		size -= count;
	}
}

/** What the program reads back from a file that it began afresh is no input. */
static void note_opened(struct outside *outside, const struct tracee *tracee, long fd)
{
	char link[64];
	struct stat status;
	uint64_t flags = tracee->call.number == SYS_creat
	                         ? O_TRUNC
	                         : tracee->call.args[1 + (tracee->call.number == SYS_openat)];
	snprintf(link, sizeof(link), "/proc/%d/fd/%ld", tracee->tid, fd);
	if (flags & (O_TRUNC | O_EXCL) && stat(link, &status) == 0 && S_ISREG(status.st_mode) &&
	    !status.st_size)
		u64_map_put(&outside->own_files, file_key(&status), outside);
}

void outside_leave(struct outside *outside, struct replica *replica)
{
	const struct tracee *tracee = &replica->stopped->tracee;
	long number = tracee->call.number, result = (long)replica_regs(replica)->rax;
	int fd = (int)tracee->call.args[number == SYS_dup2 || number == SYS_dup3];
	if (tracee->call.cancelled)
		replica_regs_to_change(replica)->rax = 0;
	if (opens_file(number) && outside->is_muted)
		stand_ins_restore(replica);
	if (opens_file(number) && result >= 0)
		note_opened(outside, tracee, result);
	if (number == SYS_close || number == SYS_dup2 || number == SYS_dup3) {
		u64_map_remove(&outside->known_descriptors, fd);
		outside->has_replaced_input |= fd == STDIN_FILENO;
	}
	if (result == -EBADF && fd > STDERR_FILENO &&
	    (reads_file(number) || number == SYS_write || number == SYS_writev))
		obstruct(outside, ph_format("the program uses descriptor %d, which it did not open", fd));
	outside->reads_input_to_end |=
		reads_file(number) && fd == STDIN_FILENO && !result && !outside->has_replaced_input;
	if (outside->digests_output && result > 0)
		digest_output(outside, replica, result);
}

void outside_signal(struct outside *outside, const struct replica *replica)
{
	int signal = replica->stopped->signal;
	if (procfs_status_number(replica->pid, "SigCgt", 16) >> (signal - 1) & 1)
		obstruct(outside, ph_format("the program handles a signal (%s)", strsignal(signal)));
}

uint64_t outside_output_digest(struct outside *outside, enum output_kind kind)
{
	return XXH3_64bits_digest(output_state(outside, kind));
}

void outside_free(struct outside *outside)
{
	for (size_t kind = 0; kind < OUTPUT_KINDS; kind++)
		XXH3_freeState(outside->outputs[kind]);
	play_files_free(&outside->files);
	stand_ins_free(&outside->stand_ins);
	u64_map_free(&outside->known_descriptors, NULL);
	u64_map_free(&outside->own_files, NULL);
	free(outside->obstacle);
}
