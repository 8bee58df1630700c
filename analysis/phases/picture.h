// analysis/phases/picture.h: where in an object its accesses fell, against time, in a grid of fixed size.
// Time is the count of the object's own accesses. When the columns are used up, pairs of them merge.
// Once a column stands for many accesses only a sample is drawn, so the cost grows with the logarithm.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PICTURE_COLUMNS = 256, PICTURE_ROWS = 48 };

/** All zeros is empty. */
struct picture {
	uint64_t clock;       // accesses so far
	uint64_t next_sample; // the time of the next access to draw
	unsigned shift;       // a column stands for 2^shift accesses
	// [writes][column]; bit r is the r-th of PICTURE_ROWS equal parts of the instance
	uint64_t cells[2][PICTURE_COLUMNS];
};

/** Elements `first` to `last` of an instance that has `length`. */
struct picture_mark {
	uint64_t first, last, length;
	bool write;
};

/** Whether the clock has passed an access that should be drawn. */
static inline bool picture_wants_sample(const struct picture *picture)
{
	return picture->next_sample < picture->clock;
}

/** Draws the access at time `next_sample`, and moves that on. */
void picture_sample(struct picture *picture, struct picture_mark mark);
/** The rows touched in the `slice`-th of `slices` equal parts of the time. */
uint64_t picture_slice(const struct picture *picture, bool write, unsigned slice, unsigned slices);
