// opencl-shim/analyser/conflicts.h: finds bytes that one work-group writes and another touches.
#pragma once

#include "events/launch.h"

/** Fills the launch's `conflicts`. Returns whether it is proven that there are none. */
bool conflicts_find(struct launch *launch, unsigned effort);

// What the two ways of looking share.
/** Whether a conflict between these sites would still be news. */
bool conflict_is_wanted(const struct launch *launch, uint32_t writer, uint32_t other, bool certain);
void conflict_add(struct launch *launch, struct launch_conflict conflict);
const struct launch_argument *region_argument(const struct launch *launch,
                                              const struct launch_region *region);
typedef VEC(const struct launch_region *) region_choice;

// conflict_sweep.c
/** Lists each group's bytes. False if the budget did not suffice. */
bool conflicts_by_sweeping(struct launch *launch, const region_choice *regions, int64_t budget);

// conflict_solver.c
/** Asks isl for two groups that meet in these regions, and adds them. False if it gave up. */
bool conflict_by_solving(struct launch *launch, const struct launch_region *writer,
                         const struct launch_region *other, unsigned effort);
