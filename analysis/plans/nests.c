// Puts a rewritten nest in place of the edits of its loops, where that is clearly faster.
#include <math.h>

#include "analysis/plans/choice.h"
#include "analysis/verdicts/nest_doubts.h"

static const double LEAST_GAIN = 1.25; // over those edits, since it changes more lines
// The run's cost leaves out the misses. A nest that is priced at yet more was traced at a smaller size.
static const double MOST_MISSES = 16;

double nest_seconds(const struct loop_finding *loop, unsigned cores)
{
	const struct nest_change *nest = loop->farm.nest;
	return loop->farm.seconds *
	       (nest->serial_share + nest->threaded_share / (1 + THREAD_WORTH * (cores - 1)));
}

static bool runs_within(const struct planner *planner, const struct loop_finding *loop,
                        const struct loop_finding *outer)
{
	while (loop && loop != outer)
		loop = loop_parent(planner->loops, loop);
	return loop;
}

/** What the chosen edits leave of its time. An edit around it has put it on threads already, and leaves none.
 */
static double seconds_left(const struct planner *planner, const struct loop_finding *loop,
                           const candidate_list *patches)
{
	double seconds = loop->farm.seconds;
	vec_each(patch, patches) {
		if (patch->loop != loop && runs_within(planner, loop, patch->loop))
			return 0;
		if (runs_within(planner, patch->loop, loop))
			seconds -= fmax(patch->saving, saving_when_larger(planner->plan, patch->loop));
	}
	return fmax(seconds, loop->farm.seconds / planner->plan->cores);
}

/** The fastest that the run supports, or NULL. */
static const struct reordering *reordering_for(const struct planner *planner, const struct loop_finding *loop)
{
	if (loop->farm.is_threaded || !loop->source || loop->source->unread ||
	    loop->about.doubts & (DOUBTS_OF_ACCESSES | DOUBT_UNWOUND))
		return NULL;
	for (const struct reordering *each = loop->reordering; each; each = each->next) {
		bool is_supported = each->change.digest == loop->source->digest;
		vec_each(doubt, &each->doubts)
			is_supported = is_supported && run_settles(planner->findings, loop, doubt);
		if (is_supported)
			return each;
	}
	return NULL;
}

static void replace_within(const struct planner *planner, struct loop_finding *loop, candidate_list *chosen)
{
	struct candidate own = { loop, loop->farm.seconds - nest_seconds(loop, planner->plan->cores) };
	size_t place = 0;
	for (size_t at = chosen->count; at--;)
		if (runs_within(planner, chosen->items[at].loop, loop) ||
		    runs_within(planner, loop, chosen->items[at].loop))
			vec_remove(chosen, at);
	while (place < chosen->count && chosen->items[place].saving > own.saving)
		place++;
	vec_insert(chosen, place, own);
}

void prefer_nests(const struct planner *planner, candidate_list *steps, candidate_list *patches)
{
	struct plan *plan = planner->plan;
	plan->nests.count = 0;
	vec_each(loop, &planner->loops->loops) {
		const struct reordering *reordering = reordering_for(planner, loop);
		if (!reordering)
			continue;
		double left = seconds_left(planner, loop, patches);
		loop->farm.nest = &reordering->change;
		if (LEAST_GAIN * nest_seconds(loop, plan->cores) > left) {
			loop->farm.nest = NULL;
			continue;
		}
		bool was_step = false;
		vec_each(step, steps)
			was_step |= runs_within(planner, step->loop, loop);
		loop->farm.pays = was_step || MOST_MISSES * (double)loop->about.cost >=
		                                      reordering->cycles * (double)loop->about.entries;
		loop->farm.limit = LIMIT_NONE;
		vec_push(&plan->nests, loop);
		replace_within(planner, loop, patches);
		if (loop->farm.pays)
			replace_within(planner, loop, steps);
	}
}
