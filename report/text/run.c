#include "report/text/run.h"

#include "events/figures.h"

enum { MOST_WARNINGS = 3, MOST_WARNING_LINES = 3 };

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

void put_command(struct page *page, const struct event_start *start)
{
	page_put(page, INK_STRONG, "phtrace: ");
	if (start->attached)
		page_put(page, INK_STRONG, "process %u, ", start->pid);
	page_put(page, INK_STRONG, "%s", *start->command ? start->command : "(unknown command)");
	page_end_line(page);
}

/** A host that ran under the shim alone has no engine and no objects. -fragments follows objects only with
 * -var. */
static bool was_traced(const struct findings *findings)
{
	return findings->has_fragments ? findings->objects.count
	                               : *findings->start.engine || !findings->launches;
}

static void put_totals(struct page *page, const struct findings *findings)
{
	const struct event_start *start = &findings->start;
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

void put_outcome(struct page *page, const struct findings *findings)
{
	if (was_traced(findings)) {
		put_totals(page, findings);
	} else if (findings->ended && findings->end.how == ENDING_SIGNALLED) {
		put_ending(page, findings);
		page_end_line(page);
	}
	put_warnings(page, findings);
}

void put_nothing_found(struct page *page, const struct findings *findings)
{
	if (!was_traced(findings) || findings->loops)
		return;
	page_end_line(page);
	page_put_paragraph(page, INK_PLAIN, "No access to a traced object was recorded.");
	if (findings->complete)
		page_put_paragraph(
			page, INK_PLAIN,
			"`phtrace vars PROG` lists what can be traced, which needs a build with -g. The "
			"optimiser may have removed small arrays (try -O1), or the code that uses them may "
			"not have run while it was traced.");
}
