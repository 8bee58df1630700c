// The loops that matter, costliest first, each on a line that an editor can jump to.
#include "report/loops.h"
#include "analysis/plans/words.h"
#include "report/skeletons.h"

enum { INDENT = 2, MOST_SHOWN = 8, MOST_LINES = 3 };

static const double HOT_SHARE = 0.02;

typedef VEC(const struct loop_finding *) loop_list;

static int by_share(const void *left, const void *right)
{
	const struct loop_finding *a = *(const struct loop_finding *const *)left,
				  *b = *(const struct loop_finding *const *)right;
	return a->about.cost != b->about.cost
	               ? (a->about.cost < b->about.cost) - (a->about.cost > b->about.cost)
	               : (a > b) - (a < b);
}

static void put_detail(struct page *page, enum ink ink, const char *text)
{
	page_tab(page, INDENT);
	page_put_wrapped(page, ink, text, INDENT, page->style.all ? SIZE_MAX : MOST_LINES);
	page_end_line(page);
}

static void put_pragma(struct page *page, const struct loop_finding *loop)
{
	page_tab(page, INDENT);
	page_put_whole(page, INK_PLAIN, "%s", loop->pragma); // it must survive being copied
	page_end_line(page);
	vec_each(variable, &loop->variables)
		if (variable->sharing == SHARING_REDUCTION && variable->is_floating &&
		    variable->reduction <= REDUCTION_PRODUCT) {
			put_detail(page, INK_FAINT,
			           "The order of a floating-point reduction changes, and so may its last "
			           "digits.");
			break;
		}
}

static void put_storage(struct page *page, const struct loop_finding *loop)
{
	char *rows = storage_summary(loop->storage.items, loop->storage.count);
	char *line = verdict_is_safe(loop->verdict) ? ph_format("%s; %s", evidence_name(!loop->assumption),
	                                                        rows ?: "it writes nothing")
	                                            : ph_strdup(rows);
	char *assumption = loop->assumption ? ph_format("assumes: %s", loop->assumption) : NULL;
	if (line)
		put_detail(page, INK_FAINT, line);
	if (assumption)
		put_detail(page, INK_FAINT, assumption);
	free(assumption);
	free(line);
	free(rows);
}

static void put_loop(struct page *page, const struct plan *plan, const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	char *place = figure_place(&about->place);
	page_put_whole(page, INK_STRONG, "%s: ", place ?: "phtrace");
	page_put_whole(page, verdict_is_safe(loop->verdict) ? INK_READ : INK_WARNING,
	               "%s: ", verdict_name(loop->verdict));
	if (about->iterations && about->has_unsure_count)
		page_put_whole(page, INK_PLAIN, "%s of the time",
		               figure_share(about->cost, about->run_cost).text);
	else if (about->iterations)
		page_put_whole(page, INK_PLAIN, "%s of the time, %s",
		               figure_share(about->cost, about->run_cost).text,
		               figure_counted(about->iterations, "iteration", "iterations").text);
	else
		page_put_whole(page, INK_PLAIN, "not counted");
	if (about->entries > 1)
		page_put_whole(page, INK_PLAIN, " in %s entries", figure_count(about->entries).text);
	if (about->place.function && page_room(page) > strlen(" (f...)"))
		page_put(page, INK_FAINT, " (%s)", about->place.function);
	page_end_line(page);
	free(place);
	char *detail = loop->why_no_pragma ? ph_format("no pragma: %s", loop->why_no_pragma)
	                                   : ph_strdup(loop->reason);
	if (detail)
		put_detail(page, INK_PLAIN, detail);
	else if (loop->is_outermost_safe || loop->farm.is_planned)
		put_pragma(page, loop);
	put_storage(page, loop);
	char *summary = farm_summary(plan, loop);
	if (summary)
		put_detail(page, INK_PLAIN, summary);
	free(summary);
	free(detail);
}

static void put_footing(struct page *page, const struct loop_findings *loops, size_t shown)
{
	if (shown < loops->loops.count) {
		page_put(page, INK_PLAIN, "%s, small or inside a parallel one; -all shows them.",
		         figure_counted(loops->loops.count - shown, "more loop", "more loops").text);
		page_end_line(page);
	}
	page_put_paragraph(
		page, INK_FAINT,
		loops->runs > 1 ? "Observed verdicts hold for the inputs that were run."
				: "Observed verdicts hold for this input; `phtrace report A B` merges runs.");
}

// What runs in a step of the plan, or on threads already, needs no advice of its own.
static bool is_in_step(const struct loop_findings *loops, const struct loop_finding *loop)
{
	while ((loop = loop_parent(loops, loop)))
		if ((loop->farm.is_planned || loop->farm.is_threaded) && verdict_is_safe(loop->verdict))
			return true;
	return false;
}

void put_loops(struct page *page, const struct loop_findings *loops)
{
	loop_list shown = { 0 };
	page_end_line(page);
	if (!loops->loops.count) {
		page_put_paragraph(page, INK_PLAIN, "No loop of the program's own code ran.");
		return;
	}
	vec_each(loop, &loops->loops)
		if (page->style.all || !(loop->is_in_parallel_loop || is_in_step(loops, loop)) ||
		    loop->farm.is_planned)
			vec_push(&shown, loop);
	vec_sort(&shown, by_share);
	size_t count = 0;
	while (count < shown.count && (page->style.all || !count ||
	                               (count < MOST_SHOWN && shown.items[count]->time_share >= HOT_SHARE)))
		put_loop(page, &loops->plan, shown.items[count++]);
	put_footing(page, loops, count);
	put_plan(page, &loops->plan);
	vec_free(&shown);
}
