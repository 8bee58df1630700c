// A static schedule gives the first thread the first iterations. If one loop goes up through some rows and
// the next goes down, every row moves to another core's cache, which can cost more than the threads gain. A
// wavefront cannot turn round, so its neighbours do.
#include <math.h>

#include "analysis/plans/planner.h"
#include "analysis/verdicts/order.h"

enum { BORDER_ROWS = 2 };

static bool can_go_down(const struct loop_finding *loop)
{
	const struct edit_facts *facts = &loop->edits.facts;
	bool can = loop->farm.is_patched && loop->pragma && !loop->farm.packet_pragma && facts->downward &&
	           facts->whole.end && !loop->collapsed && !loop->conditions.count &&
	           !loop_dynamic_chunk(loop);
	vec_each(handled, &loop_edit(loop)->variables)
		can &= handled->sharing == SHARING_PRIVATE || handled->sharing == SHARING_FIRST_PRIVATE;
	return can;
}

static bool feeds(const struct planner *planner, const struct loop_finding *loop,
                  const struct loop_finding *other)
{
	vec_each(use, &notes_of(planner, loop)->uses)
		if (use->writes && use_of(notes_of(planner, other), use->object))
			return true;
	return false;
}

void align_with_wavefronts(const struct planner *planner)
{
	vec_each(wave, &planner->loops->loops) {
		if (!wave->farm.is_patched || !wave->farm.has_strips ||
		    !wave->ordering->facts.wavefront.outer_descends)
			continue;
		vec_each(each, &notes_of(planner, loop_parent(planner->loops, wave))->children) {
			struct loop_finding *loop = *each;
			loop->farm.goes_down |=
				can_go_down(loop) &&
				fabs(iterations_of_entry(loop) - iterations_of_entry(wave)) <= BORDER_ROWS &&
				(feeds(planner, loop, wave) || feeds(planner, wave, loop));
		}
	}
}
