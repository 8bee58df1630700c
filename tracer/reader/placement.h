// tracer/reader/placement.h: finds the object and the site of each column of a loop, to make a run of it.
#pragma once

#include "tracer/probes/repeats.h"
#include "tracer/reader/records.h"

/** The columns that fall in objects. */
struct placed_run {
	uint32_t counted; // a bit for each probe that stays in one block of a pool
	uint32_t count;
	uint8_t probes[RUN_MAX_COLUMNS];
	struct run_column columns[RUN_MAX_COLUMNS];
};

/** Adds to `run`. False if a column must be read access by access. */
bool repeats_place(struct traced_thread *thread, const struct repeats *repeats, struct placed_run *run);
/** The same for the rows after the first, which has been read, as far as they walk along lists. Returns how
 * many do. */
uint64_t repeats_place_walk(struct traced_thread *thread, const struct repeats *repeats,
                            struct placed_run *run);
