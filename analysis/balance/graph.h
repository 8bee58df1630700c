// analysis/balance/graph.h: fragments of computation, the data that they pass, and the nodes that run them.
// A reader fills the first part of a graph; graph_finish checks it and derives the rest.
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
	double latency, bandwidth; // of a need between two nodes
	double comm_cost;          // seconds of a node's work for each byte
	VEC(char *) files;         // all that were read
	VEC(char *) warnings;
	bool incomplete;

	struct edge_span *inputs, *outputs; // by fragment; all of each share the first one's block
	struct edge_span *sent, *received;  // the same for messages
	uint32_t *order;                    // producers first, and otherwise as listed
};

struct graph graph_empty(void);
/** Refuses a cycle, naming its fragments. */
struct ph_error *graph_finish(struct graph *graph);
/** The fragments of nodes that go are folded onto the rest. Refuses to do that to a pinned one. */
struct ph_error *graph_set_nodes(struct graph *graph, uint32_t nodes);
void graph_free(struct graph *graph);

/** The longest chain of fragments from each to the end, with `transfer_share` of each transfer's time. */
double *graph_upward_ranks(const struct graph *graph, double transfer_share);
/** Producers first, and otherwise those with the longest way to go. The caller frees it. */
uint32_t *graph_urgent_order(const struct graph *graph);

static inline double transfer_seconds(const struct graph *graph, const struct edge *need)
{
	return graph->latency + need->bytes / graph->bandwidth;
}

static inline double seconds_of(const struct graph *graph, uint32_t fragment)
{
	return graph->fragments.items[fragment].seconds;
}
