#include "analysis/balance/cores.h"

#include "analysis/balance/heap.h"

static struct ph_error *number_cores(struct graph *graph)
{
	graph->first_core = ph_realloc(graph->first_core, graph->nodes + 1, sizeof(uint32_t));
	graph->cores = 0;
	for (uint32_t node = 0; node < graph->nodes; node++) {
		graph->first_core[node] = graph->cores;
		graph->cores += node < graph->core_counts.count ? graph->core_counts.items[node] : 1;
		if (graph->cores > MOST_NODES)
			return ph_error_new("there are more than %d cores in all", MOST_NODES);
	}
	graph->first_core[graph->nodes] = graph->cores;
	graph->node_of = ph_realloc(graph->node_of, graph->cores, sizeof(uint32_t));
	for (uint32_t node = 0; node < graph->nodes; node++)
		for (uint32_t core = graph->first_core[node]; core < graph->first_core[node + 1]; core++)
			graph->node_of[core] = node;
	return NULL;
}

/** As a node's own scheduler would: the fragment that is ready first takes the core that is free first. */
static void share_out(struct graph *graph)
{
	size_t count = graph->fragments.count, *waiting = ph_calloc(count, sizeof(size_t));
	double *ready_at = ph_calloc(count, sizeof(double));
	min_heap ready = { 0 }, *free_cores = ph_calloc(graph->nodes, sizeof(min_heap));
	for (uint32_t core = 0; core < graph->cores; core++)
		heap_push(&free_cores[graph->node_of[core]], 0, core);
	for (uint32_t at = 0; at < count; at++)
		if (!(waiting[at] = graph->inputs[at].count))
			heap_push(&ready, 0, at);
	while (ready.count) {
		struct keyed next = heap_pop(&ready);
		struct fragment *fragment = &graph->fragments.items[next.item];
		struct keyed core = heap_pop(&free_cores[fragment->node]);
		double end = ph_max(next.key, core.key) + fragment->seconds;
		heap_push(&free_cores[fragment->node], end, core.item);
		fragment->core = fragment->given_core ? fragment->core : core.item;
		vec_each(need, &graph->outputs[next.item]) {
			bool is_local = graph->fragments.items[need->to].node == fragment->node;
			ready_at[need->to] = ph_max(ready_at[need->to],
			                            is_local ? end : end + transfer_seconds(graph, need));
			if (!--waiting[need->to])
				heap_push(&ready, ready_at[need->to], need->to);
		}
	}
	for (uint32_t node = 0; node < graph->nodes; node++)
		vec_free(&free_cores[node]);
	vec_free(&ready);
	free(free_cores);
	free(ready_at);
	free(waiting);
}

struct ph_error *graph_lay_cores(struct graph *graph)
{
	struct ph_error *err = number_cores(graph);
	if (err)
		return err;
	vec_each(fragment, &graph->fragments)
		fragment->core =
			graph->first_core[fragment->node] +
			(ph_max(fragment->given_core, 1) - 1) % node_core_count(graph, fragment->node);
	if (graph->cores > graph->nodes && graph->listing != LISTING_FIXED)
		share_out(graph);
	return NULL;
}
