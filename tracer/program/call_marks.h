// tracer/program/call_marks.h: where a function that calls itself passes from one of the source's calls to
// another. Compilers inline such a function into itself, and make a loop of its last call.
#pragma once

#include "events/recursion.h"
#include "tracer/program/loop_map.h"

/** The inlined calls of the function itself that an instruction lies in, outermost first. */
struct call_path {
	unsigned depth;
	text_position sites[WATCHED_DEPTHS];
};

struct call_mark {
	struct call_path path;
	text_position site; // or 0; of a call that the instruction makes. A call of a split-off part has none
	uint32_t tail_loop; // from 1, if it is the header of the loop that tail calls became; else 0
	bool is_entry, is_exit;
	bool calls_itself, is_jump;
	bool only_returns; // it follows such a call, and its path says nothing
};

/** Gives steps their `call_mark`, if one call of the function may make several more. */
void loop_map_mark_calls(struct loop_map *map);
/** Whether they are copies of one function of the source. */
bool functions_are_twins(const struct function *a, const struct function *b);
/** A loop that stands for the function, as events/recursion.h describes; the caller frees it. */
// This one is in loop_sources.c.
struct source_loop *loop_map_whole_function(struct loop_map *map);
