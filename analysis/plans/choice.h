// analysis/plans/choice.h: chooses the loops that save the most, of which none runs mainly inside another.
#pragma once

#include "analysis/plans/planner.h"

struct candidate {
	struct loop_finding *loop;
	double saving;
};

typedef VEC(struct candidate) candidate_list;

/** Most saving first. With `only_patches`, those that `phtrace patch` can change, for any input. */
candidate_list choose(const struct planner *planner, bool only_patches);
/** Sets the farms' `nest`, and changes both choices to match. */
void prefer_nests(const struct planner *planner, candidate_list *steps, candidate_list *patches);
