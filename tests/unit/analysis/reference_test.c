// Compares the analysis with a naive one, which keeps every access and looks for phases afterwards.
// It knows the counts of any stream, and the phases of those with one line and no wide access.
#include "tests/unit/analysis/summary.h"

enum { THREADS = 3 };

/** Successive reads, or writes, of one element. */
struct visit {
	int64_t element;
	uint64_t touches;
	uint64_t others_at_first, others_at_last; // accesses of the other kind so far
};

struct naive_lane {
	VEC(struct visit) visits;
	uint64_t accesses;
};

struct naive_object {
	struct naive_lane lanes[THREADS][2];
	uint64_t touched[2];
	struct phase_totals phases[PHASE_KINDS][2]; // [kind][strict]
};

struct naive {
	struct event_sink sink;
	struct event_site sites[RANDOM_SITES];
	uint64_t element_size;
	uint32_t thread;
	struct naive_object objects[RANDOM_OBJECTS];
};

static void add_phase(struct naive_object *object, bool write, const struct visit *first,
                      const struct visit *last)
{
	int64_t stride = first[1].element - first->element;
	enum phase_kind kind = (write ? PHASE_WRITE_FORWARD : PHASE_READ_FORWARD) + (stride < 0);
	struct phase_totals *totals = &object->phases[kind][first->others_at_last == last->others_at_first];
	for (const struct visit *visit = first; visit <= last; visit++) {
		totals->accesses += visit->touches;
		if (visit > first && visit->element - visit[-1].element != stride)
			stride = 0;
	}
	totals->stride = !totals->repeats++ || totals->stride == (uint64_t)llabs(stride) ? llabs(stride) : 0;
	totals->longest = ph_max(totals->longest, (uint64_t)(last - first + 1));
}

static uint64_t usual_touches(const struct visit *first, const struct visit *last)
{
	uint64_t touches = 0;
	for (const struct visit *visit = first; visit < last; visit++)
		touches += visit->touches;
	return touches / (last - first);
}

static void find_phases(struct naive_object *object, struct naive_lane *lane, bool write)
{
	struct visit *visits = lane->visits.items;
	for (size_t first = 0, last; first + 1 < lane->visits.count; first = last + !visits[last].touches) {
		bool rising = visits[first + 1].element > visits[first].element;
		for (last = first + 1; last + 1 < lane->visits.count; last++)
			if ((visits[last + 1].element > visits[last].element) != rising)
				break;
		if (last - first + 1 < 4)
			continue;
		uint64_t touches = visits[last].touches;
		visits[last].touches = ph_min(touches, usual_touches(&visits[first], &visits[last]));
		add_phase(object, write, &visits[first], &visits[last]);
		visits[last].touches = touches - visits[last].touches;
	}
	vec_free(&lane->visits);
}

static void end_instance(struct naive_object *object)
{
	for (int thread = 0; thread < THREADS; thread++)
		for (int write = 0; write < 2; write++)
			find_phases(object, &object->lanes[thread][write], write);
}

static void add_operation(struct naive *naive, struct naive_object *object, bool write, int64_t element)
{
	struct naive_lane *lane = &object->lanes[naive->thread][write];
	uint64_t others = object->lanes[naive->thread][!write].accesses;
	if (!lane->visits.count || vec_last(&lane->visits).element != element)
		vec_push(&lane->visits, (struct visit){ .element = element, .others_at_first = others });
	vec_last(&lane->visits).touches++;
	vec_last(&lane->visits).others_at_last = others;
	lane->accesses++;
	object->touched[write]++;
}

static void add_access(struct naive *naive, struct access access, uint64_t size)
{
	uint64_t last =
		(access.offset + (size ? size : naive->sites[access.site].size) - 1) / naive->element_size;
	for (uint64_t element = access.offset / naive->element_size; element <= last; element++)
		for (int write = 0; write < 2; write++)
			if (naive->sites[access.site].direction & (write ? DIRECTION_WRITE : DIRECTION_READ))
				add_operation(naive, &naive->objects[access.instance], write,
				              (int64_t)element);
}

static void add_run(struct naive *naive, const struct event_run *run)
{
	for (uint64_t iteration = 0; iteration < run->iterations; iteration++)
		for (const struct run_column *column = run->columns;
		     column < run->columns + run->column_count; column++)
			add_access(naive,
			           (struct access){ column->instance, column->site,
			                            run_column_offset(column, iteration) },
			           0);
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	struct naive *naive = (struct naive *)sink;
	if (event->kind == EVENT_SITE)
		naive->sites[event->site.id] = event->site;
	if (event->kind == EVENT_OBJECT)
		naive->element_size = event->object.element_size;
	if (event->kind == EVENT_THREAD)
		naive->thread = event->thread;
	if (event->kind == EVENT_DEATH)
		end_instance(&naive->objects[event->dead_instance]);
	if (event->kind == EVENT_RANGE)
		add_access(naive, event->range.access, event->range.size);
	for (int write = 0; event->kind == EVENT_COUNT && write < 2; write++)
		if (naive->sites[event->count.site].direction & (write ? DIRECTION_WRITE : DIRECTION_READ))
			naive->objects[event->count.instance].touched[write] += event->count.accesses;
	if (event->kind == EVENT_RUN)
		add_run(naive, &event->run);
	for (uint32_t at = 0; event->kind == EVENT_ACCESSES && at < event->accesses.count; at++)
		add_access(naive, event->accesses.items[at], 0);
	for (uint32_t at = 0; event->kind == EVENT_END && at < RANDOM_OBJECTS; at++)
		end_instance(&naive->objects[at]);
	return NULL;
}

static void compare_object(const struct object_finding *object, const struct naive_object *naive, bool simple)
{
	assert_int_equal(object->reads, naive->touched[0]);
	assert_int_equal(object->writes, naive->touched[1]);
	struct phase_totals phases[PHASE_KINDS][2] = { 0 };
	uint64_t in_phases = 0;
	vec_each(phase, &object->phases) {
		phases[phase->kind][phase->strict] = phase->all;
		in_phases += phase_is_linear(phase->kind) ? phase->all.accesses : 0;
		assert_true(phase->all.accesses >= 4 * phase->all.repeats);
	}
	assert_true(in_phases <= object_accesses(object));
	if (simple)
		assert_memory_equal(phases, naive->phases, sizeof(phases));
}

static void compare_programs(bool simple)
{
	enum { SEEDS = 3000 };
	unsigned all_together = 0;
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct naive naive = { .sink = { accept_event } };
		struct analysis *analysis = analysis_create();
		emit_random_program(&naive.sink, seed, simple);
		emit_random_program(analysis_sink(analysis), seed, simple);
		uint64_t accesses = 0;
		for (int at = 0; at < RANDOM_OBJECTS; at++)
			accesses += naive.objects[at].touched[0] + naive.objects[at].touched[1];
		assert_int_equal(analysis_access_count(analysis), accesses);
		bool is_together = true; // the naive model follows no site apart
		for (uint32_t site = 0; site < RANDOM_SITES; site++)
			is_together &= analysis_apartness(analysis, site) == APART_NOT;
		all_together += is_together;
		const struct findings *findings = analysis_finish(analysis);
		vec_each(object, &findings->objects)
			compare_object(object, &naive.objects[object->about.id], simple && is_together);
		analysis_destroy(analysis);
	}
	assert_in_range(all_together, SEEDS / 2, SEEDS - 1);
}

static void phases_match(void **state)
{
	(void)state;
	compare_programs(true);
}

static void counts_match_with_wide_accesses(void **state)
{
	(void)state;
	compare_programs(false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(phases_match),
		cmocka_unit_test(counts_match_with_wide_accesses),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
