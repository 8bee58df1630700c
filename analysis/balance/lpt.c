// Graham's longest processing time first: each fragment goes to the core with the least work so far.
#include "analysis/balance/algorithm.h"
#include "analysis/balance/heap.h"

static uint32_t *longest_first(const struct graph *graph)
{
	size_t count = graph->fragments.count;
	uint32_t *order = ph_memdup(graph->order, count * sizeof(*order));
	double *seconds = ph_calloc(count, sizeof(double));
	for (uint32_t at = 0; at < count; at++)
		seconds[at] = seconds_of(graph, at);
	sort_by_falling_key(order, count, seconds);
	free(seconds);
	return order;
}

struct proposal balance_lpt(const struct problem *problem)
{
	const struct graph *graph = problem->graph;
	size_t count = graph->fragments.count;
	uint32_t *order = longest_first(graph),
		 *core = ph_memdup(problem->original->core, count * sizeof(*core));
	double *loads = ph_calloc(graph->cores, sizeof(double));
	vec_each(fragment, &graph->fragments)
		loads[fragment->core] += fragment->pinned ? fragment->seconds + graph->deal_seconds : 0;
	for (const uint32_t *next = order; next < order + count; next++) {
		const struct fragment *fragment = &graph->fragments.items[*next];
		if (fragment->pinned || fragment->seconds == 0)
			continue;
		core[*next] = least_loaded(loads, graph->cores, fragment->core);
		loads[core[*next]] += fragment->seconds + graph->deal_seconds;
	}
	struct proposal proposal = { .schedule = simulate(graph, core, graph->order, problem->urgent_order) };
	free(loads);
	free(core);
	free(order);
	return proposal;
}
