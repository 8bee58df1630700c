// disasm/dataflow/folds.h: values that are only ever folded into, in a register round a loop or in memory.
#pragma once

#include "disasm/dataflow/motion.h"
#include "events/loop.h"

/** What becomes of a running value. */
struct fold {
	enum reduction reduction; // NONE if it is only passed on
	index_list members;       // the value itself, at each stage
	index_list stores;        // of a member
	uint32_t first_use;       // the first user that is none of its stages, or NO_INDEX
	bool is_perhaps_used;     // an unknown callee may take it
	bool is_replaced;         // on some path, by something else
	bool is_compared;         // other than to keep the least or the greatest
};

/** Follows a join at a loop's header round that loop. */
void fold_of_join(struct loop_motion *motion, uint32_t join, struct fold *ret);
/**
 * True if the loaded value is only folded into, and stored back where it came from: within `motion`'s loop,
 * or anywhere if that is NULL. Free `ret` either way.
 */
bool fold_of_load(const struct values *values, const struct loop_motion *motion, uint32_t load,
                  struct fold *ret);
void fold_free(struct fold *fold);
