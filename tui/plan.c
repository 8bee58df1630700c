// The plan: its steps, the speed-ups, and each pipeline's rewrites and process network.
#include "analysis/plans/words.h"
#include "tui/app.h"
#include "tui/source.h"

struct plan_tab {
	struct view view; // first
	bool shows_all;
	int width; // that `rows` were made for; 0 if they are out of date
	struct text rows;
	VEC(uint32_t) loops; // that each row is about, or NO_LOOP
};

static const struct loop_findings *findings_of(const struct view *view)
{
	return view->app->scene.findings->loops;
}

static void add_rows(struct plan_tab *tab, const struct plan_line *line)
{
	static const enum style styles[PLAN_LINE_DRAWING + 1] = { [PLAN_LINE_HEADING] = STYLE_TITLE,
		                                                  [PLAN_LINE_WARNING] = STYLE_WARNING,
		                                                  [PLAN_LINE_NOTE] = STYLE_FAINT };
	struct text text = { 0 };
	struct text_line *added = text_add(&text, styles[line->kind], "%s", line->text);
	added->indent = line->indent;
	added->is_code = line->kind >= PLAN_LINE_TABLE;
	struct text rows = text_wrapped(&text, tab->width, NULL);
	vec_each(row, &rows.lines) {
		vec_push(&tab->rows.lines, *row);
		vec_push(&tab->loops, line->loop ? line->loop->about.id : NO_LOOP);
	}
	vec_free(&rows.lines);
	text_free(&text);
}

static void lay_out(struct plan_tab *tab, int width)
{
	if (tab->width == width)
		return;
	tab->width = width;
	tab->loops.count = 0;
	text_free(&tab->rows);
	plan_lines lines = { 0 };
	struct plan_style style = { .width = width, .unicode = screen_has_unicode(), .all = tab->shows_all };
	plan_add_lines(&findings_of(&tab->view)->plan, &style, &lines);
	vec_each(line, &lines)
		add_rows(tab, line);
	plan_lines_free(&lines);
	struct list *list = &tab->view.list;
	list->count = tab->loops.count;
	list->selected = ph_min(list->selected, list->count - 1);
}

static bool update(struct view *view)
{
	lay_out((struct plan_tab *)view, ph_max(COLS - 1, 1));
	return false;
}

static void draw(struct view *view, struct area area)
{
	struct plan_tab *tab = (struct plan_tab *)view;
	struct pen rule = pen_begin_rule(area_take_top(&area, 1), "The plan");
	lay_out(tab, area.width - 1);
	for (size_t end = list_fit(&view->list, area.height), row = view->list.top; row < end; row++) {
		struct pen pen = list_pen(&view->list, area, row);
		pen_take(&pen, 1);
		draw_row(&pen, &tab->rows.lines.items[row], 0);
	}
	list_put_position(&view->list, &rule);
	pen_end_rule(&rule);
}

static char *row_text(const struct view *view, size_t row)
{
	return ph_strdup(((const struct plan_tab *)view)->rows.lines.items[row].text);
}

static uint32_t chosen_loop(const struct view *view)
{
	const struct plan_tab *tab = (const struct plan_tab *)view;
	return view->list.selected < tab->loops.count ? tab->loops.items[view->list.selected] : NO_LOOP;
}

static bool is_on_loop(const struct view *view)
{
	return chosen_loop(view) != NO_LOOP;
}

static void show_source(struct view *view, int unused)
{
	(void)unused;
	source_open(view->app, &findings_of(view)->loops.items[chosen_loop(view)].about.place);
}

static bool has_pipelines(const struct view *view)
{
	return findings_of(view)->plan.pipelines.count;
}

static void toggle_all(struct view *view, int unused)
{
	(void)unused;
	struct plan_tab *tab = (struct plan_tab *)view;
	tab->shows_all = !tab->shows_all;
	tab->width = 0;
}

static void deinit(struct view *view)
{
	struct plan_tab *tab = (struct plan_tab *)view;
	text_free(&tab->rows);
	vec_free(&tab->loops);
}

static const struct binding bindings[] = {
	{ { KEY_RETURN, 's' },
	  show_source,
	  0,
	  "Enter",
	  "source",
	  "the source, at the row's loop",
	  is_on_loop },
	{ { 'a' }, toggle_all, 0, "a", "all", "show or hide the pipelines that do not pay", has_pipelines },
	{ .act = NULL },
};

const struct view_ops plan_view = {
	.name = "Plan",
	.size = sizeof(struct plan_tab),
	.bindings = bindings,
	.legend = "The steps are the loops to change, most gain first. In a pipeline's network, a box is a "
		  "stage "
		  "with its share of the time, a dot is a core, and an arrow names what is handed on. A star "
		  "marks a figure for more cores than were measured.",
	.is_at_ease_with_output = true,
	.update = update,
	.draw = draw,
	.row_text = row_text,
	.deinit = deinit,
};
