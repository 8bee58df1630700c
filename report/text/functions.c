#include "report/text/functions.h"

#include "core/utf8.h"
#include "report/words.h"

enum { MOST_MAIN = 3, MOST_OBJECTS = 3, SHARE_COLUMNS = 6, INDENT = SHARE_COLUMNS + 2 };

static const double MAIN_SHARE = 0.02;

static void put_share(struct page *page, double cycles, const struct profile *profile)
{
	page_put(page, INK_PLAIN, "%*s  ", SHARE_COLUMNS,
	         cycles ? figure_part(cycles, profile->cycles).text : "");
}

/** Unless the style is `all`, the name gives way to the place. */
static void put_name_and_place(struct page *page, enum ink ink, const char *name,
                               const struct source_place *place)
{
	char *words = place->file ? page_place(page, place) : NULL;
	size_t room = page_room(page), kept = words ? ph_min(utf8_width(words) + 2, room / 2) : 0;
	if (page->style.all || page->style.by_function) {
		page_put_whole(page, ink, "%s", name);
		page_put_whole(page, INK_PLAIN, "%s%s", words ? "  " : "", words ?: "");
	} else {
		page_put_within(page, ink, name, room - kept, false);
		page_tab(page, page->column + 2);
		page_put_within(page, INK_PLAIN, words ?: "", SIZE_MAX, true);
	}
	free(words);
}

static void put_title(struct page *page)
{
	page_end_line(page);
	page_put_paragraph(page, INK_STRONG, "Time of the traced accesses, estimated, by function:");
}

static void put_objects_that_fit(struct page *page, const struct function_finding *function)
{
	bool fits = false;
	for (size_t most = MOST_OBJECTS; most && !fits; most--) {
		char *objects = function_objects_words(function, most);
		if ((fits = strlen("  on ") + utf8_width(objects) <= page_room(page)))
			page_put(page, INK_FAINT, "  on %s", objects);
		free(objects);
	}
}

void put_main_functions(struct page *page, const struct findings *findings)
{
	const struct profile *profile = &findings->profile;
	if (!profile->cycles)
		return;
	put_title(page);
	size_t shown = 0, busy = 0;
	double rest = profile->cycles;
	vec_each(function, &profile->functions) {
		busy += function->cycles > 0;
		if (shown == MOST_MAIN || (shown && function->cycles < MAIN_SHARE * profile->cycles))
			continue;
		put_share(page, function->cycles, profile);
		put_name_and_place(page, INK_STRONG, function->place.function, &function->place);
		put_objects_that_fit(page, function);
		page_end_line(page);
		shown++;
		rest -= function->cycles;
	}
	if (shown < busy) {
		put_share(page, rest, profile);
		page_put(page, INK_PLAIN, "in %s; -by-function shows them.",
		         figure_counted(busy - shown, "more function", "more functions").text);
		page_end_line(page);
	}
}

static void put_detail(struct page *page, char *text)
{
	page_tab(page, INDENT + 2);
	page_put_wrapped(page, INK_PLAIN, text, INDENT + 4, SIZE_MAX);
	page_end_line(page);
	free(text);
}

static void put_caller(struct page *page, const struct caller *caller, const struct profile *profile)
{
	char *words = caller_words(caller);
	page_tab(page, INDENT + 2);
	put_name_and_place(page, INK_PLAIN, words, &caller->place);
	if (caller->cycles)
		page_put_whole(page, INK_PLAIN, "  %s", figure_part(caller->cycles, profile->cycles).text);
	page_end_line(page);
	free(words);
}

static void put_function(struct page *page, const struct function_finding *function,
                         const struct profile *profile)
{
	put_share(page, function->cycles, profile);
	put_name_and_place(page, INK_STRONG, function->place.function, &function->place);
	page_end_line(page);
	char *objects = function_objects_words(function, MOST_OBJECTS);
	if (function->objects.count)
		put_detail(page,
		           ph_format("%s and %s, on %s",
		                     figure_counted(function->loads, "load", "loads").text,
		                     figure_counted(function->stores, "store", "stores").text, objects));
	free(objects);
	if (function->inlined_cycles)
		put_detail(page,
		           ph_format("%s with what is inlined into it",
		                     figure_part(function->cycles + function->inlined_cycles, profile->cycles)
		                             .text));
	if (function->loop_share)
		put_detail(page, ph_format("its loops, with all that they call, take %s of the whole run",
		                           figure_part(function->loop_share, 1).text));
	vec_each(caller, &function->callers)
		put_caller(page, caller, profile);
}

void put_functions(struct page *page, const struct findings *findings)
{
	if (!findings->profile.functions.count)
		return;
	put_title(page);
	vec_each(function, &findings->profile.functions)
		put_function(page, function, &findings->profile);
	if (!findings->loops)
		page_put_paragraph(page, INK_FAINT,
		                   "Only calls that were inlined are known; -loops finds the others.");
}
