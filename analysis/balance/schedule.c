#include "analysis/balance/schedule.h"

#include "analysis/balance/heap.h"

// Shares of a makespan. Ties are narrow enough that a few in a row cannot undo a gain.
#define LEAST_GAIN 1e-9
#define TIE 1e-11

static void add_traffic(const struct graph *graph, struct core_load *loads, const edge_list *edges,
                        const uint32_t *core)
{
	vec_each(edge, edges)
		if (cores_are_apart(graph, core[edge->from], core[edge->to])) {
			loads[core[edge->from]].sent += edge->bytes;
			loads[core[edge->to]].received += edge->bytes;
		}
}

struct core_load *core_loads(const struct graph *graph, const uint32_t *core)
{
	struct core_load *loads = ph_calloc(graph->cores, sizeof(*loads));
	for (uint32_t at = 0; at < graph->fragments.count; at++) {
		loads[core[at]].seconds += seconds_of(graph, at);
		loads[core[at]].fragments++;
	}
	add_traffic(graph, loads, &graph->needs, core);
	add_traffic(graph, loads, &graph->messages, core);
	return loads;
}

/** Messages have no place in time, so a core pays for them before its first fragment. */
static double *first_free_times(const struct graph *graph, const uint32_t *core)
{
	struct core_load *loads = ph_calloc(graph->cores, sizeof(*loads));
	double *free_at = ph_calloc(graph->cores, sizeof(double));
	add_traffic(graph, loads, &graph->messages, core);
	for (uint32_t at = 0; at < graph->cores; at++)
		free_at[at] = core_work(graph, &loads[at]);
	free(loads);
	return free_at;
}

static double arrival(const struct graph *graph, const uint32_t *core, const struct edge *need, double end)
{
	return end + delay_between(graph, need, core[need->from], core[need->to]);
}

struct schedule simulate_in_order(const struct graph *graph, const uint32_t *core, const uint32_t *order)
{
	size_t count = graph->fragments.count;
	struct schedule schedule = { .core = ph_memdup(core, count * sizeof(*core)),
		                     .start = ph_calloc(count, sizeof(double)),
		                     .order = ph_memdup(order, count * sizeof(*order)) };
	double *free_at = first_free_times(graph, core);
	for (size_t at = 0; graph->deal_seconds && at < count; at++)
		schedule.is_played |= core[at] != 0;
	for (uint32_t at = 0; schedule.is_played && at < graph->cores; at++)
		free_at[at] += graph->start_seconds;
	for (const uint32_t *next = order; next < order + count; next++) {
		double start = free_at[core[*next]] + (schedule.is_played ? graph->deal_seconds : 0);
		vec_each(need, &graph->inputs[*next])
			start = ph_max(start,
			               arrival(graph, core, need, end_of(graph, &schedule, need->from)));
		schedule.start[*next] = start;
		free_at[core[*next]] = end_of(graph, &schedule, *next);
		schedule.makespan = ph_max(schedule.makespan, free_at[core[*next]]);
		schedule.moved += cores_are_apart(graph, core[*next], graph->fragments.items[*next].core);
	}
	free(free_at);
	return schedule;
}

/** A run in which no core idles while it has a fragment that is ready. */
struct eager_run {
	const struct graph *graph;
	const uint32_t *core;
	min_heap events; // a fragment becomes ready, or, after those, core `item - count` takes its next
	struct eager_fragment {
		size_t waiting;
		double ready;
		uint32_t preference;
	} * fragments;
	struct eager_core {
		min_heap ready;
		double free_at;
		bool has_event;
	} * cores;
};

static void call_core(struct eager_run *run, uint32_t index, double now)
{
	struct eager_core *core = &run->cores[index];
	if (core->has_event || !core->ready.count)
		return;
	core->has_event = true;
	heap_push(&run->events, ph_max(now, core->free_at), run->graph->fragments.count + index);
}

static uint32_t run_next(struct eager_run *run, uint32_t index, double now)
{
	struct eager_core *core = &run->cores[index];
	uint32_t fragment = heap_pop(&core->ready).item;
	core->free_at = now + seconds_of(run->graph, fragment);
	core->has_event = false;
	vec_each(need, &run->graph->outputs[fragment]) {
		struct eager_fragment *consumer = &run->fragments[need->to];
		consumer->ready =
			ph_max(consumer->ready, arrival(run->graph, run->core, need, core->free_at));
		if (!--consumer->waiting)
			heap_push(&run->events, consumer->ready, need->to);
	}
	call_core(run, index, now);
	return fragment;
}

static void run_eagerly(struct eager_run *run, uint32_t *order)
{
	size_t count = run->graph->fragments.count;
	while (run->events.count) {
		struct keyed event = heap_pop(&run->events);
		if (event.item >= count) {
			*order++ = run_next(run, event.item - count, event.key);
			continue;
		}
		uint32_t core = run->core[event.item];
		heap_push(&run->cores[core].ready, run->fragments[event.item].preference, event.item);
		call_core(run, core, event.key);
	}
}

static uint32_t *eager_order(const struct graph *graph, const uint32_t *core, const uint32_t *preference)
{
	size_t count = graph->fragments.count;
	uint32_t *order = ph_calloc(count, sizeof(*order));
	struct eager_run run = { graph, core, .fragments = ph_calloc(count, sizeof(*run.fragments)),
		                 .cores = ph_calloc(graph->cores, sizeof(*run.cores)) };
	for (uint32_t at = 0; at < count; at++) {
		run.fragments[preference[at]].preference = at;
		if (!(run.fragments[at].waiting = graph->inputs[at].count))
			heap_push(&run.events, 0, at);
	}
	run_eagerly(&run, order);
	for (uint32_t at = 0; at < graph->cores; at++)
		vec_free(&run.cores[at].ready);
	vec_free(&run.events);
	free(run.fragments);
	free(run.cores);
	return order;
}

struct schedule simulate(const struct graph *graph, const uint32_t *core, const uint32_t *order,
                         const uint32_t *preference)
{
	if (graph->listing == LISTING_FIXED)
		return simulate_in_order(graph, core, graph->order);
	struct schedule best = simulate_in_order(graph, core, order);
	uint32_t *eager = eager_order(graph, core, preference);
	schedule_keep_better(&best, simulate_in_order(graph, core, eager));
	free(eager);
	return best;
}

struct schedule simulate_original(const struct graph *graph)
{
	uint32_t *core = ph_calloc(graph->fragments.count, sizeof(*core));
	for (size_t at = 0; at < graph->fragments.count; at++)
		core[at] = graph->fragments.items[at].core;
	struct schedule schedule = graph->listing == LISTING_FREE
	                                   ? simulate(graph, core, graph->order, graph->order)
	                                   : simulate_in_order(graph, core, graph->order);
	free(core);
	return schedule;
}

bool schedule_beats(const struct schedule *challenger, const struct schedule *best)
{
	return !best->core || challenger->makespan < best->makespan * (1 - LEAST_GAIN) ||
	       (challenger->makespan <= best->makespan * (1 + TIE) && challenger->moved < best->moved);
}

bool schedule_keep_better(struct schedule *best, struct schedule challenger)
{
	if (!schedule_beats(&challenger, best)) {
		schedule_free(&challenger);
		return false;
	}
	schedule_free(best);
	*best = challenger;
	return true;
}

struct schedule schedule_copy(const struct graph *graph, const struct schedule *schedule)
{
	return simulate_in_order(graph, schedule->core, schedule->order);
}

void schedule_free(struct schedule *schedule)
{
	free(schedule->core);
	free(schedule->start);
	free(schedule->order);
	*schedule = (struct schedule){ 0 };
}
