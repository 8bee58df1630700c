#include "tracer/loops/handlers.h"

enum { MAX_NESTED_HANDLERS = 8 };

void handler_begin(struct traced_thread *thread, const struct signal_record *signal)
{
	struct tracker *tracker = thread->tracker;
	unsigned nested = 0;
	tracker_take_tally(tracker, signal->tally);
	for (const struct tracker *outer = tracker->interrupted; outer; outer = outer->interrupted)
		nested++;
	if (signal->is_fault || nested == MAX_NESTED_HANDLERS) {
		tracker->own_handlers++;
		return;
	}
	if (!tracker->handler)
		tracker->handler = tracker_create(tracker->survey, thread);
	thread->tracker = tracker->handler;
	thread->tracker->interrupted = tracker;
	thread->tracker->interrupted_sp = signal->sp;
	thread->tracker->own_handlers = 0;
}

static void end_handler(struct traced_thread *thread)
{
	tracker_unwind(thread->tracker, UINT64_MAX);
	thread->tracker = thread->tracker->interrupted;
}

void handler_return(struct traced_thread *thread)
{
	if (thread->tracker->own_handlers)
		thread->tracker->own_handlers--;
	else if (thread->tracker->interrupted)
		end_handler(thread);
}

void handlers_unwind(struct traced_thread *thread, ph_addr sp)
{
	while (thread->tracker->interrupted && sp >= thread->tracker->interrupted_sp)
		end_handler(thread);
}

void trackers_destroy(struct traced_thread *thread)
{
	if (thread->tracker)
		period_abandon(thread->tracker);
	if (thread->tracker && thread->ring.area)
		tracker_take_tally(thread->tracker, thread->ring.area->tally);
	for (struct tracker *tracker = first_tracker(thread), *next; tracker; tracker = next) {
		next = tracker->handler;
		tracker_destroy(tracker);
	}
}
