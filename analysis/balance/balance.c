#include "analysis/balance/algorithm.h"

#include "core/u64_map.h"
#include <assert.h>

static const struct {
	const char *name;
	struct proposal (*propose)(const struct problem *problem);
	bool only_without_needs; // worth auto's time
} algorithms[ALGORITHM_COUNT] = {
	[ALGORITHM_AUTO] = { .name = "auto" },
	[ALGORITHM_QUANTUM] = { "quantum", .propose = balance_quantised },
	[ALGORITHM_LPT] = { "lpt", .propose = balance_lpt },
	[ALGORITHM_HEFT] = { "heft", .propose = balance_heft },
	[ALGORITHM_REFINE] = { "refine", .propose = balance_refined, .only_without_needs = true },
};

struct balance_settings balance_defaults(void)
{
	return (struct balance_settings){ .threshold = 0.02, .rounds = 3 };
}

const char *algorithm_name(enum algorithm algorithm)
{
	return algorithms[algorithm].name;
}

static struct outcome outcome_of(const struct graph *graph, struct schedule schedule)
{
	struct outcome outcome = { schedule, .loads = core_loads(graph, schedule.core) };
	double total = 0, most = 0;
	for (const struct core_load *load = outcome.loads; load < outcome.loads + graph->cores; load++) {
		total += core_work(graph, load);
		most = ph_max(most, core_work(graph, load));
		outcome.traffic += load->sent;
	}
	outcome.imbalance = total > 0 ? ph_max(most * graph->cores / total - 1, 0) : 0;
	return outcome;
}

static void find_critical_path(struct balance *balance)
{
	const struct graph *graph = balance->graph;
	double *ranks = graph_upward_ranks(graph, 0);
	uint32_t at = graph->order[0];
	for (size_t next = 1; next < graph->fragments.count; next++)
		if (ranks[graph->order[next]] > ranks[at])
			at = graph->order[next];
	balance->critical_path = ranks[at];
	for (bool goes_on = true; goes_on;) {
		const struct edge *longest = NULL;
		vec_push(&balance->critical_fragments, at);
		vec_each(need, &graph->outputs[at])
			if (!longest || ranks[need->to] > ranks[longest->to])
				longest = need;
		goes_on = longest != NULL;
		at = longest ? longest->to : at;
	}
	free(ranks);
}

static void find_bounds(struct balance *balance)
{
	const struct graph *graph = balance->graph;
	double *pinned = ph_calloc(graph->nodes, sizeof(double));
	vec_each(fragment, &graph->fragments) {
		balance->work += fragment->seconds;
		pinned[fragment->node] +=
			fragment->pinned ? fragment->seconds / node_core_count(graph, fragment->node) : 0;
		balance->pinned_work = ph_max(balance->pinned_work, pinned[fragment->node]);
	}
	free(pinned);
	find_critical_path(balance);
	double longest = ph_max(balance->critical_path, balance->pinned_work);
	balance->lower_bound = ph_max(balance->work / graph->cores, longest);
}

static int compare_transfers(const void *left, const void *right)
{
	const struct transfer *a = left, *b = right;
	if (a->seconds != b->seconds)
		return a->seconds < b->seconds ? 1 : -1;
	return a->from != b->from ? (int)(a->from - b->from) : (int)(a->to - b->to);
}

static void find_transfers(struct balance *balance)
{
	struct u64_map by_pair = { 0 };
	for (uint32_t at = 0; at < balance->graph->fragments.count; at++) {
		uint32_t from = balance->before.schedule.core[at], to = balance->after.schedule.core[at];
		if (!cores_are_apart(balance->graph, from, to))
			continue;
		from = balance->graph->node_of[from];
		to = balance->graph->node_of[to];
		uint64_t pair = (uint64_t)from * MOST_NODES + to;
		struct transfer *transfer = u64_map_get(&by_pair, pair);
		if (!transfer)
			u64_map_put(&by_pair, pair, transfer = ph_new(struct transfer));
		*transfer = (struct transfer){ from, to, transfer->fragments + 1,
			                       transfer->seconds + seconds_of(balance->graph, at) };
	}
	u64_map_each(slot, &by_pair)
		vec_push(&balance->transfers, *(struct transfer *)slot->value);
	u64_map_free(&by_pair, free);
	vec_sort(&balance->transfers, compare_transfers);
}

static void try_algorithm(struct balance *balance, const struct problem *problem, enum algorithm algorithm,
                          struct schedule *best)
{
	struct proposal proposal = algorithms[algorithm].propose(problem);
	vec_push(&balance->candidates,
	         (struct candidate){ algorithm, proposal.quantum, proposal.schedule.makespan,
	                             proposal.schedule.moved });
	if (schedule_keep_better(best, proposal.schedule)) {
		balance->algorithm = algorithm_name(algorithm);
		balance->kept_original = false;
	}
}

struct balance balance_graph(const struct graph *graph, const struct balance_settings *settings)
{
	assert(graph->order && graph->cores); // it is finished
	struct balance balance = { graph, "original", .kept_original = true,
		                   .before = outcome_of(graph, simulate_original(graph)) };
	uint32_t *urgent_order = graph_urgent_order(graph);
	struct problem problem = { graph, settings, &balance.before.schedule, urgent_order };
	struct schedule best = { 0 };
	if (settings->algorithm == ALGORITHM_AUTO) {
		best = schedule_copy(graph, problem.original);
		for (enum algorithm each = ALGORITHM_AUTO + 1; each < ALGORITHM_COUNT; each++)
			if (!algorithms[each].only_without_needs || !graph->needs.count)
				try_algorithm(&balance, &problem, each, &best);
	} else {
		try_algorithm(&balance, &problem, settings->algorithm, &best);
	}
	free(urgent_order);
	balance.after = outcome_of(graph, best);
	find_bounds(&balance);
	find_transfers(&balance);
	return balance;
}

void balance_free(struct balance *balance)
{
	schedule_free(&balance->before.schedule);
	schedule_free(&balance->after.schedule);
	free(balance->before.loads);
	free(balance->after.loads);
	vec_free(&balance->critical_fragments);
	vec_free(&balance->candidates);
	vec_free(&balance->transfers);
}
