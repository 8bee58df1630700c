// Load by node over time, before above after. Few fragments are drawn one by one, and many as shades of load.
#include "report/balance.h"
#include "report/escape.h"
#include "report/text/balance_load.h"
#include "report/text/balance_summary.h"

enum {
	LEFT = 84,
	PLOT_WIDTH = 840,
	RIGHT = 36,
	HEADING_HEIGHT = 30,
	AXIS_HEIGHT = 26,
	LEGEND_HEIGHT = 24,
	LABEL_HEIGHT = 12,
	MOST_ROWS = 128,
	COLUMNS = 280,
	SHADES = 10,
	TICKS = 4,
	MOST_DRAWN_SINGLY = 4000,
};

enum fate { FATE_STAYED, FATE_MOVED, FATE_PINNED, FATES };

static const struct {
	const char *name, *colour;
} fates[FATES] = { { "on its original node", "#2b6cb0" }, { "moved", "#dd7a1c" }, { "pinned", "#5f6672" } };

struct drawing {
	const struct graph *graph;
	struct load_grid grid;
	size_t row_height;
	bool singly;
	FILE *out;
};

static size_t plot_height(const struct drawing *drawing)
{
	return drawing->grid.rows * drawing->row_height;
}

static size_t panel_height(const struct drawing *drawing)
{
	return HEADING_HEIGHT + plot_height(drawing) + AXIS_HEIGHT;
}

static void put_fragment(const struct drawing *drawing, const struct schedule *schedule, uint32_t index)
{
	const struct fragment *fragment = &drawing->graph->fragments.items[index];
	uint32_t core = schedule->core[index], node = drawing->graph->node_of[core];
	enum fate fate = fragment->pinned                                        ? FATE_PINNED
	                 : cores_are_apart(drawing->graph, core, fragment->core) ? FATE_MOVED
	                                                                         : FATE_STAYED;
	double width = fragment->seconds / drawing->grid.seconds * PLOT_WIDTH;
	fprintf(drawing->out, "<rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%zu\" fill=\"%s\"><title>",
	        schedule->start[index] / drawing->grid.seconds * PLOT_WIDTH, core * drawing->row_height,
	        width > 3 ? width - 0.5 : width, drawing->row_height - 1, fates[fate].colour);
	put_escaped(fragment->id, drawing->out);
	fputs(fragment->name ? " " : "", drawing->out);
	put_escaped(fragment->name ?: "", drawing->out);
	fprintf(drawing->out, ": %s from %s, on node %u</title></rect>\n",
	        figure_seconds(fragment->seconds).text, figure_seconds(schedule->start[index]).text, node);
}

static void put_shaded_row(const struct drawing *drawing, const double *cells, size_t row)
{
	for (size_t first = 0, end = 0; first < COLUMNS; first = end) {
		unsigned level = load_level(cells[first], SHADES);
		while (end < COLUMNS && load_level(cells[end], SHADES) == level)
			end++;
		if (level)
			fprintf(drawing->out,
			        "<rect x=\"%zu\" y=\"%zu\" width=\"%zu\" height=\"%zu\" fill=\"%s\" "
			        "opacity=\"%.1f\"/>\n",
			        first * PLOT_WIDTH / COLUMNS, row * drawing->row_height,
			        (end - first) * PLOT_WIDTH / COLUMNS, drawing->row_height - 1,
			        fates[FATE_STAYED].colour, (double)level / SHADES);
	}
}

static void put_load(const struct drawing *drawing, const struct schedule *schedule)
{
	if (drawing->singly) {
		for (uint32_t at = 0; at < drawing->graph->fragments.count; at++)
			if (seconds_of(drawing->graph, at) > 0)
				put_fragment(drawing, schedule, at);
		return;
	}
	double *cells = load_cells(&drawing->grid, drawing->graph, schedule);
	for (size_t row = 0; row < drawing->grid.rows; row++)
		put_shaded_row(drawing, cells + row * COLUMNS, row);
	free(cells);
}

static void put_axes(const struct drawing *drawing)
{
	size_t step = (LABEL_HEIGHT + drawing->row_height - 1) / drawing->row_height;
	for (size_t row = 0; row < drawing->grid.rows; row += step)
		fprintf(drawing->out, "<text x=\"-6\" y=\"%zu\" text-anchor=\"end\">%s</text>\n",
		        row * drawing->row_height + drawing->row_height / 2 + 4,
		        load_row_label(&drawing->grid, row).text);
	for (int tick = 0; tick <= TICKS; tick++) {
		int x = tick * PLOT_WIDTH / TICKS;
		fprintf(drawing->out,
		        "<path d=\"M%d %zuv5\" stroke=\"#555\"/><text x=\"%d\" y=\"%zu\" "
		        "text-anchor=\"middle\">%s</text>\n",
		        x, plot_height(drawing), x, plot_height(drawing) + 17,
		        figure_seconds(drawing->grid.seconds * tick / TICKS).text);
	}
}

static void put_panel(struct drawing drawing, const char *heading, const struct schedule *schedule,
                      size_t top)
{
	struct figure fitted = load_grid_fit(&drawing.grid, schedule, heading);
	fprintf(drawing.out,
	        "<g transform=\"translate(%d %zu)\">\n<text y=\"-8\" font-size=\"14\" "
	        "font-weight=\"bold\">%s: %s</text>\n"
	        "<text x=\"-6\" y=\"-8\" text-anchor=\"end\">node</text>\n"
	        "<rect width=\"%d\" height=\"%zu\" fill=\"#f1f3f5\"/>\n",
	        LEFT, top + HEADING_HEIGHT, fitted.text, figure_seconds(schedule->makespan).text, PLOT_WIDTH,
	        plot_height(&drawing));
	put_load(&drawing, schedule);
	put_axes(&drawing);
	fputs("</g>\n", drawing.out);
}

static void put_legend(const struct drawing *drawing, size_t top)
{
	enum { ENTRY_WIDTH = 160 };
	if (!drawing->singly)
		fprintf(drawing->out, "<text x=\"%d\" y=\"%zu\">The darker, the busier.</text>\n", LEFT,
		        top + 14);
	for (int fate = 0; drawing->singly && fate < FATES; fate++)
		fprintf(drawing->out,
		        "<rect x=\"%d\" y=\"%zu\" width=\"12\" height=\"12\" fill=\"%s\"/><text x=\"%d\" "
		        "y=\"%zu\">%s</text>\n",
		        LEFT + fate * ENTRY_WIDTH, top + 4, fates[fate].colour,
		        LEFT + fate * ENTRY_WIDTH + 17, top + 14, fates[fate].name);
}

void balance_put_svg(const struct balance *balance, FILE *out)
{
	enum { PLOT_HEIGHT = 320, LEAST_ROW_HEIGHT = 4, MOST_ROW_HEIGHT = 20 };
	struct drawing drawing = { balance->graph, load_grid_for(balance, MOST_ROWS, COLUMNS), .out = out };
	drawing.row_height =
		ph_min(ph_max(PLOT_HEIGHT / drawing.grid.rows, LEAST_ROW_HEIGHT), MOST_ROW_HEIGHT);
	drawing.singly =
		drawing.grid.cores_in_row == 1 && balance->graph->fragments.count <= MOST_DRAWN_SINGLY;
	size_t panel = panel_height(&drawing), width = LEFT + PLOT_WIDTH + RIGHT,
	       height = 2 * panel + LEGEND_HEIGHT;
	fprintf(out,
	        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" viewBox=\"0 0 %zu "
	        "%zu\" "
	        "role=\"img\" font-family=\"sans-serif\" font-size=\"11\" fill=\"#222\">\n"
	        "<title>Simulated load by node over time, before and after balancing</title>\n"
	        "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
	        width, height, width, height);
	put_panel(drawing, "Before", &balance->before.schedule, 0);
	put_panel(drawing, "After", &balance->after.schedule, panel);
	put_legend(&drawing, 2 * panel);
	fputs("</svg>\n", out);
}
