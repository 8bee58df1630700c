#include "analysis/balance/graph.h"

#include "analysis/balance/cores.h"
#include "analysis/balance/heap.h"

struct graph graph_empty(void)
{
	return (struct graph){ .bandwidth = DEFAULT_BANDWIDTH };
}

static struct edge_span *group_edges(const struct graph *graph, const edge_list *edges, bool by_source)
{
	struct edge_span *groups = ph_calloc(graph->fragments.count, sizeof(*groups));
	struct edge *room = ph_calloc(edges->count + 1, sizeof(*room));
	vec_each(edge, edges)
		groups[by_source ? edge->from : edge->to].count++;
	for (struct edge_span *group = groups; group < groups + graph->fragments.count; group++) {
		size_t count = group->count;
		*group = (struct edge_span){ room, 0 };
		room += count;
	}
	vec_each(edge, edges) {
		struct edge_span *group = &groups[by_source ? edge->from : edge->to];
		group->items[group->count++] = *edge;
	}
	return groups;
}

static void free_groups(struct edge_span *groups)
{
	if (groups)
		free(groups[0].items);
	free(groups);
}

/** Leaves in `waiting` the needs that were never met, and returns how many fragments are in order. */
static size_t sort_topologically(struct graph *graph, size_t *waiting)
{
	min_heap ready = { 0 };
	size_t sorted = 0;
	for (uint32_t at = 0; at < graph->fragments.count; at++)
		if (!(waiting[at] = graph->inputs[at].count))
			heap_push(&ready, 0, at);
	while (ready.count) {
		uint32_t next = graph->order[sorted++] = heap_pop(&ready).item;
		vec_each(need, &graph->outputs[next])
			if (!--waiting[need->to])
				heap_push(&ready, 0, need->to);
	}
	vec_free(&ready);
	return sorted;
}

static uint32_t stuck_producer(const struct graph *graph, const size_t *waiting, uint32_t fragment)
{
	const struct edge *need = graph->inputs[fragment].items;
	while (!waiting[need->from])
		need++;
	return need->from;
}

static uint32_t fragment_on_cycle(const struct graph *graph, const size_t *waiting)
{
	bool *seen = ph_calloc(graph->fragments.count, sizeof(bool));
	uint32_t at = 0;
	while (!waiting[at])
		at++;
	for (; !seen[at]; at = stuck_producer(graph, waiting, at))
		seen[at] = true;
	free(seen);
	return at;
}

static struct ph_error *cycle_error(const struct graph *graph, const size_t *waiting)
{
	enum { MOST_NAMED = 10 };
	uint32_t first = fragment_on_cycle(graph, waiting), at = first, named = 0;
	char *chain = ph_format("\"%s\"", graph->fragments.items[first].id);
	do {
		at = stuck_producer(graph, waiting, at);
		char *longer = ph_format("%s%s needs \"%s\"", chain, named ? ", which" : "",
		                         graph->fragments.items[at].id);
		free(chain);
		chain = longer;
	} while (at != first && ++named < MOST_NAMED);
	struct ph_error *err =
		ph_error_new("the needs form a cycle: %s%s", chain, at == first ? "" : ", ...");
	free(chain);
	return ph_error_hint(err, "none of these could ever start; remove one of the needs");
}

struct ph_error *graph_finish(struct graph *graph)
{
	size_t count = graph->fragments.count;
	if (!count)
		return ph_error_new("there are no fragments to balance");
	vec_each(fragment, &graph->fragments)
		graph->nodes = ph_max(graph->nodes, fragment->node + 1);
	graph->inputs = group_edges(graph, &graph->needs, false);
	graph->outputs = group_edges(graph, &graph->needs, true);
	graph->received = group_edges(graph, &graph->messages, false);
	graph->sent = group_edges(graph, &graph->messages, true);
	graph->order = ph_calloc(count, sizeof(uint32_t));
	size_t *waiting = ph_calloc(count, sizeof(size_t));
	struct ph_error *err =
		sort_topologically(graph, waiting) < count ? cycle_error(graph, waiting) : NULL;
	free(waiting);
	return err ?: graph_lay_cores(graph);
}

struct ph_error *graph_set_nodes(struct graph *graph, uint32_t nodes, uint32_t cores)
{
	const struct fragment *stuck = NULL;
	vec_each(fragment, &graph->fragments)
		if (fragment->pinned && fragment->node >= (stuck ? stuck->node + 1 : nodes))
			stuck = fragment;
	if (stuck)
		return ph_error_hint(
			ph_error_new("fragment \"%s\" is pinned to node %u", stuck->id, stuck->node),
			"give -nodes %u or more", stuck->node + 1);
	bool folded = false;
	vec_each(fragment, &graph->fragments) {
		folded |= fragment->node >= nodes;
		if (cores && (graph->listing != LISTING_FIXED || fragment->node >= nodes))
			fragment->given_core =
				graph->listing == LISTING_FIXED ? fragment->node / nodes + 1 : 0;
		fragment->node %= nodes;
	}
	if (folded)
		vec_push(&graph->warnings,
		         ph_format(
				 "the input has %u nodes; \"before\" has node n's fragments on node n mod %u",
				 graph->nodes, nodes));
	graph->nodes = nodes;
	graph->core_counts.count = cores ? 0 : graph->core_counts.count;
	while (cores && graph->core_counts.count < nodes)
		vec_push(&graph->core_counts, cores);
	return graph_lay_cores(graph);
}

double *graph_upward_ranks(const struct graph *graph, double transfer_share)
{
	double *ranks = ph_calloc(graph->fragments.count, sizeof(double));
	for (size_t at = graph->fragments.count; at--;) {
		uint32_t fragment = graph->order[at];
		double rest = 0;
		vec_each(need, &graph->outputs[fragment])
			rest = ph_max(rest, transfer_share * transfer_seconds(graph, need) + ranks[need->to]);
		ranks[fragment] = seconds_of(graph, fragment) + rest;
	}
	return ranks;
}

uint32_t *graph_urgent_order(const struct graph *graph)
{
	size_t count = graph->fragments.count;
	// The share is the chance that two fragments, placed at random, are apart.
	double *ranks = graph_upward_ranks(graph, 1 - 1.0 / graph->nodes);
	uint32_t *order = ph_memdup(graph->order, count * sizeof(*order));
	sort_by_falling_key(order, count, ranks);
	free(ranks);
	return order;
}

void graph_free(struct graph *graph)
{
	vec_each(fragment, &graph->fragments) {
		free(fragment->id);
		free(fragment->name);
	}
	vec_each(file, &graph->files)
		free(*file);
	vec_each(warning, &graph->warnings)
		free(*warning);
	vec_free(&graph->fragments);
	vec_free(&graph->needs);
	vec_free(&graph->messages);
	vec_free(&graph->files);
	vec_free(&graph->warnings);
	free_groups(graph->inputs);
	free_groups(graph->outputs);
	free_groups(graph->sent);
	free_groups(graph->received);
	free(graph->order);
	free(graph->first_core);
	free(graph->node_of);
	vec_free(&graph->core_counts);
	*graph = graph_empty();
}
