// The hints, best first, and the chosen one in full.
#include "report/words.h"
#include "tui/app.h"
#include "tui/pager.h"
#include "tui/source.h"
#include "tui/table.h"
#include "tui/words.h"

enum { DETAIL_ROWS = 10 };

static const struct hint *hint_at(const struct view *view, size_t item)
{
	return &view->app->scene.findings->hints.items[item];
}

static const struct hint *chosen(const struct view *view)
{
	return hint_at(view, table_item(view, view->list.selected));
}

static bool update(struct view *view)
{
	table_arrange(view, NULL, view->app->scene.findings->hints.count);
	return false;
}

static void fill(const struct view *view, size_t item, struct cell *cells)
{
	const struct hint *hint = hint_at(view, item);
	*cells++ = figure_cell(hint->gain, hint->gain ? figure_part(hint->gain, 1).text : "none");
	*cells++ = (struct cell){ ph_strdup(hint->kind->id),
		                  .style = hint->is_shown ? STYLE_WARNING : STYLE_FAINT };
	*cells++ = text_cell(hint->object->about.name ?: "?");
	*cells = text_cell(short_place(&hint->place).text);
}

static uint64_t key(const struct view *view, size_t item)
{
	return object_key(hint_at(view, item)->object) + (uintptr_t)hint_at(view, item)->kind;
}

static void draw(struct view *view, struct area area)
{
	if (table_has_rows(view)) {
		struct text text = { 0 };
		word_hint(chosen(view), &text);
		draw_detail(&area, ph_min(DETAIL_ROWS, area.height / 2), chosen(view)->kind->id, &text,
		            " i shows all ");
		text_free(&text);
	} else if (!view->app->scene.findings->hints.count) {
		draw_notice(area, view->app->scene.is_final ? "No hints." : "No hint so far.");
	}
	table_draw(view, area);
}

static void show_source(struct view *view, int unused)
{
	(void)unused;
	source_open(view->app, &chosen(view)->place);
}

static void show_details(struct view *view, int unused)
{
	(void)unused;
	struct text text = { 0 };
	word_hint(chosen(view), &text);
	pager_open(view->app, chosen(view)->kind->id, text);
}

static const struct binding bindings[] = {
	{ { KEY_RETURN, 's' },
	  show_source,
	  0,
	  "Enter",
	  "source",
	  "the source, at the hint's line",
	  table_has_rows },
	{ { 'i' }, show_details, 0, "i", "details", "the hint on a page of its own", table_has_rows },
	{ .act = NULL },
};

static const struct table_ops table = {
	{
		{ "GAIN", COLUMN_FIGURE, STYLE_PLAIN, 0 },
		{ "HINT", COLUMN_NAME, STYLE_WARNING, 0 },
		{ "OBJECT", COLUMN_NAME, STYLE_STRONG, 0 },
		{ "PLACE", COLUMN_NAME, STYLE_FAINT, 0 },
	},
	fill,
	.key = key,
};

const struct view_ops hints_view = {
	.name = "Hints",
	.size = sizeof(struct table),
	.bindings = bindings,
	.legend =
		"GAIN is the share of the run's time that a hint could save. Those that the report leaves to "
		"-all are faint. While the program runs, hints hold for the run so far, and may go again.",
	.is_at_ease_with_output = true,
	.table = &table,
	.update = update,
	.draw = draw,
	.row_text = table_row_text,
	.on_select = table_keep_choice,
	.deinit = table_deinit,
};
