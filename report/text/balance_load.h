// report/text/balance_load.h: load by node over time, as a grid that the pictures draw.
#pragma once

#include "analysis/balance/balance.h"
#include "events/figures.h"

struct load_grid {
	const struct graph *graph;
	uint32_t cores_in_row; // the last row may have fewer
	size_t rows, columns;
	double seconds; // across all columns
};

/** Spans both schedules, so that their pictures can be compared. */
struct load_grid load_grid_for(const struct balance *balance, size_t most_rows, size_t columns);
/** Narrows the grid to `schedule` if little of that could be seen, and returns `heading` with the zoom. */
struct figure load_grid_fit(struct load_grid *grid, const struct schedule *schedule, const char *heading);
/** Row by row, the share of each cell in which its cores run a fragment. The caller frees it. */
double *load_cells(const struct load_grid *grid, const struct graph *graph, const struct schedule *schedule);
/** "3", or "8-11"; with several cores to a node, "3.0", or "2.0-2.7". */
struct figure load_row_label(const struct load_grid *grid, size_t row);
/** From 0 to `most`. Only an idle cell has 0. */
unsigned load_level(double share, unsigned most);
