// Heterogeneous earliest finish time (Topcuoglu, Hariri and Wu), on equal cores: the most urgent fragment
// goes to the core, and the idle gap there, in which it ends first.
#include "analysis/balance/algorithm.h"
#include "analysis/balance/heap.h"
#include "analysis/balance/idle.h"

struct placing {
	const struct graph *graph;
	bool fills_gaps;
	struct idle_times *idle; // by core
	uint32_t *core;
	double *start;
};

/** When a fragment's needs can be there. Only the node that the latest comes from can have them sooner. */
struct readiness {
	uint32_t source;                     // a core
	double at_source, nearby, elsewhere; // the second is on the other cores of its node
};

static double occupancy(const struct graph *graph, uint32_t fragment)
{
	return seconds_of(graph, fragment) + graph->deal_seconds;
}

static double ready_by_needs(const struct placing *placing, uint32_t fragment, uint32_t core)
{
	const struct graph *graph = placing->graph;
	double ready = 0;
	vec_each(need, &graph->inputs[fragment])
		ready = ph_max(ready, placing->start[need->from] + occupancy(graph, need->from) +
		                              delay_between(graph, need, placing->core[need->from], core));
	return ready;
}

static struct readiness readiness_of(const struct placing *placing, uint32_t fragment)
{
	const struct graph *graph = placing->graph;
	struct readiness ready = { .source = graph->fragments.items[fragment].core };
	vec_each(need, &graph->inputs[fragment]) {
		double end = placing->start[need->from] + occupancy(graph, need->from);
		if (end + transfer_seconds(graph, need) > ready.elsewhere)
			ready = (struct readiness){ .source = placing->core[need->from],
				                    .elsewhere = end + transfer_seconds(graph, need) };
	}
	uint32_t node = graph->node_of[ready.source], count = node_core_count(graph, node);
	uint32_t neighbour = graph->first_core[node] + (core_in_node(graph, ready.source) + 1) % count;
	ready.at_source = ready_by_needs(placing, fragment, ready.source);
	ready.nearby = count > 1 ? ready_by_needs(placing, fragment, neighbour) : ready.elsewhere;
	return ready;
}

static double ready_on(const struct placing *placing, const struct readiness *ready, uint32_t core)
{
	const uint32_t *node_of = placing->graph->node_of;
	double time = core == ready->source                     ? ready->at_source
	              : node_of[core] == node_of[ready->source] ? ready->nearby
	                                                        : ready->elsewhere;
	return placing->fills_gaps ? time : ph_max(time, placing->idle[core].free_at);
}

static uint32_t earliest_core(const struct placing *placing, const struct readiness *ready, double seconds)
{
	uint32_t best = ready->source;
	double earliest = idle_find(&placing->idle[best], ready_on(placing, ready, best), seconds);
	for (uint32_t core = 0;
	     core < placing->graph->cores && earliest > ph_min(ready->nearby, ready->elsewhere); core++) {
		double start = idle_find(&placing->idle[core], ready_on(placing, ready, core), seconds);
		if (start < earliest) {
			earliest = start;
			best = core;
		}
	}
	return best;
}

static void place(struct placing *placing, uint32_t index)
{
	const struct fragment *fragment = &placing->graph->fragments.items[index];
	struct readiness ready = readiness_of(placing, index);
	double seconds = occupancy(placing->graph, index);
	uint32_t core = fragment->pinned ? fragment->core : earliest_core(placing, &ready, seconds);
	placing->core[index] = core;
	placing->start[index] = idle_take(&placing->idle[core], ready_on(placing, &ready, core), seconds);
}

/** By start. Of two that start together one takes no time, and it comes first. */
static uint32_t *running_order(const struct placing *placing)
{
	const struct graph *graph = placing->graph;
	size_t count = graph->fragments.count;
	uint32_t *order = ph_memdup(graph->order, count * sizeof(*order));
	double *keys = ph_calloc(count, sizeof(double));
	for (uint32_t at = 0; at < count; at++)
		keys[at] = -(placing->start[at] + seconds_of(graph, at));
	sort_by_falling_key(order, count, keys);
	for (uint32_t at = 0; at < count; at++)
		keys[at] = -placing->start[at];
	sort_by_falling_key(order, count, keys);
	free(keys);
	return order;
}

static struct schedule place_all(const struct graph *graph, const uint32_t *sequence, bool fills_gaps)
{
	size_t count = graph->fragments.count;
	struct placing placing = { graph, fills_gaps, ph_calloc(graph->cores, sizeof(struct idle_times)),
		                   ph_calloc(count, sizeof(uint32_t)), ph_calloc(count, sizeof(double)) };
	for (size_t at = 0; at < count; at++)
		place(&placing, sequence[at]);
	uint32_t *order = graph->listing == LISTING_FIXED ? NULL : running_order(&placing);
	struct schedule schedule = simulate_in_order(graph, placing.core, order ?: graph->order);
	for (uint32_t core = 0; core < graph->cores; core++)
		idle_free(&placing.idle[core]);
	free(order);
	free(placing.idle);
	free(placing.core);
	free(placing.start);
	return schedule;
}

struct proposal balance_heft(const struct problem *problem)
{
	const struct graph *graph = problem->graph;
	struct proposal proposal = { .schedule = place_all(graph, problem->urgent_order, true) };
	// Cores that were chosen for one order may suit another badly.
	if (graph->listing == LISTING_FIXED)
		schedule_keep_better(&proposal.schedule, place_all(graph, graph->order, false));
	return proposal;
}
