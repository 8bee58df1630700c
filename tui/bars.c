// A frame: the tabs and the state above the view, and the keys below it.
#include "core/utf8.h"
#include "events/figures.h"
#include "tui/app.h"
#include "tui/table.h"

enum { LEAST_COLUMNS = 40, LEAST_LINES = 10, OUTPUT_TAIL_BYTES = 8192 };

static void put_state_word(struct pen *pen, const struct app *app)
{
	const struct scene *scene = &app->scene;
	bool is_file = app->options->subject == TUI_FILE;
	if (scene->frozen)
		pen_put_last(pen, STYLE_WARNING, " paused");
	else if (scene->is_final && !scene->findings->complete)
		pen_put_last(pen, STYLE_BAD, " incomplete");
	else if (scene->is_final)
		pen_put_last(pen, STYLE_STRONG, is_file ? " saved" : " ended");
	else if (is_file || scene->feed->is_ending)
		pen_put_last(pen, STYLE_WARNING, is_file ? " reading" : " finishing");
	else
		pen_put_last(pen, STYLE_GOOD, glyph(" ● live", " * live"));
}

static void put_state(struct pen *pen, const struct app *app)
{
	const struct scene *scene = &app->scene;
	bool has_time = scene->is_final ? scene->findings->ended : app->options->subject != TUI_FILE;
	put_state_word(pen, app);
	char *time = ph_format(" %s ", figure_duration((uint64_t)(scene->seconds * 1e9)).text);
	char *count = ph_format(" %s ", figure_counted(scene->findings->accesses, "access", "accesses").text);
	if (has_time)
		pen_put_last(pen, STYLE_PLAIN, time);
	pen_put_last(pen, STYLE_PLAIN, count);
	if (pen_room(pen) > 8)
		pen_put(pen, STYLE_FAINT, "  %s", scene->findings->start.command);
	free(count);
	free(time);
}

static void draw_tabs(const struct app *app, struct area area)
{
	const struct findings *findings = app->scene.findings;
	struct pen pen = pen_at(area, 0);
	for (size_t at = 0; at < app->tabs.count; at++) {
		const struct view_ops *ops = app->tabs.items[at]->ops;
		size_t count = ops == &hints_view ? shown_hint_count(findings, NULL)
		               : ops == &run_view ? findings->warnings.count
		                                  : 0;
		pen.wash = at == app->tab ? STYLE_BAR : STYLE_PLAIN;
		pen_put(&pen, STYLE_FAINT, " %zu", at + 1);
		if (at == app->tab || area.width >= 12 * (int)app->tabs.count)
			pen_put(&pen, STYLE_PLAIN, " %s", ops->name);
		if (count)
			pen_put(&pen, STYLE_WARNING, "(%zu)", count);
		pen_put(&pen, STYLE_PLAIN, " ");
	}
	pen.wash = STYLE_PLAIN;
	put_state(&pen, app);
}

static const char *bar_name(const struct binding *binding)
{
	return strcmp(binding->name, "Left Right") == 0 ? glyph("← →", "h l") : binding->name;
}

static int key_columns(const struct binding *binding)
{
	return text_columns(bar_name(binding)) + text_columns(binding->brief) + 4;
}

static bool is_on_bar(const struct binding *binding, const struct view *view)
{
	return binding->brief && binding_applies(binding, view);
}

/** These always show. */
static bool is_way_out(const struct binding *binding)
{
	return binding->keys[0] == '?' || binding->keys[0] == 'q';
}

static void put_key(struct pen *pen, const struct binding *binding)
{
	pen_put(pen, STYLE_KEY, " %s ", bar_name(binding));
	pen_put(pen, STYLE_BAR, " %s ", binding->brief);
}

static void draw_keys(const struct view *view, struct area area)
{
	struct pen pen = pen_at(area, 0);
	int reserved = 0;
	if (view_is_table(view)) {
		const char *filter = ((const struct table *)view)->filter;
		list_put_position(&view->list, &pen);
		if (filter)
			pen_put(&pen, STYLE_WARNING, " only \"%.30s\" ", filter);
	}
	for (const struct binding *binding = common_bindings; binding->act; binding++)
		reserved += is_on_bar(binding, view) && is_way_out(binding) ? key_columns(binding) : 0;
	const struct binding *tables[] = { view->ops->bindings, common_bindings };
	for (size_t at = 0; at < ARRAY_LENGTH(tables); at++)
		for (const struct binding *binding = tables[at]; binding && binding->act; binding++)
			if (is_on_bar(binding, view) &&
			    (is_way_out(binding) || key_columns(binding) + reserved <= pen_room(&pen)))
				put_key(&pen, binding);
	pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
}

static void draw_prompt(const struct prompt *prompt, struct area area)
{
	struct pen pen = pen_at(area, 0);
	pen_put(&pen, STYLE_TITLE, "%s", prompt->label);
	char *printable = utf8_printable(prompt->typed.items, true);
	char *shown = utf8_shortened(printable, ph_max(pen_room(&pen) - 1, 0), true);
	pen_put(&pen, STYLE_PLAIN, "%s", shown);
	move(pen.y, pen.x);
	free(shown);
	free(printable);
}

static void draw_message(const char *message, struct area area)
{
	struct pen pen = pen_at(area, 0);
	pen_repeat(&pen, STYLE_PLAIN, " ", area.width);
	pen = pen_at(area, 0);
	pen_put(&pen, STYLE_WARNING, " %s", message);
}

static void draw_last_output(struct transcript *output, struct area *area)
{
	struct text tail = transcript_tail(output, OUTPUT_TAIL_BYTES);
	int rows = (int)ph_min(tail.lines.count, (size_t)area->height / 12);
	struct area pane = area_take_bottom(area, rows ? rows + 1 : 0);
	struct pen pen = pen_begin_rule(area_take_top(&pane, 1), "Output");
	pen_end_rule(&pen);
	for (int row = 0; row < rows; row++) {
		pen = pen_at(pane, row);
		pen_put(&pen, STYLE_PLAIN, " %s", tail.lines.items[tail.lines.count - rows + row].text);
	}
	text_free(&tail);
}

static void draw_frame(struct app *app, struct area area)
{
	struct view *view = app_view(app);
	struct area bar = area_take_bottom(&area, 1);
	draw_tabs(app, area_take_top(&area, 1));
	if (app->options->output && view->ops->is_at_ease_with_output)
		draw_last_output(app->options->output, &area);
	view->ops->draw(view, area);
	if (app->prompt.label)
		draw_prompt(&app->prompt, bar);
	else if (app->message)
		draw_message(app->message, bar);
	else
		draw_keys(view, bar);
}

void app_draw(struct app *app)
{
	struct area area = { 0, 0, LINES, COLS };
	erase();
	if (COLS < LEAST_COLUMNS || LINES < LEAST_LINES)
		draw_notice(area, "The terminal is too small.");
	else
		draw_frame(app, area);
	refresh();
	curs_set(app->prompt.label != NULL);
}

void app_show_busy(const char *text)
{
	draw_message(text, (struct area){ LINES - 1, 0, 1, COLS });
	refresh();
}
