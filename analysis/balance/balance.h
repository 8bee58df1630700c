// analysis/balance/balance.h: balances a graph over its nodes, and measures it before and after.
// See docs/balance.md. The same graph and settings always give the same result.
#pragma once

#include "analysis/balance/schedule.h"

#define LEAST_QUANTUM 1e-12

enum algorithm {
	ALGORITHM_AUTO,
	ALGORITHM_QUANTUM,
	ALGORITHM_LPT,
	ALGORITHM_HEFT,
	ALGORITHM_REFINE,
	ALGORITHM_COUNT
};

struct balance_settings {
	enum algorithm algorithm;
	// The quantised algorithm's:
	double quantum;   // seconds, or 0 to try several
	double threshold; // the imbalance above which a quantum is corrected
	unsigned rounds;
};

struct outcome {
	struct schedule schedule;
	struct core_load *loads; // by core
	double imbalance;        // the largest core's work over the mean, minus 1
	double traffic;          // bytes between nodes
};

struct candidate {
	enum algorithm algorithm;
	double quantum; // or 0
	double makespan;
	size_t moved;
};

/** All that moves from one node to another, or between a trace's ranks on one: an entry of the corrective
 * distribution. */
struct transfer {
	uint32_t from, to;
	size_t fragments;
	double seconds;
};

struct balance {
	const struct graph *graph;
	const char *algorithm; // "original" if that was kept
	bool kept_original;
	double work, critical_path; // seconds, without communication
	double pinned_work;         // on the node that has the most, for each of its cores
	double lower_bound;
	VEC(uint32_t) critical_fragments;
	struct outcome before, after;
	VEC(struct candidate) candidates;
	VEC(struct transfer) transfers; // most seconds first
};

struct balance_settings balance_defaults(void);
const char *algorithm_name(enum algorithm algorithm);
/** `graph` is finished, and must outlive the result. */
struct balance balance_graph(const struct graph *graph, const struct balance_settings *settings);
void balance_free(struct balance *balance);
