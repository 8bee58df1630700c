// tracer/probes/fragment_loops.h: the loops that -fragments may cut into chunks: those that it names, and
// any that makes calls, which may turn out to be many and short. A marker is a place where a chunk can begin
// or end: such a loop's header, or a block that the loop exits to.
#pragma once

#include "tracer/probes/probe.h"
#include "tracer/program/loop_map.h"

/** How often a thread has come to some place since a fragment began. */
struct arrival_count {
	uint64_t fragment, count; // the first is a number that no other fragment has
};

struct arrivals {
	struct arrival_count between, within; // since the code between calls began, and since a chunk did
};

struct fragment_loop {
	const struct loop_host *host;
	const struct machine_loop *machine;
	bool is_named;
	struct loop_progress *progress; // the recorder's, or NULL; freed with this
};

struct loop_host {
	struct loop_map *map; // NULL if it has no such loops
	struct placed_image placed;
	VEC(struct fragment_loop) loops;
};

struct loop_marker {
	struct loop_host *host;
	ph_addr address;
	uint32_t block;
	struct fragment_loop *header_of; // or NULL
	struct arrivals arrivals;
};

/** All zeros is empty. */
struct fragment_loops {
	struct u64_map named;   // by struct machine_loop; filled in before the program runs
	struct u64_map hosts;   // by struct function
	struct u64_map markers; // by address in the process
};

/** Of the context's function, which must be the program's own. Its markers are known from then on. */
const struct loop_host *loop_host_of(struct fragment_loops *loops, const struct probe_context *context);
void fragment_loops_free(struct fragment_loops *loops);
