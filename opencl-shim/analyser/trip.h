// opencl-shim/analyser/trip.h: which iterations of a loop run, from the condition for going round again.
#pragma once

#include "opencl-shim/analyser/value.h"

/** A loop with no known end is taken to stop here. */
#define ENDLESS ((wide)1 << 40)

struct trip {
	struct value_context context; // inside the loop
	uint64_t bit;                 // the loop's
	uint32_t counter;             // a variable from 0 on
	struct form iteration;        // the same as a form
	struct condition *repeats;
	// Found by trip_solve:
	struct condition *runs;
	bool is_monotonic;  // if it repeats after an iteration, it has after each earlier one
	struct taint taint; // with doubts, if `runs` has an opaque part of its own
};

/** An iteration after which no work-item that meets `when` repeats, or ENDLESS. */
wide trip_bound(const struct trip *trip, struct condition *when);
void trip_solve(struct trip *trip);
/** The number of the iteration that leaves the loop. */
struct value trip_last(const struct trip *trip);
