// Where the time goes, by function; and the chosen one's objects and callers.
#include "report/words.h"
#include "tui/app.h"
#include "tui/pager.h"
#include "tui/source.h"
#include "tui/table.h"
#include "tui/words.h"

enum { MOST_OBJECTS = 3 };

static const struct profile *profile_of(const struct view *view)
{
	return &view->app->scene.findings->profile;
}

static const struct function_finding *chosen(const struct view *view)
{
	return &profile_of(view)->functions.items[table_item(view, view->list.selected)];
}

static struct cell share_cell(double part, double whole)
{
	return figure_cell(part, part ? figure_part(part, whole).text : "");
}

static void fill(const struct view *view, size_t item, struct cell *cells)
{
	const struct profile *profile = profile_of(view);
	const struct function_finding *function = &profile->functions.items[item];
	*cells++ = share_cell(function->cycles, profile->cycles);
	*cells++ = share_cell(function->cycles + function->inlined_cycles, profile->cycles);
	*cells++ = text_cell(function->place.function);
	*cells++ = text_cell(short_place(&function->place).text);
	*cells++ = count_cell(function->loads);
	*cells++ = count_cell(function->stores);
	cells->text = function_objects_words(function, MOST_OBJECTS);
}

static uint64_t key(const struct view *view, size_t item)
{
	const struct source_place *place = &profile_of(view)->functions.items[item].place;
	return u64_mix((uintptr_t)place->function) + (uintptr_t)place->file;
}

static bool update(struct view *view)
{
	table_arrange(view, NULL, profile_of(view)->functions.count);
	return false;
}

static struct text word_choice(const struct view *view)
{
	const struct function_finding *function = chosen(view);
	double whole = profile_of(view)->cycles;
	struct text text = { 0 };
	vec_each(caller, &function->callers) {
		char *words = caller_words(caller);
		text_add(&text, STYLE_PLAIN, "%4s  %s  %s",
		         caller->cycles ? figure_part(caller->cycles, whole).text : "", words,
		         short_place(&caller->place).text);
		free(words);
	}
	vec_each(share, &function->objects)
		text_add(&text, STYLE_PLAIN, "%4s  on %s  %s", figure_part(share->cycles, whole).text,
		         share->object->about.name ?: "?", short_place(&share->object->about.place).text);
	if (!view->app->scene.findings->loops)
		text_add(&text, STYLE_FAINT,
		         "Only calls that were inlined are known; -loops finds the others.");
	return text;
}

static void draw(struct view *view, struct area area)
{
	if (table_has_rows(view)) {
		struct text text = word_choice(view);
		draw_detail(&area, area.height * 2 / 5, chosen(view)->place.function, &text, " i shows all ");
		text_free(&text);
	} else if (!profile_of(view)->functions.count) {
		draw_notice(area, "No function has accessed an object.");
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
	pager_open(view->app, chosen(view)->place.function, word_choice(view));
}

static bool has_caller(const struct view *view)
{
	return table_has_rows(view) && chosen(view)->callers.count;
}

static void go_to_caller(struct view *view, int unused)
{
	(void)unused;
	const struct source_place *call = &chosen(view)->callers.items->place;
	for (size_t row = 0; row < view->list.count; row++)
		if (profile_of(view)->functions.items[table_item(view, row)].place.function ==
		    call->function) {
			list_show(&view->list, row);
			table_keep_choice(view);
			return;
		}
	app_say(view->app, "The filter hides %s.", call->function);
}

static const struct binding bindings[] = {
	{ { KEY_RETURN, 's' },
	  show_source,
	  0,
	  "Enter",
	  "source",
	  "the source, at the function's costliest line",
	  table_has_rows },
	{ { 'c' }, go_to_caller, 0, "c", "caller", "go to its first caller", has_caller },
	{ { 'i' }, show_details, 0, "i", NULL, "all its callers and objects", table_has_rows },
	{ .act = NULL },
};

static const struct table_ops table = {
	{
		{ "TIME", COLUMN_FIGURE, STYLE_PLAIN, 0 },
		{ "+INLINED", COLUMN_FIGURE, STYLE_PLAIN, 70 },
		{ "FUNCTION", COLUMN_NAME, STYLE_STRONG, 0 },
		{ "PLACE", COLUMN_NAME, STYLE_FAINT, 0 },
		{ "LOADS", COLUMN_FIGURE, STYLE_READ, 60 },
		{ "STORES", COLUMN_FIGURE, STYLE_WRITE, 60 },
		{ "OBJECTS", COLUMN_DETAIL, STYLE_PLAIN, 80 },
	},
	fill,
	.key = key,
};

const struct view_ops functions_view = {
	.name = "Functions",
	.size = sizeof(struct table),
	.bindings = bindings,
	.legend = "TIME is the function's share of what the traced accesses cost, by a cache model. +INLINED "
		  "adds the functions that are inlined into it.",
	.is_at_ease_with_output = true,
	.table = &table,
	.update = update,
	.draw = draw,
	.row_text = table_row_text,
	.on_select = table_keep_choice,
	.deinit = table_deinit,
};
