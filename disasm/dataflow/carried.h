// disasm/dataflow/carried.h: what a loop's registers and private slots carry from one iteration to the next.
#pragma once

#include "disasm/dataflow/folds.h"

struct carried_value {
	uint32_t place;
	enum dependence_kind kind; // output if no iteration uses it, but some leave it as it was
	enum reduction reduction;
	uint32_t flags;                  // CARRIED_STEP, _DOUBTFUL, _RELOADED and _STORED
	bool is_guess;                   // only an unknown callee could use it
	uint32_t source_step, sink_step; // that makes it, and that uses it
	uint32_t store_step;             // that also stores it, or NO_INDEX
	uint32_t sunk_store_step;        // that stores it after the loop, or NO_INDEX
	bool is_promoted;       // it was also loaded from there before the loop, so it stands for that memory
	bool is_recurrence;     // it is made from something else that goes round, or from itself
	bool outlives_loop;     // in a register or a slot
	unsigned copies;        // iterations of the machine loop for which it is kept
	unsigned stored_stages; // how often it is stored on its way round
};

typedef VEC(struct carried_value) carried_values;

/** What the stores of a routine are. Each array has an item for each step, and starts as zeros. */
struct store_roles {
	enum reduction *reductions; // also of the loads that belong to them
	bool *are_local; // the fold holds only within the step's own loop, after which its value is used
	bool *counts;    // it steps a counter in memory once in each iteration of its innermost loop
};

void find_memory_folds(const struct values *values, struct store_roles *roles);
/** Inductions are left out. It adds the loop's own stores to `roles`, and its counters to `motion`. */
void find_carried_values(struct loop_motion *motion, struct store_roles *roles, carried_values *ret);
