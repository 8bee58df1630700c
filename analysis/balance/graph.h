// analysis/balance/graph.h: fragments of computation, the data that they pass, and the nodes whose cores run
// them. A reader fills the first part of a graph; graph_finish checks it and derives the rest.
#pragma once

#include "events/fragment.h"

#define DEFAULT_BANDWIDTH 1e9
#define MOST_BYTES 1e20
#define MOST_BANDWIDTH 1e300
#define MOST_COMM_COST 1e6

struct fragment {
	char *id;
	char *name; // or NULL; the function or program
	double seconds;
	uint32_t node; // where it ran
	bool pinned;
	uint32_t given_core; // the one of its node that the input names, plus 1; or 0
	uint32_t core;       // where it runs before balancing, among all the graph's
};

struct edge {
	uint32_t from, to; // indices of fragments
	double bytes;
};

typedef VEC(struct edge) edge_list;

struct edge_span {
	struct edge *items;
	size_t count;
};

enum graph_format { FORMAT_GRAPH, FORMAT_TRACE, FORMAT_WORKFLOW, FORMAT_VT };

/** What the order of the fragments says about the order on each node. */
enum listing {
	LISTING_FREE,    // nothing certain
	LISTING_PLANNED, // the original follows it
	LISTING_FIXED,   // every schedule must: a played program makes its calls in one order
};

struct graph {
	enum graph_format format;
	enum listing listing;
	VEC(struct fragment) fragments;
	edge_list needs;    // `to` cannot start before the data of `from` has come
	edge_list messages; // traffic that imposes no order
	uint32_t nodes;
	VEC(uint32_t) core_counts; // by node; those beyond it have one
	/** What `phtrace play` adds to a run that leaves the first core. Zeros for any other input. */
	double start_seconds, deal_seconds;
	double local_latency;      // between two ranks of a trace on one node
	double latency, bandwidth; // of a need between two nodes
	double comm_cost;          // seconds of a node's work for each byte
	VEC(char *) files;         // all that were read
	VEC(char *) warnings;
	bool incomplete;

	struct edge_span *inputs, *outputs; // by fragment; all of each share the first one's block
	struct edge_span *sent, *received;  // the same for messages
	uint32_t cores;                     // numbered node by node
	uint32_t *first_core, *node_of;     // by node, with one more at the end; by core
	uint32_t *order;                    // producers first, and otherwise as listed
};

struct graph graph_empty(void);
/** Refuses a cycle, naming its fragments. */
struct ph_error *graph_finish(struct graph *graph);
/**
 * The fragments of nodes that go are folded onto the rest. Refuses to do that to a pinned one.
 * Each node gets `cores`, unless that is 0.
 */
struct ph_error *graph_set_nodes(struct graph *graph, uint32_t nodes, uint32_t cores);
void graph_free(struct graph *graph);

/** The longest chain of fragments from each to the end, with `transfer_share` of each transfer's time. */
double *graph_upward_ranks(const struct graph *graph, double transfer_share);
/** Producers first, and otherwise those with the longest way to go. The caller frees it. */
uint32_t *graph_urgent_order(const struct graph *graph);

static inline double transfer_seconds(const struct graph *graph, const struct edge *need)
{
	return graph->latency + need->bytes / graph->bandwidth;
}

static inline uint32_t node_core_count(const struct graph *graph, uint32_t node)
{
	return graph->first_core[node + 1] - graph->first_core[node];
}

/** Its number within its node. */
static inline uint32_t core_in_node(const struct graph *graph, uint32_t core)
{
	return core - graph->first_core[graph->node_of[core]];
}

/** A node's cores share its memory; but for a trace, each is a rank with its own. */
static inline bool cores_are_apart(const struct graph *graph, uint32_t a, uint32_t b)
{
	return graph->format == FORMAT_TRACE ? a != b : graph->node_of[a] != graph->node_of[b];
}

static inline double delay_between(const struct graph *graph, const struct edge *need, uint32_t from,
                                   uint32_t to)
{
	if (graph->node_of[from] != graph->node_of[to])
		return transfer_seconds(graph, need);
	return cores_are_apart(graph, from, to) ? graph->local_latency + need->bytes / DEFAULT_BANDWIDTH : 0;
}

static inline double seconds_of(const struct graph *graph, uint32_t fragment)
{
	return graph->fragments.items[fragment].seconds;
}
