#include "source/ir/tree.h"

#include "source/ir/unit.h"

enum { MOST_LENDING_DEPTH = 4 };

void *keep(void *block)
{
	static VEC(void *) kept;
	vec_push(&kept, block);
	return block;
}

bool is_listed(const char *word, const char *list)
{
	size_t length = strlen(word);
	for (const char *at = list; length && (at = strstr(at + 1, word));)
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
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

bool node_is_integer(const struct node *node, int64_t value)
{
	return node->kind == NODE_INTEGER && node->value == value;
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
	vec_each(use, &variable->uses)
		if (node_is_within(*use, node))
			return true;
	return false;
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

bool use_may_change(struct node *use)
{
	struct node *whole = node_whole_use(use);
	enum use how = node_use(whole);
	return how != USE_READ && (how != USE_ADDRESS || !whole->parent->is_readonly);
}

static bool pointer_is_kept(struct node *pointer, unsigned depth);

static bool variable_passes_on(const struct variable *pointer, unsigned depth)
{
	if (depth > MOST_LENDING_DEPTH)
		return true;
	vec_each(use, &pointer->uses)
		if (node_use(*use) != USE_SET && pointer_is_kept(*use, depth + 1))
			return true;
	return false;
}

static bool call_keeps(const struct node *call, const struct node *argument, unsigned depth)
{
	if (call->op != CALL_VISIBLE)
		return call->op == CALL_UNKNOWN ||
		       (call->type.class >= TYPE_POINTER && node_value_is_used(call));
	const struct function *callee = call->callee;
	size_t at = 0, first = callee->has_self && !call->is_constructor;
	while (kid(call, at) != argument)
		at++;
	function_body(call->callee);
	if (at < first)
		return variable_passes_on(callee->self, depth);
	return at - first >= callee->parameters.count ||
	       variable_passes_on(callee->parameters.items[at - first], depth);
}

static bool pointer_is_kept(struct node *pointer, unsigned depth)
{
	struct node *parent = pointer->parent;
	if (!node_value_is_used(pointer))
		return false;
	switch (parent->kind) {
	case NODE_POINTEE:
		parent = node_whole_use(parent);
		return node_use(parent) == USE_ADDRESS && pointer_is_kept(parent->parent, depth);
	case NODE_CAST:
		return pointer_is_kept(parent, depth);
	case NODE_BINARY:
		return parent->type.class == TYPE_POINTER && pointer_is_kept(parent, depth);
	case NODE_ASSIGN:
		return kid(parent, 0) != pointer || pointer_is_kept(parent, depth);
	case NODE_CALL:
		return call_keeps(parent, pointer, depth);
	case NODE_DECLARE:
		return !parent->variable->is_synthetic || variable_passes_on(parent->variable, depth);
	default:
		return true;
	}
}

bool address_is_kept(struct node *address)
{
	return pointer_is_kept(address, 0);
}

bool variable_escapes(const struct variable *variable)
{
	for (size_t at = 0; at < variable->uses.count; at++) { // reading a callee may add uses
		struct node *whole = node_whole_use(variable->uses.items[at]);
		if (node_use(whole) == USE_ADDRESS && address_is_kept(whole->parent))
			return true;
	}
	return variable->is_in_constant;
}
