// Iterations run to the right and elements downward, so poles lie flat and the cut stands upright.
// Where there is room, each plane has a gap before it, for the poles that reach it and for the cut.
#include "events/figures.h"
#include "tui/dependence.h"

enum { WIDEST_PLANE = 6, POLES = GRID_LIFETIME | GRID_ANTI | GRID_INPUT };

struct sheet {
	const struct nest_plot *plot;
	size_t rows;
	uint32_t bins; // of planes
	int bin_columns;
	uint8_t *marks, *links; // [row * bins + bin]; the second has the poles that come from the bin before
	uint8_t *begins;
	unsigned grid_depth; // lines stand where a loop above this depth begins an iteration
	uint32_t cut_bin;
};

static uint64_t first_plane_of(const struct sheet *sheet, uint32_t bin)
{
	return axis_item(&sheet->plot->planes, (int)bin, (int)sheet->bins);
}

/** Rows `first` up to `end`, which are evenly spaced. */
static void mark_rows(struct sheet *sheet, size_t first, size_t end)
{
	const struct nest_plot *plot = sheet->plot;
	const uint64_t *starts = plot->row_starts.items;
	struct grid grid = nest_grid(
		plot->nest, (struct grid_window){ plot->planes.begin, axis_end(&plot->planes), starts[first],
	                                          starts[end], sheet->bins, end - first });
	for (size_t row = first; row < end; row++)
		for (uint32_t bin = 0; bin < sheet->bins; bin++)
			sheet->marks[row * sheet->bins + bin] = grid.marks[bin * (end - first) + row - first];
	memcpy(sheet->begins, grid.begins, sheet->bins);
	grid_free(&grid);
}

/** Whether the rows from `first` up to `end` are what one grid would make of their positions. */
static bool are_even(const uint64_t *starts, size_t first, size_t end)
{
	for (size_t row = first; row < end; row++)
		if (starts[row] != grid_bin_start(starts[first], starts[end], end - first, row - first))
			return false;
	return true;
}

static void mark_accesses(struct sheet *sheet)
{
	for (size_t first = 0, end; first < sheet->rows; first = end) {
		for (end = sheet->rows; !are_even(sheet->plot->row_starts.items, first, end);)
			end--;
		mark_rows(sheet, first, end);
	}
}

/** Only where each bin is one plane. */
static void mark_links(struct sheet *sheet)
{
	static const uint8_t kinds[] = {
		[POLE_LIFETIME] = GRID_LIFETIME, [POLE_ANTI] = GRID_ANTI, [POLE_INPUT] = GRID_INPUT
	};
	const struct nest_plot *plot = sheet->plot;
	vec_each(pole, &plot->nest->poles) {
		uint64_t first = ph_max((uint64_t)pole->from + 1, plot->planes.begin),
			 end = ph_min((uint64_t)pole->to + 1, axis_end(&plot->planes));
		if (first >= end || pole->position >= axis_end(&plot->positions) ||
		    pole->position + pole->count <= plot->positions.begin)
			continue;
		for (size_t row = row_of_position(plot, pole->position),
		            last = row_of_position(plot, pole->position + pole->count - 1);
		     row <= last; row++)
			for (uint64_t plane = first; plane < end; plane++)
				sheet->links[row * sheet->bins + plane - plot->planes.begin] |=
					kinds[pole->kind];
	}
}

/** As deep as it goes without crowding. */
static unsigned grid_depth_for(const struct sheet *sheet)
{
	unsigned deepest = 0, depth = 0;
	vec_each(loop, &sheet->plot->nest->loops)
		deepest = ph_max(deepest, loop->depth);
	for (uint32_t lines = 0; depth < deepest; depth++) {
		for (uint32_t bin = 0; bin < sheet->bins; bin++)
			lines += sheet->begins[bin] == depth;
		if (lines * 3 > sheet->bins * sheet->bin_columns)
			break;
	}
	return depth;
}

static struct sheet sheet_for(const struct nest_plot *plot, int width)
{
	struct sheet sheet = { plot, plot->row_starts.count - 1,
		               .bins = ph_min(plot->planes.length, (uint64_t)width) };
	sheet.bin_columns = ph_min(width / (int)sheet.bins, WIDEST_PLANE);
	sheet.marks = ph_calloc(sheet.rows, sheet.bins);
	sheet.links = ph_calloc(sheet.rows, sheet.bins);
	sheet.begins = ph_calloc(sheet.bins, 1);
	mark_accesses(&sheet);
	if (sheet.bin_columns > 1)
		mark_links(&sheet);
	sheet.grid_depth = grid_depth_for(&sheet);
	while (first_plane_of(&sheet, sheet.cut_bin + 1) <= plot->planes.cursor)
		sheet.cut_bin++;
	return sheet;
}

struct symbol {
	enum style style;
	const char *mark;
};

static struct symbol symbol_of(unsigned marks)
{
	bool has_dots = screen_has_colour() && screen_has_unicode();
	if (marks & GRID_READ && marks & GRID_WRITE)
		return (struct symbol){ STYLE_BOTH, has_dots ? "●" : "X" };
	if (marks & GRID_WRITE)
		return (struct symbol){ STYLE_WRITE, has_dots ? "●" : "W" };
	if (marks & GRID_READ)
		return (struct symbol){ STYLE_READ, has_dots ? "●" : "r" };
	if (marks & GRID_LIFETIME)
		return (struct symbol){ STYLE_LIFETIME, glyph("━", "=") };
	if (marks & GRID_ANTI)
		return (struct symbol){ STYLE_ANTI, glyph("╌", "-") };
	return (struct symbol){ STYLE_FAINT, marks & GRID_INPUT ? glyph("·", ".") : " " };
}

static unsigned visible_marks(enum layers layers)
{
	return layers == LAYERS_POLES      ? POLES
	       : layers == LAYERS_ACCESSES ? GRID_READ | GRID_WRITE
	                                   : GRID_READ | GRID_WRITE | GRID_LIFETIME | GRID_ANTI;
}

/** The cut and the grid lines stand on a bin's edge. */
static void put_symbol(const struct sheet *sheet, struct pen *pen, unsigned marks, uint32_t bin, bool is_edge)
{
	marks &= visible_marks(sheet->plot->layers);
	struct symbol symbol = symbol_of(marks);
	bool is_cut = is_edge && bin == sheet->cut_bin;
	if (is_cut && !marks)
		symbol = (struct symbol){ STYLE_TITLE, glyph("┃", "#") };
	else if (is_edge && !marks && sheet->begins[bin] < sheet->grid_depth)
		symbol.mark =
			sheet->begins[bin] || sheet->grid_depth == 1 ? glyph("┊", ":") : glyph("│", "|");
	pen->is_inverted = is_cut && marks;
	pen_repeat(pen, symbol.style, symbol.mark, 1);
}

static int edge_column(const struct sheet *sheet)
{
	return (sheet->bin_columns - 1) / 2;
}

static void draw_marks(const struct sheet *sheet, struct pen pen, size_t row)
{
	for (uint32_t bin = 0; bin < sheet->bins; bin++)
		for (int column = 0; column < sheet->bin_columns; column++) {
			const uint8_t *marks = column + 1 < sheet->bin_columns ? sheet->links : sheet->marks;
			put_symbol(sheet, &pen, marks[row * sheet->bins + bin], bin,
			           column == edge_column(sheet));
		}
}

static void draw_labels(const struct nest_plot *plot, struct area area)
{
	const struct nest_array *above = NULL;
	for (size_t row = 0; row + 1 < plot->row_starts.count; row++) {
		uint64_t position = plot->row_starts.items[row];
		const struct nest_array *array = nest_array_at(plot->nest, position);
		struct pen pen = pen_washed(
			area, (int)row,
			row == row_of_position(plot, plot->positions.cursor) ? STYLE_SELECTED : STYLE_PLAIN);
		char *name = nest_element_name(plot->nest, position);
		pen_put(&pen, array == above ? STYLE_FAINT : STYLE_STRONG, " %s", name);
		free(name);
		above = array;
	}
}

static int label_columns(const struct nest_plot *plot, int most)
{
	int columns = (int)strlen("crossing");
	vec_each(array, &plot->nest->arrays) {
		char *name = nest_element_name(plot->nest, array->first + array->count - 1);
		columns = ph_max(columns, text_columns(name));
		free(name);
	}
	return ph_min(columns + 2, most);
}

static void draw_ruler(const struct sheet *sheet, struct pen pen)
{
	int left = pen.x;
	for (uint32_t bin = 0; bin < sheet->bins; bin++) {
		int x = left + (int)bin * sheet->bin_columns + edge_column(sheet);
		if (x < pen.x || (bin && sheet->grid_depth && sheet->begins[bin] >= sheet->grid_depth))
			continue;
		// The line belongs to the first plane of the bin that begins an outer iteration.
		uint64_t plane = first_plane_of(sheet, bin);
		while (bin && sheet->grid_depth &&
		       sheet->plot->nest->planes.items[plane].begins != sheet->begins[bin])
			plane++;
		char *name = nest_iteration_name(sheet->plot->nest, plane);
		pen_take(&pen, x - pen.x);
		if (text_columns(name) < pen_room(&pen))
			pen_put(&pen, STYLE_FAINT, "%s%s", glyph("╷", "|"), name);
		pen_take(&pen, 2);
		free(name);
	}
}

static uint64_t worst_crossing(const struct nest *nest, uint64_t first, uint64_t end)
{
	uint64_t worst = 0;
	for (uint64_t plane = first; plane < end; plane++)
		worst = ph_max(worst, nest_crossing(nest, plane).written);
	return worst;
}

static void draw_crossings(const struct sheet *sheet, struct pen pen)
{
	static const char *const bars[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const signs[] = { " ", "_", "_", ".", ".", ":", ":", "#", "#" };
	const struct nest *nest = sheet->plot->nest;
	uint64_t peak = ph_max(worst_crossing(nest, 0, nest->planes.count), 1);
	for (uint32_t bin = 0; bin < sheet->bins; bin++) {
		uint64_t bytes =
			worst_crossing(nest, first_plane_of(sheet, bin), first_plane_of(sheet, bin + 1));
		size_t height = (size_t)(((unsigned __int128)bytes * 8 + peak - 1) / peak);
		pen_repeat(&pen, bin == sheet->cut_bin ? STYLE_TITLE : STYLE_LIFETIME,
		           glyph(bars[height], signs[height]), sheet->bin_columns);
	}
}

static void put_legend_entry(struct pen *pen, unsigned marks, const char *name)
{
	struct symbol symbol = symbol_of(marks);
	pen_put(pen, symbol.style, " %s %s", symbol.mark, name);
}

static void draw_legend(const struct sheet *sheet, struct area area)
{
	static const struct {
		unsigned marks;
		const char *name;
	} entries[] = {
		{ GRID_WRITE, "write" },       { GRID_READ, "read" }, { GRID_READ | GRID_WRITE, "both" },
		{ GRID_LIFETIME, "lifetime" }, { GRID_ANTI, "anti" }, { GRID_INPUT, "input" }
	};
	const struct nest_plot *plot = sheet->plot;
	struct pen pen = pen_at(area, 0);
	for (size_t at = 0; at < ARRAY_LENGTH(entries); at++)
		if (entries[at].marks & visible_marks(plot->layers))
			put_legend_entry(&pen, entries[at].marks, entries[at].name);
	size_t row = row_of_position(plot, plot->positions.cursor);
	char *scale = ph_format(
		"cell: %s, %s ",
		figure_counted((plot->planes.length + sheet->bins - 1) / sheet->bins, "step", "steps").text,
		figure_counted(plot->row_starts.items[row + 1] - plot->row_starts.items[row], "element",
	                       "elements")
			.text);
	pen_take(&pen, 1);
	pen_put_last(&pen, STYLE_FAINT, scale);
	free(scale);
}

void nest_plot_draw(struct nest_plot *plot, struct area area)
{
	draw_map(plot, area_take_top(&area, area.height > 7));
	struct area legend = area_take_bottom(&area, area.height > 5), labels = area;
	labels.width = label_columns(plot, area.width / 3);
	area.x += labels.width;
	area.width -= labels.width;
	struct area ruler = area_take_top(&area, area.height > 3),
		    crossings = area_take_bottom(&area, area.height > 3);
	if (!area.height)
		return;
	lay_out_rows(plot, area.height);
	struct sheet sheet = sheet_for(plot, area.width);
	draw_ruler(&sheet, pen_at(ruler, 0));
	for (size_t row = 0; row < sheet.rows; row++)
		draw_marks(&sheet, pen_at(area, (int)row), row);
	draw_labels(plot, (struct area){ area.y, labels.x, area.height, labels.width - 1 });
	struct pen pen = pen_at((struct area){ crossings.y, labels.x, crossings.height, labels.width }, 0);
	pen_put(&pen, STYLE_FAINT, " crossing");
	draw_crossings(&sheet, pen_at(crossings, 0));
	draw_legend(&sheet, legend);
	free(sheet.marks);
	free(sheet.links);
	free(sheet.begins);
}
