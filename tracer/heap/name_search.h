// tracer/heap/name_search.h: one block whose name is being sought, and one look for it.
#pragma once

#include "tracer/heap/heap.h"

/** One call of a block's context. */
struct name_level {
	struct heap_context *context;
	const struct function_plan *plan;
	ph_addr cfa;
	uint64_t bias;
};

enum { BOUNDS_STEPS = 100 }; // how long bounds are awaited

struct stale_owner {
	const struct variable *root;
	char *expression;
};

struct pending_name {
	struct span block;
	struct heap_context *context;
	bool was_resized, is_node, is_carved;
	uint64_t most_offset;     // of the owner's pointer in the block
	ph_addr lead, lead_block; // as in owner_search
	size_t level_count, first_live;
	size_t level; // the frame being watched
	struct name_level levels[CONTEXT_MAX_DEPTH];
	unsigned steps_left, library_steps, looks_left, visits_left;
	bool holds;
	bool awaits_bounds, saw_no_bounds; // gfortran stores a descriptor's bounds after its pointer
	unsigned bounds_steps;
	VEC(struct stale_owner) stale; // held this address before the allocator returned it
	struct heap_name last_resort;  // the best of those
	size_t last_resort_level;
	int settled_level; // the outermost level with a name that no later look would better, or -1
};

enum look_kind {
	LOOK_FOR_STALE, // before the allocator returns
	LOOK_BRIEFLY,   // between two steps: at the outer frames only if the watched one has the block
	LOOK_FULLY,
};

/** `live[n]` is the frame of level n, or NULL if it has returned. */
void name_search_look(struct traced_thread *thread, struct pending_name *pending, const stack_frames *frames,
                      const struct stack_frame *const *live, enum look_kind kind);
/** Names a still nameless block after a variable that its call declares or assigns, or a stale owner. */
void name_search_fall_back(struct traced_thread *thread, struct pending_name *pending);

// name_by_text.c
/** The local Fortran array that the innermost level allocates, as its source says; or NULL. */
const struct variable *allocated_by_text(struct traced_process *process, const struct name_level *level);
/** The typed pointer that the level's C or C++ source assigns its call to. The caller frees its expression.
 */
bool assigned_by_text(const struct name_level *level, struct found_owner *ret);
