// An object's history: index against time, coloured by operation, with its phases marked below.
#include <errno.h>

#include "core/utf8.h"
#include "events/figures.h"
#include "report/digits.h"
#include "report/escape.h"
#include "report/exports.h"

enum {
	COLUMNS = 420,
	ROWS = 150,
	CELL = 2,
	PLOT_WIDTH = COLUMNS * CELL,
	STRIP_HEIGHT = 24, // of the one row of an object that has no index
	LEFT = 84,
	RIGHT = 36,
	TOP = 58,
	AXIS_HEIGHT = 46,
	LANE_HEIGHT = 26,
	MOST_LANES = 8,
	TICKS = 4,
	MOST_COLUMNS_OF_TEXT = 100,
};

/** The shade after the actions' own is for a cell with reads and writes. */
enum { SHADE_BOTH = ACTION_KINDS, SHADES };

static const char *const colours[SHADES] = {
	[ACTION_READ] = "#2563c9",     [ACTION_WRITE] = "#d42f2f",   [ACTION_INSERT] = "#1e9448",
	[ACTION_DELETE] = "#222222",   [ACTION_SEARCH] = "#0b9aa8",  [ACTION_CLEAR] = "#8b8f98",
	[ACTION_COPY] = "#8a5a2b",     [ACTION_REVERSE] = "#d3469f", [ACTION_SORT] = "#e08a00",
	[ACTION_FOR_EACH] = "#2563c9", [SHADE_BOTH] = "#8438b8",
};

struct drawing {
	const struct object_finding *object;
	struct plot plot;
	bool is_sampled;
	phase_spans spans;
	const struct phase_finding *lanes[MOST_LANES];
	unsigned lane_count;
	unsigned height; // of the plot
	FILE *out;
};

static unsigned shade_of(unsigned actions)
{
	enum action leading = leading_action(actions);
	return leading == ACTION_WRITE && actions & 1U << ACTION_READ ? SHADE_BOTH : leading;
}

/** Frees `text`. */
static void put_text(FILE *out, double x, unsigned y, const char *attributes, char *text)
{
	char *printable = utf8_printable(text, true),
	     *fitting = utf8_shortened(printable, MOST_COLUMNS_OF_TEXT, false);
	fprintf(out, "<text x=\"%g\" y=\"%u\"%s>", x, y, attributes);
	put_escaped(fitting, out);
	fputs("</text>\n", out);
	free(fitting);
	free(printable);
	free(text);
}

/** Upright runs of cells, as one path. */
static void put_shade(const struct drawing *drawing, uint8_t shades[COLUMNS][ROWS], unsigned shade)
{
	fprintf(drawing->out, "<path stroke=\"%s\" d=\"M0 0", colours[shade]);
	FILE *out = drawing->out;
	unsigned pen_x = 0, pen_y = 0;
	for (unsigned column = 0; column < COLUMNS; column++) {
		const uint8_t *cells = shades[column], *end = cells + drawing->plot.rows;
		for (const uint8_t *at = cells; (at = memchr(at, (int)shade, end - at));) {
			unsigned first = at - cells;
			while (at < end && *at == shade)
				at++;
			putc_unlocked('m', out);
			put_number(column - pen_x, first < pen_y ? '-' : ' ', out);
			put_number(ph_max(first, pen_y) - ph_min(first, pen_y), 'v', out);
			pen_x = column;
			pen_y = at - cells;
			put_number(pen_y - first, ' ', out);
		}
	}
	fputs("\"/>\n", drawing->out);
}

static void put_cells_and_legend(const struct drawing *drawing)
{
	FILE *out = drawing->out;
	unsigned used = 0, x = LEFT;
	uint8_t shades[COLUMNS][ROWS];
	memset(shades, SHADES, sizeof(shades));
	for (unsigned at = 0; at < drawing->plot.rows * COLUMNS; at++)
		if (drawing->plot.cells[at])
			used |= 1U << (shades[at % COLUMNS][at / COLUMNS] =
			                       shade_of(drawing->plot.cells[at]));
	fprintf(out,
	        "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%u\" fill=\"#f6f7f9\" stroke=\"#c8ccd2\"/>\n",
	        LEFT, TOP, PLOT_WIDTH, drawing->height);
	fprintf(out, "<g transform=\"translate(%d %u) scale(%d -%u)\" shape-rendering=\"crispEdges\">\n",
	        LEFT + CELL / 2, TOP + drawing->height, CELL, drawing->height / drawing->plot.rows);
	for (unsigned shade = 0; shade < SHADES; shade++)
		if (used >> shade & 1)
			put_shade(drawing, shades, shade);
	fputs("</g>\n", out);
	for (unsigned shade = 0; shade < SHADES; shade++) {
		const char *name = shade == SHADE_BOTH ? "read and write" : action_name(shade);
		if (!(used >> shade & 1))
			continue;
		fprintf(out, "<rect x=\"%u\" y=\"%d\" width=\"10\" height=\"10\" fill=\"%s\"/>", x, TOP - 19,
		        colours[shade]);
		put_text(out, x + 14, TOP - 10, "", ph_strdup(name));
		x += 30 + 7 * strlen(name);
	}
}

static uint64_t part_of(uint64_t whole, unsigned tick)
{
	return (unsigned __int128)whole * tick / TICKS;
}

static void put_time_axis(const struct drawing *drawing)
{
	const struct window_bounds *window = &drawing->plot.window;
	FILE *out = drawing->out;
	for (unsigned tick = 0; tick <= TICKS; tick++) {
		uint64_t time = window->begin + part_of(window->end - window->begin, tick);
		double x =
			(double)(time - window->begin) / (double)(window->end - window->begin) * PLOT_WIDTH;
		put_text(out, LEFT + x, TOP + drawing->height + 16, " text-anchor=\"middle\"",
		         ph_strdup(figure_count(time).text));
	}
	put_text(out, LEFT + PLOT_WIDTH / 2.0, TOP + drawing->height + 34,
	         " text-anchor=\"middle\" fill=\"#5f6672\"",
	         ph_format("time, in accesses to all traced objects%s",
	                   drawing->is_sampled ? " (sampled: not every access is drawn)" : ""));
}

static void put_index_axis(const struct drawing *drawing)
{
	const struct window_bounds *window = &drawing->plot.window;
	FILE *out = drawing->out;
	for (unsigned tick = 0; tick <= TICKS; tick++) {
		uint64_t index = part_of(window->high - 1, tick);
		double y = ((double)index + 0.5) / (double)window->high * drawing->height;
		put_text(out, LEFT - 6, TOP + drawing->height + 4 - (unsigned)y, " text-anchor=\"end\"",
		         ph_strdup(figure_count(index).text));
	}
	put_text(out, -(TOP + drawing->height / 2.0), 18,
	         " text-anchor=\"middle\" fill=\"#5f6672\" transform=\"rotate(-90)\"", ph_strdup("index"));
}

static void put_lane(const struct drawing *drawing, unsigned lane)
{
	const struct phase_finding *phase = drawing->lanes[lane];
	const struct window_bounds *window = &drawing->plot.window;
	double scale = PLOT_WIDTH / (double)(window->end - window->begin);
	unsigned y = TOP + drawing->height + AXIS_HEIGHT + lane * LANE_HEIGHT;
	char *place = figure_place(&phase->place);
	put_text(drawing->out, LEFT, y + 10, "",
	         ph_format("%s, %s, at %s", phase_kind_name(phase->kind),
	                   figure_counted(phase->all.repeats, "time", "times").text, place ?: "?"));
	fprintf(drawing->out, "<path stroke=\"%s\" stroke-width=\"6\" d=\"",
	        colours[phase_action(phase->kind)]);
	vec_each(span, &drawing->spans)
		if (span->phase == phase)
			fprintf(drawing->out, "M%.1f %uh%.1f",
			        LEFT + (double)(span->begin - ph_min(span->begin, window->begin)) * scale,
			        y + 17, ph_max((double)(span->end - span->begin) * scale - 1, 1));
	fputs("\"/>\n", drawing->out);
	free(place);
}

static void choose_lanes(struct drawing *drawing)
{
	vec_each(phase, &drawing->object->phases) {
		bool is_drawn = false;
		vec_each(span, &drawing->spans)
			is_drawn |= span->phase == phase;
		if (is_drawn && phase_telling_totals(drawing->object, phase)->repeats &&
		    drawing->lane_count < MOST_LANES)
			drawing->lanes[drawing->lane_count++] = phase;
	}
}

static void put_drawing(const struct drawing *drawing)
{
	const struct object_finding *object = drawing->object;
	unsigned width = LEFT + PLOT_WIDTH + RIGHT,
		 height = TOP + drawing->height + AXIS_HEIGHT + drawing->lane_count * LANE_HEIGHT + 8;
	fprintf(drawing->out,
	        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" viewBox=\"0 0 %u %u\" "
	        "role=\"img\" font-family=\"sans-serif\" "
	        "font-size=\"12\" fill=\"#222\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
	        width, height, width, height);
	put_text(drawing->out, LEFT, 22, " font-size=\"15\" font-weight=\"bold\"",
	         ph_format("%s%s%s: %s, %s", object->about.name ?: "?", object->about.type ? ", " : "",
	                   object->about.type ?: "", figure_counted(object->reads, "read", "reads").text,
	                   figure_counted(object->writes, "write", "writes").text));
	put_cells_and_legend(drawing);
	put_time_axis(drawing);
	if (object_kind_has_index(object->about.kind))
		put_index_axis(drawing);
	for (unsigned lane = 0; lane < drawing->lane_count; lane++)
		put_lane(drawing, lane);
	fputs("</svg>\n", drawing->out);
}

void put_history_svg(const struct timeline *timeline, const struct object_finding *object, FILE *out)
{
	struct time_span span = timeline_span(timeline, &object->about);
	struct window_bounds window = { span.begin, ph_max(span.end, span.begin + 1), 0,
		                        ph_max(object->length, 1) };
	struct excerpt excerpt = timeline_excerpt(timeline, &object->about, window.begin, window.end);
	bool has_index = object_kind_has_index(object->about.kind);
	struct drawing drawing = { object,
		                   { window, COLUMNS, has_index ? ROWS : 1,
		                     ph_calloc((size_t)COLUMNS * ROWS, sizeof(uint16_t)) },
		                   excerpt.is_sampled,
		                   excerpt_phases(&excerpt, object,
		                                  2 * (window.end - window.begin) / COLUMNS),
		                   .height = has_index ? ROWS * CELL : STRIP_HEIGHT,
		                   .out = out };
	excerpt_draw(&excerpt, &drawing.plot);
	choose_lanes(&drawing);
	put_drawing(&drawing);
	vec_free(&drawing.spans);
	free(drawing.plot.cells);
	excerpt_free(&excerpt);
}

struct ph_error *export_svg(const struct exhibit *exhibit, FILE *out)
{
	if (!exhibit->findings->objects.count)
		return ph_error_new("no object was accessed, so there is nothing to plot");
	put_history_svg(exhibit->timeline, exhibit->object ?: exhibit->findings->objects.items, out);
	return fflush(out) || ferror(out) ? ph_error_os(errno, "cannot write the plot") : NULL;
}
