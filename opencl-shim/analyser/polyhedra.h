// opencl-shim/analyser/polyhedra.h: linear systems as isl's sets. All share one context, so this is for one
// thread. isl gets a number of operations for each question; when they run out, the answer is the cautious
// one.
#pragma once

#include <isl/set.h>
#include <isl/val.h>

#include "events/launch_system.h"

/** Starts a question, which may take so many operations. */
void polyhedra_allow(unsigned long operations);
bool polyhedra_gave_up(void);
isl_val *polyhedra_number(wide value);
/** Its points, with a dimension for each variable. */
isl_basic_set *polyhedron_of(const struct linear_system *system);

/** True if it certainly has no integer point. */
bool polyhedron_is_empty(const struct linear_system *system);
/**
 * Drops the rows that others imply. Past the first `kept`, it also takes out of the rows each variable that
 * is not in the address, where that is exact. False if it has no point.
 */
bool polyhedron_simplify(struct linear_system *system, unsigned kept);
