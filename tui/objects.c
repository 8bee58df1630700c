// The first tab: the ranked objects, and the chosen one's history, phases and hints.
#include "events/figures.h"
#include "tui/app.h"
#include "tui/history.h"
#include "tui/pager.h"
#include "tui/source.h"
#include "tui/words.h"

enum {
	FIGURE_COLUMNS = 7,
	METER_COLUMNS = 10,
	LEAST_PLOT_ROWS = 9,
	LEAST_TIME = 8,
	LEAST_ELEMENTS = 2,
	SIDE_BY_SIDE_COLUMNS = 150,
	CURSOR_STEPS = 24
};

struct objects {
	struct view view; // first
	bool has_choice;  // else the selection stays with the first rank
	uint64_t choice;  // an object_key
	struct history_pane history;
};

static const struct findings *findings_of(const struct view *view)
{
	return view->app->scene.findings;
}

static bool has_objects(const struct view *view)
{
	return view->list.count;
}

static const struct object_finding *chosen(const struct view *view)
{
	return &findings_of(view)->objects.items[view->list.selected];
}

static void keep_choice(struct view *view)
{
	struct objects *objects = (struct objects *)view;
	if ((objects->has_choice = has_objects(view)))
		objects->choice = object_key(chosen(view));
}

static bool update(struct view *view)
{
	struct objects *objects = (struct objects *)view;
	const struct findings *findings = findings_of(view);
	view->list.count = findings->objects.count;
	view->list.selected = ph_min(view->list.selected, ph_max(view->list.count, 1) - 1);
	for (size_t at = 0; objects->has_choice && at < findings->objects.count; at++)
		if (object_key(&findings->objects.items[at]) == objects->choice)
			view->list.selected = at;
	return reread_poll(&objects->history.reread);
}

struct columns {
	int name, type, meter;
};

static struct columns columns_for(const struct findings *findings, int width)
{
	int spare = width - 1 - 4 * (FIGURE_COLUMNS + 1) - 6, longest = 12;
	for (size_t at = 0; at < ph_min(findings->objects.count, 200); at++)
		longest = ph_max(longest, (int)strlen(findings->objects.items[at].about.name ?: "") + 2);
	struct columns columns = { .meter = spare > 50 ? METER_COLUMNS : 0 };
	spare -= columns.meter + (columns.meter > 0);
	columns.name = spare < 24 ? ph_max(spare - 2, 10) : ph_min(longest, spare / 2);
	columns.type = ph_max(spare - columns.name - 2, 0);
	return columns;
}

static void put_header(const struct view *view, struct pen pen, struct columns columns)
{
	pen_take(&pen, 1);
	struct pen position = pen;
	pen_cell(&pen, STYLE_PLAIN, columns.name, "OBJECT");
	pen_cell(&pen, STYLE_PLAIN, columns.type, "TYPE");
	position.end = pen.x;
	position.x += (int)strlen("OBJECT");
	list_put_position(&view->list, &position);
	static const char *const names[] = { "LENGTH", "READS", "WRITES", "RATE/s" };
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++)
		pen_figure(&pen, STYLE_PLAIN, FIGURE_COLUMNS, names[at]);
	pen_figure(&pen, STYLE_PLAIN, 5, "SHARE");
}

static void put_object(const struct scene *scene, const struct object_finding *object, struct pen pen,
                       struct columns columns)
{
	double rate = scene_rate(scene, object);
	uint64_t all = ph_max(scene->findings->accesses, object_accesses(object));
	pen_put(&pen, STYLE_WARNING, object->hint_count ? "!" : " ");
	pen_cell(&pen, STYLE_STRONG, columns.name, object->about.name ?: "?");
	pen_cell(&pen, STYLE_FAINT, columns.type, object->about.type);
	pen_figure(&pen, STYLE_PLAIN, FIGURE_COLUMNS, figure_count(object->length).text);
	pen_figure(&pen, STYLE_READ, FIGURE_COLUMNS, figure_count(object->reads).text);
	pen_figure(&pen, STYLE_WRITE, FIGURE_COLUMNS, figure_count(object->writes).text);
	pen_figure(&pen, STYLE_PLAIN, FIGURE_COLUMNS,
	           rate < 0 ? "-" : figure_count((uint64_t)ph_min(rate, 1e18)).text);
	pen_figure(&pen, STYLE_PLAIN, 5, figure_share(object_accesses(object), all).text);
	if (columns.meter)
		pen_meter(&pen, STYLE_GOOD, columns.meter,
		          (double)object_accesses(object) / (double)ph_max(all, 1));
}

static void draw_table(struct view *view, struct area area)
{
	const struct findings *findings = findings_of(view);
	struct columns columns = columns_for(findings, area.width);
	struct area header = area_take_top(&area, 1);
	for (size_t end = list_fit(&view->list, area.height), row = view->list.top; row < end; row++)
		put_object(&view->app->scene, &findings->objects.items[row], list_pen(&view->list, area, row),
		           columns);
	put_header(view, pen_washed(header, 0, STYLE_HEADER), columns);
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
	const struct findings *findings = findings_of(&objects->view);
	const struct object_finding *object = chosen(&objects->view);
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
	if (scene->is_final)
		return "No array or list was accessed.";
	return scene->feed->options->subject == TUI_FILE ? "Reading the trace."
	                                                 : "Waiting for the first access.";
}

static void draw(struct view *view, struct area area)
{
	struct objects *objects = (struct objects *)view;
	struct scene *scene = &view->app->scene;
	draw_table(view, area_take_top(&area, 1 + (int)ph_min(view->list.count,
	                                                      (size_t)ph_max(area.height / 5, 1))));
	if (!has_objects(view)) {
		draw_notice(area, why_empty(scene));
		return;
	}
	history_follow(&objects->history, scene, chosen(view));
	history_prepare(&objects->history, scene, chosen(view), area.width);
	if (area.height > LEAST_PLOT_ROWS)
		draw_findings(objects, &area);
	history_draw(&objects->history, chosen(view), area);
}

static char *row_text(const struct view *view, size_t row)
{
	const struct event_object *about = &findings_of(view)->objects.items[row].about;
	return ph_format("%s %s", about->name ?: "", about->type ?: "");
}

/** Brings the axes up to date for a key. */
static struct history_pane *steer(struct view *view)
{
	struct history_pane *pane = &((struct objects *)view)->history;
	update(view);
	keep_choice(view);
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
	history_deinit(&((struct objects *)view)->history);
}

static const struct binding bindings[] = {
	{ { KEY_RETURN, 's' },
	  show_source,
	  0,
	  "Enter",
	  "source",
	  "the source, at the current phase",
	  has_objects },
	{ { '+', '=' },
	  zoom_time,
	  true,
	  "+ -",
	  "zoom",
	  "zoom in and out in time, around the cursor",
	  has_objects },
	{ { '-', '_' }, zoom_time, false, .applies = has_objects },
	{ { KEY_LEFT, 'h' },
	  step_cursor,
	  -CURSOR_STEPS,
	  "Left Right",
	  "move",
	  "move the cursor in time, and pause; also h and l",
	  has_objects },
	{ { KEY_RIGHT, 'l' }, step_cursor, CURSOR_STEPS, .applies = has_objects },
	{ { KEY_SLEFT, 'H' }, pan_time, -2, "H L", NULL, "pan in time by half a screen", has_objects },
	{ { KEY_SRIGHT, 'L' }, pan_time, 2, .applies = has_objects },
	{ { '>', '.' }, zoom_index, true, "> <", NULL, "zoom in and out in index", has_objects },
	{ { '<', ',' }, zoom_index, false, .applies = has_objects },
	{ { KEY_SR, 'K' }, pan_index, 4, "K J", NULL, "pan up and down in index", has_objects },
	{ { KEY_SF, 'J' }, pan_index, -4, .applies = has_objects },
	{ { 'a' }, reset_zoom, true, "a", NULL, "show all of the run", has_objects },
	{ { '0' }, reset_zoom, false, "0", NULL, "undo all zooming", has_objects },
	{ { 'i' }, show_details, 0, "i", NULL, "all that is known of the object", has_objects },
	{ .act = NULL },
};

const struct view_ops objects_view = {
	.name = "Objects",
	.size = sizeof(struct objects),
	.bindings = bindings,
	.legend =
		"Objects are ranked by their accesses, and ! marks one with a hint. The plot has the chosen "
		"one's "
		"indices upward and time, counted in the accesses of all objects, to the right. The bands "
		"under it "
		"are phases, and their letters lead to the list, where those at the cursor are highlighted. "
		"\"sampled\" means that not every access is drawn.",
	.is_at_ease_with_output = true,
	.update = update,
	.draw = draw,
	.row_text = row_text,
	.on_select = keep_choice,
	.deinit = deinit,
};
