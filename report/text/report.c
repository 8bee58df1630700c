#include "events/figures.h"
#include "report/launches.h"
#include "report/loops.h"
#include "report/text/functions.h"
#include "report/text/hints.h"
#include "report/text/object.h"
#include "report/text/relations.h"
#include "report/text/run.h"

enum {
	SCREEN_LINES = 40,
	HINT_LINES =
		12, // leaves room for one more hint, the functions, an object in detail and a short table
	MOST_DETAILED = 3,
	ROWS_BEFORE_DETAIL = 4, // rows of the table that are worth more than one more object in detail
};

/** A table has a blank line and a heading. The coverage takes a line in any case. */
static size_t table_lines(size_t rows, size_t objects)
{
	return objects ? 3 + rows : 1;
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

/** Returns the rank of the first that is left out. */
static size_t put_table(struct page *page, const struct findings *findings, size_t rank)
{
	size_t count = findings->objects.count;
	page_end_line(page);
	bool has_rows = page->lines + 3 <= SCREEN_LINES;
	struct object_table table =
		object_table_for(page, findings->objects.items + rank,
	                         ph_min(count - rank, SCREEN_LINES - ph_min(page->lines, SCREEN_LINES)));
	if (has_rows)
		put_object_table_heading(page, table);
	for (; has_rows && rank < count &&
	       page->lines + object_table_row_lines(table, &findings->objects.items[rank]) < SCREEN_LINES;
	     rank++)
		put_object_table_row(page, table, &findings->objects.items[rank]);
	return rank;
}

static void put_coverage(struct page *page, const struct findings *findings, size_t shown)
{
	size_t rest = findings->objects.count - shown;
	uint64_t accesses = 0;
	for (size_t at = 0; at < shown; at++)
		accesses += object_accesses(&findings->objects.items[at]);
	if (shown)
		page_put(page, INK_PLAIN, "%s %s of the traced accesses%s",
		         shown == 1 ? "This object covers" : "These objects cover",
		         figure_share(accesses, findings->accesses).text, rest ? "; " : ".");
	if (rest)
		page_put(page, INK_PLAIN, "-all shows %s.",
		         figure_counted(rest, "more object", "more objects").text);
	page_end_line(page);
}

static void put_findings(struct page *page, const struct findings *findings)
{
	put_hints(page, findings, HINT_LINES);
	if (page->style.all)
		put_functions(page, findings);
	else if (!findings->loops)
		put_main_functions(page, findings);
	size_t rank = 0;
	for (; rank < findings->objects.count && has_room_for_detail(page, findings, rank); rank++) {
		page_end_line(page);
		put_object_in_detail(page, &findings->objects.items[rank], findings->accesses);
	}
	if (rank < findings->objects.count)
		rank = put_table(page, findings, rank);
	if (!page->style.all)
		put_coverage(page, findings, rank);
	put_relations(page, findings, SCREEN_LINES);
}

static void put_body(struct page *page, const struct findings *findings)
{
	if (findings->loops)
		put_loops(page, findings->loops);
	if (findings->objects.count)
		put_findings(page, findings);
	else
		put_nothing_found(page, findings);
	if (findings->launches)
		put_launches(page, findings->launches);
}

struct ph_error *report_text(const struct findings *findings, const struct text_style *style, FILE *out)
{
	struct page page = page_begin(style);
	page.files = &findings->profile.files;
	put_command(&page, &findings->start);
	put_outcome(&page, findings);
	if (style->by_function && findings->profile.functions.count)
		put_functions(&page, findings);
	else
		put_body(&page, findings);
	return page_finish(&page, out);
}
