// events/launch_system.h: the integer points of a polyhedron, and the addresses that a linear form gives
// them. No number in a system exceeds LAUNCH_MOST.
#pragma once

#include "events/launch_ranges.h"

enum { SYSTEM_VARIABLES = 20, SYSTEM_ROWS = 40 };

struct linear_row {
	int64_t constant, factors[SYSTEM_VARIABLES];
};

struct interval {
	wide low, high; // both included
};

struct linear_system {
	unsigned variables, row_count;
	int64_t low[SYSTEM_VARIABLES], high[SYSTEM_VARIABLES];
	struct linear_row address;
	struct linear_row rows[SYSTEM_ROWS]; // each is at least 0
};

void system_copy(struct linear_system *to, const struct linear_system *from);
/** By the bounds of the variables alone. */
struct interval system_span(const struct linear_system *system, const struct linear_row *row);
/** Tightens bounds and drops needless rows; the points stay the same. False if there certainly are none. */
bool system_narrow(struct linear_system *system);
/** Also removes and merges variables, so that only the set of addresses stays the same. */
bool system_reduce(struct linear_system *system);
/**
 * Appends the `size` bytes at each address, and uses up `system`. Each step takes one from `*budget`.
 * Returns false if that ran out, and the result is rounded.
 */
bool system_list(struct linear_system *system, int64_t size, enum rounding rounding, int64_t *budget,
                 range_list *out);
