// analysis/balance/schedule.h: the simulator. A core runs one fragment at a time, and a need on another node
// arrives latency + bytes / bandwidth after its producer ends. Every schedule is timed by simulate_in_order.
#pragma once

#include "analysis/balance/graph.h"

/** All zeros is none, which any schedule beats. */
struct schedule {
	uint32_t *core;  // by fragment
	double *start;   // by fragment
	uint32_t *order; // producers first, and each core's fragments as it runs them
	double makespan;
	bool is_played; // it has the graph's start_seconds and deal_seconds
	size_t moved;   // fragments that are apart from their original core
};

struct core_load {
	double seconds, sent, received;
	size_t fragments;
};

/** Each fragment starts as early as `order` lets it. Copies both arrays. */
struct schedule simulate_in_order(const struct graph *graph, const uint32_t *core, const uint32_t *order);
/**
 * The better of `order` and of cores that never idle while a fragment is ready, and take the first in
 * `preference`. Under LISTING_FIXED, the listed order.
 */
struct schedule simulate(const struct graph *graph, const uint32_t *core, const uint32_t *order,
                         const uint32_t *preference);
struct schedule simulate_original(const struct graph *graph);

/** Ends sooner by more than rounding, or as soon with fewer moves. */
bool schedule_beats(const struct schedule *challenger, const struct schedule *best);
/** Frees the loser, and returns whether that was `*best`. */
bool schedule_keep_better(struct schedule *best, struct schedule challenger);
struct schedule schedule_copy(const struct graph *graph, const struct schedule *schedule);
void schedule_free(struct schedule *schedule);

/** By core; the caller frees it. */
struct core_load *core_loads(const struct graph *graph, const uint32_t *core);

static inline double core_work(const struct graph *graph, const struct core_load *load)
{
	return load->seconds + graph->comm_cost * ph_max(load->sent, load->received);
}

static inline double end_of(const struct graph *graph, const struct schedule *schedule, uint32_t fragment)
{
	return schedule->start[fragment] + seconds_of(graph, fragment);
}
