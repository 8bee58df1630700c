// analysis/phases/steps.h: the steps between listed offsets, compared in vectors. With irregular accesses a
// test of each step's direction would mispredict, where bit masks lead straight from one turn to the next.
#pragma once

#include "analysis/phases/divisor.h"
#include "events/event.h"

enum { LEAST_FOR_MASKS = 12, MOST_MOVES = 64, MOVES_MAX_OFFSET = INT32_MAX };

/** The steps other than 0, in bytes. Bit i of a mask is about move i and the one before; bit 0 is clear. */
struct moves {
	unsigned count;
	uint64_t turns, uneven;
	int32_t steps[1 + MOST_MOVES]; // from 1
	uint8_t places[MOST_MOVES];    // among all the steps
};

/** Then each access lies in its elements as the first does. False too for a few listed ones. */
bool column_moves_by_elements(const struct run_column *column, uint64_t steps, const struct divisor *size,
                              uint64_t instance_size);
/** Of the `count` steps, up to MOST_MOVES, from the column's first iteration on. */
void column_find_moves(const struct run_column *column, unsigned count, struct moves *ret);
