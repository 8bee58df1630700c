#include "report/text/hints.h"

#include "core/utf8.h"
#include "report/words.h"

enum { INDENT = 2, MOST_NAME_COLUMNS = 60, MOST_ADVICE_LINES = 4 };

/** The first line is never broken or cut, so that an editor can jump to it. */
void put_hint(struct page *page, const struct hint *hint)
{
	char *place = figure_place(&hint->place);
	char *name = utf8_printable(hint->object->about.name ?: "?", page->style.unicode);
	char *short_name = utf8_shortened(name, page->style.all ? SIZE_MAX : MOST_NAME_COLUMNS, false);
	page_put_whole(page, INK_STRONG, "%s: ", place ?: "phtrace");
	page_put_whole(page, INK_WARNING, "hint: ");
	page_put_whole(page, INK_STRONG, "%s", short_name);
	page_put_whole(page, INK_PLAIN, " %s [%s]", hint->reason, hint->kind->id);
	page_end_line(page);
	char *gain = gain_words(hint), *advice = ph_format("%s: %s", gain, hint->advice);
	page_tab(page, INDENT);
	page_put_wrapped(page, INK_PLAIN, advice, INDENT, page->style.all ? SIZE_MAX : MOST_ADVICE_LINES);
	page_end_line(page);
	free(advice);
	free(gain);
	free(short_name);
	free(name);
	free(place);
}

static void put_summary(struct page *page, const struct findings *findings, size_t shown)
{
	size_t rest = findings->hints.count - shown;
	bool repeats_plan = false;
	vec_each(hint, &findings->hints)
		repeats_plan |= hint->is_in_plan;
	if (shown && !rest)
		return;
	if (!rest)
		page_put(page, INK_PLAIN, "No hints.");
	else if (shown)
		page_put(page, INK_PLAIN, "%s; -all shows them.",
		         figure_counted(rest, "more hint", "more hints").text);
	else
		page_put(page, INK_PLAIN, "No hint would %s; -all shows %s.",
		         repeats_plan ? "add to the plan" : "pay",
		         figure_counted(rest, "minor one", "minor ones").text);
	page_end_line(page);
}

void put_hints(struct page *page, const struct findings *findings, size_t most_lines)
{
	size_t shown = 0;
	page_end_line(page);
	vec_each(hint, &findings->hints)
		if (page->style.all || (hint->is_shown && (!shown || page->lines < most_lines))) {
			put_hint(page, hint);
			shown++;
		}
	put_summary(page, findings, shown);
}
