// Makes the plan: prices each loop, and lists the steps and the patch that save the most.
#include <math.h>

#include "analysis/plans/choice.h"
#include "analysis/plans/tasks.h"
#include "analysis/verdicts/recursion.h"

enum { MOST_LISTED_CORES = 64 };

static const double SURE_GROWTH = 2; // less may be the error of the model's own time

// Only a rewritten nest can gain more than its cores.
static double most_speedup(const struct plan *plan, unsigned cores)
{
	double most = cores;
	vec_each(nest, &plan->nests)
		most = fmax(most, (*nest)->farm.seconds / nest_seconds(*nest, cores));
	return most;
}

static double speedup_after(const struct plan *plan, double saving, unsigned cores)
{
	return plan->seconds / (fmax(plan->seconds - saving, plan->seconds / most_speedup(plan, cores)) +
	                        start_seconds(&plan->machine, cores));
}

double program_speedup(const struct plan *plan, const struct loop_finding *const *loops, size_t count,
                       unsigned cores)
{
	double saving = 0;
	bool has_farm = false;
	for (size_t at = 0; at < count; at++) {
		saving += loops[at]->farm.seconds - farm_seconds(plan, loops[at], cores);
		has_farm |= loops[at]->farm.skeleton || loops[at]->farm.nest;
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
	find_size_tests(planner);
	candidate_list first = choose(planner, true);
	vec_each(patch, &first)
		patch->loop->farm.is_patched = true;
	find_size_tests_among_threads(&informed);
	vec_each(patch, &first)
		patch->loop->farm.is_patched = false;
	vec_free(&first);
	return choose(&informed, true);
}

// A loop that is repeated exchanges data between the cores, and its threads wait for each other, at any size.
static double saving_in_practice(const struct plan *plan, const struct loop_finding *loop)
{
	double saving = saving_when_larger(plan, loop), worth = 1 + THREAD_WORTH * (plan->cores - 1);
	return loop->farm.nest || loop->recursion || loop->about.entries < LEAST_STEPS
	               ? saving
	               : saving * (1 - 1 / worth) / (1 - 1.0 / ph_max(plan->cores, 2));
}

static double speedup_when_larger(const struct plan *plan, double saving)
{
	double seconds = plan->seconds - PROCESS_SECONDS;
	return saving > 0 && seconds > 0
	               ? seconds / fmax(seconds - saving, seconds / most_speedup(plan, plan->cores))
	               : 1;
}

static double larger_speedup(const struct loop_findings *loops)
{
	const struct plan *plan = &loops->plan;
	double saving = 0;
	vec_each(loop, &loops->loops)
		saving += loop->farm.is_patched ? saving_in_practice(plan, loop) : 0;
	vec_each(recursion, &plan->recursions)
		saving += (*recursion)->loop.farm.is_patched ? saving_in_practice(plan, &(*recursion)->loop)
		                                             : 0;
	return speedup_when_larger(plan, saving);
}

// The overheads stay as they are while the work grows.
double speedup_at_size(const struct plan *plan, const struct loop_finding *const *loops, size_t count,
                       unsigned cores, double seconds)
{
	struct plan resized = *plan;
	double saving = 0, growth = fmax(1, seconds / plan->seconds / SURE_GROWTH);
	resized.cores = cores;
	for (size_t at = 0; at < count; at++)
		saving += saving_in_practice(&resized, loops[at]);
	double small = 1 / program_speedup(plan, loops, count, cores),
	       large = 1 / speedup_when_larger(&resized, saving);
	return 1 / (large + (small - large) / growth);
}

static void choose_steps(const struct planner *planner)
{
	struct plan *plan = planner->plan;
	candidate_list steps = choose(planner, false), patches = choose_patches(planner);
	prefer_nests(planner, &steps, &patches);
	vec_each(step, &steps) {
		step->loop->farm.is_planned = true;
		vec_push(&plan->steps, (struct plan_step){ .loop = step->loop });
	}
	plan->growing_share = plan->growing_loops = 0;
	vec_each(patch, &patches) {
		patch->loop->farm.is_patched = true;
		bool is_growing = !patch->loop->farm.pays && !patch->loop->farm.nest;
		plan->growing_loops += is_growing;
		plan->growing_share += is_growing ? patch->loop->time_share : 0;
	}
	vec_free(&steps);
	vec_free(&patches);
}

static void size_farms(const struct planner *planner, bool reassociates)
{
	vec_each(loop, &planner->loops->loops) {
		loop->farm.reassociates = reassociates;
		loop->farm.is_planned = loop->farm.is_patched = false;
		loop->farm.pays &= !loop->farm.nest;
		loop->farm.nest = NULL;
		size_farm(planner->plan, loop);
	}
}

static void add_inner_pipeline(const struct planner *planner, struct loop_finding *loop)
{
	struct pipeline pipeline = { .loops = { loop },
		                     .loop_count = 1,
		                     .cores = network_cores(planner->plan),
		                     .seconds = loop->farm.seconds };
	if (loop->farm.skeleton != SKELETON_PIPELINE || !find_stages(planner, loop, &pipeline.written))
		return;
	share_out(&pipeline.written, pipeline.cores, iterations_of_entry(loop));
	pipeline.written.speedup = loop_speedup(planner->plan, loop, pipeline.cores);
	pipeline.rewritten = pipeline.written;
	vec_push(&planner->plan->pipelines, pipeline);
}

static void price_stages(const struct planner *planner, struct loop_finding *loop)
{
	struct network network;
	if ((loop->farm.skeleton && loop->farm.skeleton != SKELETON_PIPELINE) ||
	    !find_stages(planner, loop, &network))
		return;
	loop->farm.skeleton = SKELETON_PIPELINE;
	loop->farm.serial_seconds = 0;
	for (const struct stage *stage = network.stages; stage < network.stages + network.count; stage++)
		loop->farm.serial_seconds =
			fmax(loop->farm.serial_seconds, stage->skeleton ? 0 : stage->seconds);
}

// Nothing tells for sure whether other work disturbed a calibration. So it gives only the figures, and all
// choices are made for a typical machine with the same cores and cache.
static void price(const struct planner *planner, bool is_for_choices)
{
	struct plan *plan = planner->plan;
	plan->machine = plan->measured;
	for (unsigned at = 0; at < MACHINE_FIGURES; at++)
		if (at != MACHINE_CACHE && (is_for_choices || plan->measured.calibration == CALIBRATION_BUSY))
			plan->machine.figures[at] = machine_typical().figures[at];
	estimate_costs(planner);
	vec_each(loop, &planner->loops->loops)
		price_stages(planner, loop);
}

// Makes the plan that the other choice on reassociation would give, and keeps only its gains.
static void try_other_order(const struct planner *planner)
{
	struct plan *plan = planner->plan;
	price(planner, true);
	size_farms(planner, !plan->reassociates);
	choose_steps(planner);
	price(planner, false);
	vec_each(loop, &planner->loops->loops)
		if (loop->edits.has_float_fold && loop->edits.edits[true].is_possible) {
			loop->farm.other_speedup = loop_speedup(plan, loop, plan->cores);
			loop->farm.other_is_patched = loop->farm.is_patched;
			plan->other_speedup = plan->other_speedup ?: plan_speedup(plan, plan->cores);
		}
	vec_free(&plan->steps);
}

// What does not pay on the measured machine is not recommended, though the patch keeps it.
static void predict_steps(struct loop_findings *loops)
{
	struct plan *plan = &loops->plan;
	vec_each(loop, &loops->loops) {
		bool paid = loop->farm.pays;
		if (!loop->farm.nest)
			size_farm(plan, loop);
		loop->farm.pays &= paid;
		loop->farm.is_planned &= loop->farm.pays;
	}
	for (size_t step = plan->steps.count; step--;)
		if (!plan->steps.items[step].loop->farm.is_planned)
			vec_remove(&plan->steps, step);
	for (size_t step = 0, count = plan->steps.count; step < count; step++) {
		plan->steps.count = step + 1;
		plan->steps.items[step].program_speedup = plan_speedup(plan, plan->cores);
	}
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
	plan->cores = cores ?: ph_max(plan->measured.cores, 2);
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

static void nest(const struct planner *planner, uint32_t inner, uint32_t outer, double share)
{
	vec_push(&planner->notes[outer == NO_LOOP ? planner->loops->loops.count : outer].inner,
	         (struct nesting){ inner, share });
	if (outer != NO_LOOP)
		vec_push(&planner->notes[inner].outer, (struct nesting){ outer, share });
}

static void nest_in_parents(const struct planner *planner, struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	double rest = 1;
	vec_push(&notes_of(planner, loop_parent(planner->loops, loop))->children, loop);
	for (uint32_t at = 0; at < about->other_parent_count; at++) {
		double share =
			fmin(rest, (double)about->other_parents[at].cost / fmax(1, (double)about->cost));
		nest(planner, about->id, about->other_parents[at].id, share);
		rest -= share;
	}
	nest(planner, about->id, about->parent, rest);
}

void plan_make(struct loop_findings *loops, const struct findings *findings, unsigned cores)
{
	if (!loops)
		return;
	struct planner planner = { loops, &loops->plan, findings,
		                   .notes = ph_calloc(loops->loops.count + 1, sizeof(struct loop_notes)) };
	loops->plan.measured = loops->plan.measured.cores ? loops->plan.measured : machine_typical();
	set_cores(&loops->plan, cores);
	vec_each(loop, &loops->loops)
		nest_in_parents(&planner, loop);
	loops->plan.has_threads = findings->last_thread >= ph_max(loops->runs, 1);
	mark_threaded(loops);
	find_uses(&planner);
	vec_each(loop, &loops->loops) {
		recognise(&planner, loop);
		adopt_ordering(&planner, loop);
	}
	loops->plan.reassociates = loops->setting.reassociates;
	try_other_order(&planner);
	price(&planner, true);
	size_farms(&planner, loops->plan.reassociates);
	choose_steps(&planner);
	plan_add_tasks(loops);
	align_with_wavefronts(&planner);
	price(&planner, false);
	predict_steps(loops);
	vec_each(loop, &loops->loops)
		add_inner_pipeline(&planner, loop);
	find_chains(&planner);
	vec_sort(&loops->plan.pipelines, by_seconds);
	loops->plan.larger_speedup = larger_speedup(loops);
	for (size_t at = 0; at <= loops->loops.count; at++) {
		vec_free(&planner.notes[at].uses);
		vec_free(&planner.notes[at].children);
		vec_free(&planner.notes[at].inner);
		vec_free(&planner.notes[at].outer);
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
	vec_free(&loops->plan.nests);
	vec_free(&loops->plan.steps);
}
