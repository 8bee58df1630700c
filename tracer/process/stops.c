// What the guardian does about each kind of stop.
#include <sched.h>

#include "tracer/process/lifecycle.h"
#include "tracer/process/procfs.h"

enum { MAX_SUSPENDED_CALLS = 16 };

/** Goes on from a stop inside a system call. */
static void continue_call(struct tracee *tracee)
{
	if (tracee->group->phase == PHASE_GATHERING || tracee->group->phase == PHASE_RELEASING)
		tracee_resume_to_pause(tracee, 0);
	else
		tracee_resume(tracee, 0);
}

static void stamp(struct tracee *tracee)
{
	if (tracee->group->threaded)
		front_record(tracee, &(struct stamp_record){ RECORD_STAMP, ring_time() },
		             sizeof(struct stamp_record));
}

static void leave_engine(struct tracee *tracee)
{
	if (tracee->group->driver && tracee->ring.area)
		tracee->group->driver->leave(tracee);
}

static void on_system_call(struct tracee *tracee)
{
	const struct driver *driver = tracee->group->driver;
	bool entering = tracee_enters_system_call(tracee);
	bool is_ours = driver && driver->owns_system_call && driver->owns_system_call(tracee);
	if (is_ours != entering)
		leave_engine(tracee);
	if (entering) {
		if (!is_ours)
			system_call_entered(tracee);
		continue_call(tracee);
		return;
	}
	stamp(tracee);
	if (!is_ours)
		system_call_left(tracee);
	tracee->call.number = -1;
	tracee->call.address = 0;
	tracee_proceed(tracee);
}

/** A handler is the program's own code, even if it interrupts a quiet call. */
static void suspend_quiet_call(struct tracee *tracee)
{
	if (!tracee->ring.area || !tracee->ring.area->quiet.sp)
		return;
	if (tracee->suspended.count == MAX_SUSPENDED_CALLS)
		vec_remove(&tracee->suspended, 0);
	const struct user_regs_struct *regs = tracee_regs(tracee);
	vec_push(&tracee->suspended,
	         (struct suspended_call){ regs->rip, regs->rsp, tracee->ring.area->quiet });
	tracee->ring.area->quiet.sp = 0;
}

/** The program has SIGTRAP blocked, and gets one: it must stay pending, or kill, as only the kernel can do.
 */
static void give_up_for_blocked_trap(struct tracee *tracee, const siginfo_t *info)
{
	enum { INT3 = 0xcc };
	struct tracee_group *group = tracee->group;
	uint8_t opcode;
	bool repeats_trap = info->si_code == SI_KERNEL &&
	                    memory_read(group->memory, tracee_regs(tracee)->rip - 1, &opcode, 1) &&
	                    opcode == INT3;
	leave_engine(tracee);
	if (repeats_trap)
		tracee_regs_to_change(tracee)->rip--;
	group_give_up(group, tracee, "it got a SIGTRAP while blocking that signal, which the engine needs");
	tracee_resume_to_pause(tracee, repeats_trap ? 0 : SIGTRAP);
}

static void announce_handler(struct tracee *tracee, const siginfo_t *info)
{
	int signal = info->si_signo;
	if (!tracee->group->guardian->request->finds_loops ||
	    !(procfs_status_number(tracee->tid, "SigCgt", 16) >> (signal - 1) & 1))
		return;
	bool is_fault = info->si_code > 0 && (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE ||
	                                      signal == SIGILL || signal == SIGTRAP || signal == SIGSYS);
	front_record(tracee,
	             &(struct signal_record){ RECORD_SIGNAL, tracee_regs(tracee)->rsp, is_fault,
	                                      tracee->ring.area ? tracee->ring.area->tally : 0 },
	             sizeof(struct signal_record));
}

static void on_signal(struct tracee *tracee, int signal)
{
	const struct driver *driver = tracee->group->driver;
	siginfo_t info;
	if (!tracee_signal_info(tracee, &info))
		return;
	if (signal == SIGTRAP && driver && driver->owns_trap && driver->owns_trap(tracee, &info)) {
		if (tracee_is_in_restartable_sequence(tracee))
			group_give_up(
				tracee->group, tracee,
				"it runs a restartable sequence, which the engine would abort for ever");
		tracee_proceed(tracee);
		return;
	}
	if (driver && driver->owns_fault && driver->owns_fault(tracee, &info)) {
		leave_engine(tracee);
		tracee_resume_to_pause(tracee, 0);
		return;
	}
	if (signal == SIGTRAP && tracee->trap_unblocked) {
		give_up_for_blocked_trap(tracee, &info);
		return;
	}
	uint64_t stopped_at = tracee_regs(tracee)->rip;
	leave_engine(tracee);
	bool names_instruction =
		(signal == SIGFPE || signal == SIGILL || signal == SIGTRAP) && info.si_code > 0;
	if (names_instruction && (uint64_t)info.si_addr == stopped_at) {
		memcpy(&info.si_addr, &tracee_regs(tracee)->rip, sizeof(info.si_addr));
		tracee_set_signal_info(tracee, &info);
	}
	announce_handler(tracee, &info);
	suspend_quiet_call(tracee);
	tracee_resume_to_pause(tracee, signal);
}

static void on_pause(struct tracee *tracee)
{
	const struct driver *driver = tracee->group->driver;
	// A trap of ours that stayed queued past a detach would kill the target.
	tracee->owes_pause = driver && driver->owns_trap && tracee_has_debug_trap_queued(tracee);
	if (tracee->owes_pause) {
		tracee_resume(tracee, 0);
		return;
	}
	if (tracee->inherited_gs_base && tracee_regs(tracee)->gs_base == tracee->inherited_gs_base)
		tracee_regs_to_change(tracee)->gs_base = 0;
	tracee->inherited_gs_base = 0;
	leave_engine(tracee);
	wait_hide_interruption(tracee);
	if (tracee->group->phase != PHASE_TRACING)
		tracee_flush_regs(tracee); // it may be parked for long, and must not depend on our survival
	stamp(tracee);
	tracee_proceed(tracee);
}

static struct tracee_group *group_for_child(struct tracee *parent, pid_t pid, uint64_t flags)
{
	struct tracee_group *from = parent->group;
	struct guardian *guardian = from->guardian;
	if (!guardian->request->follow_children || from->phase != PHASE_TRACING)
		return group_create(guardian, pid, PHASE_RELEASING);
	if (flags & CLONE_VM)
		return group_create(guardian, pid, PHASE_BEFORE_EXEC);
	front_ask(parent, &(struct message){ .kind = MESSAGE_FORKING, .count = pid }, -1);
	return group_create(guardian, pid, PHASE_GATHERING);
}

static void on_new_task(struct tracee *parent)
{
	pid_t tid = (pid_t)tracee_event_message(parent);
	// If the parent has just been killed, that was its exit status. The child may have been killed too.
	if (!task_is_ours(tid)) {
		continue_call(parent);
		return;
	}
	struct tracee *child = tracee_find_or_add(parent->group->guardian, tid);
	uint64_t flags = system_call_clone_flags(parent);
	tracee_join(child, flags & CLONE_THREAD ? parent->group : group_for_child(parent, tid, flags));
	child->inherited_gs_base = parent->ring.area ? parent->ring.address : 0;
	continue_call(parent);
	if (child->at_event_stop)
		on_pause(child);
}

/** The thread takes the process's id, and the others are gone. */
static void on_exec(struct guardian *guardian, const struct stop *stop)
{
	pid_t pid = stop->tid;
	stop_reap(stop); // until then, ptrace refuses a thread whose id has changed
	struct tracee *former =
		u64_map_get(&guardian->tracees, tracee_event_message(&(struct tracee){ .tid = pid }));
	if (!former || !former->group) { // killed since: the next wait says so
		tracee_resume(&(struct tracee){ .tid = pid }, 0);
		return;
	}
	bool releasing = former->group->phase == PHASE_RELEASING;
	size_t count;
	struct tracee **threads = group_threads(former->group, &count);
	for (size_t at = 0; at < count; at++)
		tracee_forget(guardian, threads[at]);
	free(threads);
	struct tracee *tracee = tracee_find_or_add(guardian, pid);
	tracee_join(tracee, group_create(guardian, pid, releasing ? PHASE_RELEASING : PHASE_LOADING));
	if (!releasing)
		loading_begin(tracee);
	continue_call(tracee);
}

static void note_root_end(struct guardian *guardian, int wait_status)
{
	if (guardian->root_ended)
		return;
	guardian->root_ended = true;
	start_check_exec(guardian);
	front_tell_number(guardian, MESSAGE_ROOT_END, wait_status);
}

/** We are not an attached process's parent, so its last thread's end is all that we hear. */
static bool is_last_of_attached(const struct tracee *tracee)
{
	const struct tracee_group *group = tracee->group;
	return group && !group->guardian->request->command && group->pid == group->guardian->root &&
	       group->thread_count == 1;
}

/** Let go here: a first thread that ends before the others is never reported again. */
static void on_exiting(struct guardian *guardian, struct tracee *tracee)
{
	struct tracee_group *group = tracee->group;
	if (group && group->driver && group->driver->rings_in_target)
		leave_engine(tracee);
	if (is_last_of_attached(tracee))
		note_root_end(guardian, (int)tracee_event_message(tracee));
	// The front must hear of it before a thread that joins this one can reuse its stack.
	struct tracee leaving = *tracee;
	tracee_forget(guardian, tracee);
	tracee_detach(&leaving);
}

static void on_gone(struct guardian *guardian, const struct stop *stop)
{
	stop_reap(stop);
	struct tracee *tracee = u64_map_get(&guardian->tracees, stop->tid);
	bool is_of_root = tracee && tracee->group && tracee->group->pid == guardian->root;
	bool ends_root = stop->tid == guardian->root || (tracee && is_last_of_attached(tracee));
	if (is_of_root || ends_root)
		front_tell_root_stop(guardian, 0); // before asking a front that may be stopped
	if (tracee)
		tracee_forget(guardian, tracee);
	if (ends_root)
		note_root_end(guardian, stop->wait_status);
}

static void on_thread_stop(struct guardian *guardian, struct tracee *tracee, const struct stop *stop)
{
	tracee->regs_known = tracee->regs_changed = tracee->dying = false;
	tracee->at_event_stop = stop->kind == STOP_PAUSED;
	tracee->group_stopped = stop->group_stopped;
	if (!tracee->group) { // it waits for its creator's report
		if (stop->kind == STOP_EXITING || !stop_reap(stop))
			on_exiting(guardian, tracee);
		return;
	}
	if (tracee->group->pid == guardian->root && (stop->kind == STOP_PAUSED || stop->kind == STOP_EXITING))
		front_tell_root_stop(guardian, stop->group_stopped ? stop->signal : 0);
	if (stop->kind == STOP_EXITING)
		on_exiting(guardian, tracee);
	else if (stop->kind == STOP_SYSTEM_CALL)
		on_system_call(tracee);
	else if (stop->kind == STOP_SIGNAL)
		on_signal(tracee, stop->signal);
	else if (stop->kind == STOP_NEW_TASK)
		on_new_task(tracee);
	else
		on_pause(tracee);
}

void guardian_handle_stop(struct guardian *guardian, const struct stop *stop)
{
	if (stop->kind == STOP_GONE)
		on_gone(guardian, stop);
	else if (stop->kind == STOP_EXEC)
		on_exec(guardian, stop);
	else
		on_thread_stop(guardian, tracee_find_or_add(guardian, stop->tid), stop);
}
