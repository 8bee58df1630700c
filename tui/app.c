#include "tui/app.h"

#include "analysis/verdicts/findings.h"
#include "core/clock.h"

enum { MESSAGE_SECONDS = 4, LONGEST_ANSWER = 1000 };

void app_init(struct app *app, const struct tui_options *options, struct feed *feed)
{
	*app = (struct app){ .options = options };
	scene_init(&app->scene, feed);
	const struct view_ops *const tabs[] = { &objects_view,
		                                &hints_view,
		                                &loops_view,
		                                &functions_view,
		                                options->output ? &output_view : NULL,
		                                &run_view };
	for (size_t at = 0; at < ARRAY_LENGTH(tabs); at++)
		if (tabs[at])
			vec_push(&app->tabs, view_create(app, tabs[at]));
}

void app_deinit(struct app *app)
{
	while (app->opened.count)
		app_close_view(app);
	vec_each(tab, &app->tabs)
		view_destroy(*tab);
	vec_free(&app->tabs);
	vec_free(&app->opened);
	vec_free(&app->prompt.typed);
	free(app->message);
	free(app->search);
	scene_deinit(&app->scene);
}

struct view *app_view(const struct app *app)
{
	return app->opened.count ? vec_last(&app->opened) : app->tabs.items[app->tab];
}

struct view *app_open(struct app *app, const struct view_ops *ops)
{
	return *vec_push(&app->opened, view_create(app, ops));
}

void app_close_view(struct app *app)
{
	view_destroy(app->opened.items[--app->opened.count]);
}

void app_choose_tab(struct app *app, size_t tab)
{
	while (app->opened.count)
		app_close_view(app);
	app->tab = tab;
}

static void forget_message(struct app *app)
{
	free(app->message);
	app->message = NULL;
}

void app_say(struct app *app, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	forget_message(app);
	app->message = ph_vformat(format, args);
	app->message_until = monotonic_seconds() + MESSAGE_SECONDS;
	va_end(args);
}

void app_ask(struct app *app, const char *label, const char *initial,
             void (*on_answer)(struct view *, const char *))
{
	struct prompt *prompt = &app->prompt;
	prompt->label = label;
	prompt->on_answer = on_answer;
	prompt->typed.count = strlen(initial);
	vec_reserve(&prompt->typed, LONGEST_ANSWER + prompt->typed.count + 1);
	memcpy(prompt->typed.items, initial, prompt->typed.count + 1);
}

static void on_final(struct app *app)
{
	const struct findings *findings = app->scene.findings;
	app->has_seen_final = true;
	if (findings->loops && findings->loops->loops.count)
		vec_push(&app->tabs, view_create(app, &plan_view));
	if (findings->launches) {
		vec_push(&app->tabs, view_create(app, &launches_view));
		if (!findings->objects.count && !app->has_had_key)
			app->tab = app->tabs.count - 1;
	}
	if (app->options->subject != TUI_FILE)
		app_say(app, "Tracing has ended. q leaves and prints the report.");
}

static bool update_view(struct app *app)
{
	struct view *view = app_view(app);
	return view->ops->update && view->ops->update(view);
}

bool app_refresh(struct app *app)
{
	bool is_new = scene_refresh(&app->scene);
	if (app->scene.is_final && !app->has_seen_final)
		on_final(app);
	if (app->scene.notice)
		app_say(app, "%s", app->scene.notice);
	free(app->scene.notice);
	app->scene.notice = NULL;
	if (app->message && monotonic_seconds() > app->message_until) {
		forget_message(app);
		is_new = true;
	}
	uint64_t output = app->options->output ? app->options->output->total : 0;
	is_new |= output != app->output_seen;
	app->output_seen = output;
	return update_view(app) || is_new;
}

static void edit_prompt(struct app *app, int key)
{
	struct prompt *prompt = &app->prompt;
	char *typed = prompt->typed.items;
	size_t *count = &prompt->typed.count;
	if (key == KEY_BACKSPACE || key == KEY_DELETE || key == '\b') {
		while (*count && (typed[--*count] & 0xc0) == 0x80)
			continue;
	} else if (key == KEY_CONTROL('u')) {
		*count = 0;
	} else if (key >= ' ' && key <= UINT8_MAX && *count + 1 < prompt->typed.capacity) {
		typed[(*count)++] = (char)key;
	}
	typed[*count] = 0;
	if (key == KEY_ESCAPE || key == KEY_RETURN)
		prompt->label = NULL;
	if (key == KEY_RETURN) {
		char *answer = ph_strdup(typed); // the view may ask again
		prompt->on_answer(app_view(app), answer);
		free(answer);
	}
}

static bool act_on(struct view *view, const struct binding *bindings, int key)
{
	for (const struct binding *binding = bindings; binding && binding->act; binding++)
		for (size_t at = 0; at < ARRAY_LENGTH(binding->keys); at++)
			if (binding->keys[at] == key && binding_applies(binding, view)) {
				binding->act(view, binding->argument);
				return true;
			}
	return false;
}

void app_press(struct app *app, int key)
{
	struct view *view = app_view(app);
	key = key == '\n' || key == KEY_ENTER ? KEY_RETURN : key;
	app->has_had_key = true;
	forget_message(app);
	if (app->prompt.label)
		edit_prompt(app, key);
	else if (!act_on(view, view->ops->bindings, key))
		act_on(view, common_bindings, key);
	update_view(app);
}
