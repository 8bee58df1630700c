// What runs around a loop. Between serial loops, threads must fetch its data from one core and give them
// back.
#include <math.h>

#include "analysis/plans/planner.h"

static const double MOSTLY = 0.5;

static const struct loop_finding *usual_parent(const struct planner *planner, const struct loop_finding *loop)
{
	const struct nesting *most = NULL;
	double inside = 0;
	vec_each(outer, &notes_of(planner, loop)->outer) {
		most = !most || outer->share > most->share ? outer : most;
		inside += outer->share;
	}
	return most && inside >= MOSTLY ? &planner->loops->loops.items[most->loop]
	                                : loop_parent(planner->loops, loop);
}

bool walks_an_array(const struct loop_finding *loop)
{
	vec_each(row, &loop->storage)
		if (row->written && row->resolution.remedy == REMEDY_SHARED)
			return true;
	return false;
}

bool works_on_slices(const struct planner *planner, const struct loop_finding *loop)
{
	for (unsigned depth = 0; depth < MOST_NESTING && (loop = usual_parent(planner, loop)); depth++)
		if (loop->about.entries >= LEAST_STEPS && walks_an_array(loop))
			return true;
	return false;
}

static double threaded_cycles(const struct planner *planner, const struct loop_finding *loop, unsigned depth)
{
	struct loop_notes *notes = notes_of(planner, loop);
	if (notes->has_threaded_cycles || depth > MOST_NESTING)
		return notes->threaded_cycles;
	notes->has_threaded_cycles = true;
	if (loop && loop->farm.is_patched && (is_worth_waking(loop) || !works_on_slices(planner, loop)))
		return notes->threaded_cycles = (double)loop->about.cost;
	double cycles = 0;
	vec_each(inner, &notes->inner)
		cycles += inner->share *
		          threaded_cycles(planner, &planner->loops->loops.items[inner->loop], depth + 1);
	return notes->threaded_cycles = cycles;
}

void find_threaded_cycles(const struct planner *planner)
{
	for (size_t at = 0; at <= planner->loops->loops.count; at++) {
		planner->notes[at].has_threaded_cycles = false;
		planner->notes[at].threaded_cycles = 0;
	}
	threaded_cycles(planner, NULL, 0);
}

bool is_among_threads(const struct planner *planner, const struct loop_finding *loop)
{
	const struct loop_finding *outer = loop;
	for (unsigned depth = 0; depth < MOST_NESTING && (outer = usual_parent(planner, outer)); depth++)
		loop = farm_edit(outer)->is_possible ? outer : loop;
	outer = usual_parent(planner, loop);
	return planner->knows_threads && loop->about.entries >= LEAST_STEPS &&
	       notes_of(planner, outer)->threaded_cycles >=
	               MOSTLY * (double)(outer ? outer->about.cost : loop->about.run_cost);
}
