// Joins the calls that the text lets run side by side with the sites that the run compared.
#include <math.h>

#include "analysis/verdicts/preconditions.h"
#include "analysis/verdicts/recursion.h"
#include "analysis/verdicts/verdict.h"
#include "events/figures.h"

// Enough to keep many cores busy on an uneven tree, and so few that making them takes under a millisecond.
static const double WANTED_TASKS = 256;
static const double LEAST_TASK_CYCLES = 20000; // where there are many outermost calls

enum { FEW_WIDE_CALLS = 4 };

struct judge {
	struct recursion_finding *recursion;
	const struct self_call *calls;
	size_t count;
	uint64_t sites[MOST_CALL_SITES]; // for each call, a bit for each site of the run that may be it
	char *why_not_vouched;           // or NULL, if the run can speak for what the text leaves open
};

static bool is_on_lines(const struct call_site *site, const struct self_call *call)
{
	return call->line <= site->line && site->line <= call->last_line;
}

static bool is_within(const struct call_site *site, const struct self_call *call)
{
	return is_on_lines(site, call) && (site->line > call->line || site->column >= call->column) &&
	       (site->line < call->last_line || site->column <= call->last_column);
}

static bool bind_site(struct judge *judge, size_t number,
                      bool (*matches)(const struct call_site *site, const struct self_call *call))
{
	bool is_bound = false;
	for (size_t at = 0; at < judge->count; at++)
		if (matches(&judge->recursion->run.sites.items[number], &judge->calls[at])) {
			judge->sites[at] |= UINT64_C(1) << number;
			is_bound = true;
		}
	return is_bound;
}

/** One with no place may be any call that has no site, or the last of a group. */
static void bind_sites(struct judge *judge)
{
	uint64_t unplaced = 0;
	for (size_t number = 0; number < judge->recursion->run.sites.count; number++)
		if (!bind_site(judge, number, is_within) && !bind_site(judge, number, is_on_lines))
			unplaced |= UINT64_C(1) << number;
	for (size_t at = 0; at < judge->count; at++)
		if (!judge->sites[at] || at + 1 == judge->count ||
		    judge->calls[at + 1].group != judge->calls[at].group)
			judge->sites[at] |= unplaced;
}

/** In either order, as the compiler chooses that within an expression. */
static bool are_related(const struct judge *judge, size_t first, size_t second, bool by_conflict)
{
	const struct recursion_record *run = &judge->recursion->run;
	for (size_t number = 0; number < run->sites.count; number++) {
		uint64_t earlier =
			by_conflict ? run->sites.items[number].conflicts : run->sites.items[number].follows;
		if ((judge->sites[second] >> number & 1 && earlier & judge->sites[first]) ||
		    (judge->sites[first] >> number & 1 && earlier & judge->sites[second]))
			return true;
	}
	return false;
}

/** NULL if the call at `next` can join those from `first` on. */
static char *why_apart(const struct judge *judge, size_t first, size_t next)
{
	uint32_t line = judge->calls[next].line;
	if (judge->recursion->facts.is_proved)
		return NULL;
	for (size_t at = first; at < next; at++)
		if (are_related(judge, at, next, true))
			return ph_format(
				"its call at line %u meets the one at line %u in memory that one of them "
				"writes",
				line, judge->calls[at].line);
	if (judge->why_not_vouched)
		return ph_strdup(judge->why_not_vouched);
	return are_related(judge, next - 1, next, false)
	               ? NULL
	               : ph_format("the run never made its call at line %u after the one before", line);
}

static void keep_reason(struct recursion_finding *recursion, char *reason)
{
	if (recursion->loop.reason)
		free(reason);
	else
		recursion->loop.reason = reason;
}

static bool shares_statement(const struct judge *judge, size_t at)
{
	return at && at < judge->count &&
	       judge->calls[at].statement.begin == judge->calls[at - 1].statement.begin;
}

static void add_group(struct judge *judge, size_t first, size_t end, const struct loop_finding *loop)
{
	struct task_group group = { first, end - first, loop, 0 };
	for (size_t at = first; at < end; at++)
		group.sites |= judge->sites[at];
	vec_push(&judge->recursion->groups, group);
}

/** Returns where it ends. */
static size_t take_siblings(struct judge *judge, size_t first)
{
	const struct self_call *calls = judge->calls;
	size_t end = first + 1;
	char *why = NULL;
	while (end < judge->count && calls[first].form && calls[end].group == calls[first].group &&
	       !(why = why_apart(judge, first, end)))
		end++;
	keep_reason(judge->recursion, why);
	if (end - first > 1 && !shares_statement(judge, first) && !shares_statement(judge, end))
		add_group(judge, first, end, NULL);
	return end;
}

/** A taskloop has fewer clauses than a parallel loop. */
static bool can_be_task_loop(const struct loop_finding *loop)
{
	bool fits = loop->pragma && !loop->conditions.count && !(loop->edits.facts.hazards & HAZARD_MISDEALT);
	vec_each(handled, &loop_edit(loop)->variables)
		fits &= handled->sharing != SHARING_LINEAR &&
		        (handled->sharing != SHARING_REDUCTION ||
		         handled->variable->written->form == WRITTEN_SCALAR);
	return fits;
}

static bool is_around(const struct judge *judge, const struct loop_finding *loop, size_t call)
{
	const struct text_range *body = &loop->edits.facts.body;
	return call < judge->count && loop->source &&
	       loop->source->digest == judge->recursion->loop.source->digest &&
	       loop->source->offset > judge->recursion->facts.body &&
	       body->begin <= judge->calls[call].range.begin && judge->calls[call].range.end <= body->end;
}

/** Returns where the calls of the outermost such loop end, or `first`. */
static size_t take_loop(struct judge *judge, const struct loop_findings *findings, size_t first)
{
	vec_each(loop, &findings->loops) {
		size_t end = first;
		while (is_around(judge, loop, end))
			end++;
		if (end > first && !(first && is_around(judge, loop, first - 1)) && can_be_task_loop(loop)) {
			add_group(judge, first, end, loop);
			return end;
		}
	}
	return first;
}

static void take_task_loop(struct judge *judge)
{
	struct recursion_finding *recursion = judge->recursion;
	const struct task_loop_facts *loop = &recursion->facts.loop;
	bool meet = false, follow = false;
	vec_each(site, &recursion->run.sites) {
		meet |= site->conflicts && !loop->is_proved;
		follow |= site->follows != 0;
	}
	if (meet && (!loop->cursor || recursion->run.doubts & RECURSION_MEETS_DEEP))
		return keep_reason(recursion,
		                   ph_strdup("the calls of its loop meet in memory that one of them writes"));
	if (!loop->is_proved && (judge->why_not_vouched || !follow))
		return keep_reason(recursion,
		                   ph_strdup(judge->why_not_vouched ?: "its loop never made two calls"));
	recursion->has_task_loop = true;
	// Calls that hand something to their caller may do so seldom, and then need not have met in this run.
	recursion->keeps_order = loop->cursor;
	add_group(judge, 0, judge->count, NULL);
}

// Wherever the compiler has moved a store that ran, it is made before the call returns.
static bool was_watched(const struct coverage *coverage, const struct text_site *site)
{
	enum run_class class = coverage_of_site(coverage, site, false);
	return class == RUN_DISJOINT || coverage_flags_of_kin(coverage, site) & LINE_RAN ||
	       (class == RUN_UNSEEN && site->kind == SITE_STORE &&
	        !(coverage_flags(coverage, site) & LINE_SKIPPED));
}

static char *why_not_vouched(const struct recursion_finding *recursion, const struct coverage *coverage)
{
	if (recursion->run.doubts & RECURSION_UNWATCHED || recursion->loop.about.doubts & DOUBT_LOST_ACCESSES)
		return ph_strdup("its calls write memory, and not all their accesses were compared");
	if (recursion->loop.source->is_unverified)
		return ph_strdup(DOUBT_OF_COPY);
	if (recursion->run.doubts & RECURSION_THREAD_LOCAL)
		return ph_strdup("its calls use storage that each thread has for itself");
	vec_each(site, &recursion->loop.source->sites)
		if (!was_watched(coverage, site))
			return ph_format(
				"the run did not show what the %s at %s:%u writes; trace an input that "
				"reaches it",
				site->kind == SITE_STORE ? "store" : "call", site->file, site->first_line);
	return NULL;
}

static const char *why_no_tasks(struct recursion_finding *recursion)
{
	struct loop_finding *loop = &recursion->loop;
	if (!loop->source || loop->source->unread || !loop->about.path)
		return (loop->source ? loop->source->unread : NULL) ?: "its source was not read";
	if (!recursion_facts_decode(loop->source->edit, &recursion->facts))
		return "the trace does not show what an edit needs to know of its text";
	if (recursion->facts.obstacle)
		return recursion->facts.obstacle;
	if (recursion->run.doubts & RECURSION_UNWOUND)
		return "an exception, longjmp or exit left some of its calls";
	if (recursion->run.doubts & RECURSION_INDIRECT)
		return "it is also called from within a recursion, by way of another function";
	loop->edits.has_facts = true;
	loop->edits.facts.hazards = recursion->facts.hazards;
	return why_no_threads(loop);
}

/** From the width of the tree, not its depth, so that it suits larger inputs too. */
static unsigned choose_levels(const struct recursion_finding *recursion)
{
	double calls = 0;
	vec_each(site, &recursion->run.sites)
		calls += (double)site->calls[0];
	double width = fmax(2, calls / (double)ph_max(recursion->loop.about.entries, 1));
	const struct loop_record *about = &recursion->loop.about;
	double affordable = (double)about->cost / (double)ph_max(about->entries, 1) / LEAST_TASK_CYCLES;
	// A larger input may make a loop's tree wider too, so it affords few levels as soon as it is
	// repeated.
	if (about->entries > (recursion->has_task_loop ? FEW_WIDE_CALLS : FEW_OUTERMOST_CALLS) &&
	    affordable < WANTED_TASKS)
		return (unsigned)fmax(1, floor(log(fmax(1, affordable)) / log(width)));
	return (unsigned)fmin(WATCHED_DEPTHS, fmax(2, round(log(WANTED_TASKS) / log(width))));
}

/** So no task has to wait for another. */
static bool all_calls_come_last(const struct judge *judge)
{
	bool holds = true;
	for (size_t at = 0; at < judge->count; at++)
		holds &= judge->calls[at].ends_function;
	size_t grouped = 0;
	vec_each(group, &judge->recursion->groups) {
		size_t end = group->first + group->count;
		holds &= !group->loop && judge->calls[group->first].group == group->first &&
		         (end == judge->count || judge->calls[end].group != group->first);
		grouped += group->count;
	}
	return holds && grouped == judge->count;
}

static void conclude(const struct judge *judge)
{
	struct recursion_finding *recursion = judge->recursion;
	struct loop_finding *loop = &recursion->loop;
	free(loop->reason);
	loop->reason = NULL;
	loop->verdict = VERDICT_PARALLEL;
	recursion->levels = choose_levels(recursion);
	recursion->needs_no_wait = !recursion->has_task_loop && all_calls_come_last(judge);
	loop->edits.edits[false].is_possible = loop->edits.edits[true].is_possible = true;
	loop->why_no_pragma = ph_format("`phtrace patch` makes tasks of its first %s of calls",
	                                figure_counted(recursion->levels, "level", "levels").text);
	vec_each(group, &recursion->groups)
		if (!loop->assumption)
			loop->assumption = ph_strdup(
				group->loop ? group->loop->assumption
				: recursion->facts.is_proved || recursion->facts.loop.is_proved ? NULL
				: recursion->keeps_order
					? "neighbouring calls meet only after their own loops"
					: "no call touches what a neighbouring one writes");
	loop_assume_setting(loop);
}

void recursion_judge(struct recursion_finding *recursion, const struct loop_findings *findings,
                     const struct coverage *coverage)
{
	recursion->loop.edits.setting = &findings->setting;
	recursion->loop.verdict = VERDICT_UNKNOWN;
	if ((recursion->loop.reason = ph_strdup(why_no_tasks(recursion))))
		return;
	struct judge judge = { .recursion = recursion,
		               .calls = recursion->facts.calls.items,
		               .count = recursion->facts.calls.count,
		               .why_not_vouched = why_not_vouched(recursion, coverage) };
	bind_sites(&judge);
	for (size_t first = 0, end; first < judge.count; first = end)
		if ((end = take_loop(&judge, findings, first)) == first)
			end = take_siblings(&judge, first);
	if (!recursion->groups.count && recursion->facts.loop.whole.end)
		take_task_loop(&judge);
	if (recursion->groups.count)
		conclude(&judge);
	else
		keep_reason(recursion,
		            ph_strdup("its calls are neither neighbours that need nothing of each other, "
		                      "nor in a loop whose iterations can be tasks"));
	free(judge.why_not_vouched);
}
