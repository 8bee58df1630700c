// The loops and tests around a place, as conditions on the symbols.
#include "source/facts/sets.h"

struct context *context_new(struct context *outer, struct context context)
{
	context.outer = outer;
	context.depth = outer ? outer->depth + 1 : 0;
	context.is_guarded = (outer && outer->is_guarded) || (!context.is_loop && !context.is_outside);
	return keep(ph_memdup(&context, sizeof(context)));
}

bool is_guarded(struct expression at)
{
	for (; at.node; at.node = at.node->parent) {
		const struct context *context = u64_map_get(&at.frame->contexts, (uintptr_t)at.node);
		if (context)
			return context->is_guarded;
	}
	return false;
}

enum binary opposite_comparison(enum binary op)
{
	static const enum binary opposite[] = {
		[OP_LESS] = OP_AT_LEAST, [OP_GREATER] = OP_AT_MOST, [OP_AT_MOST] = OP_GREATER,
		[OP_AT_LEAST] = OP_LESS, [OP_EQUAL] = OP_UNEQUAL,   [OP_UNEQUAL] = OP_EQUAL
	};
	return opposite[op];
}

struct reading {
	struct study *study;
	struct context *context;
	bool is_primed;
};

static struct polynomial noted(const struct reading *reading, struct polynomial value)
{
	reading->context->is_exact &= is_affine(reading->study, value);
	reading->context->repeats &= value_repeats(reading->study, value);
	return reading->is_primed ? primed(reading->study, value) : value;
}

static isl_set *set_above_zero(const struct study *study, struct polynomial value)
{
	return set_at_least_zero(study, polynomial_subtract(value, polynomial_number(1)));
}

static isl_set *comparison_set(const struct reading *reading, enum binary op, struct polynomial excess)
{
	const struct study *study = reading->study;
	excess = noted(reading, excess);
	struct polynomial lack = polynomial_negate(excess);
	if (op == OP_EQUAL)
		return isl_set_intersect(set_at_least_zero(study, excess), set_at_least_zero(study, lack));
	if (op == OP_UNEQUAL)
		return isl_set_union(set_above_zero(study, excess), set_above_zero(study, lack));
	return (op == OP_LESS || op == OP_GREATER ? set_above_zero : set_at_least_zero)(
		study, op == OP_LESS || op == OP_AT_MOST ? lack : excess);
}

// An unsigned comparison is a common way to test for a negative number.
static struct polynomial compared_value(struct study *study, struct expression operand)
{
	const struct type *type = &operand.node->type;
	if (type->class < TYPE_BOOL || type->class > TYPE_ENUM)
		return POLYNOMIAL_UNKNOWN;
	struct polynomial value = value_of(study, operand);
	return type->is_signed || value_cannot_wrap(operand.node, value) ? value : POLYNOMIAL_UNKNOWN;
}

static isl_set *test_set(const struct reading *reading, struct expression test, bool is_negated)
{
	const struct node *node = test.node;
	if ((node->kind == NODE_CAST && node->type.class == TYPE_BOOL) ||
	    (node->kind == NODE_UNARY && node->op == OP_NOT))
		return test_set(reading, kid_of(test, 0), is_negated != (node->kind == NODE_UNARY));
	if (node->kind == NODE_BINARY && (node->op == OP_ALL || node->op == OP_ANY))
		return ((node->op == OP_ALL) != is_negated ? isl_set_intersect : isl_set_union)(
			test_set(reading, kid_of(test, 0), is_negated),
			test_set(reading, kid_of(test, 1), is_negated));
	struct polynomial excess = POLYNOMIAL_UNKNOWN;
	if (node->kind == NODE_BINARY && node->op >= OP_LESS && node->op <= OP_UNEQUAL)
		excess = polynomial_subtract(compared_value(reading->study, kid_of(test, 0)),
		                             compared_value(reading->study, kid_of(test, 1)));
	if (!excess.is_unknown)
		return comparison_set(
			reading, is_negated ? opposite_comparison(node->op) : (enum binary)node->op, excess);
	return comparison_set(reading, is_negated ? OP_EQUAL : OP_UNEQUAL, value_of(reading->study, test));
}

static isl_set *loop_set(const struct reading *reading)
{
	struct context *context = reading->context;
	const struct counter *counter = counter_of(reading->study, context->at);
	isl_set *set = set_everything();
	context->counter = counter->symbol;
	context->is_exact &= counter->is_exact && !context->is_left_early;
	context->repeats &= context->is_exact;
	vec_each(limit, &counter->limits)
		set = isl_set_intersect(set, set_at_least_zero(reading->study, noted(reading, *limit)));
	return set;
}

static isl_set *own_set(struct study *study, struct context *context, bool is_primed)
{
	struct reading reading = { study, context, is_primed };
	context->is_exact = context->repeats = context->at.node != NULL;
	if (!context->at.node)
		return set_everything();
	return context->is_loop ? loop_set(&reading) : test_set(&reading, context->at, context->is_negated);
}

isl_set *context_set(struct study *study, struct context *context, bool is_primed)
{
	enum { MOST_PIECES = 8 };
	if (!context)
		return set_everything();
	if (!context->sets[is_primed]) {
		isl_set *outer = context_set(study, context->outer, is_primed);
		isl_set *set = isl_set_coalesce(
			isl_set_intersect(isl_set_copy(outer), own_set(study, context, is_primed)));
		bool is_usable = set && isl_set_n_basic_set(set) <= MOST_PIECES;
		context->is_exact &= is_usable;
		context->sets[is_primed] = is_usable ? set : outer;
		isl_set_free(is_usable ? outer : set);
	}
	return isl_set_copy(context->sets[is_primed]);
}

static void context_read(struct study *study, struct context *context)
{
	isl_set_free(context_set(study, context, false));
}

bool context_is_exact(struct study *study, struct context *context, const struct context *limit)
{
	context_read(study, context);
	for (; context != limit && !context->is_outside; context = context->outer)
		if (!context->is_exact)
			return false;
	return true;
}

bool context_repeats(struct study *study, struct context *context)
{
	context_read(study, context);
	for (; context != study->body; context = context->outer)
		if (!context || !context->repeats)
			return false;
	return true;
}

struct context *context_in_common(struct context *a, struct context *b)
{
	while (a != b)
		*(a->depth > b->depth ? &a : &b) = (a->depth > b->depth ? a : b)->outer;
	return a;
}
