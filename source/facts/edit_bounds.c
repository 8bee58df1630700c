// The values that an integer expression may have, from its constants, types and the loops around it.
#include "source/facts/edit.h"

enum { MOST_DEPTH = 8, LARGEST_SIZE_BITS = 62 };

struct bounds bounds_of_type(const struct type *type)
{
	unsigned bits = type->size && type->size < sizeof(long) ? 8 * type->size : 8 * sizeof(long);
	__int128 values = (__int128)1 << bits;
	return type->is_signed ? (struct bounds){ -values / 2, values / 2 - 1 }
	                       : (struct bounds){ 0, values - 1 };
}

static bool cannot_wrap(const struct node *place, const struct type *type)
{
	return type->is_signed && type->size >= sizeof(int) && !place->function->unit->signed_wraps;
}

static struct bounds within(struct bounds bounds, const struct type *type, bool may_wrap)
{
	struct bounds all = bounds_of_type(type),
		      both = { ph_max(bounds.low, all.low), ph_min(bounds.high, all.high) };
	return both.low > both.high || (may_wrap && (both.low != bounds.low || both.high != bounds.high))
	               ? all
	               : both;
}

static struct bounds bounds_at(const struct node *node, unsigned depth);

const struct node *loop_counting(const struct node *use)
{
	for (const struct node *inner = use; inner->parent; inner = inner->parent) {
		const struct node *loop = inner->parent;
		if (loop->kind != NODE_LOOP || kid(loop, LOOP_BODY) != inner)
			continue;
		struct header header = header_of(loop);
		if (header.counter == use->variable)
			return header.flaw || header_counter_change(loop, &header) ? NULL : loop;
	}
	return NULL;
}

static struct bounds bounds_of_counter(const struct node *loop, unsigned depth)
{
	struct header header = header_of(loop);
	const struct type *type = &header.counter->type;
	struct bounds start = bounds_at(header.start, depth), bound = bounds_at(header.bound, depth);
	bool is_by_one = node_is_integer(header.step.amount, 1);
	if (header.step.amount->kind != NODE_INTEGER ||
	    !(cannot_wrap(loop, type) || (is_by_one && header.comparison != OP_UNEQUAL)))
		return bounds_of_type(type);
	int short_by = header.comparison != OP_AT_MOST && header.comparison != OP_AT_LEAST;
	return within(header.counts_down ? (struct bounds){ bound.low + short_by, start.high }
	                                 : (struct bounds){ start.low, bound.high - short_by },
	              type, false);
}

static struct bounds bounds_of_variable(const struct node *use, unsigned depth)
{
	const struct variable *variable = use->variable;
	const struct node *loop = loop_counting(use), *declaration = variable->declaration;
	if (loop)
		return bounds_of_counter(loop, depth);
	bool is_fixed = declaration && declaration->kids.count && !variable->type.is_volatile;
	vec_each(other, &variable->uses)
		is_fixed = is_fixed && !use_may_change(*other);
	return is_fixed ? within(bounds_at(kid(declaration, 0), depth), &use->type, true)
	                : bounds_of_type(&use->type);
}

static struct bounds bounds_of_operation(const struct node *node, unsigned depth)
{
	struct bounds a = bounds_at(kid(node, 0), depth), b = bounds_at(kid(node, 1), depth),
		      all = bounds_of_type(&node->type);
	bool are_natural = a.low >= 0 && b.low >= 0 && a.high <= INT64_MAX && b.high <= INT64_MAX;
	switch (node->op) {
	case OP_ADD:
		return (struct bounds){ a.low + b.low, a.high + b.high };
	case OP_SUBTRACT:
		return (struct bounds){ a.low - b.high, a.high - b.low };
	case OP_MULTIPLY:
		return are_natural ? (struct bounds){ a.low * b.low, a.high * b.high } : all;
	case OP_DIVIDE:
		return b.low > 0 && b.low == b.high ? (struct bounds){ a.low / b.low, a.high / b.low } : all;
	case OP_LEFT:
		return are_natural && b.low == b.high && b.low < LARGEST_SIZE_BITS
		               ? (struct bounds){ a.low << b.low, a.high << b.low }
		               : all;
	case OP_AND:
		return b.low >= 0 ? (struct bounds){ 0, b.high } : all;
	case OP_REMAINDER:
		if (b.low > 0)
			return (struct bounds){ ph_max(ph_min(a.low, 0), 1 - b.high),
				                ph_min(ph_max(a.high, 0), b.high - 1) };
		// fall through
	case OP_RIGHT:
		return are_natural ? (struct bounds){ 0, a.high } : all;
	default:
		return all;
	}
}

static struct bounds bounds_at(const struct node *node, unsigned depth)
{
	const struct type *type = &node->type;
	if (node->kind == NODE_INTEGER) {
		__int128 value = type->is_signed ? (__int128)node->value : (__int128)(uint64_t)node->value;
		return (struct bounds){ value, value };
	}
	if (++depth > MOST_DEPTH || type->class != TYPE_INTEGER)
		return bounds_of_type(type);
	if (node->kind == NODE_VARIABLE)
		return bounds_of_variable(node, depth);
	if (node->kind == NODE_MEMBER && node->value < 0) // a container's size
		return within((struct bounds){ 0, (__int128)1 << LARGEST_SIZE_BITS }, type, false);
	if (node->kind == NODE_CAST && kid(node, 0)->type.class == TYPE_INTEGER)
		return within(bounds_at(kid(node, 0), depth), type, true);
	if (node->kind == NODE_BINARY && kid(node, 0)->type.class == TYPE_INTEGER &&
	    kid(node, 1)->type.class == TYPE_INTEGER)
		return within(bounds_of_operation(node, depth), type, !cannot_wrap(node, type));
	return bounds_of_type(type);
}

struct bounds bounds_of(const struct node *node)
{
	return bounds_at(node, 0);
}
