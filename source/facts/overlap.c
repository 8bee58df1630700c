// Whether two touches of one array can meet in different iterations. What a glance cannot settle goes to isl.
#include "source/facts/sets.h"

unsigned comparable_steps(const struct path *a, const struct path *b)
{
	unsigned at = 0;
	while (at < a->count && at < b->count && a->steps[at].kind == b->steps[at].kind &&
	       (!a->steps[at].member || a->steps[at].member->value))
		at++;
	return at;
}

struct pair {
	struct study *study;
	const struct touch *a, *b;
	unsigned first, count; // of the steps that choose the element
};

static bool differ_by_number(const struct study *study, const struct polynomial *a,
                             const struct polynomial *b)
{
	return polynomials_differ_by_number(a, b) && is_invariant(study, *a);
}

bool touches_are_apart(const struct study *study, const struct touch *a, const struct touch *b)
{
	unsigned depth = path_depth(&a->path);
	for (unsigned at = depth ? depth - 1 : 0, count = comparable_steps(&a->path, &b->path); at < count;
	     at++)
		if (differ_by_number(study, &a->subscripts[at], &b->subscripts[at]))
			return true;
	return false;
}

bool subscript_tells_iteration(const struct study *study, struct polynomial subscript)
{
	struct polynomial stride = polynomial_coefficient(subscript, study->driver);
	int64_t number;
	return polynomial_is_number(stride, &number) && number &&
	       is_invariant(study, polynomial_subtract(
					   subscript,
					   polynomial_multiply(stride, polynomial_symbol(study->driver))));
}

static bool keep_to_their_iteration(const struct pair *pair)
{
	for (unsigned at = pair->first; at < pair->count; at++)
		if (polynomials_are_equal(&pair->a->subscripts[at], &pair->b->subscripts[at]) &&
		    subscript_tells_iteration(pair->study, pair->a->subscripts[at]))
			return true;
	return false;
}

static isl_set *both_reached(const struct pair *pair)
{
	return isl_set_intersect(context_set(pair->study, pair->a->context, false),
	                         context_set(pair->study, pair->b->context, true));
}

static isl_set *meetings(const struct pair *pair, enum precision precision)
{
	isl_set *set = both_reached(pair);
	for (unsigned at = pair->first; at < pair->count; at++) {
		struct polynomial difference = polynomial_subtract(
			pair->a->subscripts[at], primed(pair->study, pair->b->subscripts[at]));
		if (precision != PRECISION_PLAIN || !difference.is_unknown)
			set = isl_set_intersect(set, set_zero(pair->study, difference, precision));
	}
	return set;
}

/** Keeps the points where the second touch comes at least `gap` iterations later; or earlier, if negative. */
static isl_set *apart_by(const struct study *study, isl_set *set, int64_t gap)
{
	struct polynomial first = polynomial_symbol(study->driver),
			  lead = polynomial_subtract(primed(study, first), first);
	return isl_set_intersect(
		set, set_at_least_zero(study, polynomial_subtract(gap < 0 ? polynomial_negate(lead) : lead,
	                                                          polynomial_number(llabs(gap)))));
}

static isl_set *in_different_iterations(const struct study *study, isl_set *set)
{
	isl_set *later = apart_by(study, isl_set_copy(set), 1);
	return isl_set_union(later, apart_by(study, set, -1));
}

static bool has_fixed_length(const struct study *study, const struct counter *counter)
{
	vec_each(limit, &counter->limits)
		if (symbol_kinds(study, *limit) & SYMBOL_INVARIANT)
			return false;
	return counter->is_exact;
}

// An inner loop whose length the text does not give may be just short enough to keep the iterations apart.
static isl_set *at_inner_starts(struct study *study, isl_set *set, const struct context *context,
                                bool is_primed)
{
	for (; context != study->body && !context->is_outside; context = context->outer) {
		const struct counter *counter = context->is_loop ? counter_of(study, context->at) : NULL;
		if (!counter || !counter->symbol || has_fixed_length(study, counter))
			continue;
		struct polynomial number =
			polynomial_symbol(counter->symbol | (is_primed ? SYMBOL_PRIMED : 0));
		set = isl_set_intersect(set, counter->starts_at_zero ? set_zero(study, number, PRECISION_SURE)
		                                                     : set_nothing());
	}
	return set;
}

/** As a[i] and a[i + 100]: they meet once the loop is long enough, if their tests let them run. */
static isl_set *plain_meetings(const struct pair *pair)
{
	isl_set *set = at_inner_starts(pair->study, meetings(pair, PRECISION_PLAIN), pair->a->context, false);
	return in_different_iterations(pair->study,
	                               at_inner_starts(pair->study, set, pair->b->context, true));
}

/** As a[i] and a[n - 1]: they meet whatever the invariants are. */
static isl_set *certain_meetings(const struct pair *pair)
{
	struct study *study = pair->study;
	if (!context_is_exact(study, pair->a->context, NULL) ||
	    !context_is_exact(study, pair->b->context, NULL))
		return set_nothing();
	isl_set *set = in_different_iterations(study, meetings(pair, PRECISION_SURE));
	isl_set *meeting = set_without_moving(study, isl_set_copy(set), false);
	isl_set *running = set_without_moving(study, apart_by(study, both_reached(pair), 2), false);
	bool is_certain = set_is_inhabited(running) && isl_set_is_subset(running, meeting) == isl_bool_true;
	isl_set_free(meeting);
	isl_set_free(running);
	return is_certain ? set : isl_set_intersect(set, set_nothing());
}

// A later second touch comes first: for a write and a read, that is the flow.
static int64_t distance_in(const struct study *study, isl_set *set)
{
	int64_t distance = 0;
	for (int sign = 1; !distance && sign >= -1; sign -= 2) {
		isl_set *half = apart_by(study, isl_set_copy(set), sign);
		distance = set_is_inhabited(half)
		                   ? sign * (int64_t)set_least_gap(half, study->driver, sign < 0)
		                   : 0;
		isl_set_free(half);
	}
	isl_set_free(set);
	return distance;
}

static bool is_spelled_out(const struct pair *pair)
{
	const struct touch *a = pair->a, *b = pair->b;
	for (unsigned at = pair->first; at < pair->count; at++)
		if (a->subscripts[at].is_unknown || b->subscripts[at].is_unknown)
			return false;
	return !a->path.is_blurred && !b->path.is_blurred && !a->is_by_argument && !b->is_by_argument &&
	       pair->count == ph_min(a->path.count, b->path.count);
}

/** As a[f(k)][i] and a[f(k)][i + 1]: what is not known may well be the same, and the compiler may know that.
 */
static bool shows_its_motion(const struct pair *pair)
{
	bool moves = false;
	for (unsigned at = pair->first; at < pair->count; at++) {
		struct polynomial a = pair->a->subscripts[at], b = pair->b->subscripts[at];
		if (a.is_unknown != b.is_unknown)
			return false;
		moves |= !a.is_unknown && subscript_tells_iteration(pair->study, a);
	}
	return moves && !pair->a->path.is_blurred && !pair->b->path.is_blurred && !pair->a->is_by_argument &&
	       !pair->b->is_by_argument;
}

static struct overlap solve(const struct pair *pair)
{
	if (!sets_afford(pair->study))
		return (struct overlap){ .kind = OVERLAP_UNKNOWN };
	isl_set *possible = in_different_iterations(pair->study, meetings(pair, PRECISION_COVER));
	bool never_meet = set_is_empty(possible);
	isl_set_free(possible);
	if (never_meet || !(is_spelled_out(pair) || shows_its_motion(pair)))
		return (struct overlap){ .kind = never_meet ? OVERLAP_NONE : OVERLAP_UNKNOWN };
	int64_t distance = distance_in(pair->study, plain_meetings(pair))
	                           ?: distance_in(pair->study, certain_meetings(pair));
	return (struct overlap){ .kind = distance ? OVERLAP_SHIFTED : OVERLAP_UNKNOWN, .distance = distance };
}

uint64_t question_key(const struct study *study, const struct touch *a, const struct touch *b)
{
	uint64_t key = u64_mix(u64_mix((uintptr_t)a->context) ^ (uintptr_t)b->context);
	for (unsigned at = 0, count = comparable_steps(&a->path, &b->path); at < count; at++) {
		struct polynomial difference =
			polynomial_subtract(a->subscripts[at], primed(study, b->subscripts[at]));
		key = polynomial_hash(&difference, key);
	}
	return key;
}

// Unrolled code asks one question many times, with other constants.
static struct overlap compare_elements(const struct pair *pair)
{
	struct study *study = pair->study;
	if (touches_are_apart(study, pair->a, pair->b) || keep_to_their_iteration(pair))
		return (struct overlap){ .kind = OVERLAP_NONE };
	uint64_t key = u64_mix(question_key(study, pair->a, pair->b) +
	                       (pair->first << 2 | is_spelled_out(pair) << 1 | shows_its_motion(pair)));
	struct overlap *known = u64_map_get(&study->overlaps, key);
	if (!known) {
		u64_map_put(&study->overlaps, key, known = keep_new(struct overlap));
		*known = solve(pair);
	}
	return *known;
}

static struct pair pair_of(struct study *study, const struct touch *a, const struct touch *b)
{
	unsigned depth = path_depth(&a->path);
	return (struct pair){ study, a, b, depth ? depth - 1 : 0, comparable_steps(&a->path, &b->path) };
}

/** Subscripts before the last pointer choose a pointer, and two pointers may be equal. True if that settles
 * it. */
static bool compare_pointers(const struct pair *pair, struct overlap *ret)
{
	bool is_same_pointer = true;
	*ret = (struct overlap){ .kind = OVERLAP_UNKNOWN };
	for (unsigned at = 0; at < pair->first; at++) {
		const struct polynomial *a = &pair->a->subscripts[at], *b = &pair->b->subscripts[at];
		if (!is_invariant(pair->study, *a))
			return true;
		if (differ_by_number(pair->study, a, b)) {
			*ret = (struct overlap){ .kind = OVERLAP_NONE, .may_alias = true };
			return true;
		}
		is_same_pointer &= polynomials_are_equal(a, b);
	}
	ret->may_alias = !is_same_pointer;
	return false;
}

struct overlap overlap_of(struct study *study, const struct touch *write, const struct touch *other)
{
	struct pair pair = pair_of(study, write, other);
	struct overlap pointers;
	if (compare_pointers(&pair, &pointers))
		return pointers;
	struct overlap overlap = compare_elements(&pair);
	overlap.may_alias = pointers.may_alias;
	if (overlap.may_alias && overlap.kind == OVERLAP_SHIFTED)
		overlap.kind = OVERLAP_UNKNOWN;
	return overlap;
}

struct overlap overlap_at_a_glance(struct study *study, const struct touch *write, const struct touch *other)
{
	struct pair pair = pair_of(study, write, other);
	struct overlap overlap;
	compare_pointers(&pair, &overlap);
	return overlap;
}

bool touches_may_shift(struct study *study, const struct touch *write, const struct touch *other)
{
	struct pair pair = pair_of(study, write, other);
	return is_spelled_out(&pair) || shows_its_motion(&pair);
}

isl_set *sizes_that_meet(struct study *study, const struct touch *write, const struct touch *other)
{
	struct pair pair = pair_of(study, write, other);
	if (pair.first || !is_spelled_out(&pair) || !sets_afford(study) ||
	    !context_is_exact(study, write->context, NULL) || !context_is_exact(study, other->context, NULL))
		return NULL;
	return set_without_moving(study, in_different_iterations(study, meetings(&pair, PRECISION_COVER)),
	                          false);
}

static isl_set *ahead_by(const struct study *study, isl_set *set, symbol_id column, int sign, int64_t reach)
{
	struct polynomial first = polynomial_symbol(column),
			  lead = polynomial_subtract(first, primed(study, first));
	return isl_set_intersect(
		apart_by(study, set, sign),
		set_at_least_zero(study, polynomial_subtract(sign < 0 ? polynomial_negate(lead) : lead,
	                                                     polynomial_number(reach + 1))));
}

bool may_meet_ahead(struct study *study, const struct touch *a, const struct touch *b, symbol_id column,
                    int64_t reach)
{
	struct pair pair = pair_of(study, a, b);
	if (pair.first)
		return true;
	if (touches_are_apart(study, a, b) || keep_to_their_iteration(&pair))
		return false;
	if (!sets_afford(study))
		return true;
	isl_set *set = meetings(&pair, PRECISION_COVER),
		*later = ahead_by(study, isl_set_copy(set), column, 1, reach);
	set = isl_set_union(later, ahead_by(study, set, column, -1, reach));
	bool may_meet = !set_is_empty(set);
	isl_set_free(set);
	return may_meet;
}

bool may_cross_rows(struct study *study, const struct touch *first, const struct touch *second,
                    const struct crossing *crossing)
{
	struct pair pair = pair_of(study, first, second);
	if (pair.first || !sets_afford(study))
		return true;
	struct polynomial rise = polynomial_subtract(primed(study, crossing->to), crossing->from);
	isl_set *set = isl_set_intersect(
		apart_by(study, meetings(&pair, PRECISION_COVER), crossing->is_later),
		set_at_least_zero(study,
	                          polynomial_subtract(crossing->goes_down ? polynomial_negate(rise) : rise,
	                                              polynomial_number(1))));
	bool may_cross = !set_is_empty(set);
	isl_set_free(set);
	return may_cross;
}

bool touches_never_meet(struct study *study, const struct touch *a, const struct touch *b)
{
	struct pair pair = pair_of(study, a, b);
	if (!paths_may_meet(&a->path, &b->path) || touches_are_apart(study, a, b))
		return true;
	if (pair.first || !sets_afford(study))
		return false;
	isl_set *possible = meetings(&pair, PRECISION_COVER);
	bool never_meet = set_is_empty(possible);
	isl_set_free(possible);
	return never_meet;
}

bool touch_repeats(const struct study *study, const struct touch *touch)
{
	for (unsigned at = 0; at < touch->path.count; at++)
		if (!value_repeats(study, touch->subscripts[at]))
			return false;
	return !touch->path.is_blurred;
}

bool touch_is_fixed(const struct study *study, const struct touch *touch)
{
	for (unsigned at = 0; at < touch->path.count; at++)
		if (!is_invariant(study, touch->subscripts[at]))
			return false;
	return !touch->path.is_blurred;
}

bool touch_covers(const struct touch *write, const struct touch *other)
{
	if (!paths_may_meet(&write->path, &other->path) ||
	    comparable_steps(&write->path, &other->path) < write->path.count)
		return false;
	for (unsigned at = 0; at < write->path.count; at++)
		if (!polynomials_are_equal(&write->subscripts[at], &other->subscripts[at]))
			return false;
	return true;
}
