#include "report/launches.h"
#include "events/figures.h"
#include "report/text/launch_wording.h"

enum { HANGING_INDENT = 3, FEW_LAUNCHES = 6, MOST_LAUNCHES = 12, FEW_BATCHES = 4 };

static void put_lines(struct page *page, launch_lines *lines)
{
	if (lines->count)
		page_end_line(page);
	vec_each(line, lines) {
		page_tab(page, line->indent);
		page_put_wrapped(page, line->ink, line->text, line->indent + HANGING_INDENT, SIZE_MAX);
		page_end_line(page);
	}
	launch_lines_free(lines);
}

static bool is_alike(const struct launch *one, const struct launch *other)
{
	return strcmp(one->kernel, other->kernel) == 0 && !one->overruns.count == !other->overruns.count &&
	       one->groups_independent == other->groups_independent && !one->problem == !other->problem;
}

static bool is_alarming(const struct launch *launch)
{
	return launch->groups_independent == ANSWER_NO ||
	       (launch->overruns.count && launch->overruns.items->certain);
}

/** Of many launches, only those that say something new are shown. */
static bool is_worth_showing(const struct launch *launch, const struct launch *const *shown, size_t count)
{
	for (size_t at = 0; at < count; at++)
		if (is_alike(shown[at], launch))
			return false;
	return count < MOST_LAUNCHES || is_alarming(launch);
}

static void put_summary(struct page *page, const struct launch_findings *launches)
{
	size_t count = launches->launches.count;
	if (!count) {
		page_end_line(page);
		page_put_paragraph(page, INK_PLAIN, "No OpenCL launch was seen.");
	} else if (launches->total > 1) {
		page_put(page, INK_PLAIN, "%s OpenCL launches, %s distinct",
		         figure_exact(launches->total).text, figure_exact(count).text);
		page_end_line(page);
	}
}

void put_launches(struct page *page, const struct launch_findings *launches)
{
	size_t count = launches->launches.count, shown_count = 0;
	const struct launch **shown = ph_calloc(count, sizeof(const struct launch *));
	launch_lines lines = { 0 };
	put_summary(page, launches);
	for (size_t at = 0; at < count; at++) {
		const struct launch *launch = &launches->launches.items[at].launch;
		if (!page->style.all && count > FEW_LAUNCHES && !is_worth_showing(launch, shown, shown_count))
			continue;
		shown[shown_count++] = launch;
		word_launch(launches, at, page->style.all, &lines);
		put_lines(page, &lines);
	}
	free(shown);
	if (shown_count < count) {
		page_end_line(page);
		page_put(page, INK_PLAIN, "%s; -all shows them.",
		         figure_counted(count - shown_count, "more launch", "more launches").text);
		page_end_line(page);
	}
	word_batches(launches, page->style.all ? SIZE_MAX : FEW_BATCHES, &lines);
	put_lines(page, &lines);
}
