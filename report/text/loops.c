// The loops that matter, costliest first, each on a line that an editor can jump to.
#include "report/loops.h"
#include "analysis/plans/words.h"
#include "report/skeletons.h"
#include "report/time_shares.h"

enum { INDENT = 2, MOST_SHOWN = 12, DEEPEST = 5, MOST_LINES = 3 };

static const double HOT_SHARE = 0.02, SAME_SHARE = 0.9;

typedef VEC(const struct loop_finding *) loop_list;

static int by_share(const void *left, const void *right)
{
	const struct loop_finding *a = *(const struct loop_finding *const *)left,
				  *b = *(const struct loop_finding *const *)right;
	return loop_cycles(a) != loop_cycles(b)
	               ? (loop_cycles(a) < loop_cycles(b)) - (loop_cycles(a) > loop_cycles(b))
	               : (a > b) - (a < b);
}

static void put_detail(struct page *page, size_t indent, enum ink ink, const char *text)
{
	page_tab(page, indent + INDENT);
	page_put_wrapped(page, ink, text, indent + INDENT, page->style.all ? SIZE_MAX : MOST_LINES);
	page_end_line(page);
}

static void put_pragma(struct page *page, size_t indent, const struct loop_finding *loop)
{
	page_tab(page, indent + INDENT);
	page_put_whole(page, INK_PLAIN, "%s", loop->pragma); // it must survive being copied
	page_end_line(page);
	vec_each(variable, &loop->variables)
		if (variable->sharing == SHARING_REDUCTION && variable->is_floating &&
		    variable->reduction <= REDUCTION_PRODUCT) {
			put_detail(page, indent, INK_FAINT,
			           "The order of a floating-point reduction changes, and so may its last "
			           "digits.");
			break;
		}
}

static void put_storage(struct page *page, size_t indent, const struct loop_finding *loop)
{
	char *rows = storage_summary(loop->storage.items, loop->storage.count);
	char *line = verdict_is_safe(loop->verdict) ? ph_format("%s; %s", evidence_name(!loop->assumption),
	                                                        rows ?: "it writes nothing")
	                                            : ph_strdup(rows);
	char *assumption = loop->assumption ? ph_format("assumes: %s", loop->assumption) : NULL;
	if (line)
		put_detail(page, indent, INK_FAINT, line);
	if (assumption)
		put_detail(page, indent, INK_FAINT, assumption);
	free(assumption);
	free(line);
	free(rows);
}

void put_loop_verdict(struct page *page, size_t indent, const struct plan *plan,
                      const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	char *place = figure_place(&about->place);
	page_tab(page, indent);
	page_put_whole(page, INK_STRONG, "%s: ", place ?: "phtrace");
	page_put_whole(page, verdict_is_safe(loop->verdict) ? INK_READ : INK_WARNING,
	               "%s: ", verdict_name(loop->verdict));
	if (about->iterations && about->has_unsure_count)
		page_put_whole(page, INK_PLAIN, "%s of the time",
		               figure_share(loop_cycles(loop), loop->run_cycles).text);
	else if (about->iterations)
		page_put_whole(page, INK_PLAIN, "%s of the time, %s",
		               figure_share(loop_cycles(loop), loop->run_cycles).text,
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
		put_detail(page, indent, INK_PLAIN, detail);
	else if (!loop->farm.nest && (loop->is_outermost_safe || loop->farm.is_planned))
		put_pragma(page, indent, loop);
	put_storage(page, indent, loop);
	if (about->doubts & DOUBT_SETTLED)
		put_detail(page, indent, INK_FAINT, SETTLED_WORDS);
	char *summary = farm_summary(plan, loop);
	if (summary)
		put_detail(page, indent, INK_PLAIN, summary);
	free(summary);
	free(detail);
}

static void put_footing(struct page *page, const struct loop_findings *loops, const loop_list *shown)
{
	bool has_observed = false;
	vec_each(loop, shown)
		has_observed |= (*loop)->assumption != NULL;
	if (shown->count < loops->loops.count) {
		page_put(page, INK_PLAIN, "%s, small or inside a parallel one; -all shows them.",
		         figure_counted(loops->loops.count - shown->count, "more loop", "more loops").text);
		page_end_line(page);
	}
	if (has_observed)
		page_put_paragraph(
			page, INK_FAINT,
			loops->runs > 1
				? "Observed verdicts hold for the inputs that were run."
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

static bool has_same_blockers(const struct loop_finding *a, const struct loop_finding *b)
{
	vec_each(carried, &b->dependences) {
		bool is_known = false;
		vec_each(other, &a->dependences)
			is_known |= other->object == carried->object;
		if (!is_known)
			return false;
	}
	return a->verdict == b->verdict;
}

/** The next level of a nest, which adds nothing to the one above. */
static bool repeats_parent(const struct loop_finding *loop, const struct loop_finding *parent)
{
	return parent && !verdict_is_safe(loop->verdict) &&
	       loop->about.place.function == parent->about.place.function &&
	       loop->time_share >= SAME_SHARE * parent->time_share && has_same_blockers(parent, loop);
}

static bool is_worth_showing(const struct loop_findings *loops, const struct loop_finding *loop)
{
	return loop->farm.is_planned || !(loop->is_in_parallel_loop || is_in_step(loops, loop) ||
	                                  repeats_parent(loop, loop_parent(loops, loop)));
}

/** Costliest first. */
static loop_list loops_to_show(const struct loop_findings *loops, bool all)
{
	loop_list shown = { 0 };
	vec_each(loop, &loops->loops)
		if (all || is_worth_showing(loops, loop))
			vec_push(&shown, loop);
	vec_sort(&shown, by_share);
	while (!all && shown.count > 1 &&
	       (shown.count > MOST_SHOWN || vec_last(&shown)->time_share < HOT_SHARE))
		shown.count--;
	return shown;
}

/** `branches` has, for each loop and then for the program, those shown right under it. */
static void put_tree(struct page *page, const struct loop_findings *loops, const loop_list *branches,
                     size_t root, size_t depth)
{
	vec_each(loop, &branches[root]) {
		put_loop_verdict(page, INDENT * ph_min(depth, DEEPEST), &loops->plan, *loop);
		put_tree(page, loops, branches, (*loop)->about.id, depth + 1);
	}
}

static void put_shown(struct page *page, const struct loop_findings *loops, const loop_list *shown)
{
	size_t count = loops->loops.count;
	loop_list *branches = ph_calloc(count + 1, sizeof(*branches));
	bool *is_shown = ph_calloc(count, sizeof(bool));
	vec_each(loop, shown)
		is_shown[(*loop)->about.id] = true;
	vec_each(loop, shown) {
		const struct loop_finding *above = loop_parent(loops, *loop);
		while (above && (!is_shown[above->about.id] || above->depth > MOST_SHOWN))
			above = loop_parent(loops, above);
		vec_push(&branches[above ? above->about.id : count], *loop);
	}
	put_tree(page, loops, branches, count, 0);
	for (size_t at = 0; at <= count; at++)
		vec_free(&branches[at]);
	free(branches);
	free(is_shown);
}

void put_time_shares(struct page *page, const struct loop_findings *loops)
{
	static const char *const words[TIME_KINDS] = { "parallel as it is", "parallel after an edit",
		                                       "blocked", "outside loops" };
	struct time_shares shares = time_shares_of(loops);
	char *line = ph_strdup("Time:");
	for (size_t kind = 0, listed = 0; kind < TIME_KINDS; kind++) {
		if (!shares.kinds[kind])
			continue;
		char *longer = ph_format("%s%s %s %s", line, listed++ ? "," : "",
		                         figure_share(shares.kinds[kind], shares.whole).text, words[kind]);
		free(line);
		line = longer;
	}
	page_put_paragraph(page, INK_STRONG, line);
	free(line);
}

void put_verdicts(struct page *page, const struct loop_findings *loops)
{
	loop_list shown = loops_to_show(loops, page->style.all);
	put_shown(page, loops, &shown);
	put_footing(page, loops, &shown);
	vec_free(&shown);
}

void put_loops(struct page *page, const struct loop_findings *loops)
{
	page_end_line(page);
	if (!loops->loops.count) {
		page_put_paragraph(page, INK_PLAIN, "No loop of the program's own code ran.");
		if (loops->recursions.count)
			put_plan(page, &loops->plan);
		return;
	}
	put_time_shares(page, loops);
	put_plan(page, &loops->plan);
	page_end_line(page);
	put_verdicts(page, loops);
}
