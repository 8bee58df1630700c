#include "report/text/balance_load.h"

#include <math.h>

struct load_grid load_grid_for(const struct balance *balance, size_t most_rows, size_t columns)
{
	uint32_t cores = balance->graph->cores, in_row = (cores + most_rows - 1) / most_rows;
	return (struct load_grid){ balance->graph, in_row, (cores + in_row - 1) / in_row, columns,
		                   fmax(balance->before.schedule.makespan,
		                        balance->after.schedule.makespan) };
}

struct figure load_grid_fit(struct load_grid *grid, const struct schedule *schedule, const char *heading)
{
	enum { LEAST_ZOOM = 4 };
	struct figure figure;
	snprintf(figure.text, sizeof(figure.text), "%s", heading);
	if (schedule->makespan == 0 || schedule->makespan * LEAST_ZOOM > grid->seconds)
		return figure;
	snprintf(figure.text, sizeof(figure.text), "%s, zoomed %.3gx", heading,
	         grid->seconds / schedule->makespan);
	grid->seconds = schedule->makespan;
	return figure;
}

static uint32_t cores_of_row(const struct load_grid *grid, size_t row)
{
	return ph_min(grid->cores_in_row, grid->graph->cores - row * grid->cores_in_row);
}

double *load_cells(const struct load_grid *grid, const struct graph *graph, const struct schedule *schedule)
{
	double *cells = ph_calloc(grid->rows * grid->columns, sizeof(double));
	for (uint32_t at = 0; grid->seconds > 0 && at < graph->fragments.count; at++) {
		size_t row = schedule->core[at] / grid->cores_in_row;
		double begin = schedule->start[at] / grid->seconds * (double)grid->columns;
		double end = end_of(graph, schedule, at) / grid->seconds * (double)grid->columns;
		for (size_t column = (size_t)begin; column < grid->columns && (double)column < end; column++)
			cells[row * grid->columns + column] +=
				(fmin(end, (double)column + 1) - fmax(begin, (double)column)) /
				cores_of_row(grid, row);
	}
	return cells;
}

static struct figure core_label(const struct graph *graph, uint32_t core)
{
	struct figure label;
	snprintf(label.text, sizeof(label.text), graph->cores > graph->nodes ? "%u.%u" : "%u",
	         graph->node_of[core], core_in_node(graph, core));
	return label;
}

struct figure load_row_label(const struct load_grid *grid, size_t row)
{
	uint32_t first = row * grid->cores_in_row, count = cores_of_row(grid, row);
	struct figure label = core_label(grid->graph, first);
	size_t length = strlen(label.text);
	if (count > 1)
		snprintf(label.text + length, sizeof(label.text) - length, "-%.16s",
		         core_label(grid->graph, first + count - 1).text);
	return label;
}

unsigned load_level(double share, unsigned most)
{
	return share < 1e-9 ? 0 : (unsigned)fmin(fmax(round(share * most), 1), most);
}
