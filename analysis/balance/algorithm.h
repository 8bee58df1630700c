// analysis/balance/algorithm.h: what a balancing algorithm is given and gives back.
// None moves a pinned fragment, and each has its result timed by the simulator.
#pragma once

#include "analysis/balance/balance.h"

struct problem {
	const struct graph *graph;
	const struct balance_settings *settings;
	const struct schedule *original;
	const uint32_t *urgent_order;
};

struct proposal {
	struct schedule schedule;
	double quantum; // or 0
};

struct proposal balance_quantised(const struct problem *problem);
struct proposal balance_lpt(const struct problem *problem);
struct proposal balance_heft(const struct problem *problem);
struct proposal balance_refined(const struct problem *problem);

/** The core with the least load; `favourite` if it has no more than that. */
static inline uint32_t least_loaded(const double *loads, uint32_t cores, uint32_t favourite)
{
	uint32_t least = favourite;
	for (uint32_t core = 0; core < cores; core++)
		if (loads[core] < loads[least])
			least = core;
	return least;
}
