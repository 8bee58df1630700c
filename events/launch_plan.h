// events/launch_plan.h: how to run one launch in slabs of work-groups. The shim asks with its devices'
// shares, and the analyser answers.
#pragma once

#include "events/launch_log.h"

/** Device 0 is the host's own. Only the ratios of the weights matter, and none is 0. */
struct shares {
	unsigned devices;
	uint32_t weights[LAUNCH_MOST_DEVICES];
};

/** Spans of one allocation, counted from its start. */
struct plan_access {
	uint64_t allocation;
	range_list needed;  // must be current on the device before it runs
	range_list written; // is current only there afterwards
};

typedef VEC(struct plan_access) plan_accesses;

/** No two slabs of a plan share a written byte. */
struct plan_slab {
	uint64_t first_group, group_count;
	plan_accesses accesses;
};

struct launch_plan {
	uint64_t launch;      // an id that equal launches share
	char *obstacle;       // or NULL; why there are no slabs
	bool reaches_further; // than `whole` says
	unsigned traits;      // of enum kernel_trait
	unsigned dimension;   // the one that is cut
	unsigned uses;        // of enum geometry_use, in that dimension
	plan_accesses whole;
	VEC(struct plan_slab) slabs;
};

/** A question is shares, and then a launch_request. */
void shares_encode(const struct shares *shares, byte_buffer *out);
void shares_decode(struct byte_reader *in, struct shares *ret);
void plan_encode(const struct launch_plan *plan, byte_buffer *out);
/** Call plan_free even if this returns false. */
bool plan_decode(struct blob answer, struct launch_plan *ret);
void plan_free(struct launch_plan *plan);
/** NULL if it is not touched. */
struct plan_access *plan_access_to(const plan_accesses *accesses, uint64_t allocation);
