// Iteration k runs if the loop repeats after each earlier one. A linear atom changes its truth at most once
// as k grows, so it is enough to look at iteration 0 and at those changes.
#include "opencl-shim/analyser/trip.h"

#include "opencl-shim/analyser/paths.h"

enum { MOST_ATOMS = 10, MOST_INTERVALS = 512 };

struct substitution {
	uint32_t variable;
	struct form form;
	bool *failed;
};

struct assumption {
	const struct atom *atom;
	struct condition *truth;
};

struct coverage {
	uint32_t counter;
	size_t count;
	struct interval items[MOST_INTERVALS];
};

static struct condition *keep_linear(struct algebra *algebra, const struct atom *atom, const void *context)
{
	const struct trip *trip = context;
	for (unsigned at = 0; at < atom->form.sum->count; at++) {
		uint32_t variable = atom->form.sum->terms[at].variable;
		if (variable != trip->counter && algebra->variables.items[variable].taint.varies & trip->bit)
			return NULL;
	}
	return condition_of(algebra, atom->form);
}

/** Without whatever varies with the iteration in some other way than through the counter. */
static struct condition *linear_part(const struct trip *trip, enum quantifier quantifier)
{
	return condition_rewrite(trip->context.algebra, trip->repeats,
	                         &(struct rewriting){ keep_linear, trip, quantifier });
}

static bool note_coverage(struct path *path, void *context)
{
	struct coverage *coverage = context;
	for (unsigned at = 0; at < path->system.variables && coverage->count < MOST_INTERVALS; at++)
		if (path->variables[at] == coverage->counter) {
			coverage->items[coverage->count++] =
				(struct interval){ path->system.low[at], path->system.high[at] };
			return true;
		}
	return false;
}

wide trip_bound(const struct trip *trip, struct condition *when)
{
	struct algebra *algebra = trip->context.algebra;
	struct coverage coverage;
	coverage.counter = trip->counter;
	coverage.count = 0;
	if (!paths_visit(algebra, condition_and(algebra, when, linear_part(trip, FOR_SOME)), note_coverage,
	                 &coverage))
		return ENDLESS;
	wide bound = 0;
	for (bool has_moved = true; has_moved;) {
		has_moved = false;
		for (const struct interval *one = coverage.items; one < coverage.items + coverage.count;
		     one++)
			if (one->low <= bound && bound <= one->high) {
				bound = one->high + 1;
				has_moved = true;
			}
	}
	return ph_min(bound, ENDLESS);
}

static struct condition *substitute(struct algebra *algebra, const struct atom *atom, const void *context)
{
	const struct substitution *how = context;
	wide factor = form_factor(atom->form, how->variable);
	struct form form = atom->form, variable;
	if (factor && (!form_of_terms(algebra, &(struct term){ how->variable, 1 }, 1, &variable) ||
	               !form_combine(algebra, form, 1, variable, -factor, &form) ||
	               !form_combine(algebra, form, 1, how->form, factor, &form)))
		*how->failed = true;
	return condition_of(algebra, form);
}

static struct condition *in_iteration(const struct trip *trip, struct condition *condition,
                                      struct form iteration, bool *failed)
{
	return condition_rewrite(
		trip->context.algebra, condition,
		&(struct rewriting){ substitute, &(struct substitution){ trip->counter, iteration, failed },
	                             FOR_SOME });
}

static struct condition *assume(struct algebra *algebra, const struct atom *atom, const void *context)
{
	const struct assumption *assumption = context;
	return atom == assumption->atom ? assumption->truth : condition_of(algebra, atom->form);
}

/** Whether the change of this atom can only stop the loop. */
static bool only_stops(const struct trip *trip, struct condition *repeats, const struct atom *atom)
{
	struct algebra *algebra = trip->context.algebra;
	struct condition *cases[2];
	for (int truth = 0; truth < 2; truth++)
		cases[truth] = condition_rewrite(
			algebra, repeats,
			&(struct rewriting){ assume, &(struct assumption){ atom, truth ? always : never },
		                             FOR_SOME });
	bool later = form_factor(atom->form, trip->counter) > 0;
	return condition_without(algebra, cases[later], cases[!later]) == never;
}

/** The first iteration with the atom's later truth. */
static struct form change_of(const struct trip *trip, const struct atom *atom, bool *failed)
{
	struct algebra *algebra = trip->context.algebra;
	wide factor = form_factor(atom->form, trip->counter);
	int sign = factor > 0 ? -1 : 1;
	struct form rest = form_constant(0);
	*failed |= !form_combine(algebra, atom->form, sign, trip->iteration, -sign * factor, &rest) ||
	           !form_divide(algebra, form_plus(rest, -(factor > 0)), wide_abs(factor), &rest);
	return form_plus(rest, 1);
}

/** Lists the iterations at which it may first fail to repeat. */
static size_t find_changes(const struct trip *trip, struct condition *repeats, struct form *changes,
                           bool *is_monotonic, bool *failed)
{
	const struct atom *atoms[MOST_ATOMS];
	size_t count = condition_atoms(trip->context.algebra, repeats, trip->counter, atoms, MOST_ATOMS),
	       found = 0;
	*failed |= count > MOST_ATOMS;
	*is_monotonic = !*failed;
	changes[found++] = form_constant(0);
	for (size_t at = 0; at < count && !*failed; at++) {
		*is_monotonic &= only_stops(trip, repeats, atoms[at]);
		changes[found++] = change_of(trip, atoms[at], failed);
	}
	return found;
}

static struct condition *exceeds(const struct trip *trip, struct form larger, struct form smaller,
                                 bool *failed)
{
	struct form excess = form_constant(0);
	*failed |= !form_combine(trip->context.algebra, larger, 1, smaller, -1, &excess);
	return condition_of(trip->context.algebra, form_plus(excess, -1));
}

static struct condition *running(const struct trip *trip, struct condition *repeats, bool *is_monotonic,
                                 bool *failed)
{
	struct algebra *algebra = trip->context.algebra;
	struct form changes[MOST_ATOMS + 1], before = form_plus(trip->iteration, -1);
	size_t count = find_changes(trip, repeats, changes, is_monotonic, failed);
	if (*is_monotonic)
		return condition_or(algebra, condition_not(algebra, condition_of(algebra, before)),
		                    in_iteration(trip, repeats, before, failed));
	struct condition *runs = always;
	for (const struct form *change = changes; change < changes + count; change++) {
		struct condition *is_past = condition_and(algebra, condition_of(algebra, *change),
		                                          exceeds(trip, trip->iteration, *change, failed));
		runs = condition_without(
			algebra, runs,
			condition_without(algebra, is_past, in_iteration(trip, repeats, *change, failed)));
	}
	return runs;
}

void trip_solve(struct trip *trip)
{
	struct algebra *algebra = trip->context.algebra;
	struct condition *may = linear_part(trip, FOR_SOME), *must = linear_part(trip, FOR_ALL);
	bool failed = false, ignored;
	trip->runs = running(trip, may, &trip->is_monotonic, &failed);
	trip->taint = (struct taint){ 0 };
	if (may == must && !failed)
		return;
	struct condition *surely_runs = running(trip, must, &ignored, &failed);
	if (failed) {
		trip->runs = always;
		surely_runs = condition_not(algebra, condition_of(algebra, form_plus(trip->iteration, -1)));
	}
	trip->is_monotonic = false;
	trip->taint = trip->repeats->taint;
	trip->taint.varies |= trip->context.scope;
	trip->taint.to_concretise |= trip->bit;
	trip->taint.doubts = trip->taint.doubts ?: DOUBT_BUDGET;
	trip->runs = condition_or(algebra, surely_runs,
	                          condition_and(algebra, trip->runs, condition_opaque(algebra, trip->taint)));
}

struct value trip_last(const struct trip *trip)
{
	struct algebra *algebra = trip->context.algebra;
	struct interval all = form_span(trip->iteration);
	struct form changes[MOST_ATOMS + 1];
	bool failed = trip->taint.doubts, ignored;
	size_t count = find_changes(trip, trip->repeats, changes, &ignored, &failed);
	struct condition *ends = condition_without(algebra, trip->runs, trip->repeats), *open = always;
	struct value_builder builder;
	builder_begin(&builder, trip->context);
	for (const struct form *change = changes; change < changes + count && !failed; change++) {
		struct condition *here =
			condition_without(algebra, condition_of(algebra, *change),
		                          condition_of(algebra, form_plus(*change, -all.high - 1)));
		here = condition_and(algebra, condition_and(algebra, open, here),
		                     in_iteration(trip, ends, *change, &failed));
		builder_add(&builder, here, *change, all);
		open = condition_without(algebra, open, here);
	}
	if (failed) {
		builder_begin(&builder, trip->context);
		builder_add_opaque(&builder, always, taint_join(trip->taint, trip->repeats->taint), &all);
	} else {
		builder_add_constant(&builder, open, all.high);
	}
	return builder_finish(&builder);
}
