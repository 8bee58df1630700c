#include "source/ir/tree.h"

#include "source/ir/unit.h"

void *keep(void *block)
{
	static VEC(void *) kept;
	vec_push(&kept, block);
	return block;
}

bool node_is_object(const struct node *node)
{
	return node->kind >= NODE_VARIABLE && node->kind <= NODE_POINTEE;
}

enum use node_use(const struct node *node)
{
	const struct node *parent = node->parent;
	if (!parent || kid(parent, 0) != node)
		return USE_READ;
	if (parent->kind == NODE_ASSIGN)
		return parent->op == OP_ASSIGN ? USE_SET : USE_UPDATE;
	if (parent->kind == NODE_ADDRESS)
		return USE_ADDRESS;
	return parent->kind == NODE_MEMBER || parent->kind == NODE_ELEMENT ? USE_PART : USE_READ;
}

struct node *node_whole_use(struct node *node)
{
	while (node_use(node) == USE_PART)
		node = node->parent;
	return node;
}

bool node_is_within(const struct node *node, const struct node *ancestor)
{
	while (node && node != ancestor)
		node = node->parent;
	return node != NULL;
}

bool node_is_in_iteration(const struct node *node, const struct node *loop)
{
	while (node && node->parent != loop)
		node = node->parent;
	return node && node != kid(loop, LOOP_INIT);
}

bool node_is_automatic(const struct node *node, const void *unused)
{
	(void)unused;
	return node->variable && !node->variable->is_static;
}

bool node_is_integer(const struct node *node, int64_t value)
{
	return node->kind == NODE_INTEGER && node->value == value;
}

bool node_is_null(const struct node *value)
{
	return node_is_integer(value, 0) ||
	       (value->kind == NODE_LITERAL && is_listed(value->name, " NULL nullptr "));
}

bool node_is_empty(const struct node *node)
{
	return node->kind == NODE_BLOCK && !node->kids.count;
}

bool node_value_is_used(const struct node *node)
{
	const struct node *parent = node->parent;
	if (!parent)
		return false;
	switch (parent->kind) {
	case NODE_BLOCK: // a statement expression has a type
		return parent->type.class != TYPE_OTHER && vec_last(&parent->kids) == node &&
		       node_value_is_used(parent);
	case NODE_CASE:
	case NODE_LABEL:
	case NODE_TRY:
		return false;
	case NODE_LOOP:
		return kid(parent, LOOP_TEST) == node;
	case NODE_IF:
	case NODE_SWITCH:
		return kid(parent, 0) == node || node_value_is_used(parent);
	case NODE_BINARY:
		return parent->op != OP_COMMA || (kid(parent, 1) == node && node_value_is_used(parent));
	case NODE_CAST:
		return node_value_is_used(parent);
	default:
		return true;
	}
}

struct node *node_find(struct node *node, bool (*matches)(const struct node *node, const void *context),
                       const void *context)
{
	if (matches(node, context))
		return node;
	struct node *found;
	vec_each(child, &node->kids)
		if ((found = node_find(*child, matches, context)))
			return found;
	return NULL;
}

bool node_mentions(const struct node *node, const struct variable *variable)
{
	vec_each(child, &node->kids)
		if (node_mentions(*child, variable))
			return true;
	return node->kind == NODE_VARIABLE && node->variable == variable;
}

bool nodes_are_equal(const struct node *a, const struct node *b)
{
	if (a->kind != b->kind || a->op != b->op || a->variable != b->variable || a->callee != b->callee ||
	    a->value != b->value || a->kids.count != b->kids.count || a->kind == NODE_OTHER ||
	    strcmp(a->name ? a->name : "", b->name ? b->name : "") != 0)
		return false;
	if (a->kind == NODE_CAST && (a->type.details != b->type.details || a->type.size != b->type.size))
		return false;
	for (size_t at = 0; at < a->kids.count; at++)
		if (!nodes_are_equal(kid(a, at), kid(b, at)))
			return false;
	return true;
}

struct node *node_without_casts(struct node *node)
{
	while (node->kind == NODE_CAST)
		node = kid(node, 0);
	return node;
}

struct node *jump_owner(const struct node *jump)
{
	struct node *owner = jump->parent;
	while (owner && owner->kind != NODE_LOOP &&
	       (owner->kind != NODE_SWITCH || jump->kind == NODE_CONTINUE))
		owner = owner->parent;
	return owner;
}

static bool is_jump(const struct node *node, const void *unused)
{
	(void)unused;
	return (node->kind >= NODE_BREAK && node->kind <= NODE_THROW) || node->kind == NODE_LABEL;
}

static bool callee_never_returns(struct function *callee)
{
	if (!callee->never_returns) {
		callee->never_returns = ANSWER_NO; // for a recursive call
		if (!callee->is_system && node_never_returns(function_body(callee)) && !callee->error)
			callee->never_returns = ANSWER_YES;
	}
	return callee->never_returns == ANSWER_YES;
}

bool node_never_returns(struct node *node)
{
	if (node->kind == NODE_CALL)
		return node->never_returns ||
		       (node->op == CALL_VISIBLE && callee_never_returns(node->callee));
	if (node->kind == NODE_IF)
		return node_never_returns(kid(node, 1)) && node_never_returns(kid(node, 2));
	bool is_sequence = node->kind == NODE_BLOCK || node->kind == NODE_CAST || node->kind == NODE_CASE ||
	                   (node->kind == NODE_BINARY && node->op == OP_COMMA);
	size_t fatal = 0;
	while (is_sequence && fatal < node->kids.count && !node_never_returns(kid(node, fatal)))
		fatal++;
	for (size_t at = 0; is_sequence && fatal < node->kids.count && at < fatal; at++)
		is_sequence = !node_find(kid(node, at), is_jump, NULL);
	return is_sequence && fatal < node->kids.count &&
	       !(node->parent && node->parent->kind == NODE_SWITCH);
}
