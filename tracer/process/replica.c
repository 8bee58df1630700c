#include "tracer/process/replica.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tracer/process/fixed_layout.h"
#include "tracer/process/guardian.h"
#include "tracer/process/procfs.h"

enum { INT3 = 0xcc, MOST_DESCRIPTORS = 1 << 16 };

/** Kept after it is lifted, since another thread may have hit it already. */
struct breakpoint {
	unsigned users;
	uint8_t original;
};

static _Noreturn void become_program(const struct replica_launch *launch, int gate)
{
	char go;
	struct rlimit limit;
	int copies[3];
	if (read(gate, &go, 1) != 1)
		_exit(STATUS_CANNOT_RUN);
	for (int fd = 0; fd < 3; fd++)
		copies[fd] = fcntl(launch->streams[fd], F_DUPFD, 3);
	for (int fd = 0; fd < 3; fd++)
		dup2(copies[fd], fd);
	if (close_range(3, UINT32_MAX, 0) != 0)
		for (int fd = 3; fd < MOST_DESCRIPTORS; fd++)
			close(fd);
	if (getrlimit(RLIMIT_STACK, &limit) == 0) // it decides where libraries go
		setrlimit(RLIMIT_STACK, &(struct rlimit){ launch->stack_limit, limit.rlim_max });
	fixed_layout_prepare();
	sigprocmask(SIG_SETMASK, launch->signal_mask, NULL);
	execv(launch->path, launch->command);
	_exit(STATUS_CANNOT_RUN);
}

static struct replica_thread *thread_with_id(struct replica *replica, pid_t tid)
{
	vec_each(thread, &replica->threads)
		if ((*thread)->tracee.tid == tid)
			return *thread;
	struct replica_thread *thread = ph_new(struct replica_thread);
	*thread = (struct replica_thread){ .tracee.tid = tid, .number = replica->threads.count };
	return *vec_push(&replica->threads, thread);
}

/** The stop stays to be polled again. */
static struct stop await_stop(pid_t tid)
{
	siginfo_t info;
	struct stop stop = { .kind = STOP_GONE, .tid = tid };
	TEMP_FAILURE_RETRY(waitid(P_PID, tid, &info, WEXITED | WNOWAIT | __WALL));
	stop_poll(tid, &stop);
	return stop;
}

static struct ph_error *await_exec(struct replica *replica, const char *path)
{
	struct tracee *tracee = &thread_with_id(replica, replica->pid)->tracee;
	for (struct stop stop; (stop = await_stop(replica->pid)).kind != STOP_EXEC;) {
		if (stop.kind == STOP_GONE)
			return ph_error_new("cannot run %s", path);
		tracee_resume(tracee, stop.kind == STOP_SIGNAL ? stop.signal : 0);
	}
	replica->stopped = replica->threads.items[0];
	replica->memory = procfs_open_memory(replica->pid, O_RDWR);
	replica->has_fixed_layout = fixed_layout_start(tracee, replica->memory);
	replica->entry = procfs_auxiliary(replica->pid, AT_ENTRY);
	return replica_plant(replica, replica->entry) ? NULL : ph_error_os(errno, "cannot control %s", path);
}

struct ph_error *replica_launch(const struct replica_launch *launch, struct replica *ret)
{
	const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
	                     PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL;
	int gate[2];
	*ret = (struct replica){ .memory = -1, .input_is_file = launch->input_is_file };
	if (pipe2(gate, O_CLOEXEC) != 0)
		return ph_error_os(errno, "cannot make a pipe");
	signal(SIGCHLD, SIG_DFL); // an ignored one is not sent
	pid_t pid = fork();
	if (pid == 0) {
		close(gate[1]);
		become_program(launch, gate[0]);
	}
	struct ph_error *err = pid < 0 ? ph_error_os(errno, "cannot start %s", launch->path) : NULL;
	ret->pid = ph_max(pid, 0);
	if (!err && ptrace(PTRACE_SEIZE, pid, NULL, options) != 0)
		err = explain_refusal(errno, pid, pid, true);
	if (!err)
		(void)!write(gate[1], "", 1);
	close(gate[0]);
	close(gate[1]);
	return err ?: await_exec(ret, launch->path);
}

void replica_end(struct replica *replica)
{
	if (replica->pid)
		kill(replica->pid, SIGKILL);
	while (replica->pid) {
		int status;
		pid_t tid = TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL));
		if (tid < 0 || (tid == replica->pid && !WIFSTOPPED(status)))
			replica->pid = 0;
		else if (WIFSTOPPED(status))
			ptrace(PTRACE_CONT, tid, NULL, NULL);
	}
	if (replica->memory >= 0)
		close(replica->memory);
	vec_each(thread, &replica->threads)
		free(*thread);
	vec_free(&replica->threads);
	vec_free(&replica->xsave);
	u64_map_free(&replica->breakpoints, free);
	replica->memory = -1;
}

static bool write_byte(const struct replica *replica, ph_addr address, uint8_t byte)
{
	return memory_write(replica->memory, address, &byte, 1);
}

bool replica_plant(struct replica *replica, ph_addr address)
{
	struct breakpoint *breakpoint = u64_map_get(&replica->breakpoints, address);
	if (!breakpoint)
		u64_map_put(&replica->breakpoints, address, breakpoint = ph_new(struct breakpoint));
	if (!breakpoint->users && !(memory_read(replica->memory, address, &breakpoint->original, 1) &&
	                            write_byte(replica, address, INT3)))
		return false;
	breakpoint->users++;
	return true;
}

void replica_lift(struct replica *replica, ph_addr address)
{
	struct breakpoint *breakpoint = u64_map_get(&replica->breakpoints, address);
	if (breakpoint && breakpoint->users && !--breakpoint->users)
		write_byte(replica, address, breakpoint->original);
}

/** Else they could pass a breakpoint while it is out. One in the kernel stops before it runs code again. */
static void halt_others(const struct replica *replica)
{
	struct stop stop;
	vec_each(each, &replica->threads) {
		struct tracee *tracee = &(*each)->tracee;
		if (*each == replica->stopped || (*each)->is_in_kernel || stop_poll(tracee->tid, &stop))
			continue;
		tracee_interrupt(tracee);
		await_stop(tracee->tid);
	}
}

/** False if another stop came first, which is left to be polled. */
static bool step(struct tracee *tracee)
{
	tracee_step(tracee);
	struct stop stop = await_stop(tracee->tid);
	return stop.kind == STOP_SIGNAL && stop.signal == SIGTRAP;
}

static void resume_stopped(struct replica *replica)
{
	struct replica_thread *thread = replica->stopped;
	ph_addr pc = thread->is_at_breakpoint ? replica_regs(replica)->rip : 0;
	const struct breakpoint *breakpoint = u64_map_get(&replica->breakpoints, pc);
	bool may_go = true;
	if (breakpoint && breakpoint->users) {
		halt_others(replica);
		write_byte(replica, pc, breakpoint->original);
		may_go = step(&thread->tracee);
		write_byte(replica, pc, INT3);
	}
	if (may_go)
		tracee_resume(&thread->tracee, thread->signal);
	thread->signal = 0;
	thread->is_at_breakpoint = false;
	replica->stopped = NULL;
}

static enum replica_event on_signal(struct replica *replica, int signal)
{
	if (signal == SIGTRAP && u64_map_get(&replica->breakpoints, replica_regs(replica)->rip - 1)) {
		replica_regs_to_change(replica)->rip--;
		replica->stopped->is_at_breakpoint = true;
		return REPLICA_BREAKPOINT;
	}
	replica->stopped->signal = signal;
	return REPLICA_SIGNAL;
}

static enum replica_event on_system_call(struct replica *replica)
{
	struct replica_thread *thread = replica->stopped;
	if ((thread->is_in_kernel = tracee_enters_system_call(&thread->tracee)))
		return REPLICA_SYSTEM_CALL;
	fixed_layout_system_call(&thread->tracee, replica->memory, replica->input_is_file);
	return REPLICA_SYSTEM_RETURN;
}

static enum replica_event on_stop(struct replica *replica, const struct stop *stop)
{
	struct replica_thread *thread = thread_with_id(replica, stop->tid);
	if (stop->kind == STOP_GONE) {
		stop_reap(stop);
		thread->is_in_kernel = true;
		if (stop->tid != replica->pid)
			return REPLICA_NOTHING;
		replica->pid = 0;
		replica->wait_status = stop->wait_status;
		return REPLICA_END;
	}
	replica->stopped = thread;
	thread->is_in_kernel |= stop->kind == STOP_EXITING;
	if (stop->kind == STOP_NEW_TASK)
		thread_with_id(replica, (pid_t)tracee_event_message(&thread->tracee));
	return stop->kind == STOP_SIGNAL        ? on_signal(replica, stop->signal)
	       : stop->kind == STOP_SYSTEM_CALL ? on_system_call(replica)
	       : stop->kind == STOP_EXITING     ? REPLICA_THREAD_END
	                                        : REPLICA_NOTHING;
}

enum replica_event replica_next(struct replica *replica, long microseconds)
{
	const struct timespec timeout = { microseconds / 1000000, microseconds % 1000000 * 1000 };
	enum replica_event event = REPLICA_NOTHING;
	sigset_t child;
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	while (event == REPLICA_NOTHING) {
		struct stop stop;
		if (replica->stopped)
			resume_stopped(replica);
		if (stop_poll(0, &stop))
			event = on_stop(replica, &stop);
		else if (sigtimedwait(&child, NULL, &timeout) < 0 && errno == EAGAIN)
			break;
	}
	return event;
}

struct ph_error *replica_map(struct replica *replica, struct extent range, int protection)
{
	static const uint8_t system_call[] = { 0x0f, 0x05 };
	uint8_t code[sizeof(system_call)];
	struct user_regs_struct *regs = replica_regs_to_change(replica), saved = *regs;
	regs->rip = replica->entry;
	regs->rax = SYS_mmap;
	regs->rdi = range.begin;
	regs->rsi = range.end - range.begin;
	regs->rdx = protection;
	regs->r10 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
	regs->r8 = -1;
	regs->r9 = 0;
	bool has_run = memory_read(replica->memory, replica->entry, code, sizeof(code)) &&
	               memory_write(replica->memory, replica->entry, system_call, sizeof(system_call)) &&
	               step(&replica->stopped->tracee) &&
	               memory_write(replica->memory, replica->entry, code, sizeof(code));
	uint64_t result = replica_regs(replica)->rax;
	*replica_regs_to_change(replica) = saved;
	if (!has_run)
		return ph_error_new("the program's copy was stopped while it was being given memory");
	return result == range.begin ? NULL
	                             : ph_error_os((int)-result, "cannot give the program's copy memory");
}
