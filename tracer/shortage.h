// tracer/shortage.h: notices in time that the front is running out of memory.
// The session then lets the target go and ends the trace, which frees most of what it holds. Work that would
// reach the limit before it returns is abandoned in the middle of an allocation. The front's main thread
// only.
#pragma once

#include <setjmp.h>

#include "events/event.h"

struct shortage {
	struct event_sink sink; // first; what lies behind it is never abandoned
	struct event_sink *next;
	const char *limit; // the one that is near, in words; NULL while there is room
	uint64_t next_look;
	size_t largest_growth;
	bool is_roomy; // so that others may allocate unwatched until the next look
	bool may_abandon;
	jmp_buf abandon;
};

/** Returns the sink to use in place of `next`. */
struct event_sink *shortage_guard(struct shortage *shortage, struct event_sink *next);
/** Also asks the kernel to kill this process rather than another; so call it after the guardian's fork. */
void shortage_watch(struct shortage *shortage);
void shortage_end(void);
/** Others take memory too, so call this often. It looks only as often as the room left calls for. */
void shortage_poll(struct shortage *shortage, uint64_t now);
/** The rest of the present attempt will not be abandoned. */
void shortage_commit(struct shortage *shortage);
/** Runs `work`, unless memory is short. False if it did not run to its end. */
bool shortage_attempt(struct shortage *shortage, void (*work)(void *), void *argument);
