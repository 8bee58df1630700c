// Brings a process under an engine, keeps its threads running there, and takes it out again.
// Both changes happen with every thread parked at a pause.
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/clock.h"
#include "tracer/process/lifecycle.h"
#include "tracer/process/procfs.h"

// A full ring costs a stop, so the first thread's is large; a program may have hundreds of others.
enum { FIRST_RING_SEGMENTS = 64, OTHER_RING_SEGMENTS = 16 };
enum { HOLD_MILLISECONDS = 500 };

static const struct driver *const drivers[ENGINE_COUNT] = {
	[ENGINE_TRANSLATE] = &translate_driver,
	[ENGINE_STEP] = &step_driver,
	[ENGINE_WATCH] = &watch_driver,
};

static struct ph_error *create_ring_file(struct tracee *tracee, size_t size, ph_addr *address_ret,
                                         int *fd_ret)
{
	if (tracee->group->driver->rings_in_target)
		return inject_mapping(tracee, address_ret, size, size, PROT_READ | PROT_WRITE, fd_ret);
	*fd_ret = memfd_create("phtrace-ring", MFD_CLOEXEC);
	if (*fd_ret >= 0 && ftruncate(*fd_ret, (off_t)size) == 0)
		return NULL;
	struct ph_error *err = ph_error_os(errno, "cannot create a ring");
	if (*fd_ret >= 0)
		close(*fd_ret);
	return err;
}

static struct ph_error *give_ring(struct tracee *tracee)
{
	struct tracee_group *group = tracee->group;
	struct message message = { .kind = MESSAGE_THREAD };
	int fd = -1;
	struct ph_error *err = NULL;
	if (group->spare_rings.count) {
		tracee->ring = group->spare_rings.items[--group->spare_rings.count];
	} else {
		unsigned segments = tracee->tid == group->pid ? FIRST_RING_SEGMENTS : OTHER_RING_SEGMENTS;
		ph_addr address = group->driver->rings_in_target ? 0 : ++group->ring_serial * SEGMENT_BYTES;
		if ((err = create_ring_file(tracee, ring_mapping_size(segments), &address, &fd)))
			return err;
		err = ring_map(fd, address, segments, &tracee->ring);
	}
	if (!err) {
		ring_reset(&tracee->ring);
		message.address = tracee->ring.address;
		message.count = tracee->ring.segments;
		if (front_ask(tracee, &message, fd).kind != REPLY_OK)
			err = ph_error_new("cannot read the ring of thread %d", tracee->tid);
	}
	if (fd >= 0)
		close(fd);
	return err;
}

static void give_up(struct tracee_group *group, struct ph_error *err)
{
	if (group->guardian->running) {
		front_tell(group->guardian, MESSAGE_LOSS, "process %d is no longer traced: %s", group->pid,
		           err->message);
		ph_error_free(err);
	} else {
		front_tell_failure(group->guardian, err, STATUS_REFUSED);
	}
}

static struct ph_error *begin_engine(struct tracee *first)
{
	struct tracee_group *group = first->group;
	struct guardian *guardian = group->guardian;
	group->driver = drivers[guardian->engine];
	struct ph_error *err = group->driver->begin_group(first);
	if (!err || guardian->engine != ENGINE_TRANSLATE || guardian->running || guardian->stopping ||
	    first->dying)
		return err;
	if (!guardian->request->may_fall_back)
		return ph_error_hint(err,
		                     "try -engine watch for a few elements, or the very slow -engine step");
	front_tell(guardian, MESSAGE_NOTICE,
	           "cannot use the translate engine: %s; falling back to step, which is about 100,000 times "
	           "slower than native",
	           err->message);
	ph_error_free(err);
	inject_unmap_all(first);
	group_end_engine(group);
	guardian->engine = ENGINE_STEP;
	group->driver = drivers[ENGINE_STEP];
	return group->driver->begin_group(first);
}

/** False if the front refused, or after reporting an error. */
static bool set_up(struct tracee_group *group, struct tracee **threads, size_t count)
{
	if (group->memory < 0)
		group->memory = procfs_open_memory(threads[0]->tid, O_RDWR);
	group->announced = true;
	if (front_ask(threads[0], &(struct message){ .kind = MESSAGE_PROCESS }, -1).kind != REPLY_OK)
		return false;
	mappings_check_aliases(threads[0]);
	struct ph_error *err = begin_engine(threads[0]);
	for (size_t at = 0; !err && at < count; at++)
		err = give_ring(threads[at]);
	if (!err) {
		struct reply reply = front_ask(threads[0], &(struct message){ .kind = MESSAGE_READY }, -1);
		if (reply.kind != REPLY_OK)
			return false;
		memcpy(group->watchpoints, reply.watchpoints, sizeof(reply.watchpoints));
	}
	for (size_t at = 0; !err && at < count; at++)
		err = group->driver->begin_thread(threads[at]);
	if (!err)
		return true;
	give_up(group, err);
	return false;
}

static void let_go(struct tracee_group *group, struct tracee **threads, size_t count)
{
	struct guardian *guardian = group->guardian;
	for (size_t at = 0; at < count; at++) {
		if (group->driver && group->driver->end_thread)
			group->driver->end_thread(threads[at]);
		tracee_flush_regs(threads[at]); // were we killed now, none may still be in what is unmapped
	}
	inject_unmap_all(threads[0]);
	for (size_t at = 0; at < count; at++)
		tracee_detach(threads[at]);
	// The front still has much to read, and the target need not wait for that.
	for (size_t at = 0; at < count; at++)
		tracee_forget(guardian, threads[at]);
}

static void start_tracing(struct tracee_group *group, struct tracee **threads, size_t count)
{
	group->phase = PHASE_TRACING;
	if (!group->guardian->running)
		group->guardian->began = monotonic_nanoseconds();
	group->guardian->running = true;
	group->parked_count = 0;
	for (size_t at = 0; at < count; at++)
		threads[at]->parked = false;
	for (size_t at = 0; at < count; at++)
		tracee_proceed(threads[at]);
}

void group_advance(struct tracee_group *group)
{
	struct guardian *guardian = group->guardian;
	if (group->parked_count < group->thread_count)
		return;
	size_t count;
	struct tracee **threads = group_threads(group, &count);
	if (group->phase == PHASE_GATHERING && set_up(group, threads, count)) {
		start_tracing(group, threads, count);
	} else {
		bool refused_at_launch =
			group->phase == PHASE_GATHERING && guardian->request->command && !guardian->running;
		if (refused_at_launch && !guardian->front_gone)
			kill(group->pid, SIGKILL); // none of the program's code has run
		let_go(group, threads, count);
	}
	free(threads);
}

/**
 * A thread that sleeps in the kernel, as in vfork, cannot be stopped, and may be waiting for one that is
 * parked. So those are let go without it. It comes to a stop before its next instruction.
 */
static void go_on_without_sleepers(struct tracee_group *group)
{
	size_t count, parked = 0;
	struct tracee **threads = group_threads(group, &count);
	bool all_sleep = true, all_in_calls = true;
	for (size_t at = 0; at < count; at++) {
		struct tracee *tracee = threads[at];
		if (tracee->parked) {
			threads[at] = threads[parked];
			threads[parked++] = tracee;
		} else {
			all_sleep = all_sleep && procfs_state(tracee->tid) == 'D';
			all_in_calls &= tracee->call.number >= 0;
		}
	}
	if (all_sleep) {
		struct guardian *guardian = group->guardian;
		bool is_unchanged = !guardian->running;
		if (group->phase == PHASE_GATHERING)
			give_up(group,
			        ph_error_hint(ph_error_new("thread %d cannot be stopped: it is waiting in "
			                                   "the kernel, as for a disk or in vfork",
			                                   threads[parked]->tid),
			                      "try again when that is over"));
		group->phase = PHASE_RELEASING;
		if (!all_in_calls) // a page fault may be on our memory, which has to stay then
			group->injected.count = 0;
		let_go(group, threads, parked);
		for (size_t at = parked; is_unchanged && at < count; at++)
			tracee_forget(guardian, threads[at]); // our exit detaches it
	}
	free(threads);
}

int groups_end_long_holds(struct guardian *guardian)
{
	int timeout = -1;
	for (size_t at = guardian->groups.count; at-- > 0;) {
		struct tracee_group *group = guardian->groups.items[at];
		if (!group->parked_count || group->parked_count == group->thread_count)
			continue;
		timeout = HOLD_MILLISECONDS / 10;
		if (monotonic_nanoseconds() - group->held_since > HOLD_MILLISECONDS * UINT64_C(1000000))
			go_on_without_sleepers(group);
	}
	return timeout;
}

void group_release(struct tracee_group *group, struct tracee *stopped)
{
	if (group->phase == PHASE_RELEASING)
		return;
	group->phase = PHASE_RELEASING;
	u64_map_each(slot, &group->guardian->tracees) {
		struct tracee *tracee = slot->value;
		if (tracee->group == group && tracee != stopped && !tracee->parked)
			tracee_interrupt(tracee);
	}
}

void group_give_up(struct tracee_group *group, struct tracee *stopped, const char *reason)
{
	if (group->phase == PHASE_TRACING)
		front_tell(group->guardian, MESSAGE_LOSS, "process %d is no longer traced: %s", group->pid,
		           reason);
	group_release(group, stopped);
}

static void park(struct tracee *tracee)
{
	if (!tracee->at_event_stop) {
		tracee_resume_to_pause(tracee, 0);
		return;
	}
	if (tracee->group->driver)
		tracee->group->driver->leave(tracee);
	if (!stop_reap(&(struct stop){ .kind = STOP_PAUSED, .tid = tracee->tid })) {
		tracee_resume(tracee, 0); // another thread's exec may be waiting for its end
		return;
	}
	tracee->parked = true;
	if (!tracee->group->parked_count++)
		tracee->group->held_since = monotonic_nanoseconds();
}

/** A library call that a signal interrupted is quiet again once the thread is back in it. */
static void resume_suspended_call(struct tracee *tracee)
{
	const struct user_regs_struct *regs = tracee_regs(tracee);
	for (size_t at = tracee->suspended.count; at-- > 0 && !tracee->ring.area->quiet.sp;) {
		const struct suspended_call *call = &tracee->suspended.items[at];
		if (call->rsp == regs->rsp &&
		    (call->rip == regs->rip || call->rip == regs->rip + SYSCALL_LENGTH)) {
			tracee->ring.area->quiet = call->quiet;
			tracee->suspended.count = at;
		}
	}
}

/** False if the process must be given up. */
static bool run_traced(struct tracee *tracee)
{
	struct tracee_group *group = tracee->group;
	if (!tracee->ring.area) {
		struct ph_error *err = give_ring(tracee);
		if (err || (err = group->driver->begin_thread(tracee))) {
			if (tracee->dying)
				ph_error_free(err);
			else
				give_up(group, err);
			return false;
		}
	}
	if (tracee->group_stopped) {
		tracee_listen(tracee);
	} else if (tracee->owes_pause) {
		tracee_resume_to_pause(tracee, 0);
	} else if (tracee_will_restart(tracee)) {
		tracee_resume(tracee, 0);
	} else {
		resume_suspended_call(tracee);
		tracee->ring.area->threaded = group->threaded;
		return group->driver->run(tracee);
	}
	return true;
}

void tracee_proceed(struct tracee *tracee)
{
	struct tracee_group *group = tracee->group;
	if (tracee->dying)
		return; // the next wait reports it
	if (group->phase == PHASE_TRACING) {
		if (run_traced(tracee) || tracee->dying)
			return;
		group_release(group, tracee);
	}
	if (group->phase == PHASE_GATHERING || group->phase == PHASE_RELEASING)
		park(tracee);
	else if (tracee->group_stopped)
		tracee_listen(tracee);
	else
		tracee_resume(tracee, 0);
}
