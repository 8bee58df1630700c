// Quantised balancing (Lyamin and Perepelkin): cut a run's time into quanta, and in each one that is out of
// balance move fragments from the overloaded cores to the underloaded. It does not look at dependences.
#include <math.h>

#include "analysis/balance/algorithm.h"
#include "analysis/balance/heap.h"

typedef VEC(uint32_t) fragment_list;

struct correction {
	const struct graph *graph;
	const struct schedule *profile;
	double threshold;
	uint32_t *core;         // by fragment, as corrected so far
	double *share;          // by fragment: its seconds within the present quantum
	double *loads;          // by core, within the present quantum
	fragment_list running;  // in the present quantum
	fragment_list starting; // those of them that start in it, and may move
};

/** Returns the mean. */
static double sum_loads(struct correction *correction, double begin, double end)
{
	const struct graph *graph = correction->graph;
	double total = 0;
	size_t kept = 0;
	memset(correction->loads, 0, graph->cores * sizeof(double));
	vec_each(fragment, &correction->running) {
		double start = correction->profile->start[*fragment];
		double stop = end_of(graph, correction->profile, *fragment);
		double share = correction->share[*fragment] = fmax(0, fmin(stop, end) - fmax(start, begin));
		correction->loads[correction->core[*fragment]] += share;
		total += share;
		if (stop > end)
			correction->running.items[kept++] = *fragment;
	}
	correction->running.count = kept;
	return total / graph->cores;
}

/** Of the cores with room, the one that has the fragment's largest input; or else the least loaded. */
static uint32_t destination(const struct correction *correction, uint32_t fragment, double mean)
{
	const struct edge *largest = NULL;
	vec_each(need, &correction->graph->inputs[fragment])
		if (correction->loads[correction->core[need->from]] + correction->share[fragment] <= mean &&
		    (!largest || need->bytes > largest->bytes))
			largest = need;
	return largest ? correction->core[largest->from]
	               : least_loaded(correction->loads, correction->graph->cores,
	                              correction->core[fragment]);
}

static bool is_out_of_balance(const struct correction *correction, double mean)
{
	for (uint32_t core = 0; core < correction->graph->cores; core++)
		if (correction->loads[core] > mean * (1 + correction->threshold))
			return true;
	return false;
}

static void correct_quantum(struct correction *correction, double begin, double end)
{
	double mean = sum_loads(correction, begin, end), *loads = correction->loads;
	if (!is_out_of_balance(correction, mean))
		return;
	sort_by_falling_key(correction->starting.items, correction->starting.count, correction->share);
	vec_each(fragment, &correction->starting) {
		uint32_t from = correction->core[*fragment];
		double share = correction->share[*fragment];
		if (loads[from] <= mean || share == 0)
			continue;
		uint32_t to = destination(correction, *fragment, mean);
		if (loads[to] + share >= loads[from])
			continue;
		loads[from] -= share;
		loads[to] += share;
		correction->core[*fragment] = to;
	}
}

static void correct_quanta(struct correction *correction, double quantum)
{
	const struct graph *graph = correction->graph;
	min_heap coming = { 0 };
	for (uint32_t at = 0; at < graph->fragments.count; at++)
		heap_push(&coming, floor(correction->profile->start[at] / quantum), at);
	while (coming.count) {
		double number = coming.items[0].key;
		correction->starting.count = 0;
		while (coming.count && coming.items[0].key == number) {
			uint32_t fragment = heap_pop(&coming).item;
			vec_push(&correction->running, fragment);
			if (!graph->fragments.items[fragment].pinned)
				vec_push(&correction->starting, fragment);
		}
		correct_quantum(correction, number * quantum, (number + 1) * quantum);
	}
	vec_free(&coming);
}

/** Returns no schedule if nothing moves. */
static struct schedule corrected(const struct problem *problem, const struct schedule *profile,
                                 double quantum)
{
	const struct graph *graph = problem->graph;
	size_t count = graph->fragments.count;
	struct correction correction = { graph,
		                         profile,
		                         problem->settings->threshold,
		                         .core = ph_memdup(profile->core, count * sizeof(uint32_t)),
		                         .share = ph_calloc(count, sizeof(double)),
		                         .loads = ph_calloc(graph->cores, sizeof(double)) };
	correct_quanta(&correction, quantum);
	struct schedule schedule = { 0 };
	if (memcmp(correction.core, profile->core, count * sizeof(uint32_t)) != 0)
		schedule = simulate(graph, correction.core, profile->order, problem->urgent_order);
	vec_free(&correction.running);
	vec_free(&correction.starting);
	free(correction.core);
	free(correction.share);
	free(correction.loads);
	return schedule;
}

/** Each round takes the one before as its profile. A later one may be worse, so the best is kept. */
static struct schedule best_round(const struct problem *problem, double quantum)
{
	struct schedule best = { 0 }, profile = schedule_copy(problem->graph, problem->original);
	for (unsigned round = 0; round < problem->settings->rounds; round++) {
		struct schedule next = corrected(problem, &profile, quantum);
		if (!next.core)
			break;
		schedule_free(&profile);
		profile = next;
		if (schedule_beats(&profile, &best))
			schedule_keep_better(&best, schedule_copy(problem->graph, &profile));
	}
	if (!best.core)
		return profile;
	schedule_free(&profile);
	return best;
}

struct proposal balance_quantised(const struct problem *problem)
{
	enum { FINER = 4, MOST_QUANTA = 1024 };
	double given = problem->settings->quantum, whole = problem->original->makespan;
	if (given || whole == 0)
		return (struct proposal){ best_round(problem, given ?: 1), given };
	// The quantum decides much, so try several, down to one with about a fragment for each core.
	size_t most = ph_min(ph_max(problem->graph->fragments.count / problem->graph->cores, 1), MOST_QUANTA);
	struct proposal best = { 0 };
	for (size_t quanta = 1; quanta <= most; quanta *= FINER) {
		double quantum = fmax(whole / (double)quanta, LEAST_QUANTUM);
		if (schedule_keep_better(&best.schedule, best_round(problem, quantum)))
			best.quantum = quantum;
	}
	return best;
}
