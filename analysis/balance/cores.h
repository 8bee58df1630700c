// analysis/balance/cores.h: numbers the cores of a graph's nodes, and gives each fragment one to begin on.
#pragma once

#include "analysis/balance/graph.h"

/** Needs the graph's edges and order. Refuses more than MOST_NODES cores in all. */
struct ph_error *graph_lay_cores(struct graph *graph);
