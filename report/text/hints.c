#include "report/text/hints.h"

#include "core/utf8.h"
#include "events/figures.h"

enum { INDENT = 2, MOST_NAME_COLUMNS = 60, MOST_ADVICE_LINES = 3 };

/** The first line is never broken or cut, so that an editor can jump to it. */
static void put_hint(struct page *page, const struct hint *hint)
{
	char *place = figure_place(&hint->place);
	char *name = utf8_printable(hint->object->about.name ?: "?", page->style.unicode);
	char *short_name = utf8_shortened(name, page->style.all ? SIZE_MAX : MOST_NAME_COLUMNS, false);
	page_put_whole(page, INK_STRONG, "%s: ", place ?: "phtrace");
	page_put_whole(page, INK_WARNING, "hint: ");
	page_put_whole(page, INK_STRONG, "%s", short_name);
	page_put_whole(page, INK_PLAIN, " %s [%s]", hint->reason, hint->kind->id);
	page_end_line(page);
	char *advice = ph_format("%s of the work; %s", figure_share(hint->score, HINT_FULL_SCORE).text,
	                         hint->advice);
	page_tab(page, INDENT);
	page_put_wrapped(page, INK_PLAIN, advice, INDENT, page->style.all ? SIZE_MAX : MOST_ADVICE_LINES);
	page_end_line(page);
	free(advice);
	free(short_name);
	free(name);
	free(place);
}

static bool is_worth_a_look(const struct hint *hint)
{
	return hint->score >= HINT_FULL_SCORE / 100;
}

static void put_summary(struct page *page, const struct findings *findings, size_t shown)
{
	size_t quiet = 0;
	vec_each(object, &findings->objects)
		quiet += !object->hint_count;
	if (!findings->hints.count)
		page_put(page, INK_PLAIN, "No hints: ");
	else if (!shown)
		page_put(page, INK_PLAIN, "No hint concerns 1%% of the work; -all shows the rest. ");
	else if (shown < findings->hints.count)
		page_put(page, INK_PLAIN, "%s; -all shows them. ",
		         figure_counted(findings->hints.count - shown, "more hint", "more hints").text);
	if (!quiet)
		page_put(page, INK_PLAIN, "Every object has a hint.");
	else if (!findings->hints.count)
		page_put(page, INK_PLAIN, "%s no look.",
		         figure_counted(quiet, "object needs", "objects need").text);
	else
		page_put(page, INK_PLAIN, "%s of %s objects need%s no look.", figure_count(quiet).text,
		         figure_count(findings->objects.count).text, quiet == 1 ? "s" : "");
	page_end_line(page);
}

void put_hints(struct page *page, const struct findings *findings, size_t most_lines)
{
	size_t shown = 0;
	page_end_line(page);
	while (shown < findings->hints.count &&
	       (page->style.all ||
	        (is_worth_a_look(&findings->hints.items[shown]) && (!shown || page->lines < most_lines))))
		put_hint(page, &findings->hints.items[shown++]);
	put_summary(page, findings, shown);
}
