// disasm/dataflow/motion.h: how values move from one iteration of a loop to the next.
#pragma once

#include "core/u64_map.h"
#include "disasm/dataflow/values.h"

/** In rising order of how little can be predicted. */
enum motion {
	MOTION_NONE,    // the same in each iteration, unless memory at a fixed address changes
	MOTION_COUNTED, // it follows from the iteration's number
	MOTION_LOADED,  // and from memory at such addresses
	MOTION_FREE,
};

enum { LINEAR_MAX_TERMS = 6 };

/** constant + the sum of factor * value, with the terms in the order of their values. */
struct linear {
	int64_t constant;
	unsigned count;
	struct {
		uint32_t value;
		int64_t factor;
	} terms[LINEAR_MAX_TERMS];
};

struct induction {
	uint32_t join;
	int64_t step; // 0 if it is not a constant
};

struct loop_motion {
	const struct values *values;
	uint32_t loop, header;
	VEC(struct induction) inductions;
	index_list counter_stores; // that step a counter in memory
	struct u64_map known;      // motions, by value
	struct u64_map forms;      // linear ones, by value
};

void loop_motion_init(struct loop_motion *motion, const struct values *values, uint32_t loop);
void loop_motion_free(struct loop_motion *motion);
/** `store` adds the same amount to the same address in each iteration. */
void loop_motion_add_counter(struct loop_motion *motion, uint32_t store);
enum motion motion_of(struct loop_motion *motion, uint32_t value);
bool motion_is_induction(const struct loop_motion *motion, uint32_t join);
/** In terms of the header's joins, and of values that cannot be taken apart. */
struct linear linear_form(struct loop_motion *motion, uint32_t value);
bool linear_terms_equal(const struct linear *a, const struct linear *b);
/** How far it moves in an iteration; 0 if that is nothing, or no constant. */
int64_t linear_stride(struct loop_motion *motion, const struct linear *form);

/** For a branch on a counter: true if the counter's start and its bound seem to differ by a constant. */
bool motion_has_fixed_trips(const struct loop_motion *motion, uint32_t branch);

static inline bool motion_holds(const struct loop_motion *motion, uint32_t value)
{
	const struct value *self = &motion->values->all.items[value];
	return self->kind != VALUE_ENTRY && loop_holds(motion->values->routine, motion->loop, self->block);
}

/** True if that operand of a join in the loop comes from within the loop. */
static inline bool motion_holds_edge(const struct loop_motion *motion, const struct value *join, size_t at)
{
	const struct routine *routine = motion->values->routine;
	const index_list *predecessors = &routine->blocks.items[join->block].predecessors;
	return at < predecessors->count && loop_holds(routine, motion->loop, predecessors->items[at]);
}
