// analysis/phases/steps.h: the steps between listed offsets, compared in vectors. With irregular accesses a
// test of each step's direction would mispredict, where bit masks lead straight from one turn to the next.
#pragma once

#include "events/event.h"

enum { MOST_MOVES = 64, MOVES_MAX_OFFSET = INT32_MAX };

/** The steps other than 0, in bytes. Bit i of a mask is about move i and the one before; bit 0 is clear. */
struct moves {
	unsigned count;
	uint64_t turns, uneven;
	int32_t steps[1 + MOST_MOVES]; // from 1
	uint8_t places[MOST_MOVES];    // among all the steps
};

/** Tests for multiples without a division (Granlund and Montgomery). */
struct multiple_test {
	uint32_t inverse, shift, limit;
};

struct multiple_test multiple_test_of(uint32_t factor);
/** Whether all the `count` steps from the column's first iteration on are multiples. */
bool column_steps_are_multiples(const struct run_column *column, uint64_t count, struct multiple_test test);
/** Of the `count` steps, up to MOST_MOVES, from the column's first iteration on. */
void column_find_moves(const struct run_column *column, unsigned count, struct moves *ret);
