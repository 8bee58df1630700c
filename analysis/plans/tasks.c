#include "analysis/plans/tasks.h"

#include <math.h>

#include "analysis/plans/planner.h"

static const double LEAST_SPEEDUP = 1.25, LEAST_SAVED_SHARE = 0.02, DEALS_IN_TASK = 8, INNER_WEIGHT = 0.95;
// A few outermost calls gain on any input that is large enough to wait for.
static const double LEAST_TRIAL_CYCLES = 100000, LEAST_TRIAL_SHARE = 0.2, NOTABLE_SHARE = 0.05;

static struct call_level level_of_sites(const struct recursion_finding *recursion, unsigned depth,
                                        uint64_t sites)
{
	struct call_level level = { 0 };
	for (size_t at = 0; at < recursion->run.sites.count; at++)
		if (sites >> at & 1) {
			level.calls += recursion->run.sites.items[at].calls[depth - 1];
			level.cycles += (double)recursion->run.sites.items[at].costs[depth - 1];
		}
	return level;
}

struct call_level recursion_level(const struct recursion_finding *recursion, unsigned depth)
{
	const struct loop_record *about = &recursion->loop.about;
	return depth ? level_of_sites(recursion, depth, UINT64_MAX)
	             : (struct call_level){ about->entries, (double)about->cost };
}

// Each group takes as long as its costliest call. The calls of one depth are taken to be alike in shape.
double recursion_span_seconds(const struct recursion_finding *recursion)
{
	double share = 1; // of the work at the depth below, that lies on its longest path
	for (unsigned depth = recursion->levels; depth--;) {
		double whole = recursion_level(recursion, depth).cycles,
		       below = fmin(whole, recursion_level(recursion, depth + 1).cycles), path = below;
		vec_each(group, &recursion->groups)
			path -= fmax(0, level_of_sites(recursion, depth + 1, group->sites).cycles -
			                        (double)recursion->run.largest[depth]);
		double in_turn = recursion->keeps_order && depth + 2 <= WATCHED_DEPTHS
		                         ? fmax(0, below - recursion_level(recursion, depth + 2).cycles)
		                         : 0;
		share = whole > 0 ? fmin(1, (whole - below + in_turn + fmax(path, 0) * share) / whole) : 1;
	}
	return share * recursion->loop.farm.seconds;
}

double tasks_busy_seconds(const struct recursion_finding *recursion, unsigned cores)
{
	double span = recursion_span_seconds(recursion);
	return span + (recursion->loop.farm.seconds - span) / cores;
}

double tasks_seconds(const struct plan *plan, const struct recursion_finding *recursion, unsigned cores)
{
	double tasks = 0;
	if (!recursion->groups.count || cores == 1)
		return recursion->loop.farm.seconds;
	for (unsigned depth = 1; depth <= recursion->levels; depth++)
		tasks += (double)recursion_level(recursion, depth).calls;
	return tasks_busy_seconds(recursion, cores) +
	       tasks * (1 + recursion->keeps_order) * DEALS_IN_TASK * plan->machine.figures[MACHINE_DEAL] +
	       (double)recursion->loop.about.entries * fork_seconds(&plan->machine, cores);
}

static double saving_of(const struct plan *plan, const struct loop_finding *loop)
{
	return loop->farm.seconds - farm_seconds(plan, loop, plan->cores);
}

static bool nests_with(const struct loop_findings *findings, const struct recursion_finding *recursion,
                       const struct loop_finding *loop)
{
	const struct loop_finding *outer = loop_parent(findings, &recursion->loop);
	while (outer && outer != loop)
		outer = loop_parent(findings, outer);
	return outer || recursion_ran(recursion, loop);
}

static bool is_worth_a_larger_input(const struct plan *plan, const struct recursion_finding *recursion)
{
	const struct loop_finding *loop = &recursion->loop;
	return loop->about.entries <= FEW_OUTERMOST_CALLS && (double)loop->about.cost >= LEAST_TRIAL_CYCLES &&
	       loop->time_share >= LEAST_TRIAL_SHARE &&
	       loop->farm.seconds >= LEAST_SPEEDUP * tasks_busy_seconds(recursion, plan->cores);
}

static void drop_nested_loops(struct loop_findings *findings, const struct recursion_finding *recursion)
{
	vec_each(loop, &findings->loops)
		if (nests_with(findings, recursion, loop))
			loop->farm.is_planned = loop->farm.is_patched = false;
	for (size_t at = findings->plan.steps.count; at--;)
		if (!findings->plan.steps.items[at].loop->farm.is_planned)
			vec_remove(&findings->plan.steps, at);
}

static void add_step(struct plan *plan, const struct loop_finding *loop)
{
	size_t at = 0;
	while (at < plan->steps.count && saving_of(plan, plan->steps.items[at].loop) >= saving_of(plan, loop))
		at++;
	vec_insert(&plan->steps, at, (struct plan_step){ .loop = loop });
}

static void consider(struct loop_findings *findings, struct recursion_finding *recursion)
{
	struct plan *plan = &findings->plan;
	struct loop_finding *loop = &recursion->loop;
	double speedup = loop_speedup(plan, loop, plan->cores), rivals = 0;
	loop->farm.pays =
		speedup >= LEAST_SPEEDUP && saving_of(plan, loop) >= LEAST_SAVED_SHARE * plan->seconds;
	vec_each(other, &findings->loops)
		if (nests_with(findings, recursion, other)) {
			rivals += other->farm.is_patched ? saving_of(plan, other) : 0;
			loop->farm.is_threaded |= other->farm.is_threaded;
		}
	if (loop->farm.is_threaded || !(loop->farm.pays || is_worth_a_larger_input(plan, recursion)) ||
	    loop->farm.seconds - tasks_busy_seconds(recursion, plan->cores) < INNER_WEIGHT * rivals)
		return;
	drop_nested_loops(findings, recursion);
	loop->farm.is_patched = true;
	if ((loop->farm.is_planned = loop->farm.pays))
		add_step(plan, loop);
}

void plan_add_tasks(struct loop_findings *findings)
{
	vec_each(each, &findings->recursions) {
		struct loop_finding *loop = &(*each)->loop;
		vec_push(&findings->plan.recursions, *each);
		if (!(*each)->groups.count)
			continue;
		loop->farm.skeleton = SKELETON_TASKS;
		consider(findings, *each);
	}
}

static void add_recursion(const struct recursion_finding *recursion, const struct plan_style *style,
                          plan_lines *lines)
{
	enum { INDENT = 3 };
	const struct loop_finding *loop = &recursion->loop;
	char *place = figure_place(&loop->about.place);
	plan_lines_add(lines, style, PLAN_LINE_HEADING, 0, "%s: %s is a recursion with %s of the run, in %s",
	               place ?: "?", loop->about.place.function ?: "?",
	               figure_share(loop->about.cost, ph_max(loop->about.cost, loop->about.run_cost)).text,
	               figure_counted(loop->about.entries, "outermost call", "outermost calls").text);
	free(place);
	if (!recursion->groups.count) {
		plan_lines_add(lines, style, PLAN_LINE_TEXT, INDENT, "no tasks, since %s", loop->reason);
		return;
	}
	plan_lines_add(lines, style, PLAN_LINE_TEXT, INDENT,
	               "its calls are independent (%s): work %s, span %s with tasks for %s",
	               loop->assumption ? "observed" : "proved", figure_estimate(loop->farm.seconds).text,
	               figure_estimate(recursion_span_seconds(recursion)).text,
	               figure_counted(recursion->levels, "level", "levels").text);
	if (loop->farm.is_patched && !loop->farm.pays)
		plan_lines_add(lines, style, PLAN_LINE_NOTE, INDENT,
		               "`phtrace patch` makes the tasks, which pay only on a larger input");
}

void recursions_add_lines(const struct plan *plan, const struct plan_style *style, plan_lines *lines)
{
	vec_each(recursion, &plan->recursions)
		if (style->all || (*recursion)->loop.time_share >= NOTABLE_SHARE)
			add_recursion(*recursion, style, lines);
}
