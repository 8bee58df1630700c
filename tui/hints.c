// The hints, best first, and the chosen one in full.
#include "events/figures.h"
#include "tui/app.h"
#include "tui/pager.h"
#include "tui/source.h"
#include "tui/words.h"

enum { KIND_COLUMNS = 19, DETAIL_ROWS = 10 };

struct hints {
	struct view view;             // first
	const struct hint_kind *kind; // of the choice, or NULL
	uint64_t object;
};

static const struct hint *hint_at(const struct view *view, size_t row)
{
	return &view->app->scene.findings->hints.items[row];
}

static bool has_hints(const struct view *view)
{
	return view->list.count;
}

static void keep_choice(struct view *view)
{
	struct hints *hints = (struct hints *)view;
	if (!has_hints(view))
		return;
	hints->kind = hint_at(view, view->list.selected)->kind;
	hints->object = object_key(hint_at(view, view->list.selected)->object);
}

static bool update(struct view *view)
{
	struct hints *hints = (struct hints *)view;
	view->list.count = view->app->scene.findings->hints.count;
	view->list.selected = ph_min(view->list.selected, ph_max(view->list.count, 1) - 1);
	for (size_t row = 0; row < view->list.count; row++)
		if (hint_at(view, row)->kind == hints->kind &&
		    object_key(hint_at(view, row)->object) == hints->object)
			view->list.selected = row;
	return false;
}

static void put_row(struct pen pen, const char *work, const char *kind, const char *object, const char *place)
{
	pen_figure(&pen, STYLE_PLAIN, 5, work);
	pen_cell(&pen, STYLE_WARNING, KIND_COLUMNS, kind);
	pen_cell(&pen, STYLE_STRONG, pen_room(&pen) / 2, object);
	pen_put(&pen, STYLE_FAINT, "%s", place);
}

static void draw(struct view *view, struct area area)
{
	put_row(pen_washed(area_take_top(&area, 1), 0, STYLE_HEADER), "WORK", "HINT", "OBJECT", "PLACE");
	if (!has_hints(view)) {
		draw_notice(area, view->app->scene.is_final ? "No object needs a look." : "No hint so far.");
		return;
	}
	const struct hint *chosen = hint_at(view, view->list.selected);
	struct text text = { 0 };
	word_hint(chosen, &text);
	draw_detail(&area, ph_min(DETAIL_ROWS, area.height / 2), chosen->kind->id, &text, " i shows all ");
	text_free(&text);
	for (size_t end = list_fit(&view->list, area.height), row = view->list.top; row < end; row++) {
		const struct hint *hint = hint_at(view, row);
		put_row(list_pen(&view->list, area, row), figure_share(hint->score, HINT_FULL_SCORE).text,
		        hint->kind->id, hint->object->about.name ?: "?", short_place(&hint->place).text);
	}
}

static char *row_text(const struct view *view, size_t row)
{
	const struct hint *hint = hint_at(view, row);
	return ph_format("%s %s %s", hint->kind->id, hint->object->about.name ?: "",
	                 short_place(&hint->place).text);
}

static void show_source(struct view *view, int unused)
{
	(void)unused;
	source_open(view->app, &hint_at(view, view->list.selected)->place);
}

static void show_details(struct view *view, int unused)
{
	(void)unused;
	struct text text = { 0 };
	word_hint(hint_at(view, view->list.selected), &text);
	pager_open(view->app, hint_at(view, view->list.selected)->kind->id, text);
}

static const struct binding bindings[] = {
	{ { KEY_RETURN, 's' },
	  show_source,
	  0,
	  "Enter",
	  "source",
	  "the source, at the hint's line",
	  has_hints },
	{ { 'i' }, show_details, 0, "i", "details", "the hint on a page of its own", has_hints },
	{ .act = NULL },
};

const struct view_ops hints_view = {
	.name = "Hints",
	.size = sizeof(struct hints),
	.bindings = bindings,
	.legend = "WORK is the share of the run's accesses and edits that a hint is about. While the program "
		  "runs, "
		  "hints hold for the run so far, and may go again.",
	.is_at_ease_with_output = true,
	.update = update,
	.draw = draw,
	.row_text = row_text,
	.on_select = keep_choice,
};
