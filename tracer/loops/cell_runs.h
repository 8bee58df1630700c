// tracer/loops/cell_runs.h: a page whose bytes fall into a few basic blocks with equal cells. Loops over
// whole rows leave pages so, and another such loop then costs a step for each basic block and none for each
// element.
#pragma once

#include "tracer/loops/cell.h"

enum { MAX_CELL_RUNS = 32 };

struct cell_runs {
	unsigned count;
	uint16_t ends[MAX_CELL_RUNS]; // offsets; the last is the page's size
	struct cell cells[MAX_CELL_RUNS];
};

/** The index of the run that holds this offset. */
static inline unsigned cell_run_at(const struct cell_runs *runs, unsigned offset)
{
	unsigned at = 0;
	while (runs->ends[at] <= offset)
		at++;
	return at;
}

/** Enough to split at both ends of an access. */
static inline bool cell_runs_have_room(const struct cell_runs *runs)
{
	return runs->count + 2 <= MAX_CELL_RUNS;
}

/** Makes a run begin at this offset, and returns its index. The page's size gives the count. */
unsigned cell_runs_split(struct cell_runs *runs, unsigned offset);
/** Joins equal neighbours, after the runs from `first` up to `end` have changed. */
void cell_runs_join(struct cell_runs *runs, unsigned first, unsigned end);
/** False if it leaves no room. Begin with a count of 0. */
bool cell_runs_append(struct cell_runs *runs, struct cell cell, unsigned end);
/** All the runs' ends, joined by `or`. */
unsigned cell_runs_edges(const struct cell_runs *runs);
