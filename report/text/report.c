#include "events/figures.h"
#include "report/launches.h"
#include "report/loops.h"
#include "report/text/hints.h"
#include "report/text/object.h"
#include "report/text/relations.h"

enum {

	SCREEN_LINES = 40,
	HINT_LINES = 18, // leaves room for one more hint, an object in detail and a short table
	MOST_WARNINGS = 3,
	MOST_WARNING_LINES = 3,
	MOST_DETAILED = 3,
	ROWS_BEFORE_DETAIL = 4, // rows of the table that are worth more than one more object in detail
};

static void put_ending(struct page *page, const struct findings *findings)
{
	const struct event_end *end = &findings->end;
	const char *signal_name = end->how == ENDING_SIGNALLED ? sigabbrev_np((int)end->code) : NULL;
	if (!findings->ended)
		page_put(page, INK_PLAIN, "end not recorded");
	else if (end->how == ENDING_DETACHED)
		page_put(page, INK_PLAIN, "then detached");
	else if (end->how == ENDING_EXITED)
		page_put(page, INK_PLAIN, "exit status %u", end->code);
	else if (signal_name)
		page_put(page, INK_WARNING, "killed by SIG%s", signal_name);
	else
		page_put(page, INK_WARNING, "killed by signal %u", end->code);
}

static void put_headline(struct page *page, const struct findings *findings, bool has_objects)
{
	const struct event_start *start = &findings->start;
	page_put(page, INK_STRONG, "phtrace: ");
	if (start->attached)
		page_put(page, INK_STRONG, "process %u, ", start->pid);
	page_put(page, INK_STRONG, "%s", *start->command ? start->command : "(unknown command)");
	page_end_line(page);
	if (!has_objects)
		return;
	page_put(page, INK_PLAIN, "%s to %s", figure_counted(findings->accesses, "access", "accesses").text,
	         figure_counted(findings->objects.count, "object", "objects").text);
	if (findings->ended)
		page_put(page, INK_PLAIN, " in %s", figure_duration(findings->end.nanoseconds).text);
	if (*start->engine)
		page_put(page, INK_PLAIN, " (%s engine)", start->engine);
	page_put(page, INK_PLAIN, "; ");
	put_ending(page, findings);
	page_end_line(page);
}

static void put_warnings(struct page *page, const struct findings *findings)
{
	size_t count = findings->warnings.count,
	       shown = page->style.all ? count : ph_min(count, MOST_WARNINGS);
	for (size_t at = 0; at < shown; at++) {
		page_put(page, INK_WARNING, "warning: ");
		page_put_wrapped(page, INK_PLAIN, findings->warnings.items[at], 2,
		                 page->style.all ? SIZE_MAX : MOST_WARNING_LINES);
		page_end_line(page);
	}
	if (shown < count) {
		page_put(page, INK_WARNING, "%s; -all shows them.",
		         figure_counted(count - shown, "more warning", "more warnings").text);
		page_end_line(page);
	}
	if (!findings->complete)
		page_put_paragraph(page, INK_WARNING, "Incomplete: the true counts may be higher.");
}

static void put_nothing_found(struct page *page, const struct findings *findings)
{
	page_end_line(page);
	page_put_paragraph(page, INK_PLAIN, "No access to a traced object was recorded.");
	if (findings->complete)
		page_put_paragraph(
			page, INK_PLAIN,
			"`phtrace vars PROG` lists what can be traced, which needs a build with -g. The "
			"optimiser may have removed small arrays (try -O1), or the code that uses them may "
			"not have run while it was traced.");
}

/** A table has a blank line and a heading; rows left out take a line to say so. */
static size_t table_lines(size_t rows, size_t objects)
{
	return objects ? 2 + rows + (rows < objects) : 0;
}

static bool has_room_for_detail(const struct page *page, const struct findings *findings, size_t rank)
{
	if (page->style.all)
		return true;
	size_t after = findings->objects.count - rank - 1;
	size_t needs = 1 + object_detail_lines(&findings->objects.items[rank]) +
	               table_lines(rank ? ph_min(after, ROWS_BEFORE_DETAIL) : 0, after);
	return rank < MOST_DETAILED && page->lines + needs <= SCREEN_LINES;
}

static void put_table(struct page *page, const struct findings *findings, size_t rank)
{
	size_t count = findings->objects.count;
	page_end_line(page);
	bool has_rows = page->lines + 2 + (rank + 1 < count) <= SCREEN_LINES;
	if (has_rows)
		put_object_table_heading(page);
	for (; has_rows && rank < count && page->lines + 1 + (rank + 1 < count) <= SCREEN_LINES; rank++)
		put_object_table_row(page, &findings->objects.items[rank]);
	if (rank == count)
		return;
	uint64_t accesses = 0;
	for (size_t at = rank; at < count; at++)
		accesses += object_accesses(&findings->objects.items[at]);
	page_put(page, INK_PLAIN, "%s (%s of accesses); -all shows them.",
	         figure_counted(count - rank, "more object", "more objects").text,
	         figure_share(accesses, findings->accesses).text);
	page_end_line(page);
}

static void put_findings(struct page *page, const struct findings *findings)
{
	put_hints(page, findings, HINT_LINES);
	size_t rank = 0;
	for (; rank < findings->objects.count && has_room_for_detail(page, findings, rank); rank++) {
		page_end_line(page);
		put_object_in_detail(page, &findings->objects.items[rank], findings->accesses);
	}
	if (rank < findings->objects.count)
		put_table(page, findings, rank);
	put_relations(page, findings, SCREEN_LINES);
}

struct ph_error *report_text(const struct findings *findings, const struct text_style *style, FILE *out)
{
	struct page page = page_begin(style);
	// A host that ran under the shim alone has no engine and no objects.
	bool has_objects = *findings->start.engine || !findings->launches;
	put_headline(&page, findings, has_objects);
	put_warnings(&page, findings);
	if (findings->loops)
		put_loops(&page, findings->loops);
	if (findings->objects.count)
		put_findings(&page, findings);
	else if (has_objects && !findings->loops)
		put_nothing_found(&page, findings);
	if (findings->launches)
		put_launches(&page, findings->launches);
	return page_finish(&page, out);
}
