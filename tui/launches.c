// The OpenCL launches in the order of their first run, and the chosen one's footprints.
#include "analysis/kernels/findings.h"
#include "events/figures.h"
#include "tui/app.h"
#include "tui/pager.h"

enum { SIZE_COLUMNS = 15 };

static const struct launch_findings *findings_of(const struct view *view)
{
	return view->app->scene.findings->launches;
}

/** NULL for the last row, which has the batches. */
static const struct launch_finding *launch_at(const struct view *view, size_t row)
{
	return row < findings_of(view)->launches.count ? &findings_of(view)->launches.items[row] : NULL;
}

static const char *name_at(const struct view *view, size_t row)
{
	return launch_at(view, row) ? launch_at(view, row)->launch.kernel : "Launches that could run at once";
}

static bool has_launches(const struct view *view)
{
	return view->list.count;
}

static bool update(struct view *view)
{
	view->list.count = findings_of(view)->launches.count + (findings_of(view)->batches.count > 0);
	return false;
}

static void put_sizes(struct pen *pen, const uint64_t sizes[DIMENSIONS], unsigned dimensions)
{
	struct pen cell = pen_take(pen, SIZE_COLUMNS);
	for (unsigned at = 0; at < dimensions && *sizes; at++)
		pen_put(&cell, STYLE_PLAIN, "%s%ju", at ? "x" : "", (uintmax_t)sizes[at]);
	pen_put(&cell, STYLE_FAINT, "%s", *sizes ? "" : "any");
}

static int name_columns(int width)
{
	return ph_max(width - 2 * SIZE_COLUMNS - 34, 12);
}

static void put_launch(const struct launch_finding *finding, size_t number, struct pen pen)
{
	static const struct {
		enum style style;
		const char *word;
	} answers[] = { [ANSWER_UNKNOWN] = { STYLE_WARNING, "unknown" },
		        [ANSWER_NO] = { STYLE_BAD, "conflict" },
		        [ANSWER_YES] = { STYLE_GOOD, "independent" } };
	const struct launch *launch = &finding->launch;
	int width = pen_room(&pen);
	pen_figure(&pen, STYLE_FAINT, 4, figure_exact(number).text);
	pen_cell(&pen, STYLE_STRONG, name_columns(width), launch->kernel);
	pen_figure(&pen, STYLE_PLAIN, 6, figure_count(finding->times).text);
	pen_cell(&pen, answers[launch->groups_independent].style, 11,
	         answers[launch->groups_independent].word);
	put_sizes(&pen, launch->shape.global, launch->shape.dimensions);
	put_sizes(&pen, launch->shape.local, launch->shape.dimensions);
	if (launch->overruns.count && launch->overruns.items->certain)
		pen_put(&pen, STYLE_BAD, "overrun");
}

static void put_header(struct pen pen)
{
	int width = pen_room(&pen);
	pen_take(&pen, 5);
	pen_cell(&pen, STYLE_PLAIN, name_columns(width), "KERNEL");
	pen_figure(&pen, STYLE_PLAIN, 6, "TIMES");
	pen_cell(&pen, STYLE_PLAIN, 11, "GROUPS");
	pen_cell(&pen, STYLE_PLAIN, SIZE_COLUMNS - 1, "GLOBAL");
	pen_cell(&pen, STYLE_PLAIN, SIZE_COLUMNS - 1, "LOCAL");
}

static struct text word_choice(const struct view *view)
{
	struct text text = { 0 };
	view->app->options->word_launch(findings_of(view), view->list.selected, &text);
	return text;
}

static void draw(struct view *view, struct area area)
{
	put_header(pen_washed(area_take_top(&area, 1), 0, STYLE_HEADER));
	if (!has_launches(view)) {
		draw_notice(area, "No OpenCL launch was seen.");
		return;
	}
	struct text text = word_choice(view);
	draw_detail(&area, area.height - (int)ph_min(view->list.count, (size_t)area.height / 3),
	            name_at(view, view->list.selected), &text, " Enter shows all ");
	text_free(&text);
	for (size_t end = list_fit(&view->list, area.height), row = view->list.top; row < end; row++) {
		struct pen pen = list_pen(&view->list, area, row);
		if (launch_at(view, row))
			put_launch(launch_at(view, row), row + 1, pen);
		else
			pen_put(&pen, STYLE_PLAIN, "     %s", name_at(view, row));
	}
}

static char *row_text(const struct view *view, size_t row)
{
	return ph_strdup(name_at(view, row));
}

static void show_details(struct view *view, int unused)
{
	(void)unused;
	pager_open(view->app, name_at(view, view->list.selected), word_choice(view));
}

static const struct binding bindings[] = {
	{ { KEY_RETURN, 'i' },
	  show_details,
	  0,
	  "Enter",
	  "details",
	  "the launch on a page of its own",
	  has_launches },
	{ .act = NULL },
};

const struct view_ops launches_view = {
	.name = "Launches",
	.size = sizeof(struct view),
	.bindings = bindings,
	.legend = "Equal launches share a row. GROUPS tells whether a work-group writes a byte that another "
		  "touches. Ranges are bytes.",
	.update = update,
	.draw = draw,
	.row_text = row_text,
};
