// tracer/program/stack_walk.h: the frames of a stopped thread.
#pragma once

#include "tracer/process/protocol.h"
#include "tracer/program/function_plan.h"

struct stack_frame {
	struct frame_state state;
	struct image *image;
	const struct function_plan *plan; // NULL outside the program's own functions
	ph_addr cfa;                      // 0 if unknown
	bool in_call;                     // `state.pc` is the last byte of a call
};

typedef VEC(struct stack_frame) stack_frames;

/** Innermost first, and at most `limit`. With `just_returned`, the first frame is seen as still in its call.
 */
void stack_walk(struct address_space *space, const struct user_regs_struct *regs, bool just_returned,
                size_t limit, stack_frames *ret);
/** The frame's state, moved to where `variable` has a value. */
struct frame_state stack_frame_state_for(const struct stack_frame *frame, const struct variable *variable);
/** The call that this frame is in, if it is one that is recorded; else NULL. */
struct code_point *stack_frame_marked_call(const struct stack_frame *frame);
/** For a running process: reads up on the functions that its first thread's stack points into. */
void stack_walk_prepare(struct address_space *space, const mappings *list);
