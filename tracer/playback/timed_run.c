#include "tracer/playback/timed_run.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/clock.h"
#include "tracer/objects/traced.h"
#include "tracer/playback/digest.h"
#include "tracer/playback/functions.h"
#include "tracer/playback/waypoint.h"

/** In seconds. Waiting for a core is in neither. */
struct reading {
	double busy, elapsed;
};

struct timed_thread {
	int statistics; // a descriptor, or -1
	struct reading since;
	bool is_in_call, has_entered_kernel;
	uint64_t stack;
	ph_addr return_address;
	struct timed_call call;
};

struct timer {
	struct timed_run *run;
	struct replica replica;
	VEC(struct timed_thread) threads;
	VEC(uint64_t) entries; // by function
	uint64_t getenv_entry;
	struct waypoint waypoint;
	bool has_started, has_entries;
};

/** The scheduler's counts are exact while a thread is stopped. Without them, wall time serves. */
static struct reading read_clocks(const struct timed_thread *thread)
{
	char text[128] = "", *rest;
	double now = (double)monotonic_nanoseconds() / 1e9;
	(void)!pread(thread->statistics, text, sizeof(text) - 1, 0);
	double busy = (double)strtoull(text, &rest, 10) / 1e9,
	       waited = (double)strtoull(rest, NULL, 10) / 1e9;
	return (struct reading){ busy ?: now, now - waited };
}

static struct timed_thread *stopped_thread(struct timer *timer)
{
	const struct replica_thread *stopped = timer->replica.stopped;
	while (timer->threads.count <= stopped->number) {
		pid_t tid = timer->replica.threads.items[timer->threads.count]->tracee.tid;
		char *path = ph_format("/proc/%d/task/%d/schedstat", timer->replica.pid, tid);
		struct timed_thread *thread =
			vec_push(&timer->threads,
		                 (struct timed_thread){ .statistics = open(path, O_RDONLY | O_CLOEXEC) });
		thread->since = read_clocks(thread);
		vec_push(&timer->run->timings.tails, 0);
		free(path);
	}
	return &timer->threads.items[stopped->number];
}

/** A call's sleep is part of its cost. Between calls, a thread mostly sleeps to wait for another. */
static double lap(const struct timed_thread *thread)
{
	struct reading now = read_clocks(thread);
	double busy = now.busy - thread->since.busy, elapsed = now.elapsed - thread->since.elapsed;
	return thread->is_in_call && thread->has_entered_kernel ? ph_max(busy, elapsed) : ph_max(busy, 0);
}

static uint64_t address_of(const mappings *list, struct code_place place)
{
	vec_each(mapping, list)
		if (place.inode && mapping->inode == place.inode)
			return mapping->begin + place.offset;
	return 0;
}

/** Else they are lifted during a call, so that recursion costs nothing. */
static bool keeps_entries(const struct timer *timer)
{
	return timer->run->recorder->is_threaded || timer->run->recorder->has_escapes;
}

static bool is_loop(const struct timer *timer, uint32_t function)
{
	return timer->run->recorder->playback.functions.items[function].is_loop;
}

static void set_entries(struct timer *timer, bool are_wanted)
{
	for (uint32_t function = 0; are_wanted != timer->has_entries && function < timer->entries.count;
	     function++)
		if (!is_loop(timer, function) && are_wanted)
			replica_plant(&timer->replica, timer->entries.items[function]);
		else if (!is_loop(timer, function))
			replica_lift(&timer->replica, timer->entries.items[function]);
	timer->has_entries = are_wanted;
}

static struct ph_error *start(struct timer *timer)
{
	struct recorder *recorder = timer->run->recorder;
	mappings list = { 0 };
	struct ph_error *err = procfs_mappings(timer->replica.pid, &list);
	vec_each(place, &recorder->places)
		vec_push(&timer->entries, address_of(&list, *place));
	timer->getenv_entry = address_of(&list, recorder->getenv_place);
	mappings_free(&list);
	timer->has_started = true;
	recorder->playback.layout_digest = digest_of_layout(timer->replica.pid);
	replica_lift(&timer->replica, timer->replica.entry);
	replica_plant(&timer->replica, timer->getenv_entry);
	return err;
}

static void note_variable(struct timer *timer)
{
	struct playback *playback = &timer->run->recorder->playback;
	char *name = replica_string(&timer->replica, replica_regs(&timer->replica)->rdi);
	vec_each(known, &playback->variables)
		if (strcmp(known->name, name) == 0) {
			free(name);
			return;
		}
	vec_push(&playback->variables, (struct play_variable){ name, digest_of_variable(name) });
}

static void enter_call(struct timer *timer, struct timed_thread *thread, uint32_t function)
{
	struct replica *replica = &timer->replica;
	uint64_t arguments[INTEGER_ARGUMENTS];
	for (size_t at = 0; at < INTEGER_ARGUMENTS; at++)
		arguments[at] = *regs_gpr(replica_regs(replica), argument_gprs[at]);
	thread->call = (struct timed_call){ .function = function,
		                            .argument_key = function_argument_key(
						    &timer->run->recorder->playback.functions.items[function],
						    arguments),
		                            .seconds_before = lap(thread) };
	thread->is_in_call = true;
	thread->has_entered_kernel = false;
	thread->stack = replica_regs(replica)->rsp;
	thread->return_address = 0;
	if (!is_loop(timer, function) && memory_read(replica->memory, thread->stack, &thread->return_address,
	                                             sizeof(thread->return_address)))
		replica_plant(replica, thread->return_address);
	inspect_entry(timer->run->inspection, replica, function, thread->return_address);
	thread->since = read_clocks(thread);
}

static void end_call(struct timer *timer, struct timed_thread *thread)
{
	thread->call.seconds = lap(thread);
	vec_push(&timer->run->timings.calls, thread->call);
	thread->is_in_call = false;
	replica_lift(&timer->replica, thread->return_address);
	inspect_return(timer->run->inspection, &timer->replica);
	if (timer->run->on_progress)
		timer->run->on_progress(timer->run->context, timer->run->timings.calls.count,
		                        timer->run->recorder->closed.count / 2);
	thread->since = read_clocks(thread);
}

/** The recorded fragment that is running, or the one `ahead` of it. Holds while there is one thread. */
static const struct recorded_fragment *recorded(const struct timer *timer, const struct timed_thread *thread,
                                                size_t ahead)
{
	size_t id = 2 * timer->run->timings.calls.count + thread->is_in_call + ahead;
	return id < timer->run->recorder->closed.count ? timer->run->recorder->closed.items[id] : NULL;
}

static void reach_stop(struct timer *timer, struct timed_thread *thread)
{
	if (thread->is_in_call)
		end_call(timer, thread);
	else
		enter_call(timer, thread, recorded(timer, thread, 1)->function);
}

/** False if the thread is at the fragment's stop already. */
static bool aim(struct timer *timer, const struct timed_thread *thread, struct play_stop stop)
{
	if (!stop.address)
		return waypoint_set(&timer->waypoint, &timer->replica, stop, NULL);
	uint32_t number = recorded(timer, thread, !thread->is_in_call)->function;
	const struct play_function *function = &timer->run->recorder->playback.functions.items[number];
	stop.address += timer->entries.items[number] - function->entry; // if addresses are random after all
	return waypoint_set(&timer->waypoint, &timer->replica, stop, function);
}

/** A fragment has just begun. */
static void prepare_end(struct timer *timer, struct timed_thread *thread)
{
	const struct recorded_fragment *fragment;
	while (timer->threads.count == 1 && (fragment = recorded(timer, thread, 0)) &&
	       fragment->stop.arrivals) {
		set_entries(timer, false);
		if (aim(timer, thread, fragment->stop))
			return;
		reach_stop(timer, thread);
	}
	set_entries(timer, !thread->is_in_call || keeps_entries(timer));
}

static void pass_entries(struct timer *timer, struct timed_thread *thread)
{
	const struct user_regs_struct *regs = replica_regs(&timer->replica);
	for (uint32_t function = 0; !timer->waypoint.stop.arrivals && function < timer->entries.count;
	     function++) {
		if (regs->rip != timer->entries.items[function] || is_loop(timer, function))
			continue;
		if (thread->is_in_call && timer->run->recorder->has_escapes && regs->rsp >= thread->stack)
			end_call(timer, thread); // it was left some time ago
		if (!thread->is_in_call) {
			enter_call(timer, thread, function);
			prepare_end(timer, thread);
		}
	}
}

static struct ph_error *on_breakpoint(struct timer *timer)
{
	const struct user_regs_struct *regs = replica_regs(&timer->replica);
	struct timed_thread *thread = stopped_thread(timer);
	struct ph_error *err = NULL;
	if (regs->rip == timer->getenv_entry)
		note_variable(timer);
	if (!timer->has_started) {
		err = start(timer);
	} else if (waypoint_is_reached(&timer->waypoint, &timer->replica)) {
		reach_stop(timer, thread);
	} else if (thread->is_in_call && regs->rip == thread->return_address && regs->rsp > thread->stack) {
		end_call(timer, thread);
	} else {
		pass_entries(timer, thread);
		return NULL;
	}
	prepare_end(timer, thread);
	return err;
}

static void end_thread(struct timer *timer)
{
	struct timed_thread *thread = stopped_thread(timer);
	if (thread->is_in_call)
		end_call(timer, thread);
	timer->run->timings.tails.items[timer->replica.stopped->number] = lap(thread);
	if (thread->statistics >= 0)
		close(thread->statistics);
	thread->statistics = -1;
}

static struct ph_error *on_event(struct timer *timer, enum replica_event event)
{
	struct outside *outside = &timer->run->outside;
	outside->step = timer->run->inspection->step;
	switch (event) {
	case REPLICA_NOTHING:
		return ph_error_new("the program hangs");
	case REPLICA_BREAKPOINT:
		return on_breakpoint(timer);
	case REPLICA_SYSTEM_CALL:
		stopped_thread(timer)->has_entered_kernel = true;
		return outside_enter(outside, &timer->replica);
	case REPLICA_SYSTEM_RETURN:
		outside_leave(outside, &timer->replica);
		break;
	case REPLICA_SIGNAL:
		outside_signal(outside, &timer->replica);
		break;
	case REPLICA_THREAD_END:
		end_thread(timer);
		break;
	case REPLICA_END:
		break;
	}
	return NULL;
}

struct ph_error *timed_run(struct timed_run *run, const struct replica_launch *launch)
{
	struct timer timer = { .run = run };
	struct ph_error *err = replica_launch(launch, &timer.replica);
	if (!err && !timer.replica.has_fixed_layout)
		playback_obstruct(
			&run->recorder->playback,
			"address randomisation could not be turned off, or the environment is above 96 KiB");
	while (!err && timer.replica.pid)
		err = on_event(&timer, replica_next(&timer.replica, (long)(run->timeout * 1e6)));
	replica_end(&timer.replica);
	vec_each(thread, &timer.threads)
		if (thread->statistics >= 0)
			close(thread->statistics);
	vec_free(&timer.threads);
	vec_free(&timer.entries);
	waypoint_free(&timer.waypoint);
	return err;
}
