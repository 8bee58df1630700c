// Whether two touches of one array can meet in different iterations, one dimension at a time.
#include "source/facts/study.h"

enum { MOST_DEFINITIONS = 8 };

struct prover {
	const struct study *study;
	polynomial_list facts; // none is negative
};

enum meeting {
	MEETING_NEVER, // or only within one iteration
	MEETING_AT_DISTANCE,
	MEETING_ALWAYS,
	MEETING_UNKNOWN,
};

static const struct symbol *symbol_at(const struct study *study, symbol_id id)
{
	return &study->symbols.items[id - 1];
}

// A symbol's range holds only earlier symbols, so the last is the one to replace first.
static symbol_id last_symbol(const struct study *study, struct polynomial value, unsigned kinds)
{
	symbol_id last = 0;
	for (const struct term *term = value.terms; term < value.terms + value.count; term++)
		for (unsigned at = 0; at < MOST_FACTORS && term->factors[at]; at++)
			if (symbol_at(study, term->factors[at])->kind & kinds)
				last = ph_max(last, term->factors[at]);
	return last;
}

static bool is_at_least(struct polynomial a, struct polynomial b)
{
	int64_t difference;
	return polynomial_is_number(polynomial_subtract(a, b), &difference) && difference >= 0;
}

static bool symbol_is_positive(const struct prover *prover, symbol_id id)
{
	struct polynomial less_one = polynomial_subtract(polynomial_symbol(id), polynomial_number(1));
	vec_each(fact, &prover->facts)
		if (is_at_least(less_one, *fact))
			return true;
	return false;
}

static bool is_nonnegative(const struct prover *prover, struct polynomial value)
{
	vec_each(fact, &prover->facts)
		if (is_at_least(value, *fact))
			return true;
	int64_t least = 0;
	for (const struct term *term = value.terms; term < value.terms + value.count; term++) {
		for (unsigned at = 0; at < MOST_FACTORS && term->factors[at]; at++)
			if (term->coefficient < 0 || !symbol_is_positive(prover, term->factors[at]))
				return false;
		least += term->coefficient;
	}
	return !value.is_unknown && least >= 0;
}

static struct polynomial magnitude(const struct prover *prover, struct polynomial value)
{
	if (is_nonnegative(prover, value))
		return value;
	value = polynomial_negate(value);
	return is_nonnegative(prover, value) ? value : POLYNOMIAL_UNKNOWN;
}

// The greatest that it can be over the ranges of its symbols of those kinds.
static struct polynomial highest(const struct prover *prover, struct polynomial value, unsigned kinds)
{
	for (symbol_id id; !value.is_unknown && (id = last_symbol(prover->study, value, kinds));) {
		const struct symbol *symbol = symbol_at(prover->study, id);
		struct polynomial factor = polynomial_coefficient(value, id);
		if (magnitude(prover, factor).is_unknown)
			return POLYNOMIAL_UNKNOWN;
		struct polynomial end = is_nonnegative(prover, factor) ? symbol->high : symbol->low;
		value = polynomial_add(
			value, polynomial_multiply(factor, polynomial_subtract(end, polynomial_symbol(id))));
	}
	return value;
}

// Whether a - b < limit in any two iterations.
static bool exceeds_by_less(const struct prover *prover, struct polynomial a, struct polynomial b,
                            struct polynomial limit)
{
	const unsigned moving = SYMBOL_INNER | SYMBOL_DRIVER;
	struct polynomial most =
		polynomial_add(highest(prover, a, moving), highest(prover, polynomial_negate(b), moving));
	return is_nonnegative(prover, polynomial_subtract(limit, polynomial_add(most, polynomial_number(1))));
}

static bool are_closer_than(const struct prover *prover, struct polynomial a, struct polynomial b,
                            struct polynomial limit)
{
	return exceeds_by_less(prover, a, b, limit) && exceeds_by_less(prover, b, a, limit);
}

// Each iteration keeps to a window that is no wider than the stride, as in a[i * n + j] or a tile.
static bool keep_to_windows(const struct prover *prover, struct polynomial a, struct polynomial b,
                            struct polynomial shape)
{
	symbol_id driver = last_symbol(prover->study, shape, SYMBOL_DRIVER);
	if (!driver)
		return false;
	struct polynomial factor = polynomial_coefficient(shape, driver);
	struct polynomial base = polynomial_multiply(factor, polynomial_symbol(driver));
	struct polynomial stride =
		magnitude(prover, polynomial_multiply(factor, symbol_at(prover->study, driver)->step));
	return is_invariant(prover->study, factor) &&
	       are_closer_than(prover, polynomial_subtract(a, base), polynomial_subtract(b, base), stride);
}

static bool never_meet(const struct prover *prover, struct polynomial a, struct polynomial b);

// As in a[j * n + i]: the remainders differ.
static bool keep_to_columns(const struct prover *prover, struct polynomial a, struct polynomial b)
{
	for (const struct term *term = a.terms; term < a.terms + a.count; term++) {
		struct polynomial whole = { .count = 1, .terms = { *term } };
		symbol_id inner = last_symbol(prover->study, whole, SYMBOL_INNER);
		struct polynomial row =
			inner ? magnitude(prover, polynomial_coefficient(whole, inner)) : POLYNOMIAL_UNKNOWN;
		if (!is_invariant(prover->study, row))
			continue;
		struct polynomial rest_a = polynomial_modulo(a, row.terms),
				  rest_b = polynomial_modulo(b, row.terms);
		if (are_closer_than(prover, rest_a, rest_b, row) && never_meet(prover, rest_a, rest_b))
			return true;
	}
	return false;
}

static bool never_meet(const struct prover *prover, struct polynomial a, struct polynomial b)
{
	struct polynomial zero = { 0 };
	return exceeds_by_less(prover, a, b, zero) || exceeds_by_less(prover, b, a, zero) ||
	       keep_to_windows(prover, a, b, a) ||
	       keep_to_windows(prover, a, b, highest(prover, a, SYMBOL_INNER)) ||
	       keep_to_columns(prover, a, b);
}

static bool repeats(const struct study *study, struct polynomial value)
{
	if (symbol_kinds(study, value) & SYMBOL_DRIVER)
		return false;
	for (const struct term *term = value.terms; term < value.terms + value.count; term++)
		for (unsigned at = 0; at < MOST_FACTORS && term->factors[at]; at++) {
			const struct symbol *symbol = symbol_at(study, term->factors[at]);
			if (!repeats(study, symbol->low) || !repeats(study, symbol->high) ||
			    !repeats(study, symbol->step))
				return false;
		}
	return true;
}

/** As a[i] and a[0]. A compiler may peel that iteration off, and keep its result in a register. */
static bool meets_at_an_end(const struct study *study, struct polynomial moving, struct polynomial still)
{
	symbol_id driver = last_symbol(study, moving, SYMBOL_DRIVER);
	int64_t step;
	if (!driver || !repeats(study, still) || !polynomial_is_number(symbol_at(study, driver)->step, &step))
		return false;
	struct polynomial factor = polynomial_coefficient(moving, driver);
	for (int is_high = 0; is_high < 2; is_high++) {
		struct polynomial end =
			is_high ? symbol_at(study, driver)->high : symbol_at(study, driver)->low;
		struct polynomial move =
			polynomial_multiply(factor, polynomial_subtract(end, polynomial_symbol(driver)));
		if ((llabs(step) == 1 || is_high == (step < 0)) &&
		    polynomial_is_zero(polynomial_subtract(polynomial_add(moving, move), still)))
			return true;
	}
	return false;
}

static enum meeting meeting_of(const struct prover *prover, struct polynomial a, struct polynomial b,
                               int64_t *distance)
{
	const struct study *study = prover->study;
	if (a.is_unknown || b.is_unknown)
		return MEETING_UNKNOWN;
	if (never_meet(prover, a, b))
		return MEETING_NEVER;
	// The sign keeps a[i][0] and a[0][i], which meet only within one iteration, from agreeing.
	if ((*distance = meets_at_an_end(study, a, b) - meets_at_an_end(study, b, a)))
		return MEETING_AT_DISTANCE;
	struct polynomial difference = polynomial_subtract(a, b);
	int64_t gap, steady;
	if (repeats(study, a))
		return polynomial_is_number(difference, &gap) ? MEETING_ALWAYS : MEETING_UNKNOWN;
	symbol_id driver = last_symbol(study, a, SYMBOL_DRIVER);
	if (!driver)
		return MEETING_UNKNOWN;
	struct polynomial factor = polynomial_coefficient(a, driver);
	struct polynomial stride = polynomial_multiply(factor, symbol_at(study, driver)->step);
	struct polynomial rest =
		polynomial_subtract(a, polynomial_multiply(factor, polynomial_symbol(driver)));
	if (!is_invariant(study, stride) || !is_invariant(study, difference) || !repeats(study, rest) ||
	    !stride.count)
		return MEETING_UNKNOWN;
	if (is_invariant(study, rest) && polynomial_is_number(stride, &steady) &&
	    polynomial_is_number(difference, &gap) && gap % steady)
		return MEETING_NEVER;
	for (unsigned at = 0; at < difference.count; at++) {
		*distance = difference.terms[at].coefficient / stride.terms[stride.count - 1].coefficient;
		struct polynomial left = polynomial_subtract(
			difference, polynomial_multiply(stride, polynomial_number(*distance)));
		if (*distance && polynomial_is_zero(left))
			return MEETING_AT_DISTANCE;
	}
	return MEETING_UNKNOWN;
}

// From where on the two paths no longer say which part is meant.
static unsigned comparable_steps(const struct path *a, const struct path *b)
{
	unsigned at = 0;
	while (at < a->count && at < b->count && a->steps[at].kind == b->steps[at].kind &&
	       (!a->steps[at].member || a->steps[at].member->value))
		at++;
	return at;
}

static struct overlap compare_elements(const struct prover *prover, const struct touch *a,
                                       const struct touch *b, unsigned first)
{
	unsigned count = comparable_steps(&a->path, &b->path);
	bool is_sure = !a->path.is_blurred && !b->path.is_blurred && !a->is_by_argument &&
	               !b->is_by_argument && count == ph_min(a->path.count, b->path.count);
	int64_t shift = 0, distance = 0;
	for (unsigned at = first; at < count; at++) {
		enum meeting meeting = meeting_of(prover, a->subscripts[at], b->subscripts[at], &distance);
		if (meeting == MEETING_NEVER)
			return (struct overlap){ .kind = OVERLAP_NONE };
		is_sure &= meeting != MEETING_UNKNOWN &&
		           (meeting != MEETING_AT_DISTANCE || !shift || shift == distance);
		shift = meeting == MEETING_AT_DISTANCE ? distance : shift;
	}
	return (struct overlap){ .kind = is_sure && shift ? OVERLAP_SHIFTED : OVERLAP_UNKNOWN,
		                 .distance = shift };
}

// A touch is in many pairs, so its facts are worked out once.
static void gather_facts(struct study *study, const struct touch *touch, polynomial_list *facts)
{
	polynomial_list *known = u64_map_get(&study->facts, (uintptr_t)touch);
	if (!known) {
		u64_map_put(&study->facts, (uintptr_t)touch, known = keep_new(polynomial_list));
		add_facts(study, touch->at, known);
		vec_each(fact, known)
			*fact = highest(&(struct prover){ .study = study }, *fact,
			                SYMBOL_INNER | SYMBOL_DRIVER);
	}
	int64_t number;
	vec_each(fact, known)
		if (is_invariant(study, *fact) && !polynomial_is_number(*fact, &number))
			vec_push(facts, *fact);
}

struct overlap overlap_of(struct study *study, const struct touch *write, const struct touch *other)
{
	// Subscripts before the last pointer choose a pointer, and two pointers may be equal.
	unsigned depth = path_depth(&write->path), first = depth ? depth - 1 : 0;
	bool is_same_pointer = true;
	for (unsigned at = 0; at < first; at++) {
		int64_t gap;
		bool is_known = polynomial_is_number(
			polynomial_subtract(write->subscripts[at], other->subscripts[at]), &gap);
		if (!is_invariant(study, write->subscripts[at]))
			return (struct overlap){ .kind = OVERLAP_UNKNOWN };
		if (is_known && gap)
			return (struct overlap){ .kind = OVERLAP_NONE, .may_alias = true };
		is_same_pointer &= is_known;
	}
	struct prover prover = { .study = study };
	gather_facts(study, write, &prover.facts);
	gather_facts(study, other, &prover.facts);
	struct overlap overlap = compare_elements(&prover, write, other, first);
	vec_free(&prover.facts);
	overlap.may_alias = !is_same_pointer;
	if (!is_same_pointer && overlap.kind == OVERLAP_SHIFTED)
		overlap.kind = OVERLAP_UNKNOWN;
	return overlap;
}

bool touch_repeats(const struct study *study, const struct touch *touch)
{
	for (unsigned at = 0; at < touch->path.count; at++)
		if (!repeats(study, touch->subscripts[at]))
			return false;
	return !touch->path.is_blurred;
}

static bool moves_by_less(const struct study *study, struct polynomial value, int64_t limit)
{
	symbol_id driver = value.is_unknown ? 0 : last_symbol(study, value, SYMBOL_DRIVER);
	if (!driver)
		return false;
	struct polynomial factor = polynomial_coefficient(value, driver);
	int64_t stride;
	return polynomial_is_number(polynomial_multiply(factor, symbol_at(study, driver)->step), &stride) &&
	       stride > -limit && stride < limit &&
	       repeats(study,
	               polynomial_subtract(value, polynomial_multiply(factor, polynomial_symbol(driver))));
}

/** How many neighbours give one result, as in `i / 4`, `i >> 2`, `i & ~3` and `i | 3`. */
static int64_t merged_by(enum binary op, int64_t operand)
{
	int64_t kept = op == OP_OR ? ~operand : operand;
	if (op == OP_AND || op == OP_OR)
		return kept == INT64_MIN ? 0 : kept & -kept;
	return operand <= 0      ? 0
	       : op == OP_DIVIDE ? operand
	       : op == OP_RIGHT  ? INT64_C(1) << ph_min(operand, 62)
	                         : 0;
}

static bool is_quotient_of_counter(struct study *study, struct expression at, unsigned depth)
{
	bool has_moved;
	at.node = node_without_casts(at.node);
	if (at.node->kind == NODE_VARIABLE && depth < MOST_DEFINITIONS) {
		at = definition_of(study, at, &has_moved);
		return at.node && is_quotient_of_counter(study, at, depth + 1);
	}
	if (at.node->kind != NODE_BINARY || at.node->type.class != TYPE_INTEGER)
		return false;
	struct expression left = { kid(at.node, 0), at.frame }, right = { kid(at.node, 1), at.frame };
	int64_t by;
	if (polynomial_is_number(value_of(study, right), &by) &&
	    moves_by_less(study, value_of(study, left), merged_by(at.node->op, by)))
		return true;
	return (repeats(study, value_of(study, right)) && is_quotient_of_counter(study, left, depth)) ||
	       (repeats(study, value_of(study, left)) && is_quotient_of_counter(study, right, depth));
}

bool touch_meets_neighbour(struct study *study, const struct touch *touch)
{
	unsigned quotients = 0;
	for (unsigned at = 0; at < touch->path.count; at++) {
		const struct step *step = &touch->path.steps[at];
		if (repeats(study, touch->subscripts[at]))
			continue;
		if (step->is_unknown)
			return false;
		for (const struct addend *addend = step->addends; addend < step->addends + step->addend_count;
		     addend++) {
			if (repeats(study, value_of(study, addend->value)))
				continue;
			if (!is_quotient_of_counter(study, addend->value, 0))
				return false;
			quotients++;
		}
	}
	return quotients == 1 && !touch->path.is_blurred && !touch->is_by_argument;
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
		if (!polynomial_is_zero(polynomial_subtract(write->subscripts[at], other->subscripts[at])))
			return false;
	return true;
}
