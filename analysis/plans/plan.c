// Chooses the loops to change: those that save the most, of which none runs inside another.
#include <math.h>

#include "analysis/plans/planner.h"
#include "analysis/plans/tasks.h"
#include "analysis/verdicts/recursion.h"

enum { MOST_LISTED_CORES = 64 };

// An outer loop is one change instead of several, and a patch is less work than a change by hand.
static const double INNER_WEIGHT = 0.95, BY_HAND_WEIGHT = 0.8;
static const double COUNTING_SLACK = 1.02;

struct candidate {
	struct loop_finding *loop;
	double saving;
};

typedef VEC(struct candidate) candidate_list;

static bool can_be_patched(const struct loop_finding *loop)
{
	return farm_edit(loop)->is_possible || loop->farm.packet_pragma || loop->farm.is_ordered;
}

static double saving_of(const struct plan *plan, const struct loop_finding *loop)
{
	return loop->farm.seconds - farm_seconds(plan, loop, plan->cores);
}

// Marks each loop that is worth more than the best choice inside it.
static void compare_with_insides(const struct planner *planner, bool only_patches, bool *wins)
{
	double *best = ph_calloc(planner->loops->loops.count + 1, sizeof(double));
	double *sure = ph_calloc(planner->loops->loops.count + 1, sizeof(double));
	for (size_t at = planner->loops->loops.count; at--;) {
		const struct loop_finding *loop = &planner->loops->loops.items[at];
		double inside = 0, weight = can_be_patched(loop) ? 1 : only_patches ? 0 : BY_HAND_WEIGHT;
		double sure_inside = 0;
		vec_each(child, &notes_of(planner, loop)->children) {
			inside += best[(*child)->about.id];
			sure_inside += sure[(*child)->about.id];
		}
		double own = loop->farm.pays ? weight * saving_of(planner->plan, loop) : 0;
		// What a larger input may bring does not outweigh what pays already.
		bool wins_now = own > 0 && own >= INNER_WEIGHT * sure_inside;
		sure[at] = wins_now ? own : sure_inside;
		if (only_patches && pays_when_larger(planner, loop))
			own = fmax(own, weight * saving_when_larger(planner->plan, loop));
		wins[at] = wins_now || (own > 0 && own >= INNER_WEIGHT * inside);
		best[at] = wins[at] ? own : inside;
	}
	free(sure);
	free(best);
}

static int by_saving(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;
	return (a->saving < b->saving) - (a->saving > b->saving) ?: (a->loop > b->loop) - (a->loop < b->loop);
}

// A loop has only its first parent. If the chosen ones add up to more than the run, one runs inside another.
static void drop_hidden_nesting(const struct plan *plan, candidate_list *chosen)
{
	double covered = 0;
	size_t kept = 0;
	vec_each(candidate, chosen)
		if (covered + candidate->loop->farm.seconds <= COUNTING_SLACK * plan->seconds) {
			covered += candidate->loop->farm.seconds;
			chosen->items[kept++] = *candidate;
		}
	chosen->count = kept;
}

static candidate_list choose(const struct planner *planner, bool only_patches)
{
	candidate_list chosen = { 0 };
	bool *is_taken = ph_calloc(planner->loops->loops.count + 1, sizeof(bool));
	compare_with_insides(planner, only_patches, is_taken);
	vec_each(loop, &planner->loops->loops) {
		if (loop->about.parent != NO_LOOP && is_taken[loop->about.parent])
			is_taken[loop->about.id] = true;
		else if (is_taken[loop->about.id])
			vec_push(&chosen, (struct candidate){ loop, saving_of(planner->plan, loop) });
	}
	free(is_taken);
	vec_sort(&chosen, by_saving);
	drop_hidden_nesting(planner->plan, &chosen);
	return chosen;
}

static double speedup_after(const struct plan *plan, double saving, unsigned cores)
{
	return plan->seconds /
	       (fmax(plan->seconds - saving, plan->seconds / cores) + start_seconds(&plan->machine, cores));
}

double program_speedup(const struct plan *plan, const struct loop_finding *const *loops, size_t count,
                       unsigned cores)
{
	double saving = 0;
	bool has_farm = false;
	for (size_t at = 0; at < count; at++) {
		saving += loops[at]->farm.seconds - farm_seconds(plan, loops[at], cores);
		has_farm |= loops[at]->farm.skeleton != SKELETON_NONE;
	}
	return has_farm ? speedup_after(plan, saving, cores) : 1;
}

double plan_speedup(const struct plan *plan, unsigned cores)
{
	double saving = 0;
	vec_each(step, &plan->steps)
		saving += step->loop->farm.seconds - farm_seconds(plan, step->loop, cores);
	return plan->steps.count ? speedup_after(plan, saving, cores) : 1;
}

// The first choice tells the second whether small loops lie among threaded ones.
static candidate_list choose_patches(const struct planner *planner)
{
	struct planner informed = *planner;
	candidate_list first = choose(planner, true);
	vec_each(patch, &first)
		informed.threaded_share += patch->loop->time_share;
	vec_free(&first);
	return choose(&informed, true);
}

static double larger_speedup(const struct loop_findings *loops)
{
	const struct plan *plan = &loops->plan;
	double seconds = plan->seconds - PROCESS_SECONDS, saving = 0;
	vec_each(loop, &loops->loops)
		saving += loop->farm.is_patched ? saving_when_larger(plan, loop) : 0;
	vec_each(recursion, &plan->recursions)
		saving += (*recursion)->loop.farm.is_patched ? saving_when_larger(plan, &(*recursion)->loop)
		                                             : 0;
	return saving > 0 && seconds > 0 ? seconds / fmax(seconds - saving, seconds / plan->cores) : 1;
}

static void choose_steps(const struct planner *planner)
{
	struct plan *plan = planner->plan;
	candidate_list steps = choose(planner, false), patches = choose_patches(planner);
	vec_each(step, &steps) {
		step->loop->farm.is_planned = true;
		struct plan_step *added = vec_push(&plan->steps, (struct plan_step){ .loop = step->loop });
		added->program_speedup = plan_speedup(plan, plan->cores);
	}
	plan->growing_share = plan->growing_loops = 0;
	vec_each(patch, &patches) {
		patch->loop->farm.is_patched = true;
		plan->growing_loops += !patch->loop->farm.pays;
		plan->growing_share += patch->loop->farm.pays ? 0 : patch->loop->time_share;
	}
	vec_free(&steps);
	vec_free(&patches);
}

static void size_farms(const struct planner *planner, bool reassociates)
{
	vec_each(loop, &planner->loops->loops) {
		loop->farm.reassociates = reassociates;
		loop->farm.is_planned = loop->farm.is_patched = false;
		size_farm(planner->plan, loop);
	}
}

// Makes the plan that the other choice on reassociation would give, and keeps only its gains.
static void try_other_order(const struct planner *planner)
{
	struct plan *plan = planner->plan;
	size_farms(planner, !plan->reassociates);
	choose_steps(planner);
	vec_each(loop, &planner->loops->loops)
		if (loop->edits.has_float_fold && loop->edits.edits[true].is_possible) {
			loop->farm.other_speedup = loop_speedup(plan, loop, plan->cores);
			loop->farm.other_is_patched = loop->farm.is_patched;
			plan->other_speedup = plan->other_speedup ?: plan_speedup(plan, plan->cores);
		}
	vec_free(&plan->steps);
}

static void find_inner_pipeline(const struct planner *planner, struct loop_finding *loop)
{
	struct pipeline pipeline = { .loops = { loop },
		                     .loop_count = 1,
		                     .cores = network_cores(planner->plan),
		                     .seconds = loop->farm.seconds };
	struct network *network = &pipeline.written;
	if (!find_stages(planner, loop, network))
		return;
	loop->farm.skeleton = SKELETON_PIPELINE;
	for (const struct stage *stage = network->stages; stage < network->stages + network->count; stage++)
		loop->farm.serial_seconds =
			fmax(loop->farm.serial_seconds, stage->skeleton ? 0 : stage->seconds);
	share_out(network, pipeline.cores, iterations_of_entry(loop));
	network->speedup = loop_speedup(planner->plan, loop, pipeline.cores);
	pipeline.rewritten = pipeline.written;
	vec_push(&planner->plan->pipelines, pipeline);
}

// gcc and clang give each parallel region a function of its own.
static bool is_in_openmp_region(const struct loop_finding *loop)
{
	const char *function = loop->about.place.function ?: "";
	return strstr(function, "._omp_fn.") || strstr(function, ".omp_outlined");
}

static void mark_threaded(struct loop_findings *loops)
{
	vec_each(loop, &loops->loops) {
		const struct loop_finding *parent = loop_parent(loops, loop);
		loop->farm.is_threaded = is_in_openmp_region(loop) || (parent && parent->farm.is_threaded);
	}
	for (size_t at = loops->loops.count; at--;) {
		const struct loop_finding *loop = &loops->loops.items[at];
		if (loop->farm.is_threaded && loop->about.parent != NO_LOOP)
			loops->loops.items[loop->about.parent].farm.is_threaded = true;
	}
}

static void set_cores(struct plan *plan, unsigned cores)
{
	plan->cores_are_given = cores;
	plan->cores = cores ?: ph_max(plan->machine.cores, 2);
	for (unsigned count = 2, last = 0; last < ph_max(plan->cores, MOST_LISTED_CORES);) {
		bool is_own = plan->cores > last && (plan->cores < count || count > MOST_LISTED_CORES);
		last = plan->core_counts[plan->core_count_count++] = is_own ? plan->cores : count;
		count *= is_own ? 1 : 2;
	}
}

static int by_seconds(const void *left, const void *right)
{
	const struct pipeline *a = left, *b = right;
	return (a->seconds < b->seconds) - (a->seconds > b->seconds)
	               ?: (a->loops[0] > b->loops[0]) - (a->loops[0] < b->loops[0]);
}

// What a busy machine measures says more of its other work than of itself.
static struct machine machine_to_plan_for(const struct machine *measured)
{
	struct machine machine = machine_typical();
	if (measured->cores && measured->calibration != CALIBRATION_BUSY)
		return *measured;
	if (measured->cores) {
		machine.cores = measured->cores;
		machine.calibration = measured->calibration;
		machine.figures[MACHINE_CACHE] = measured->figures[MACHINE_CACHE];
	}
	return machine;
}

void plan_make(struct loop_findings *loops, const struct findings *findings, unsigned cores)
{
	if (!loops)
		return;
	struct planner planner = { loops, &loops->plan,
		                   .notes = ph_calloc(loops->loops.count + 1, sizeof(struct loop_notes)) };
	loops->plan.machine = machine_to_plan_for(&loops->plan.measured);
	loops->plan.measured = loops->plan.measured.cores ? loops->plan.measured : machine_typical();
	set_cores(&loops->plan, cores);
	vec_each(loop, &loops->loops)
		vec_push(&notes_of(&planner, loop_parent(loops, loop))->children, loop);
	loops->plan.has_threads = findings->has_threads;
	mark_threaded(loops);
	estimate_costs(&planner, findings);
	vec_each(loop, &loops->loops) {
		recognise(&planner, loop);
		adopt_ordering(&planner, loop);
		if (!loop->farm.skeleton)
			find_inner_pipeline(&planner, loop);
		find_size_test(&planner, loop);
	}
	loops->plan.reassociates = loops->setting.reassociates;
	try_other_order(&planner);
	size_farms(&planner, loops->plan.reassociates);
	find_chains(&planner);
	vec_sort(&loops->plan.pipelines, by_seconds);
	choose_steps(&planner);
	plan_add_tasks(loops);
	loops->plan.larger_speedup = larger_speedup(loops);
	for (size_t at = 0; at <= loops->loops.count; at++) {
		vec_free(&planner.notes[at].uses);
		vec_free(&planner.notes[at].children);
	}
	free(planner.notes);
}

void plan_free(struct loop_findings *loops)
{
	if (!loops)
		return;
	vec_each(loop, &loops->loops) {
		free(loop->farm.packet_pragma);
		free(loop->farm.size_test);
	}
	vec_each(pipeline, &loops->plan.pipelines)
		vec_free(&pipeline->rewrites);
	vec_free(&loops->plan.pipelines);
	vec_free(&loops->plan.recursions);
	vec_free(&loops->plan.steps);
}
