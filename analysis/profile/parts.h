// analysis/profile/parts.h: the steps of profiler_finish. Private.
#pragma once

#include "analysis/profile/profile.h"

struct priced_flow {
	const struct flow *flow;
	struct object_finding *object;
	uint32_t line; // in the catalog
	bool writes;
	struct line_cost cost;
	double fault_cycles; // of the pages that it touches first
};

typedef VEC(struct priced_flow) priced_flows;

/** Sets each flow's `cost`, and sorts them by object and line. */
void price_flows(priced_flows *flows, const struct site_traffic *traffic, const struct catalog *catalog);
void find_functions(const struct profiler *profiler, const struct catalog *catalog, const priced_flows *flows,
                    struct findings *findings);
/** Needs the objects' costs and the functions. */
void charge_waits(struct findings *findings);
void find_loop_shares(struct findings *findings);
void find_files(const struct profiler *profiler, const struct catalog *catalog, struct findings *findings);
