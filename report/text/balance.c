#include "report/balance.h"
#include "report/text/balance_load.h"
#include "report/text/balance_summary.h"
#include "report/text/page.h"

enum { FIRST_COLUMN = 18, SECOND_COLUMN = 30, LEVELS = 8, BRIEF_ROWS = 16, BRIEF_TRANSFERS = 5 };

/** Frees `text`. */
static void put_line(struct page *page, enum ink ink, const char *label, char *text)
{
	if (label) {
		page_put(page, INK_PLAIN, "%s", label);
		page_tab(page, FIRST_COLUMN);
	}
	page_put_wrapped(page, ink, text, label ? FIRST_COLUMN : 0, SIZE_MAX);
	page_end_line(page);
	free(text);
}

static void put_pair(struct page *page, enum ink ink, const char *label, const char *before,
                     const char *after)
{
	page_put(page, ink, "%s", label);
	page_tab(page, FIRST_COLUMN);
	page_put(page, ink, "%s", before);
	page_tab(page, ph_max(SECOND_COLUMN, page->column + 1));
	page_put(page, ink, "%s", after);
	page_end_line(page);
}

static void put_figures(struct page *page, const struct balance *balance)
{
	struct comparison comparison = summary_comparison(balance);
	put_pair(page, INK_STRONG, "", "Before", "After");
	for (const struct compared *row = comparison.rows; row < comparison.rows + COMPARED_FIGURES; row++)
		put_pair(page, INK_PLAIN, row->label, row->before.text, row->after.text);
	put_line(page, INK_PLAIN, "Lower bound", summary_bound(balance));
	put_line(page, INK_PLAIN, "Critical path", summary_critical_path(balance));
	put_line(page, INK_PLAIN, "Tried", summary_candidates(balance));
}

static const char *glyph(const struct page *page, unsigned level)
{
	static const char *const blocks[LEVELS + 1] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const ascii[LEVELS + 1] = { " ", ".", ":", "-", "=", "+", "*", "%", "#" };
	return (page->style.unicode ? blocks : ascii)[level];
}

static const char *border(const struct page *page)
{
	return page->style.unicode ? "│" : "|";
}

static void put_strip(struct page *page, enum ink ink, const double *cells, size_t columns)
{
	char *strip = ph_calloc(columns + 1, sizeof("█")), *end = strip;
	for (size_t column = 0; column < columns; column++)
		end = stpcpy(end, glyph(page, load_level(cells[column], LEVELS)));
	page_put(page, ink, "%s", strip);
	page_put(page, INK_FAINT, "%s", border(page));
	free(strip);
}

static void put_axis(struct page *page, const struct load_grid *grid, size_t left)
{
	struct figure end = figure_seconds(grid->seconds);
	page_tab(page, left);
	page_put(page, INK_FAINT, "0");
	page_tab(page, left + grid->columns - 1 - strlen(end.text));
	page_put(page, INK_FAINT, "%s", end.text);
}

struct panel {
	struct load_grid grid;
	struct figure heading;
	double *cells;
};

static struct panel panel_of(struct load_grid grid, const struct graph *graph,
                             const struct schedule *schedule, const char *heading)
{
	struct panel panel = { .grid = grid };
	panel.heading = load_grid_fit(&panel.grid, schedule, heading);
	panel.cells = load_cells(&panel.grid, graph, schedule);
	return panel;
}

static void put_panels(struct page *page, const struct panel *before, const struct panel *after, size_t left)
{
	const struct load_grid *grid = &before->grid;
	page_tab(page, left);
	page_put(page, INK_PLAIN, "%-*s %s", (int)grid->columns, before->heading.text, after->heading.text);
	page_end_line(page);
	for (size_t row = 0; row < grid->rows; row++) {
		page_put(page, INK_FAINT, "%*s %s", (int)left - 2, load_row_label(grid, row).text,
		         border(page));
		put_strip(page, INK_PLAIN, before->cells + row * grid->columns, grid->columns);
		put_strip(page, INK_READ, after->cells + row * grid->columns, grid->columns);
		page_end_line(page);
	}
	put_axis(page, &before->grid, left);
	put_axis(page, &after->grid, left + grid->columns + 1);
	page_end_line(page);
}

static void put_picture(struct page *page, const struct balance *balance)
{
	struct load_grid grid = load_grid_for(balance, page->style.all ? MOST_NODES : BRIEF_ROWS, 0);
	size_t left = 0;
	for (size_t row = 0; row < grid.rows; row++)
		left = ph_max(left, strlen(load_row_label(&grid, row).text) + 2);
	grid.columns = (page->style.width - left - 2) / 2;
	struct panel before = panel_of(grid, balance->graph, &balance->before.schedule, "Before");
	struct panel after = panel_of(grid, balance->graph, &balance->after.schedule, "After");
	page_put(page, INK_STRONG, "Load by node over time");
	page_put(page, INK_FAINT, " (%s a little, %s full)", glyph(page, 1), glyph(page, LEVELS));
	page_end_line(page);
	put_panels(page, &before, &after, left);
	free(before.cells);
	free(after.cells);
}

static void put_transfers(struct page *page, const struct balance *balance)
{
	size_t count = balance->transfers.count,
	       shown = page->style.all ? count : ph_min(count, BRIEF_TRANSFERS);
	if (!count)
		return;
	page_end_line(page);
	page_put_paragraph(page, INK_STRONG, "Corrective distribution");
	for (const struct transfer *each = balance->transfers.items; each < balance->transfers.items + shown;
	     each++) {
		if (each->from == each->to)
			page_put(page, INK_PLAIN, "  within node %u", each->from);
		else
			page_put(page, INK_PLAIN, "  node %u to node %u", each->from, each->to);
		page_put(page, INK_PLAIN, ": %s, %s",
		         figure_counted(each->fragments, "fragment", "fragments").text,
		         figure_seconds(each->seconds).text);
		page_end_line(page);
	}
	if (shown < count) {
		page_put(page, INK_FAINT, "  and %s more; -all lists them", figure_count(count - shown).text);
		page_end_line(page);
	}
}

struct ph_error *balance_text(const struct balance *balance, const struct text_style *style, FILE *out)
{
	struct page page = page_begin(style);
	put_line(&page, INK_PLAIN, NULL, summary_input(balance));
	put_line(&page, INK_STRONG, NULL, summary_verdict(balance));
	vec_each(warning, &balance->graph->warnings)
		put_line(&page, INK_WARNING, NULL, ph_format("Warning: %s.", *warning));
	page_end_line(&page);
	put_figures(&page, balance);
	page_end_line(&page);
	put_picture(&page, balance);
	put_transfers(&page, balance);
	return page_finish(&page, out);
}
