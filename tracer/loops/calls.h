// tracer/loops/calls.h: follows the upper levels of one thread's outermost recursion, and finds which sibling
// calls touch the same memory. Deeper calls count as part of their callers, as they do in a patch.
// A clock ticks whenever a followed call begins or ends, so an earlier access's time names its call.
#pragma once

#include "tracer/loops/survey.h"
#include "tracer/program/call_marks.h"

struct tracker;

/** A function of the source, over all its copies and threads. */
struct recursion {
	struct source_loop *whole; // it has the counts, and gets its id at the end
	struct source_loop *outer; // or NULL; the loop that it was first called from
	struct recursion_record record;
	struct u64_map inner_loops;
};

enum { NO_CALL = MOST_CALL_SITES };

struct call_span {
	uint32_t begin;
	uint8_t site; // NO_CALL for the caller's own code
};

/** A call of the source. */
struct call_frame {
	uint32_t entry;
	uint8_t site, last_child;
	bool is_tail;
	uint32_t tail_loop; // the header that it last passed, as in struct call_mark
	ph_addr floor;      // the stack below this is its own
	uint64_t cost_at_entry, largest_child;
	VEC(struct call_span) spans;
};

/** A call that was not inlined. */
struct machine_call {
	ph_addr sp;                  // its caller's
	unsigned base, return_depth; // its own frame, and its caller's
	bool is_opaque;              // what it calls is not followed
};

struct call_watch {
	struct recursion *recursion; // or NULL, between outermost calls
	ph_addr unfollowed_below;    // a stack pointer, or 0
	bool will_compare; // from the outermost call's first call on, since nothing before that is a
	                   // sibling's
	uint32_t clock;
	unsigned depth; // of the top frame
	struct call_frame frames[WATCHED_DEPTHS + 1];
	VEC(struct machine_call) machine_calls;
	struct u64_map pages;
	struct call_page *cached[64];
};

// calls.c
void calls_arrive(struct tracker *tracker, const struct loop_step *step, ph_addr sp);
/** An exception or longjmp has set the stack pointer. */
void calls_unwind(struct tracker *tracker, ph_addr sp);
void calls_note_loop(struct call_watch *watch, struct source_loop *loop);
void calls_end(struct tracker *tracker);
/** After all true loops have their ids. */
void survey_number_recursions(struct survey *survey);
void survey_send_recursions(struct survey *survey);
void recursion_destroy(struct recursion *recursion);

// call_shadow.c
void calls_touch(struct tracker *tracker, struct span span, enum direction direction);
void calls_forget(struct call_watch *watch, struct span span);

/** False if a call mark of that function would change nothing, since it lies so deep. */
static inline bool calls_are_followed(const struct call_watch *watch, const struct loop_map *map, ph_addr sp)
{
	return sp >= watch->unfollowed_below || map->recursion != watch->recursion;
}
