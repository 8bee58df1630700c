// An expression's value in one iteration, as a polynomial in invariants and counters.
// Arithmetic in int and wider types is taken not to wrap.
#include <inttypes.h>

#include "source/facts/folds.h"
#include "source/facts/study.h"
#include "source/ir/flow.h"

enum { MOST_SYMBOLS = 4000, MOST_SHIFT = 31 };

unsigned symbol_kinds(const struct study *study, struct polynomial value)
{
	unsigned kinds = value.is_unknown ? ~0U : 0;
	for (unsigned term = 0; term < value.count; term++)
		for (unsigned at = 0; at < MOST_FACTORS && value.terms[term].factors[at]; at++)
			kinds |= study->symbols.items[value.terms[term].factors[at] - 1].kind;
	return kinds;
}

bool is_invariant(const struct study *study, struct polynomial value)
{
	return symbol_kinds(study, value) <= SYMBOL_INVARIANT;
}

static struct polynomial intern(struct study *study, struct symbol symbol)
{
	size_t at = 0;
	while (at < study->symbols.count && strcmp(study->symbols.items[at].key, symbol.key) != 0)
		at++;
	if (at == MOST_SYMBOLS)
		return POLYNOMIAL_UNKNOWN;
	if (at == study->symbols.count)
		vec_push(&study->symbols, symbol);
	return polynomial_symbol(at + 1);
}

// Equal keys mean equal values. NULL is for what is not invariant.
static struct polynomial invariant_named(struct study *study, const char *key)
{
	return key ? intern(study, (struct symbol){ .kind = SYMBOL_INVARIANT, .key = key })
	           : POLYNOMIAL_UNKNOWN;
}

static const char *key_with(const struct study *study, const char *key, struct polynomial part)
{
	if (!key || !is_invariant(study, part))
		return NULL;
	for (const struct term *term = part.terms; term < part.terms + part.count; term++) {
		key = keep_format("%s %" PRId64, key, term->coefficient);
		for (unsigned at = 0; at < MOST_FACTORS && term->factors[at]; at++)
			key = keep_format("%s*%u", key, term->factors[at]);
	}
	return keep_format("%s,", key);
}

static struct polynomial value_of_kid(struct study *study, struct expression parent, size_t at)
{
	return value_of(study, (struct expression){ kid(parent.node, at), parent.frame });
}

static struct polynomial value_of_step(struct study *study, const struct stepping *step, struct frame *frame)
{
	struct polynomial amount = value_of(study, (struct expression){ step->amount, frame });
	return step->subtracts ? polynomial_negate(amount) : amount;
}

// Of min(a, b) as an upper bound either will do, and the one that moves says more.
static struct polynomial value_of_bound(struct study *study, struct expression bound, enum reduction limiting)
{
	struct polynomial value = value_of(study, bound);
	bool has_moved;
	struct node *operands[2];
	if (!value.is_unknown)
		return value;
	bound.node = node_without_casts(bound.node);
	if (bound.node->kind == NODE_VARIABLE)
		bound = definition_of(study, bound, &has_moved);
	if (!bound.node || extreme_operands(node_without_casts(bound.node), operands) != limiting)
		return value;
	value = value_of(study, (struct expression){ operands[0], bound.frame });
	return value.is_unknown || is_invariant(study, value)
	               ? value_of(study, (struct expression){ operands[1], bound.frame })
	               : value;
}

static struct symbol counter_symbol(struct study *study, struct expression loop, const struct header *header)
{
	struct symbol symbol = { .kind = loop.node == study->loop && !loop.frame->caller ? SYMBOL_DRIVER
		                                                                         : SYMBOL_INNER,
		                 .key = keep_format("loop %p %p", (void *)loop.node, (void *)loop.frame),
		                 .low = POLYNOMIAL_UNKNOWN,
		                 .high = POLYNOMIAL_UNKNOWN,
		                 .step = value_of_step(study, &header->step, loop.frame) };
	int64_t step;
	bool down = header->counts_down;
	bool moves_away = polynomial_is_number(symbol.step, &step) && (step < 0) != down;
	if (header->counter->type.class != TYPE_INTEGER || header->bound->type.class == TYPE_FLOATING ||
	    moves_away)
		return symbol;
	struct polynomial *first = down ? &symbol.high : &symbol.low,
			  *last = down ? &symbol.low : &symbol.high;
	if (header->start)
		*first = value_of_bound(study, (struct expression){ header->start, loop.frame },
		                        down ? REDUCTION_MIN : REDUCTION_MAX);
	*last = value_of_bound(study, (struct expression){ header->bound, loop.frame },
	                       down ? REDUCTION_MAX : REDUCTION_MIN);
	if (header->comparison != OP_AT_MOST && header->comparison != OP_AT_LEAST)
		*last = polynomial_add(*last, polynomial_number(down ? 1 : -1));
	if (symbol.kind == SYMBOL_DRIVER && !is_invariant(study, *first))
		*first = POLYNOMIAL_UNKNOWN;
	if (symbol.kind == SYMBOL_DRIVER && !is_invariant(study, *last))
		*last = POLYNOMIAL_UNKNOWN;
	return symbol;
}

static bool is_written_elsewhere(const struct study *study, const struct variable *variable,
                                 const struct frame *frame)
{
	vec_each(write, &study->writes)
		if (path_variable(&(*write)->path) == variable && !path_depth(&(*write)->path) &&
		    (*write)->at.frame != frame)
			return true;
	return false;
}

// The loop, no further out than the studied one, whose body holds this use of its counter.
static struct node *loop_of_counter(const struct study *study, struct expression use, struct header *ret)
{
	for (struct node *inner = use.node; inner->parent && (inner != study->loop || use.frame->caller);
	     inner = inner->parent) {
		struct node *loop = inner->parent;
		if (loop->kind != NODE_LOOP || kid(loop, LOOP_BODY) != inner)
			continue;
		*ret = loop == study->loop && !use.frame->caller ? study->header : header_of(loop);
		if (ret->counter == use.node->variable)
			return header_counter_change(loop, ret) ||
			                       is_written_elsewhere(study, ret->counter, use.frame)
			               ? NULL
			               : loop;
	}
	return NULL;
}

bool is_linear(struct study *study, const struct variable *variable, struct stepping *ret)
{
	const struct touch *only = NULL;
	vec_each(write, &study->writes) {
		if (path_variable(&(*write)->path) != variable || path_depth(&(*write)->path))
			continue;
		if (only)
			return false;
		only = *write;
	}
	const struct node *loop = study->loop;
	return only && !only->at.frame->caller && stepping_of(only->site, ret) &&
	       !variable->type.is_volatile && !flow_leads(loop, loop->top, loop->bottom, only->site) &&
	       !flow_leads(loop, only->site, only->site, NULL) &&
	       is_invariant(study, value_of_step(study, ret, &study->own));
}

// `at` is a use of the variable, or its stepping.
static struct polynomial value_of_linear(struct study *study, const struct variable *variable,
                                         struct expression at)
{
	struct stepping stepping;
	int64_t step;
	if (at.frame->caller || !node_is_in_iteration(at.node, study->loop) ||
	    variable->type.size < sizeof(int) || !is_linear(study, variable, &stepping) ||
	    !polynomial_is_number(value_of_step(study, &stepping, at.frame), &step) || !step)
		return POLYNOMIAL_UNKNOWN;
	struct polynomial value =
		intern(study, (struct symbol){ .kind = SYMBOL_DRIVER,
	                                       .key = keep_format("linear %p", (void *)variable),
	                                       .low = POLYNOMIAL_UNKNOWN,
	                                       .high = POLYNOMIAL_UNKNOWN,
	                                       .step = polynomial_number(step) });
	bool has_stepped = at.node == stepping.assignment
	                           ? !at.node->is_postfix
	                           : flow_leads(study->loop, stepping.assignment, at.node, NULL);
	return polynomial_add(value, polynomial_number(has_stepped ? step : 0));
}

static bool may_be_stale_copy(struct expression use)
{
	const struct variable *variable = use.node->variable;
	if (!use.frame->caller || variable->is_static)
		return false;
	vec_each(other, &variable->uses)
		if (use_may_change(*other))
			return true;
	return false;
}

static struct polynomial value_of_variable(struct study *study, struct expression use)
{
	const struct variable *variable = use.node->variable;
	struct header header;
	struct node *loop = loop_of_counter(study, use, &header);
	if (loop) {
		struct symbol symbol = counter_symbol(study, (struct expression){ loop, use.frame }, &header);
		bool is_steady = is_invariant(study, symbol.step) && !polynomial_is_zero(symbol.step);
		return is_steady || symbol.kind == SYMBOL_INNER ? intern(study, symbol) : POLYNOMIAL_UNKNOWN;
	}
	bool has_moved = false;
	struct expression definition = definition_of(study, use, &has_moved);
	if (definition.node)
		return has_moved ? POLYNOMIAL_UNKNOWN : value_of(study, definition);
	struct path path = path_of_object(study, use);
	if (path.root != ROOT_OUTER || variable->type.is_volatile || may_be_stale_copy(use))
		return POLYNOMIAL_UNKNOWN;
	return path_is_written(study, &path) ? value_of_linear(study, variable, use)
	                                     : invariant_named(study, keep_format("%p", (void *)variable));
}

static struct polynomial value_of_object(struct study *study, struct expression object)
{
	struct path path = path_of_object(study, object);
	if (path.mention.node && !path.count && !path.is_blurred)
		return value_of(study, path.mention);
	if (path.root != ROOT_OUTER || path.is_blurred || object.node->type.is_volatile ||
	    path_is_written(study, &path))
		return POLYNOMIAL_UNKNOWN;
	const char *key = keep_format("%p", (void *)path_variable(&path));
	for (unsigned at = 0; key && at < path.count; at++) {
		const struct node *member = path.steps[at].member;
		key = member ? keep_format("%s.%" PRId64 "%s", key, member->value,
		                           member->name ? member->name : "")
		             : key_with(study, keep_format("%s[", key), subscript_of(study, &path, at));
	}
	return invariant_named(study, key);
}

static struct polynomial value_of_operation(struct study *study, struct expression operation)
{
	const struct node *node = operation.node;
	const char *key = keep_format("%d %d %d %" PRIu64 " %d %s(", node->kind, node->op, node->type.class,
	                              node->type.size, node->type.is_signed, node->name ? node->name : "");
	for (size_t at = 0; key && at < node->kids.count; at++)
		key = node->kind == NODE_CALL && kid(node, at)->type.class >= TYPE_POINTER
		              ? NULL
		              : key_with(study, key, value_of_kid(study, operation, at));
	return invariant_named(study, key);
}

static struct polynomial value_of_binary(struct study *study, struct expression binary)
{
	const struct node *node = binary.node;
	if (node->type.class != TYPE_INTEGER || kid(node, 0)->type.class == TYPE_POINTER)
		return value_of_operation(study, binary);
	struct polynomial left = value_of_kid(study, binary, 0), right = value_of_kid(study, binary, 1);
	int64_t a, b;
	bool is_by_number = polynomial_is_number(right, &b) && b > 0;
	if (node->op == OP_ADD)
		return polynomial_add(left, right);
	if (node->op == OP_SUBTRACT)
		return polynomial_subtract(left, right);
	if (node->op == OP_MULTIPLY)
		return polynomial_multiply(left, right);
	if (node->op == OP_LEFT && is_by_number && b < MOST_SHIFT)
		return polynomial_multiply(left, polynomial_number(INT64_C(1) << b));
	if (node->op == OP_DIVIDE && is_by_number && polynomial_is_number(left, &a) && a >= 0)
		return polynomial_number(a / b);
	return value_of_operation(study, binary);
}

static struct polynomial evaluate(struct study *study, struct expression expression)
{
	const struct node *node = expression.node;
	bool is_integer = node->type.class == TYPE_INTEGER && node->type.size >= sizeof(int);
	struct expression result;
	switch (node->kind) {
	case NODE_INTEGER:
		return polynomial_number(node->value);
	case NODE_VARIABLE:
		return value_of_variable(study, expression);
	case NODE_MEMBER:
	case NODE_ELEMENT:
	case NODE_POINTEE:
		return value_of_object(study, expression);
	case NODE_ASSIGN:
		return kid(node, 0)->variable ? value_of_linear(study, kid(node, 0)->variable, expression)
		                              : POLYNOMIAL_UNKNOWN;
	case NODE_BINARY:
		return value_of_binary(study, expression);
	case NODE_UNARY:
		if (is_integer && node->op == OP_COMPLEMENT)
			return polynomial_subtract(polynomial_number(-1), value_of_kid(study, expression, 0));
		return is_integer && node->op == OP_MINUS
		               ? polynomial_negate(value_of_kid(study, expression, 0))
		               : value_of_operation(study, expression);
	case NODE_CAST:
		return is_integer && kid(node, 0)->type.class == TYPE_INTEGER
		               ? value_of_kid(study, expression, 0)
		               : value_of_operation(study, expression);
	case NODE_CALL:
		if (node->op == CALL_LIBRARY)
			return value_of_operation(study, expression);
		result = result_of(expression);
		return result.node ? value_of(study, result) : POLYNOMIAL_UNKNOWN;
	case NODE_IF:
	case NODE_LITERAL:
		return value_of_operation(study, expression);
	default:
		return POLYNOMIAL_UNKNOWN;
	}
}

struct polynomial value_of(struct study *study, struct expression expression)
{
	struct polynomial *value = u64_map_get(&expression.frame->values, (uintptr_t)expression.node);
	if (!value) {
		value = keep_new(struct polynomial);
		value->is_unknown = true; // the answer for a value that is made from itself
		u64_map_put(&expression.frame->values, (uintptr_t)expression.node, value);
		*value = evaluate(study, expression);
	}
	return *value;
}

static struct polynomial value_of_addend(struct study *study, const struct addend *addend)
{
	struct polynomial value = value_of(study, addend->value);
	if (addend->value.node->type.class == TYPE_POINTER && is_invariant(study, value))
		return polynomial_number(0);
	return addend->is_negated ? polynomial_negate(value) : value;
}

struct polynomial subscript_of(struct study *study, const struct path *path, unsigned step)
{
	struct path pointer = *path;
	pointer.count = step;
	const struct step *at = &path->steps[step];
	struct polynomial sum = { .is_unknown = at->is_unknown || (step && at->kind == STEP_POINTER &&
		                                                   path_is_written(study, &pointer)) };
	for (unsigned addend = 0; addend < at->addend_count; addend++)
		sum = polynomial_add(sum, value_of_addend(study, &at->addends[addend]));
	return sum;
}

static bool may_change_in(const struct node *node, const void *loop)
{
	if (node->kind != NODE_VARIABLE)
		return node->kind == NODE_CALL || node->kind == NODE_ASSIGN || node_is_object(node);
	vec_each(use, &node->variable->uses)
		if (node_is_within(*use, loop) && use_may_change(*use))
			return true;
	return false;
}

static void add_loop_facts(struct study *study, struct expression loop, polynomial_list *facts)
{
	struct header header = header_of(loop.node);
	bool is_outside = !loop.frame->caller && !node_is_within(loop.node, study->loop);
	if (!header.counter || !header.start || header_counter_change(loop.node, &header) ||
	    (is_outside && (node_find(header.start, may_change_in, loop.node) ||
	                    node_find(header.bound, may_change_in, loop.node))))
		return;
	struct symbol symbol = counter_symbol(study, loop, &header);
	vec_push(facts, polynomial_subtract(symbol.high, symbol.low));
	if (symbol.kind == SYMBOL_DRIVER && !header.flaw) // or it would never end
		vec_push(facts, polynomial_subtract(header.counts_down ? polynomial_negate(symbol.step)
		                                                       : symbol.step,
		                                    polynomial_number(1)));
}

void add_facts(struct study *study, struct expression place, polynomial_list *facts)
{
	for (; place.frame; place = (struct expression){ place.frame->call, place.frame->caller })
		for (struct node *inner = place.node; inner->parent; inner = inner->parent)
			if (inner->parent->kind == NODE_LOOP && kid(inner->parent, LOOP_BODY) == inner)
				add_loop_facts(study, (struct expression){ inner->parent, place.frame },
				               facts);
}
