// The first tab: the ranked objects, and the chosen one's history, phases and hints.
#include "events/figures.h"
#include "tui/app.h"
#include "tui/history.h"
#include "tui/pager.h"
#include "tui/source.h"
#include "tui/table.h"
#include "tui/words.h"

enum {
	LEAST_PLOT_ROWS = 9,
	LEAST_TIME = 8,
	LEAST_ELEMENTS = 2,
	SIDE_BY_SIDE_COLUMNS = 150,
	CURSOR_STEPS = 24
};

struct objects {
	struct table table; // first
	struct history_pane history;
};

static const struct findings *findings_of(const struct view *view)
{
	return view->app->scene.findings;
}

static const struct object_finding *chosen(const struct view *view)
{
	return &findings_of(view)->objects.items[table_item(view, view->list.selected)];
}

static bool update(struct view *view)
{
	table_arrange(view, NULL, findings_of(view)->objects.count);
	return reread_poll(&((struct objects *)view)->history.reread);
}

static void fill(const struct view *view, size_t item, struct cell *cells)
{
	const struct object_finding *object = &findings_of(view)->objects.items[item];
	double rate = scene_rate(&view->app->scene, object);
	uint64_t accesses = object_accesses(object), all = ph_max(findings_of(view)->accesses, accesses);
	*cells++ = text_cell(object->about.name ?: "?");
	*cells++ = text_cell(object->about.type);
	*cells++ = count_cell(object->length);
	*cells++ = count_cell(object->reads);
	*cells++ = count_cell(object->writes);
	*cells++ = rate < 0 ? figure_cell(rate, "-") : count_cell((uint64_t)ph_min(rate, 1e18));
	*cells++ = figure_cell((double)accesses, figure_share(accesses, all).text);
	*cells++ = figure_cell((double)accesses / (double)ph_max(all, 1), NULL);
	*cells = text_cell(short_place(&object->about.place).text);
}

static uint64_t key(const struct view *view, size_t item)
{
	return object_key(&findings_of(view)->objects.items[item]);
}

static char mark(const struct view *view, size_t item)
{
	return shown_hint_count(findings_of(view), &findings_of(view)->objects.items[item]) ? '!' : ' ';
}

/** The chosen object's come first, and with their advice. */
static struct text word_hints(const struct findings *findings, const struct object_finding *object,
                              size_t most)
{
	struct text text = { 0 };
	for (int is_own = 1; is_own >= 0; is_own--)
		vec_each(hint, &findings->hints) {
			if ((hint->object == object) != is_own || text.lines.count > most)
				continue;
			char *label = ph_format("%s  ", hint->kind->id);
			text_add_labelled(&text, is_own ? STYLE_WARNING : STYLE_FAINT, label, "%s %s%s%s",
			                  hint->object->about.name ?: "?", hint->reason, is_own ? "; " : "",
			                  is_own ? hint->advice : "")
				->style = is_own ? STYLE_PLAIN : STYLE_FAINT;
			free(label);
		}
	return text;
}

static int rows_of(const struct text *text, int width)
{
	struct text rows = text_wrapped(text, width, NULL);
	int count = (int)rows.lines.count;
	text_free(&rows);
	return count;
}

/** Cuts hints to one row each, from the last on, until all fit. Returns the rows that they take. */
static int fit_hints(struct text *text, int width, int most_rows)
{
	for (size_t at = text->lines.count; at-- && rows_of(text, width) > most_rows;)
		text->lines.items[at].is_code = true;
	return ph_min(rows_of(text, width), most_rows);
}

static void draw_findings(struct objects *objects, struct area *area)
{
	const struct findings *findings = findings_of(&objects->table.view);
	const struct object_finding *object = chosen(&objects->table.view);
	int most = area->height / 5, phase_rows = (int)ph_min(phase_list_length(object), (size_t)most);
	bool is_wide = area->width >= SIDE_BY_SIDE_COLUMNS && findings->hints.count;
	struct text text = word_hints(findings, object, most);
	int hint_rows = fit_hints(&text, (is_wide ? area->width / 2 : area->width) - 1,
	                          is_wide ? most : area->height / 6);
	struct area hints = area_take_bottom(area, is_wide     ? 1 + ph_max(hint_rows, phase_rows)
	                                           : hint_rows ? 1 + hint_rows
	                                                       : 0);
	struct area phases = is_wide ? hints : area_take_bottom(area, 1 + phase_rows);
	if (is_wide) {
		hints.width /= 2;
		hints.x += phases.width -= hints.width;
	}
	draw_phase_list(&objects->history, object, phases);
	draw_detail(&hints, hints.height, "Hints", &text, " more in tab 2 ");
	text_free(&text);
}

static const char *why_empty(const struct scene *scene)
{
	if (scene->findings->objects.count)
		return "No object passes the filter.";
	if (scene->is_final)
		return "No object was accessed.";
	return scene->feed->options->subject == TUI_FILE ? "Reading the trace."
	                                                 : "Waiting for the first access.";
}

static void draw(struct view *view, struct area area)
{
	struct objects *objects = (struct objects *)view;
	struct scene *scene = &view->app->scene;
	table_draw(view, area_take_top(&area, 1 + (int)ph_min(view->list.count,
	                                                      (size_t)ph_max(area.height / 5, 1))));
	if (!table_has_rows(view)) {
		draw_notice(area, why_empty(scene));
		return;
	}
	history_follow(&objects->history, scene, chosen(view));
	history_prepare(&objects->history, scene, chosen(view), area.width);
	if (area.height > LEAST_PLOT_ROWS)
		draw_findings(objects, &area);
	history_draw(&objects->history, chosen(view), area);
}

/** Brings the axes up to date for a key. */
static struct history_pane *steer(struct view *view)
{
	struct history_pane *pane = &((struct objects *)view)->history;
	update(view);
	table_keep_choice(view);
	history_follow(pane, &view->app->scene, chosen(view));
	return pane;
}

/** What is looked at must stand still, or the fine levels would soon have forgotten it. */
static struct axis *hold_time(struct view *view)
{
	scene_pause(&view->app->scene);
	struct history_pane *pane = steer(view);
	pane->has_moved = true;
	return &pane->time;
}

static void step_cursor(struct view *view, int parts)
{
	axis_step_cursor(hold_time(view), parts);
}

static void pan_time(struct view *view, int parts)
{
	axis_pan(hold_time(view), parts);
}

static void zoom_time(struct view *view, int in)
{
	struct history_pane *pane = steer(view);
	axis_zoom(&pane->time, in, LEAST_TIME);
	pane->chosen_length =
		pane->time.length < pane->time.high - pane->time.low ? pane->time.length : UINT64_MAX;
}

static void zoom_index(struct view *view, int in)
{
	struct history_pane *pane = steer(view);
	axis_zoom(&pane->index, in, LEAST_ELEMENTS);
	pane->has_zoomed_index = pane->index.length < pane->index.high;
}

static void pan_index(struct view *view, int parts)
{
	struct axis *index = &steer(view)->index;
	axis_pan(index, parts);
	index->cursor = index->begin + index->length / 2;
}

static void reset_zoom(struct view *view, int shows_all)
{
	struct history_pane *pane = steer(view);
	pane->chosen_length = shows_all ? UINT64_MAX : 0;
	pane->has_zoomed_index = false;
}

static void show_source(struct view *view, int unused)
{
	(void)unused;
	const struct object_finding *object = chosen(view);
	const struct source_place *place =
		object->phases.count ? &object->phases.items->place : &object->about.place;
	vec_each(phase, &object->phases)
		if (history_is_current(&((struct objects *)view)->history, phase)) {
			place = &phase->place;
			break;
		}
	source_open(view->app, place);
}

static void show_details(struct view *view, int unused)
{
	(void)unused;
	struct text text = { 0 };
	word_object(findings_of(view), chosen(view), &text);
	pager_open(view->app, chosen(view)->about.name ?: "?", text);
}

static void deinit(struct view *view)
{
	table_deinit(view);
	history_deinit(&((struct objects *)view)->history);
}

static const struct binding bindings[] = {
	{ { KEY_RETURN, 's' },
	  show_source,
	  0,
	  "Enter",
	  "source",
	  "the source, at the current phase",
	  table_has_rows },
	{ { '+', '=' },
	  zoom_time,
	  true,
	  "+ -",
	  "zoom",
	  "zoom in and out in time, around the cursor",
	  table_has_rows },
	{ { '-', '_' }, zoom_time, false, .applies = table_has_rows },
	{ { KEY_LEFT, 'h' },
	  step_cursor,
	  -CURSOR_STEPS,
	  "Left Right",
	  "move",
	  "move the cursor in time, and pause; also h and l",
	  table_has_rows },
	{ { KEY_RIGHT, 'l' }, step_cursor, CURSOR_STEPS, .applies = table_has_rows },
	{ { KEY_SLEFT, 'H' }, pan_time, -2, "H L", NULL, "pan in time by half a screen", table_has_rows },
	{ { KEY_SRIGHT, 'L' }, pan_time, 2, .applies = table_has_rows },
	{ { '>', '.' }, zoom_index, true, "> <", NULL, "zoom in and out in index", table_has_rows },
	{ { '<', ',' }, zoom_index, false, .applies = table_has_rows },
	{ { KEY_SR, 'K' }, pan_index, 4, "K J", NULL, "pan up and down in index", table_has_rows },
	{ { KEY_SF, 'J' }, pan_index, -4, .applies = table_has_rows },
	{ { 'a' }, reset_zoom, true, "a", NULL, "show all of the run", table_has_rows },
	{ { '0' }, reset_zoom, false, "0", NULL, "undo all zooming", table_has_rows },
	{ { 'i' }, show_details, 0, "i", NULL, "all that is known of the object", table_has_rows },
	{ .act = NULL },
};

static const struct table_ops table = {
	{
		{ "OBJECT", COLUMN_NAME, STYLE_STRONG, 0 },
		{ "TYPE", COLUMN_DETAIL, STYLE_FAINT, 70 },
		{ "LENGTH", COLUMN_FIGURE, STYLE_PLAIN, 50 },
		{ "READS", COLUMN_FIGURE, STYLE_READ, 0 },
		{ "WRITES", COLUMN_FIGURE, STYLE_WRITE, 0 },
		{ "RATE/s", COLUMN_FIGURE, STYLE_PLAIN, 60 },
		{ "SHARE", COLUMN_FIGURE, STYLE_PLAIN, 0 },
		{ "", COLUMN_METER, STYLE_GOOD, 0 },
		{ "PLACE", COLUMN_NAME, STYLE_FAINT, 80 },
	},
	fill,
	key,
	mark,
};

const struct view_ops objects_view = {
	.name = "Objects",
	.size = sizeof(struct objects),
	.bindings = bindings,
	.legend =
		"Objects are ranked by their accesses, and ! marks one with a hint that pays. The plot has "
		"the chosen "
		"one's "
		"indices upward and time, counted in the accesses of all objects, to the right. The bands "
		"under it "
		"are phases, and their letters lead to the list, where those at the cursor are highlighted. "
		"\"sampled\" means that not every access is drawn.",
	.is_at_ease_with_output = true,
	.update = update,
	.draw = draw,
	.table = &table,
	.row_text = table_row_text,
	.on_select = table_keep_choice,
	.deinit = deinit,
};
