#include "source/facts/folds.h"

#include "source/ir/unit.h"

enum { MOST_CALL_DEPTH = 4 };

struct scope {
	const struct function *callee; // or NULL; its own variables do not count
	unsigned depth;
};

static bool is_effect(const struct node *node, const void *context)
{
	const struct scope *scope = context;
	if (node->kind == NODE_ASSIGN) {
		const struct variable *variable = kid(node, 0)->variable;
		if (variable && variable->is_synthetic && !variable->is_static)
			return false;
		return !scope->callee || !variable || variable->is_static || variable->owner != scope->callee;
	}
	if (node->kind != NODE_CALL)
		return node->kind == NODE_THROW ||
		       (!scope->callee && node->kind >= NODE_BREAK && node->kind <= NODE_RETURN);
	if (node->op == CALL_VISIBLE)
		return scope->depth > MOST_CALL_DEPTH ||
		       node_find(function_body(node->callee), is_effect,
		                 &(struct scope){ node->callee, scope->depth + 1 });
	vec_each(argument, &node->kids)
		if ((*argument)->type.class == TYPE_POINTER && !(*argument)->is_readonly)
			return true;
	return node->op == CALL_UNKNOWN;
}

bool has_effects(struct node *node)
{
	return node_find(node, is_effect, &(struct scope){ 0 });
}

static enum reduction reduction_of(enum binary op)
{
	static const enum reduction reductions[OP_COMMA + 1] = {
		[OP_ADD] = REDUCTION_SUM, [OP_SUBTRACT] = REDUCTION_SUM, [OP_MULTIPLY] = REDUCTION_PRODUCT,
		[OP_AND] = REDUCTION_AND, [OP_OR] = REDUCTION_OR,        [OP_XOR] = REDUCTION_XOR,
		[OP_ALL] = REDUCTION_ALL, [OP_ANY] = REDUCTION_ANY,
	};
	return reductions[op];
}

static bool is_logical(enum reduction reduction)
{
	return reduction == REDUCTION_ALL || reduction == REDUCTION_ANY;
}

// Whether working in `type` and storing the result in the target leaves the order free.
static bool suits(const struct node *target, const struct type *type, enum reduction reduction)
{
	if (is_logical(reduction))
		return true;
	if (target->type.class == TYPE_BOOL)
		return reduction == REDUCTION_OR || reduction == REDUCTION_AND ||
		       (reduction == REDUCTION_XOR && type->class == TYPE_BOOL);
	return target->type.class == TYPE_FLOATING || type->class != TYPE_FLOATING;
}

static struct node *without_harmless_casts(struct node *node, const struct node *target,
                                           enum reduction reduction)
{
	while (node->kind == NODE_CAST &&
	       (is_logical(reduction)
	                ? node->type.class == TYPE_BOOL || node->type.class == target->type.class
	                : node->type.class == target->type.class && node->type.size >= target->type.size))
		node = kid(node, 0);
	return node;
}

// The mention of the target in a chain of one operator, where it is not subtracted.
static struct node *own_term(struct node *node, const struct node *target, enum reduction reduction)
{
	node = without_harmless_casts(node, target, reduction);
	if (nodes_are_equal(node, target))
		return node;
	if (node->kind != NODE_BINARY || reduction_of(node->op) != reduction ||
	    !suits(target, &node->type, reduction))
		return NULL;
	struct node *own = own_term(kid(node, 0), target, reduction);
	return own || node->op == OP_SUBTRACT ? own : own_term(kid(node, 1), target, reduction);
}

static bool is_truth_value(const struct node *node)
{
	if (node->kind == NODE_UNARY && node->op == OP_NOT)
		return true;
	return node->type.class == TYPE_BOOL ||
	       (node->kind == NODE_BINARY &&
	        ((node->op >= OP_LESS && node->op <= OP_UNEQUAL) || is_logical(reduction_of(node->op))));
}

// Each of `!b`, `b != c` and `b == c` either turns b over or leaves it.
static struct node *own_truth(struct node *node, const struct node *target)
{
	while (node->kind == NODE_CAST && is_truth_value(kid(node, 0)))
		node = kid(node, 0);
	if (node->kind == NODE_UNARY && node->op == OP_NOT)
		return own_truth(kid(node, 0), target);
	if (node->kind != NODE_BINARY || (node->op != OP_EQUAL && node->op != OP_UNEQUAL))
		return nodes_are_equal(node, target) ? node : NULL;
	return is_truth_value(kid(node, 0)) && is_truth_value(kid(node, 1))
	               ? own_truth(kid(node, 0), target) ?: own_truth(kid(node, 1), target)
	               : NULL;
}

/** The first of the two kids that it chooses between, as ?: and Fortran's MERGE do; or NULL. */
static struct node **alternatives_of(const struct node *node)
{
	if (node->kind == NODE_CALL)
		return node->op == CALL_LIBRARY && is_listed(node->name, " merge ") && node->kids.count == 3
		               ? node->kids.items
		               : NULL;
	return node->kind == NODE_IF ? node->kids.items + 1 : NULL;
}

/** Whether each way to work out `value` leaves the target as it is, or folds into it with the one operator.
 */
static bool find_chains(struct node *value, const struct node *target, enum reduction *reduction,
                        node_list *own)
{
	struct node *top = without_harmless_casts(value, target, REDUCTION_NONE),
		    **ways = alternatives_of(top);
	if (ways)
		return suits(target, &top->type, REDUCTION_OR) &&
		       find_chains(ways[0], target, reduction, own) &&
		       find_chains(ways[1], target, reduction, own);
	if (nodes_are_equal(top, target))
		return vec_push(own, top);
	top = node_without_casts(value);
	enum reduction found = top->kind == NODE_BINARY ? reduction_of(top->op) : REDUCTION_NONE;
	struct node *term = found ? own_term(value, target, found) : NULL;
	if (!found && target->type.class == TYPE_BOOL && (term = own_truth(value, target)))
		found = REDUCTION_PARITY;
	if (!term || (*reduction && *reduction != found) || (is_logical(found) && has_effects(value)))
		return false;
	*reduction = found;
	return vec_push(own, term);
}

static void mark_chain(struct node *target, struct node *value)
{
	node_list own = { 0 };
	enum reduction reduction = REDUCTION_NONE;
	if (find_chains(value, target, &reduction, &own) && reduction)
		vec_each(mention, &own)
			target->fold = (*mention)->fold = reduction;
	vec_free(&own);
}

enum reduction extreme_of(struct node *test, const struct node *target, struct node *value, struct node **own)
{
	if (test->kind != NODE_BINARY || test->op < OP_LESS || test->op > OP_AT_LEAST || has_effects(value))
		return REDUCTION_NONE;
	for (size_t side = 0; side < 2; side++) {
		*own = kid(test, side);
		if (nodes_are_equal(*own, target) && nodes_are_equal(kid(test, !side), value))
			return (test->op == OP_LESS || test->op == OP_AT_MOST) == !side ? REDUCTION_MAX
			                                                                : REDUCTION_MIN;
	}
	return REDUCTION_NONE;
}

static bool fits(const struct node *target, const struct node *value)
{
	return value->kind == NODE_INTEGER || target->type.class == TYPE_FLOATING ||
	       type_keeps_values_of(&target->type, &value->type);
}

static enum reduction opposite(enum reduction extreme)
{
	return extreme == REDUCTION_MAX ? REDUCTION_MIN : REDUCTION_MAX;
}

static enum reduction extreme_of_choice(struct node *choice, const struct node *target, node_list *own)
{
	for (size_t kept = 1; kept <= 2; kept++) {
		struct node *tested, *value = kid(choice, 3 - kept);
		if (!nodes_are_equal(kid(choice, kept), target) || !fits(target, value))
			continue;
		enum reduction extreme = extreme_of(kid(choice, 0), target, value, &tested);
		if (!extreme)
			break;
		vec_push(own, tested);
		vec_push(own, kid(choice, kept));
		return kept == 2 ? extreme : opposite(extreme);
	}
	return REDUCTION_NONE;
}

static struct node *only_statement(struct node *node)
{
	while (node->kind == NODE_BLOCK && node->kids.count == 1)
		node = kid(node, 0);
	return node;
}

// Of a function such as `int max(int a, int b) { return a > b ? a : b; }`.
static enum reduction extreme_of_function(struct function *callee)
{
	struct node *statement = only_statement(function_body(callee));
	if (statement->kind != NODE_RETURN || !statement->kids.count || callee->parameters.count != 2)
		return REDUCTION_NONE;
	struct node *choice = kid(statement, 0);
	if (choice->kind != NODE_IF || kid(choice, 1)->kind != NODE_VARIABLE ||
	    kid(choice, 2)->kind != NODE_VARIABLE)
		return REDUCTION_NONE;
	const struct variable *a = kid(choice, 1)->variable, *b = kid(choice, 2)->variable;
	struct node *operands[2];
	return a != b && a->owner == callee && b->owner == callee ? extreme_operands(choice, operands)
	                                                          : REDUCTION_NONE;
}

enum reduction extreme_operands(struct node *node, struct node *ret[2])
{
	if (node->kind != NODE_IF && (node->kind != NODE_CALL || node->kids.count != 2))
		return REDUCTION_NONE;
	struct node *own;
	ret[0] = kid(node, node->kids.count - 2);
	ret[1] = vec_last(&node->kids);
	if (node->kind == NODE_IF)
		return extreme_of(kid(node, 0), ret[1], ret[0], &own);
	if (node->op == CALL_VISIBLE)
		return extreme_of_function(node->callee);
	if (node->op != CALL_LIBRARY || !is_listed(node->name, " max fmax fmaxf fmaxl min fmin fminf fminl "))
		return REDUCTION_NONE;
	return strstr(node->name, "max") ? REDUCTION_MAX : REDUCTION_MIN;
}

static enum reduction extreme_of_call(struct node *call, const struct node *target, node_list *own)
{
	struct node *operands[2];
	enum reduction extreme = extreme_operands(call, operands);
	for (size_t side = 0; extreme && side < 2; side++) {
		struct node *mine = operands[side];
		if (!fits(target, operands[!side]))
			continue;
		if (nodes_are_equal(mine, target)) {
			vec_push(own, mine);
			return extreme;
		}
		if (mine->kind == NODE_CALL && extreme_of_call(mine, target, own) == extreme)
			return extreme;
	}
	return REDUCTION_NONE;
}

static void mark_extreme(struct node *target, struct node *value)
{
	node_list own = { 0 };
	if (value->kind == NODE_CAST && value->type.class == kid(value, 0)->type.class &&
	    value->type.size == target->type.size)
		value = kid(value, 0);
	enum reduction extreme = value->kind == NODE_IF     ? extreme_of_choice(value, target, &own)
	                         : value->kind == NODE_CALL ? extreme_of_call(value, target, &own)
	                                                    : REDUCTION_NONE;
	for (size_t at = 0; extreme && at < own.count; at++)
		target->fold = own.items[at]->fold = extreme;
	vec_free(&own);
}

// `if (x > m) m = x;`, perhaps with more conditions that change nothing.
static void mark_guarded_extreme(struct node *test, struct node *target, struct node *value)
{
	struct node *own;
	enum reduction extreme = extreme_of(test, target, value, &own);
	if (extreme) {
		target->fold = own->fold = extreme;
	} else if (test->kind == NODE_BINARY && test->op == OP_ALL) {
		mark_guarded_extreme(kid(test, 1), target, value);
		if (!target->fold && !has_effects(kid(test, 1)))
			mark_guarded_extreme(kid(test, 0), target, value);
	}
}

static void mark_assignment(struct node *assignment)
{
	struct node *target = kid(assignment, 0), *value = kid(assignment, 1), *statement = assignment;
	if (!type_is_arithmetic(&target->type) || target->type.is_volatile || node_value_is_used(assignment))
		return;
	if (assignment->op != OP_ASSIGN) {
		if (suits(target, &value->type, reduction_of(assignment->op)))
			target->fold = reduction_of(assignment->op);
		return;
	}
	if (has_effects(target))
		return;
	mark_chain(target, value);
	mark_extreme(target, value);
	while (statement->parent && only_statement(statement->parent) == assignment)
		statement = statement->parent;
	struct node *guard = statement->parent;
	if (!target->fold && guard && guard->kind == NODE_IF && kid(guard, 1) == statement &&
	    node_is_empty(kid(guard, 2)))
		mark_guarded_extreme(kid(guard, 0), target, value);
}

void folds_mark(struct node *node)
{
	if (node->kind == NODE_ASSIGN)
		mark_assignment(node);
	vec_each(child, &node->kids)
		folds_mark(*child);
}
