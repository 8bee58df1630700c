// analysis/balance/idle.h: the times when a core is idle, searchable for the first that is long enough.
// Each operation takes O(log gaps).
#pragma once

#include "core/vec.h"

struct idle_gap {
	double begin, end;
	double longest;       // in this subtree
	uint32_t children[2]; // 0 is none
};

/** All zeros is always idle. */
struct idle_times {
	VEC(struct idle_gap) gaps; // a treap by time, from index 1
	uint32_t root;
	double free_at; // idle for ever from here
};

/** The earliest start from `ready` on that leaves room for `seconds`. */
double idle_find(const struct idle_times *idle, double ready, double seconds);
/** Occupies that time, and returns the start. */
double idle_take(struct idle_times *idle, double ready, double seconds);
void idle_free(struct idle_times *idle);
