// tracer/loops/handlers.h: a signal from outside has nothing to do with the loop that it interrupts, so its
// handler gets a tracker of its own, as another thread would. A fault's handler is part of the iteration.
#pragma once

#include "tracer/loops/tracker.h"

void handler_begin(struct traced_thread *thread, const struct signal_record *signal);
void handler_return(struct traced_thread *thread);
/** Ends the handlers that a jump to this stack pointer leaves. */
void handlers_unwind(struct traced_thread *thread, ph_addr sp);
/** The others follow by `handler`. NULL if it has none. */
static inline struct tracker *first_tracker(const struct traced_thread *thread)
{
	struct tracker *tracker = thread->tracker;
	while (tracker && tracker->interrupted)
		tracker = tracker->interrupted;
	return tracker;
}

/** Destroys all the thread's trackers. */
void trackers_destroy(struct traced_thread *thread);
