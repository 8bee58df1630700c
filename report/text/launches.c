#include "report/launches.h"
#include "events/figures.h"
#include "report/text/launch_phrases.h"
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

static bool is_alike(const struct launch_finding *first, const struct launch_finding *second)
{
	const struct launch *one = &first->launch, *other = &second->launch;
	return strcmp(one->kernel, other->kernel) == 0 && !one->overruns.count == !other->overruns.count &&
	       one->groups_independent == other->groups_independent && !one->problem == !other->problem &&
	       strcmp(first->ran.reason ?: "", second->ran.reason ?: "") == 0 &&
	       first->ran.verified == second->ran.verified;
}

static bool is_alarming(const struct launch_finding *finding)
{
	const struct launch *launch = &finding->launch;
	return launch->groups_independent == ANSWER_NO || finding->ran.verified == ANSWER_NO ||
	       (launch->overruns.count && launch->overruns.items->certain);
}

/** Of many launches, only those that say something new are shown. */
static bool is_worth_showing(const struct launch_finding *finding, const struct launch_finding *const *shown,
                             size_t count)
{
	for (size_t at = 0; at < count; at++)
		if (is_alike(shown[at], finding))
			return false;
	return count < MOST_LAUNCHES || is_alarming(finding);
}

static void put_runs(struct page *page, const struct launch_findings *launches)
{
	uint64_t split = 0, bytes = 0;
	vec_each(finding, &launches->launches) {
		split += runs_split(&finding->ran);
		bytes = ph_min(bytes + finding->ran.bytes_moved, LAUNCH_MOST);
	}
	char *moved = phrase_bytes((int64_t)bytes);
	page_put(page, INK_PLAIN, "; %s ran on several devices, with %s moved", figure_exact(split).text,
	         moved);
	free(moved);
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
		if (launches->launches.items->ran.by_devices.count)
			put_runs(page, launches);
		page_end_line(page);
	}
}

void put_launches(struct page *page, const struct launch_findings *launches)
{
	size_t count = launches->launches.count, shown_count = 0;
	const struct launch_finding **shown = ph_calloc(count, sizeof(const struct launch_finding *));
	launch_lines lines = { 0 };
	put_summary(page, launches);
	for (size_t at = 0; at < count; at++) {
		const struct launch_finding *launch = &launches->launches.items[at];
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
