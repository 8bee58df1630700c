// analysis/profile/profile.h: gathers the sites' traffic, origins and calls, and prices them at the end.
#pragma once

#include "analysis/catalog.h"
#include "analysis/profile/traffic.h"

struct inlining {
	const char *path;           // of the site's file, or NULL
	uint32_t first_call, calls; // in `inlined_calls`
};

struct call {
	struct source_place place; // its file has no folders
	const char *callee;
};

/** All zeros is empty. Strings are the catalog's. */
struct profiler {
	struct site_traffic traffic;
	VEC(struct inlining) origins; // by site; the last sites may have none
	VEC(struct source_place) inlined_calls;
	VEC(struct call) calls; // that ran, under -loops
};

/** Takes any packet. False if it is malformed. */
bool profiler_add_packet(struct profiler *profiler, struct catalog *catalog,
                         const struct event_packet *packet);
/** Fills `findings->profile` and the objects' costs. Objects and loops must be final. */
void profiler_finish(struct profiler *profiler, const struct catalog *catalog, struct findings *findings);
/** The copy can be finished, but takes no events. */
struct profiler profiler_copy(const struct profiler *profiler);
void profiler_deinit(struct profiler *profiler);
void profile_deinit(struct profile *profile);
