// Runs system calls in a stopped thread, with its signals blocked, and puts its registers and mask back.
// At every moment the thread would find its own way back if the guardian died: see stub.h.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tracer/process/driver.h"
#include "tracer/process/fixed_layout.h"
#include "tracer/process/procfs.h"
#include "tracer/process/stub.h"

enum { MAX_ERRNO = 4095, SETTLE_MICROSECONDS = 20 };

struct injection {
	struct tracee *tracee;
	struct user_regs_struct regs;
	uint64_t mask;
};

static bool wait_for_stop(struct tracee *tracee, struct stop *ret)
{
	struct pollfd child = { .fd = tracee->group->guardian->child_signals, .events = POLLIN };
	while (!stop_poll(tracee->tid, ret)) {
		struct signalfd_siginfo info;
		// A killed first thread is not reported until the others are reaped.
		if (poll(&child, 1, 100) > 0 ? read(child.fd, &info, sizeof(info)) < 0
		                             : procfs_is_dead(tracee->tid))
			return false;
	}
	return ret->kind == STOP_SYSTEM_CALL || ret->kind == STOP_PAUSED ||
	       (ret->kind == STOP_SIGNAL && ret->signal == SIGSTOP);
}

/** SIGSTOP cannot be blocked. It is let through, and takes hold of this thread afterwards. */
static void run_until(struct injection *injection, enum stop_kind wanted)
{
	struct stop stop = { .kind = STOP_GONE };
	while (!injection->tracee->dying && stop.kind != wanted) {
		int signal = stop.kind == STOP_SIGNAL ? stop.signal : 0;
		(wanted == STOP_PAUSED ? tracee_resume_to_pause : tracee_resume)(injection->tracee, signal);
		injection->tracee->dying |= !wait_for_stop(injection->tracee, &stop);
	}
	injection->tracee->group_stopped = stop.group_stopped;
}

/** The registers change before the mask does, and are put back after it, so that the stub covers both. */
static bool injection_begin(struct tracee *tracee, struct injection *ret)
{
	tracee_abort_restartable_sequence(
		tracee); // the kernel would forget it, on seeing the thread elsewhere
	*ret = (struct injection){ tracee, *tracee_regs(tracee), tracee_signal_mask(tracee) };
	if (!stub_write(tracee, ret->mask))
		return false;
	struct user_regs_struct *regs = tracee_regs_to_change(tracee);
	regs->rip = stub_address(tracee->group, stub_return);
	regs->orig_rax = -1;
	tracee_flush_regs(tracee);
	tracee_set_signal_mask(tracee, UINT64_MAX);
	return true;
}

/** Only a pause lies on the kernel's path that restarts an interrupted system call. */
static void injection_end(struct injection *injection)
{
	struct tracee *tracee = injection->tracee;
	run_until(injection, STOP_PAUSED);
	if (!tracee->dying) {
		tracee->at_event_stop = true;
		tracee_set_signal_mask(tracee, injection->mask);
		*tracee_regs_to_change(tracee) = injection->regs;
		tracee_flush_regs(tracee);
	}
	stub_erase(tracee->group);
}

/** Returns the result, or a negated errno value. */
static long call(struct injection *injection, const uint8_t *entry, long number, const uint64_t args[6])
{
	if (injection->tracee->dying)
		return -ESRCH;
	struct user_regs_struct *regs = tracee_regs_to_change(injection->tracee);
	regs->rip = stub_address(injection->tracee->group, entry);
	regs->orig_rax = -1;
	regs->rax = number;
	regs->rdi = args[0];
	regs->rsi = args[1];
	regs->rdx = args[2];
	regs->r10 = args[3];
	regs->r8 = args[4];
	regs->r9 = args[5];
	run_until(injection, STOP_SYSTEM_CALL);
	run_until(injection, STOP_SYSTEM_CALL);
	return injection->tracee->dying ? -ESRCH : (long)tracee_regs(injection->tracee)->rax;
}

/** Those that choose a descriptor, replace one or copy them all. */
static bool deals_in_descriptors(long number)
{
	static const long calls[] = { SYS_open,      SYS_openat,        SYS_openat2,       SYS_creat,
		                      SYS_dup,       SYS_dup2,          SYS_dup3,          SYS_fcntl,
		                      SYS_close,     SYS_close_range,   SYS_pipe,          SYS_pipe2,
		                      SYS_socket,    SYS_socketpair,    SYS_accept,        SYS_accept4,
		                      SYS_recvmsg,   SYS_eventfd2,      SYS_epoll_create1, SYS_timerfd_create,
		                      SYS_signalfd4, SYS_inotify_init1, SYS_memfd_create,  SYS_pidfd_open,
		                      SYS_fork,      SYS_vfork,         SYS_clone,         SYS_clone3 };
	for (size_t at = 0; at < ARRAY_LENGTH(calls); at++)
		if (calls[at] == number)
			return true;
	return false;
}

/**
 * Our descriptor must not meet the program's. No thread can begin a system call while we are busy here, so
 * only those under way matter; and one that sleeps has its descriptor already.
 */
static void let_descriptors_settle(const struct tracee *lent)
{
	u64_map_each(slot, &lent->group->guardian->tracees) {
		const struct tracee *other = slot->value;
		if (other != lent && other->group == lent->group && deals_in_descriptors(other->call.number))
			while (procfs_state(other->tid) == 'R')
				usleep(SETTLE_MICROSECONDS);
	}
}

static struct ph_error *share_file(struct injection *injection, long *their_fd, size_t file_size, int *fd_ret)
{
	char path[64], name[sizeof(INJECTED_PATH)] = "";
	snprintf(path, sizeof(path), "/proc/%d/fd/%ld", injection->tracee->tid, *their_fd);
	// An io_uring, or a process that shares the table, could still have put a file of its own there.
	if (readlink(path, name, sizeof(name) - 1) >= 0 && strcmp(name, INJECTED_PATH) != 0) {
		*their_fd = -1;
		return ph_error_new("the target took over the descriptor of the shared memory");
	}
	*fd_ret = open(path, O_RDWR | O_CLOEXEC);
	if (*fd_ret < 0 || ftruncate(*fd_ret, (off_t)file_size) != 0)
		return ph_error_os(errno, "cannot share memory with the target");
	return NULL;
}

static struct ph_error *map_file(struct injection *injection, long their_fd, ph_addr *address, size_t size,
                                 int protection)
{
	int flags = MAP_SHARED | (*address ? MAP_FIXED_NOREPLACE : 0);
	long mapped = call(injection, stub_holding, SYS_mmap,
	                   (uint64_t[6]){ *address, size, protection, flags, their_fd });
	if (mapped < 0 && mapped >= -MAX_ERRNO)
		return ph_error_os((int)-mapped, "cannot map shared memory into the target");
	*address = mapped;
	vec_push(&injection->tracee->group->injected, (struct byte_range){ *address, *address + size });
	call(injection, stub_holding, SYS_madvise,
	     (uint64_t[6]){ *address, size, MADV_DONTFORK, 0, their_fd });
	return NULL;
}

struct ph_error *inject_mapping(struct tracee *tracee, ph_addr *address, size_t size, size_t file_size,
                                int protection, int *fd_ret)
{
	*fd_ret = -1;
	if (!*address && tracee->group->guardian->request->fragments)
		*address = fixed_layout_place(tracee);
	let_descriptors_settle(tracee);
	struct injection injection;
	if (!injection_begin(tracee, &injection))
		return ph_error_new(
			"the target has no padding after its code, from which to make system calls");
	long their_fd = call(&injection, stub_opening, SYS_memfd_create,
	                     (uint64_t[6]){ stub_address(tracee->group, stub_name), MFD_CLOEXEC });
	struct ph_error *err =
		their_fd < 0 ? ph_error_os((int)-their_fd, "cannot create shared memory in the target")
			     : share_file(&injection, &their_fd, file_size, fd_ret);
	if (!err)
		err = map_file(&injection, their_fd, address, size, protection);
	if (their_fd >= 0)
		call(&injection, stub_plain, SYS_close, (uint64_t[6]){ their_fd });
	injection_end(&injection);
	if (err && *fd_ret >= 0)
		close(*fd_ret);
	return err;
}

void inject_unmap_all(struct tracee *tracee)
{
	struct tracee_group *group = tracee->group;
	struct injection injection;
	if (!group->injected.count || !injection_begin(tracee, &injection))
		return;
	vec_each(range, &group->injected)
		call(&injection, stub_plain, SYS_munmap,
		     (uint64_t[6]){ range->begin, range->end - range->begin });
	injection_end(&injection);
	group->injected.count = 0;
}
