// The keys of every view, and the help.
#include "tui/app.h"
#include "tui/pager.h"
#include "tui/table.h"

enum { KEY_COLUMNS = 14 };

static void note_selection(struct view *view)
{
	if (view->ops->on_select)
		view->ops->on_select(view);
}

static void move_by(struct view *view, int motion)
{
	list_move(&view->list, motion);
	note_selection(view);
}

static void step_tab(struct view *view, int step)
{
	struct app *app = view->app;
	app_choose_tab(app, (app->tab + app->tabs.count + step) % app->tabs.count);
}

static void choose_tab(struct view *view, int tab)
{
	if ((size_t)tab < view->app->tabs.count)
		app_choose_tab(view->app, tab);
}

static bool row_matches(const struct view *view, size_t row)
{
	char *text = view->ops->row_text(view, row);
	bool matches = strcasestr(text, view->app->search);
	free(text);
	return matches;
}

/** With a step of 0 it begins at the current row. */
static void find(struct view *view, int step)
{
	struct list *list = &view->list;
	if (!view->app->search) {
		app_say(view->app, "Search with / first.");
		return;
	}
	bool is_in_sight = list->selected - list->top < list->page;
	size_t row = (is_in_sight || !list->has_no_cursor ? list->selected + step : list->top) + list->count;
	for (size_t left = list->count; left; left--, row += step ?: 1)
		if (row_matches(view, row % list->count)) {
			list_show(list, row % list->count);
			note_selection(view);
			return;
		}
	app_say(view->app, "Not found: %s", view->app->search);
}

static void search_for(struct view *view, const char *answer)
{
	if (*answer) {
		free(view->app->search);
		view->app->search = ph_strdup(answer);
	}
	find(view, !*answer);
}

static void ask_search(struct view *view, int unused)
{
	(void)unused;
	app_ask(view->app, "/", "", search_for);
}

static bool may_pause(const struct view *view)
{
	return scene_is_moving(&view->app->scene);
}

static bool is_paused(const struct view *view)
{
	return view->app->scene.frozen;
}

static void set_paused(struct view *view, int pauses)
{
	if (!pauses)
		scene_resume(&view->app->scene);
	else if (!scene_pause(&view->app->scene))
		app_say(view->app, "The tracer is busy; try again.");
}

static bool is_attached(const struct view *view)
{
	return view->app->options->subject == TUI_ATTACHED && !view->app->scene.is_final;
}

static void detach(struct view *view, int unused)
{
	(void)unused;
	view->app->scene.feed->wants_stop = true;
}

static void redraw(struct view *view, int unused)
{
	(void)view, (void)unused;
	clearok(curscr, true);
}

static bool is_opened(const struct view *view)
{
	return view->app->opened.count;
}

static bool is_tab(const struct view *view)
{
	return !is_opened(view);
}

static void go_back(struct view *view, int unused)
{
	(void)unused;
	app_close_view(view->app);
}

static void quit(struct view *view, int unused)
{
	(void)unused;
	view->app->is_done = true;
}

static void add_keys(struct text *text, const struct view *view, const struct binding *bindings)
{
	for (const struct binding *binding = bindings; binding && binding->act; binding++) {
		if (!binding->name || !binding_applies(binding, view))
			continue;
		char *label = ph_format("%-*s", KEY_COLUMNS, binding->name);
		text_add_labelled(text, STYLE_KEY, label, "%s", binding->help)->indent = 1;
		free(label);
	}
}

static void show_help(struct view *view, int unused)
{
	(void)unused;
	if (view->ops->draw == pager_draw && strcmp(((struct pager *)view)->title, "Help") == 0) {
		app_close_view(view->app);
		return;
	}
	struct text text = { 0 };
	if (view->ops->bindings)
		text_add_heading(&text, view->ops->name);
	add_keys(&text, view, view->ops->bindings);
	text_add_heading(&text, "Everywhere");
	add_keys(&text, view, common_bindings);
	if (view->ops->legend) {
		text_add_heading(&text, "What it shows");
		text_add(&text, STYLE_PLAIN, "%s", view->ops->legend);
	}
	pager_open(view->app, "Help", text);
}

const struct binding common_bindings[] = {
	{ { KEY_UP, 'k' }, move_by, MOTION_UP, "Up Down", NULL, "move by a row; also k and j", NULL },
	{ { KEY_DOWN, 'j' }, move_by, .argument = MOTION_DOWN },
	{ { KEY_PPAGE, KEY_CONTROL('b') },
	  move_by,
	  MOTION_PAGE_UP,
	  "PgUp PgDn",
	  NULL,
	  "move by a page",
	  NULL },
	{ { KEY_NPAGE, KEY_CONTROL('f') }, move_by, .argument = MOTION_PAGE_DOWN },
	{ { KEY_HOME, 'g' },
	  move_by,
	  MOTION_FIRST,
	  "Home End",
	  NULL,
	  "go to the first or last row; also g and G",
	  NULL },
	{ { KEY_END, 'G' }, move_by, .argument = MOTION_LAST },
	{ { ' ', 'p' },
	  set_paused,
	  true,
	  "Space",
	  "pause",
	  "freeze the picture; tracing goes on",
	  may_pause },
	{ { ' ', 'p' }, set_paused, false, "Space", "resume", "catch up with the run", is_paused },
	{ { KEY_TAB },
	  step_tab,
	  1,
	  "Tab",
	  "next",
	  "the next tab; Shift-Tab the one before, and 1 to 8 any",
	  NULL },
	{ { KEY_BTAB }, step_tab, .argument = -1 },
	{ { '1' }, choose_tab, .argument = 0 },
	{ { '2' }, choose_tab, .argument = 1 },
	{ { '3' }, choose_tab, .argument = 2 },
	{ { '4' }, choose_tab, .argument = 3 },
	{ { '5' }, choose_tab, .argument = 4 },
	{ { '6' }, choose_tab, .argument = 5 },
	{ { '7' }, choose_tab, .argument = 6 },
	{ { '8' }, choose_tab, .argument = 7 },
	{ { 'o' },
	  table_sort_by_next,
	  0,
	  "o O",
	  "sort",
	  "sort by the next column, or in reverse",
	  view_is_table },
	{ { 'O' }, table_reverse, .applies = view_is_table },
	{ { 'f' },
	  table_ask_filter,
	  0,
	  "f",
	  "filter",
	  "show only the rows that have some text",
	  view_is_table },
	{ { '/' }, ask_search, 0, "/", "search", "search the rows, in either case", NULL },
	{ { 'n' }, find, 1, "n N", NULL, "the next match, or the one before", NULL },
	{ { 'N' }, find, .argument = -1 },
	{ { 'D' }, detach, 0, "D", "detach", "end tracing, and go on looking", is_attached },
	{ { KEY_CONTROL('l') }, redraw, 0, "Ctrl-L", NULL, "draw the screen again", NULL },
	{ { '?', KEY_F(1) }, show_help, 0, "?", "help", "this help", NULL },
	{ { 'q', KEY_ESCAPE }, go_back, 0, "q", "back", "close this view; also Esc", is_opened },
	{ { 'q' }, quit, 0, "q", "quit", "leave; the program is never ended by this", is_tab },
	{ { 'Q', KEY_F(10) }, quit, 0, "Q", NULL, "leave from any view", NULL },
	{ .act = NULL },
};
