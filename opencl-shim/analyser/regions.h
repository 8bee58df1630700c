// opencl-shim/analyser/regions.h: turns access relations into a launch's regions.
#pragma once

#include "opencl-shim/analyser/executor.h"

/** Why some region is not certain. */
struct imprecision {
	uint32_t argument; // NO_INDEX: memory behind no argument may be accessed
	bool writes;
	struct taint taint;
};

/** What is known about the accesses of some work-items. Sites are added to the launch. */
struct access_summary {
	region_list regions;
	VEC(struct imprecision) imprecisions;
};

/** Which ids would have to be constant for the relation to be exact; 0 if it is, or if none would do. */
unsigned ids_to_concretise(struct algebra *algebra, const struct access_relation *relation);
/** Of those relations whose access is marked in `is_chosen`. */
void summary_add_relations(struct executor *executor, const bool *is_chosen, struct access_summary *out);
/** That the access may touch any byte of any buffer that its pointer can come from. */
void summary_add_unknown(const struct binding *binding, uint32_t index, const struct interval ids[ID_COUNT],
                         unsigned doubts, struct access_summary *out);
/** A region for all of the argument. */
struct launch_region region_anywhere(const struct launch *launch, uint32_t site, const struct group_box *box);
/** A region for the range, the same in each group of the box. */
struct launch_region region_of_range(const struct byte_range *range, uint32_t site, bool certain,
                                     const struct group_box *box);
uint32_t launch_site(struct launch *launch, struct launch_site site);
/** Drops all but the first regions and imprecisions. */
void summary_truncate(struct access_summary *summary, size_t regions, size_t imprecisions);

// coalesce.c
/** Joins the regions that differ only by a constant in the address. */
void regions_coalesce(region_list *regions);
// explore.c
/** Evaluates the work-items with these ids: all at once if that is exact, else some ids value by value. */
struct access_summary explore(const struct binding *binding, const struct interval ids[ID_COUNT],
                              int64_t steps);
