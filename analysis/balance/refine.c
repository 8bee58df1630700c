// Local search for fragments that do not wait for each other: move one off the busiest core, or else swap
// one, while that helps. It counts what messages cost, which the other algorithms do not, and moves few.
#include "analysis/balance/algorithm.h"

#define LEAST_GAIN 1e-4 // of the busiest core's work

enum { MOST_EFFORT = 20 * 1000 * 1000, NO_FRAGMENT = MOST_FRAGMENTS };

struct search {
	const struct graph *graph;
	uint32_t *core;
	struct core_load *loads;
	size_t effort; // fragments and messages visited, which bounds the time
};

struct step {
	uint32_t fragment, to;
	uint32_t returned; // what comes back in its place, or NO_FRAGMENT
	double work;       // of the busier of the two cores afterwards
};

static void count_messages(struct search *search, const struct edge_span *messages, double sign)
{
	vec_each(message, messages) {
		uint32_t from = search->core[message->from], to = search->core[message->to];
		if (cores_are_apart(search->graph, from, to)) {
			search->loads[from].sent += sign * message->bytes;
			search->loads[to].received += sign * message->bytes;
		}
	}
	search->effort += messages->count;
}

static void count_fragment(struct search *search, uint32_t fragment, double sign)
{
	const struct graph *graph = search->graph;
	search->loads[search->core[fragment]].seconds += sign * seconds_of(graph, fragment);
	search->effort++;
	if (graph->comm_cost == 0)
		return;
	count_messages(search, &graph->sent[fragment], sign);
	count_messages(search, &graph->received[fragment], sign);
}

static void move(struct search *search, uint32_t fragment, uint32_t to)
{
	count_fragment(search, fragment, -1);
	search->core[fragment] = to;
	count_fragment(search, fragment, 1);
}

static double work_of(const struct search *search, uint32_t core)
{
	return core_work(search->graph, &search->loads[core]);
}

static void take(struct search *search, const struct step *step)
{
	if (step->returned != NO_FRAGMENT)
		move(search, step->returned, search->core[step->fragment]);
	move(search, step->fragment, step->to);
}

/** With a core for each node, no third one's work changes: what it exchanges still crosses the network. */
static void consider(struct search *search, struct step step, struct step *best)
{
	uint32_t from = search->core[step.fragment];
	take(search, &step);
	step.work = ph_max(work_of(search, from), work_of(search, step.to));
	take(search, &(struct step){ step.fragment, from, .returned = step.returned });
	if (step.work < best->work)
		*best = step;
}

static void consider_moves(struct search *search, uint32_t fragment, struct step *best)
{
	for (uint32_t to = 0; to < search->graph->cores; to++)
		if (to != search->core[fragment])
			consider(search, (struct step){ fragment, to, .returned = NO_FRAGMENT }, best);
}

static void consider_swaps(struct search *search, uint32_t fragment, struct step *best)
{
	const struct graph *graph = search->graph;
	search->effort += graph->fragments.count;
	for (uint32_t other = 0; other < graph->fragments.count && search->effort < MOST_EFFORT; other++)
		if (!graph->fragments.items[other].pinned && search->core[other] != search->core[fragment])
			consider(search, (struct step){ fragment, search->core[other], .returned = other },
			         best);
}

static bool relieve(struct search *search, uint32_t core,
                    void (*consider_all)(struct search *, uint32_t, struct step *))
{
	const struct graph *graph = search->graph;
	struct step best = { NO_FRAGMENT, .work = work_of(search, core) * (1 - LEAST_GAIN) };
	search->effort += graph->fragments.count + graph->cores;
	for (uint32_t at = 0; at < graph->fragments.count && search->effort < MOST_EFFORT; at++)
		if (search->core[at] == core && !graph->fragments.items[at].pinned)
			consider_all(search, at, &best);
	if (best.fragment != NO_FRAGMENT)
		take(search, &best);
	return best.fragment != NO_FRAGMENT;
}

static bool relieve_busiest(struct search *search)
{
	uint32_t busiest = 0;
	for (uint32_t core = 1; core < search->graph->cores; core++)
		if (work_of(search, core) > work_of(search, busiest))
			busiest = core;
	return relieve(search, busiest, consider_moves) || relieve(search, busiest, consider_swaps);
}

static struct schedule refined(const struct problem *problem, const struct schedule *from)
{
	const struct graph *graph = problem->graph;
	struct search search = { graph, ph_memdup(from->core, graph->fragments.count * sizeof(uint32_t)),
		                 .loads = core_loads(graph, from->core) };
	while (relieve_busiest(&search))
		;
	struct schedule schedule = simulate(graph, search.core, from->order, problem->urgent_order);
	free(search.core);
	free(search.loads);
	return schedule;
}

struct proposal balance_refined(const struct problem *problem)
{
	struct proposal proposal = { .schedule = refined(problem, problem->original) };
	struct schedule spread = balance_lpt(problem).schedule;
	schedule_keep_better(&proposal.schedule, refined(problem, &spread));
	schedule_free(&spread);
	return proposal;
}
