// opencl-shim/analyser/analyse.h: completes the launch of a binding.
#pragma once

#include "opencl-shim/analyser/executor.h"

/** The work-group and the work-item to show by themselves. */
struct focus {
	bool has_group, has_item; // else the first
	uint64_t group[DIMENSIONS], item[DIMENSIONS];
};

/** Fails if the launch has no such group or item. */
struct ph_error *analyse_set_focus(struct launch *launch, const struct focus *focus);
/** Everything but the conflicts. Returns whether it may write memory that is behind no argument. */
bool analyse_footprints(const struct binding *binding, const struct focus *focus);
void analyse_independence(const struct binding *binding, bool writes_further);
/** Says that any byte of any argument may be accessed. */
void analyse_nothing(struct launch *launch, const char *problem);
/** Coarsens the launch until it fits a packet. */
void analyse_shorten(struct launch *launch);
