// Balancing: properties on seeded random graphs, checked without the simulator, and cases worked by hand.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/balance/balance.h"
#include "analysis/balance/idle.h"

#define SLACK 1e-9

static unsigned short seed[3];

static uint32_t below(uint32_t limit)
{
	return nrand48(seed) % limit;
}

static void add_fragment(struct graph *graph, double seconds, uint32_t node, bool pinned)
{
	char *id = ph_format("%zu", graph->fragments.count);
	vec_push(&graph->fragments, (struct fragment){ id, NULL, seconds, node, .pinned = pinned });
}

static void add_need(struct graph *graph, uint32_t from, uint32_t to, double bytes)
{
	vec_push(&graph->needs, (struct edge){ from, to, bytes });
}

/** Whole and zero times are common, since ties are where schedulers go wrong. */
static double random_seconds(void)
{
	return below(2) ? below(4) : erand48(seed) * 3;
}

static struct graph random_graph(void)
{
	struct graph graph = graph_empty();
	uint32_t count = 1 + below(70), used = 1 + below(6), needs = below(4) * count;
	graph.nodes = used + below(3);
	graph.listing = below(3);
	for (uint32_t nodes = below(2) * graph.nodes; nodes--;)
		vec_push(&graph.core_counts, 1 + below(3));
	graph.bandwidth = below(2) ? 1 : 100;
	graph.latency = below(3) * 0.25;
	graph.comm_cost = below(2) * 0.1;
	for (uint32_t at = 0; at < count; at++)
		add_fragment(&graph, random_seconds(), below(used), !below(6));
	bool backwards = graph.listing == LISTING_FREE && below(2);
	while (needs--) {
		uint32_t a = below(count), b = below(count), low = ph_min(a, b), high = ph_max(a, b);
		if (a != b)
			add_need(&graph, backwards ? high : low, backwards ? low : high, below(4));
	}
	for (uint32_t messages = below(2) * count; messages--;) {
		uint32_t from = below(count), to = below(count);
		vec_push(&graph.messages, (struct edge){ from, to, below(10) });
	}
	assert_null(graph_finish(&graph));
	return graph;
}

static void assert_cores_run_one_at_a_time(const struct graph *graph, const struct schedule *schedule)
{
	for (uint32_t a = 0; a < graph->fragments.count; a++)
		for (uint32_t b = a + 1; b < graph->fragments.count; b++) {
			bool a_first = end_of(graph, schedule, a) <= schedule->start[b];
			bool b_first = end_of(graph, schedule, b) <= schedule->start[a];
			assert_true(schedule->core[a] != schedule->core[b] || a_first ||
			            (b_first && graph->listing != LISTING_FIXED));
		}
}

static void assert_valid(const struct graph *graph, const struct schedule *schedule)
{
	double last = 0;
	for (uint32_t at = 0; at < graph->fragments.count; at++) {
		const struct fragment *fragment = &graph->fragments.items[at];
		assert_true(schedule->core[at] < graph->cores && schedule->start[at] >= 0);
		assert_true(!fragment->pinned || graph->node_of[schedule->core[at]] == fragment->node);
		last = fmax(last, schedule->start[at] + fragment->seconds);
	}
	assert_true(last == schedule->makespan);
	vec_each(need, &graph->needs) {
		bool apart = graph->node_of[schedule->core[need->from]] !=
		             graph->node_of[schedule->core[need->to]];
		double delay = apart ? graph->latency + need->bytes / graph->bandwidth : 0;
		assert_true(schedule->start[need->to] + SLACK >= end_of(graph, schedule, need->from) + delay);
	}
	assert_cores_run_one_at_a_time(graph, schedule);
}

static struct balance balanced(const struct graph *graph, enum algorithm algorithm)
{
	struct balance_settings settings = balance_defaults();
	settings.algorithm = algorithm;
	return balance_graph(graph, &settings);
}

static void assert_transfers_add_up(const struct balance *balance)
{
	size_t moved = 0, listed = 0;
	for (size_t at = 0; at < balance->graph->fragments.count; at++)
		moved += balance->graph->node_of[balance->after.schedule.core[at]] !=
		         balance->graph->fragments.items[at].node;
	vec_each(transfer, &balance->transfers)
		listed += transfer->fragments;
	assert_int_equal(listed, moved);
	assert_int_equal(balance->after.schedule.moved, moved);
}

static void every_plan_is_valid(void **state)
{
	(void)state;
	for (int round = 0; round < 1500; round++) {
		struct graph graph = random_graph();
		struct balance_settings settings = { .algorithm = round % ALGORITHM_COUNT };
		settings.quantum = below(2) ? 0 : 0.01 + erand48(seed) * 10;
		settings.threshold = below(3) * 0.1;
		settings.rounds = 1 + below(4);
		struct balance balance = balance_graph(&graph, &settings);
		assert_valid(&graph, &balance.before.schedule);
		assert_valid(&graph, &balance.after.schedule);
		assert_int_equal(balance.before.schedule.moved, 0);
		assert_true(balance.after.schedule.makespan + SLACK >= balance.lower_bound);
		assert_transfers_add_up(&balance);
		balance_free(&balance);
		graph_free(&graph);
	}
}

static void auto_is_never_worse(void **state)
{
	(void)state;
	int kept = 0, improved = 0;
	for (int round = 0; round < 1500; round++) {
		struct graph graph = random_graph();
		struct balance best = balanced(&graph, ALGORITHM_AUTO);
		double makespan = best.after.schedule.makespan;
		assert_true(best.kept_original
		                    ? makespan == best.before.schedule.makespan && !best.transfers.count
		                    : makespan < best.before.schedule.makespan);
		vec_each(candidate, &best.candidates)
			assert_true(makespan <= candidate->makespan * (1 + 1e-8));
		kept += best.kept_original;
		improved += !best.kept_original;
		balance_free(&best);
		graph_free(&graph);
	}
	assert_true(kept > 100 && improved > 100);
}

struct busy {
	double begin, end;
};

static double first_free_time(const struct busy *busy, size_t count, double ready, double seconds)
{
	for (size_t at = 0; at < count;)
		if (ready < busy[at].end && busy[at].begin < ready + seconds) {
			ready = busy[at].end;
			at = 0;
		} else {
			at++;
		}
	return ready;
}

static void idle_gaps_match_a_plain_search(void **state)
{
	(void)state;
	for (int round = 0; round < 30; round++) {
		struct idle_times idle = { 0 };
		struct busy busy[200];
		for (size_t count = 0; count < ARRAY_LENGTH(busy); count++) {
			double ready = below(1500), seconds = 1 + below(12);
			double start = first_free_time(busy, count, ready, seconds);
			assert_true(idle_find(&idle, ready, seconds) == start);
			assert_true(idle_take(&idle, ready, seconds) == start);
			busy[count] = (struct busy){ start, start + seconds };
		}
		idle_free(&idle);
	}
}

static double makespan_by(const struct graph *graph, enum algorithm algorithm)
{
	struct balance balance = balanced(graph, algorithm);
	double makespan = balance.after.schedule.makespan;
	balance_free(&balance);
	return makespan;
}

static struct graph independent(uint32_t nodes, size_t count, const double *seconds)
{
	struct graph graph = graph_empty();
	graph.nodes = nodes;
	for (size_t at = 0; at < count; at++)
		add_fragment(&graph, seconds[at], 0, false);
	return graph;
}

static void refining_mends_the_worst_case_of_lpt(void **state)
{
	(void)state;
	struct graph graph = independent(2, 5, (double[]){ 2, 3, 2, 3, 2 });
	assert_null(graph_finish(&graph));
	assert_true(makespan_by(&graph, ALGORITHM_LPT) == 7);
	assert_true(makespan_by(&graph, ALGORITHM_REFINE) == 6);
	graph_free(&graph);
}

static void refining_keeps_partners_together(void **state)
{
	(void)state;
	struct graph graph = independent(2, 4, (double[]){ 1, 1, 1, 1 });
	graph.comm_cost = 0.5;
	vec_push(&graph.messages, (struct edge){ 0, 1, 1 });
	vec_push(&graph.messages, (struct edge){ 2, 3, 1 });
	assert_null(graph_finish(&graph));
	assert_true(makespan_by(&graph, ALGORITHM_LPT) == 3);
	assert_true(makespan_by(&graph, ALGORITHM_AUTO) == 2);
	graph_free(&graph);
}

static void heft_fills_a_gap_unless_the_order_is_fixed(void **state)
{
	(void)state;
	for (int fixed = 0; fixed < 2; fixed++) {
		struct graph graph = graph_empty();
		graph.listing = fixed ? LISTING_FIXED : LISTING_FREE;
		add_fragment(&graph, 4, 0, true);
		add_fragment(&graph, 4, 1, true);
		add_fragment(&graph, 3, 1, true);
		add_need(&graph, 0, 1, 0);
		assert_null(graph_finish(&graph));
		assert_true(makespan_by(&graph, ALGORITHM_HEFT) == (fixed ? 11 : 8));
		graph_free(&graph);
	}
}

static size_t moved_by_quanta(const struct graph *graph, double quantum, double threshold)
{
	struct balance_settings settings = { ALGORITHM_QUANTUM, quantum, threshold, 1 };
	struct balance balance = balance_graph(graph, &settings);
	size_t moved = balance.after.schedule.moved;
	balance_free(&balance);
	return moved;
}

static void a_quantum_sees_what_the_totals_hide(void **state)
{
	(void)state;
	// Node 0 works for 4 s, and then node 1 does.
	struct graph graph = graph_empty();
	for (uint32_t at = 0; at < 8; at++)
		add_fragment(&graph, 1, at / 4, false);
	for (uint32_t at = 0; at < 16; at++)
		add_need(&graph, at / 4, 4 + at % 4, 0);
	assert_null(graph_finish(&graph));
	assert_int_equal(moved_by_quanta(&graph, 8, 0.1), 0);
	assert_int_equal(moved_by_quanta(&graph, 4, 0.1), 4);
	assert_int_equal(moved_by_quanta(&graph, 4, 1), 0);
	assert_true(makespan_by(&graph, ALGORITHM_QUANTUM) == 4);
	graph_free(&graph);
}

static void more_rounds_help_and_never_hurt(void **state)
{
	(void)state;
	int helped = 0;
	for (int round = 0; round < 200; round++) {
		struct graph graph = random_graph();
		struct balance once =
			balance_graph(&graph, &(struct balance_settings){ ALGORITHM_QUANTUM, 5, 0, 1 });
		struct balance often =
			balance_graph(&graph, &(struct balance_settings){ ALGORITHM_QUANTUM, 5, 0, 5 });
		assert_true(often.after.schedule.makespan <= once.after.schedule.makespan * (1 + 1e-8));
		helped += often.after.schedule.makespan < once.after.schedule.makespan;
		balance_free(&once);
		balance_free(&often);
		graph_free(&graph);
	}
	assert_true(helped > 20);
}

static int reseed(void **state)
{
	(void)state;
	memcpy(seed, (unsigned short[]){ 1, 2, 3 }, sizeof(seed));
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(every_plan_is_valid, reseed),
		cmocka_unit_test_setup(auto_is_never_worse, reseed),
		cmocka_unit_test_setup(idle_gaps_match_a_plain_search, reseed),
		cmocka_unit_test_setup(more_rounds_help_and_never_hurt, reseed),
		cmocka_unit_test(refining_mends_the_worst_case_of_lpt),
		cmocka_unit_test(refining_keeps_partners_together),
		cmocka_unit_test(heft_fills_a_gap_unless_the_order_is_fixed),
		cmocka_unit_test(a_quantum_sees_what_the_totals_hide),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
