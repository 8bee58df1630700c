// The OpenCL launches in the order of their first run, and the chosen one's footprints.
#include "analysis/kernels/findings.h"
#include "events/figures.h"
#include "tui/app.h"
#include "tui/pager.h"
#include "tui/table.h"

static const struct launch_findings *findings_of(const struct view *view)
{
	return view->app->scene.findings->launches;
}

/** NULL for the last item, which has the batches. */
static const struct launch_finding *launch_at(const struct view *view, size_t item)
{
	return item < findings_of(view)->launches.count ? &findings_of(view)->launches.items[item] : NULL;
}

static const char *name_at(const struct view *view, size_t item)
{
	return launch_at(view, item) ? launch_at(view, item)->launch.kernel
	                             : "Launches that could run at once";
}

static size_t chosen(const struct view *view)
{
	return table_item(view, view->list.selected);
}

static bool update(struct view *view)
{
	table_arrange(view, NULL, findings_of(view)->launches.count + (findings_of(view)->batches.count > 0));
	return false;
}

static struct cell sizes_cell(const uint64_t sizes[DIMENSIONS], unsigned dimensions)
{
	char *text = ph_strdup(*sizes ? "" : "any");
	for (unsigned at = 0; at < dimensions && *sizes; at++) {
		char *longer = ph_format("%s%s%ju", text, at ? "x" : "", (uintmax_t)sizes[at]);
		free(text);
		text = longer;
	}
	return (struct cell){ .text = text };
}

static void fill(const struct view *view, size_t item, struct cell *cells)
{
	static const struct {
		enum style style;
		const char *word;
	} answers[] = { [ANSWER_UNKNOWN] = { STYLE_WARNING, "unknown" },
		        [ANSWER_NO] = { STYLE_BAD, "conflict" },
		        [ANSWER_YES] = { STYLE_GOOD, "independent" } };
	const struct launch_finding *finding = launch_at(view, item);
	*cells++ = figure_cell((double)item, finding ? figure_exact(item + 1).text : "");
	*cells++ = text_cell(name_at(view, item));
	if (!finding)
		return;
	const struct launch *launch = &finding->launch;
	*cells++ = count_cell(finding->times);
	*cells++ = (struct cell){ ph_strdup(answers[launch->groups_independent].word),
		                  .style = answers[launch->groups_independent].style };
	*cells++ = sizes_cell(launch->shape.global, launch->shape.dimensions);
	*cells++ = sizes_cell(launch->shape.local, launch->shape.dimensions);
	*cells = text_cell(launch->overruns.count && launch->overruns.items->certain ? "overrun" : "");
}

static struct text word_choice(const struct view *view)
{
	struct text text = { 0 };
	view->app->options->word_launch(findings_of(view), chosen(view), &text);
	return text;
}

static void draw(struct view *view, struct area area)
{
	if (table_has_rows(view)) {
		struct text text = word_choice(view);
		draw_detail(&area, area.height - 1 - (int)ph_min(view->list.count, (size_t)area.height / 3),
		            name_at(view, chosen(view)), &text, " Enter shows all ");
		text_free(&text);
	} else if (!findings_of(view)->launches.count) {
		draw_notice(area, "No OpenCL launch was seen.");
	}
	table_draw(view, area);
}

static void show_details(struct view *view, int unused)
{
	(void)unused;
	pager_open(view->app, name_at(view, chosen(view)), word_choice(view));
}

static const struct table_ops table = {
	{
		{ "NO", COLUMN_FIGURE, STYLE_FAINT, 0 },
		{ "KERNEL", COLUMN_NAME, STYLE_STRONG, 0 },
		{ "TIMES", COLUMN_FIGURE, STYLE_PLAIN, 0 },
		{ "GROUPS", COLUMN_NAME, STYLE_PLAIN, 0 },
		{ "GLOBAL", COLUMN_DETAIL, STYLE_PLAIN, 0 },
		{ "LOCAL", COLUMN_DETAIL, STYLE_PLAIN, 0 },
		{ "FAULT", COLUMN_NAME, STYLE_BAD, 0 },
	},
	.fill = fill,
};

static const struct binding bindings[] = {
	{ { KEY_RETURN, 'i' },
	  show_details,
	  0,
	  "Enter",
	  "details",
	  "the launch on a page of its own",
	  table_has_rows },
	{ .act = NULL },
};

const struct view_ops launches_view = {
	.name = "Launches",
	.size = sizeof(struct table),
	.bindings = bindings,
	.legend = "Equal launches share a row. GROUPS tells whether a work-group writes a byte that another "
		  "touches. Ranges are bytes.",
	.update = update,
	.draw = draw,
	.table = &table,
	.row_text = table_row_text,
	.on_select = table_keep_choice,
	.deinit = table_deinit,
};
