// A loop is summarised if it can be: its body runs once, with a variable for the iteration's number. If that
// loses something, as when a variable doubles, it is unrolled within a budget.
#include "opencl-shim/analyser/executor.h"
#include "opencl-shim/analyser/paths.h"
#include "opencl-shim/analyser/trip.h"

enum { COUNTER_WIDTH = 64, UNROLLING_STEPS = 300000, MOST_DOUBTFUL_ITERATIONS = 64 };

struct entry {
	struct executor *executor;
	uint32_t index;
	const struct loop *loop;
	struct slice phis;
	struct condition *when;
	struct value *starts; // for each phi of the header
	size_t first_relation;
};

/** What had arrived at a block, or with `phi` at one of its phis. */
struct arrival {
	uint32_t block, phi;
	struct condition *when;
	struct value value;
	struct arrival *next;
};

static struct arrival *save_exits(const struct entry *entry)
{
	struct executor *executor = entry->executor;
	const struct model *model = executor->model;
	struct arrival *saved = NULL;
	slice_each(exit, &model->indices, entry->loop->exits) {
		struct slice phis = model->blocks.items[*exit].phis;
		for (uint32_t at = phis.first; at <= phis.end; at++) {
			struct arrival *next = saved;
			saved = algebra_allocate(&executor->algebra, sizeof(*saved));
			*saved = (struct arrival){ *exit, NO_INDEX, executor->arriving[*exit], .next = next };
			if (at < phis.end)
				saved->value =
					executor->memos[saved->phi = model->indices.items[at]].arriving;
		}
	}
	return saved;
}

static void restore_exits(struct executor *executor, const struct arrival *saved)
{
	for (; saved; saved = saved->next) {
		executor->arriving[saved->block] = saved->when;
		if (saved->phi != NO_INDEX)
			executor->memos[saved->phi].arriving = saved->value;
	}
}

/**
 * Adds a condition to an exit, and no values. With one that nothing meets, the exits together still give back
 * the very condition that the loop was entered with.
 */
static void leave(const struct entry *entry, struct condition *when)
{
	struct executor *executor = entry->executor;
	const struct model *model = executor->model;
	slice_each(exit, &model->indices, entry->loop->exits)
		if (model_loop_holds(model, executor->confined_to, model->blocks.items[*exit].loop)) {
			executor->arriving[*exit] =
				condition_or(&executor->algebra, executor->arriving[*exit], when);
			return;
		}
}

/** Of the header's phis, which branches may have made depend on data. */
static unsigned doubts_of_state(const struct entry *entry)
{
	unsigned doubts = 0;
	slice_each(phi, &entry->executor->model->indices, entry->phis)
		value_each(one, entry->executor->memos[*phi].value)
			doubts |= form_taint(one->form).doubts;
	return doubts & ~DOUBT_BUDGET;
}

static bool unroll(const struct entry *entry, wide bound)
{
	struct executor *executor = entry->executor;
	struct algebra *algebra = &executor->algebra;
	int64_t allowed = ph_min((int64_t)UNROLLING_STEPS * executor->binding->effort,
	                         (algebra->most_steps - algebra->steps) / 3);
	if (executor->loops[entry->index].resists_unrolling || (bound < ENDLESS && bound > allowed))
		return false;
	const struct arrival *saved = save_exits(entry);
	size_t first_relation = executor->relations.count;
	for (uint32_t at = entry->phis.first; at < entry->phis.end; at++)
		executor->memos[executor->model->indices.items[at]].value =
			entry->starts[at - entry->phis.first];
	struct condition *when = entry->when;
	int doubtful = 0;
	for (int64_t done = 0, last_step = algebra->steps + allowed;
	     algebra->steps < last_step && doubtful < MOST_DOUBTFUL_ITERATIONS; done++) {
		struct condition *next = executor_iterate(executor, entry->index, when);
		executor_enter(executor, entry->loop->header);
		if (done == bound || (next != when && !condition_may_hold(algebra, next))) {
			leave(entry, next);
			return true;
		}
		doubtful += next != when && next->taint.doubts && next->taint.varies & loop_bit(entry->index);
		when = next;
	}
	restore_exits(executor, saved);
	executor->relations.count = first_relation;
	executor->loops[entry->index].resists_unrolling = true;
	executor->loops[entry->index].state_doubts = doubts_of_state(entry);
	return false;
}

static struct taint taint_of_state(const struct entry *entry, const struct node *phi)
{
	unsigned doubts = (phi->doubts & DOUBT_DATA) | entry->executor->loops[entry->index].state_doubts;
	return (struct taint){ .to_concretise = ALL_IDS | loop_bit(entry->index), .doubts = doubts };
}

/** Runs the iteration with this number, and returns when the loop repeats. */
static struct condition *run_iteration(const struct entry *entry, struct value number, struct condition *when)
{
	struct executor *executor = entry->executor;
	for (uint32_t at = entry->phis.first; at < entry->phis.end; at++) {
		uint32_t phi = executor->model->indices.items[at];
		const struct node *node = &executor->model->nodes.items[phi];
		struct value_context context = executor_context(executor, entry->index, node->width);
		executor->memos[phi].value =
			node->step == NO_INDEX
				? value_opaque(context, taint_of_state(entry, node))
				: value_advanced(context, entry->starts[at - entry->phis.first], number,
		                                 executor_evaluate(executor, node->step));
	}
	executor->loops[entry->index].is_summarised = true;
	struct condition *repeats = executor_iterate(executor, entry->index, when);
	executor->loops[entry->index].is_summarised = false;
	return repeats;
}

/** Runs all iterations up to `bound` at once, as if each began, and does not follow the exits. */
static struct trip run_all_iterations(const struct entry *entry, wide bound)
{
	struct executor *executor = entry->executor;
	uint64_t bit = loop_bit(entry->index);
	struct trip trip = { executor_context(executor, entry->index, COUNTER_WIDTH), bit,
		             .counter = executor->algebra.variables.count };
	trip.iteration = form_variable(
		&executor->algebra,
		(struct variable){ { 0, bound }, .taint = { .varies = bit, .to_concretise = bit } });
	uint32_t outer = executor->confined_to;
	executor->confined_to = entry->index;
	trip.repeats = run_iteration(entry, value_of_form(trip.context, trip.iteration), always);
	executor->confined_to = outer;
	return trip;
}

static wide find_bound(const struct entry *entry)
{
	struct executor *executor = entry->executor;
	bool was_quiet = executor->ignores_accesses;
	executor->ignores_accesses = executor->is_probing = true;
	struct trip trip = run_all_iterations(entry, ENDLESS);
	executor->ignores_accesses = was_quiet;
	executor->is_probing = false;
	return trip_bound(&trip, entry->when);
}

static bool is_curable(struct taint taint, uint64_t bit)
{
	return taint.doubts && !taint_is_lasting(taint) && taint.to_concretise & bit;
}

static bool gains_by_unrolling(const struct entry *entry, const struct trip *trip)
{
	const struct executor *executor = entry->executor;
	bool gains = is_curable(trip->taint, trip->bit);
	for (size_t at = entry->first_relation; at < executor->relations.count; at++) {
		const struct access_relation *relation = &executor->relations.items[at];
		gains |= is_curable(form_taint(relation->address), trip->bit) ||
		         is_curable(relation->when->taint, trip->bit);
	}
	return gains && !executor->loops[entry->index].resists_unrolling;
}

static void restrict_relations(const struct entry *entry, const struct trip *trip)
{
	struct executor *executor = entry->executor;
	struct algebra *algebra = &executor->algebra;
	for (size_t at = entry->first_relation; at < executor->relations.count; at++) {
		struct condition **when = &executor->relations.items[at].when;
		if (!trip->is_monotonic || condition_without(algebra, *when, trip->repeats) != never)
			*when = condition_and(algebra, *when, trip->runs);
		*when = condition_and(algebra, *when, entry->when);
	}
}

static void follow_exits(const struct entry *entry, const struct trip *trip)
{
	struct executor *executor = entry->executor;
	const struct model *model = executor->model;
	bool is_plain = entry->loop->exits.end - entry->loop->exits.first <= 1,
	     was_quiet = executor->ignores_accesses;
	slice_each(exit, &model->indices, entry->loop->exits)
		is_plain &= model->blocks.items[*exit].phis.first == model->blocks.items[*exit].phis.end;
	executor->ignores_accesses = true;
	leave(entry, is_plain ? entry->when : run_iteration(entry, trip_last(trip), entry->when));
	executor->ignores_accesses = was_quiet;
}

/** While an outer loop's bound is sought, an inner one may leave anywhere, with any values. */
static void skip(const struct entry *entry)
{
	struct executor *executor = entry->executor;
	const struct model *model = executor->model;
	struct algebra *algebra = &executor->algebra;
	struct taint taint = { .varies = executor->loops[entry->index].scope, .doubts = DOUBT_BUDGET };
	struct condition *left = entry->when;
	slice_each(exit, &model->indices, entry->loop->exits) {
		const struct block *block = &model->blocks.items[*exit];
		bool is_last = exit + 1 == model->indices.items + entry->loop->exits.end;
		struct condition *when =
			is_last ? left : condition_and(algebra, left, condition_opaque(algebra, taint));
		left = condition_without(algebra, left, when);
		if (!model_loop_holds(model, executor->confined_to, block->loop))
			continue;
		executor->arriving[*exit] = condition_or(algebra, executor->arriving[*exit], when);
		slice_each(phi, &model->indices, block->phis)
			executor_arrive(executor, *phi, when,
			                value_opaque(executor_context(executor, block->loop,
			                                              model->nodes.items[*phi].width),
			                             taint));
	}
}

static void summarise(const struct entry *entry, wide bound)
{
	struct executor *executor = entry->executor;
	struct trip trip = run_all_iterations(entry, bound);
	trip_solve(&trip);
	size_t first = entry->first_relation, count = executor->relations.count - first;
	if (gains_by_unrolling(entry, &trip) && unroll(entry, bound)) {
		struct access_relation *relations = executor->relations.items;
		executor->relations.count -= count;
		if (count)
			memmove(relations + first, relations + first + count,
			        (executor->relations.count - first) * sizeof(*relations));
		return;
	}
	restrict_relations(entry, &trip);
	follow_exits(entry, &trip);
}

void executor_run_loop(struct executor *executor, uint32_t index)
{
	enum { MOST_PHIS = 256 };
	const struct loop *loop = &executor->model->loops.items[index];
	struct entry entry = { executor,
		               index,
		               loop,
		               executor->model->blocks.items[loop->header].phis,
		               executor->arriving[loop->header],
		               .first_relation = executor->relations.count };
	size_t count = entry.phis.end - entry.phis.first;
	if (count > MOST_PHIS)
		longjmp(executor->algebra.out_of_steps, 1);
	executor->arriving[loop->header] = never;
	if (executor->is_probing) {
		skip(&entry);
		return;
	}
	entry.starts = algebra_allocate(&executor->algebra, count * sizeof(*entry.starts));
	for (size_t at = 0; at < count; at++)
		entry.starts[at] =
			executor->memos[executor->model->indices.items[entry.phis.first + at]].value;
	wide bound = find_bound(&entry);
	if ((!loop->carries_state && bound) || !unroll(&entry, bound))
		summarise(&entry, bound);
}
