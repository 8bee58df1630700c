#include "source/ir/nodes.h"

struct node *node_add(struct node *parent, struct node *child)
{
	if (child) {
		child->parent = parent;
		vec_push(&parent->kids, child);
	}
	return parent;
}

struct node *node_like(const struct node *model, enum node_kind kind, struct node *first, struct node *second)
{
	struct node *node = keep_new(struct node);
	*node = (struct node){
		.kind = kind, .function = model->function, .span = model->span, .type = model->type
	};
	return node_add(node_add(node, first), second);
}

struct node *make_integer(const struct node *model, int64_t value)
{
	struct node *node = node_like(model, NODE_INTEGER, NULL, NULL);
	node->value = value;
	node->type = (struct type){ .class = TYPE_INTEGER, .size = sizeof(int), .is_signed = true };
	return node;
}

struct node *make_variable(const struct node *model, struct variable *variable)
{
	struct node *node = node_like(model, NODE_VARIABLE, NULL, NULL);
	node->variable = variable;
	node->type = variable->type;
	vec_push(&variable->uses, node);
	return node;
}

static void replace_kid(struct node *parent, size_t at, struct node *child)
{
	parent->kids.items[at] = child;
	child->parent = parent;
}

struct node *make_address(struct node *object)
{
	if (object->is_decay) // a reference to the array itself
		object = kid(kid(object, 0), 0);
	if (object->kind == NODE_POINTEE && node_is_integer(kid(object, 1), 0) &&
	    !node_is_object(kid(object, 0)))
		return kid(object, 0);
	struct node *node = object;
	if (object->kind == NODE_IF) {
		replace_kid(object, 1, make_address(kid(object, 1)));
		replace_kid(object, 2, make_address(kid(object, 2)));
	} else if (object->kind == NODE_BINARY && object->op == OP_COMMA) {
		replace_kid(object, 1, make_address(kid(object, 1)));
	} else {
		node = node_like(object, NODE_ADDRESS, object, NULL);
	}
	node->type = (struct type){ .class = TYPE_POINTER, .size = sizeof(void *) };
	return node;
}

struct node *make_pointee(const struct node *model, struct node *pointer, struct node *subscript)
{
	if (pointer->kind == NODE_ADDRESS && !subscript)
		return kid(pointer, 0);
	if (!pointer->is_decay)
		return node_like(model, NODE_POINTEE, pointer,
		                 subscript ? subscript : make_integer(model, 0));
	return node_like(model, NODE_ELEMENT, kid(kid(pointer, 0), 0), subscript);
}

struct node *make_binary(const struct node *model, enum binary op, struct node *left, struct node *right)
{
	struct node *node = node_like(model, NODE_BINARY, left, right);
	node->op = op;
	return node;
}

struct node *make_assignment(const struct node *model, enum binary op, struct node *target,
                             struct node *value)
{
	if (!node_is_object(target)) {
		struct node shape = *target;
		target = node_like(&shape, NODE_POINTEE, make_address(target), make_integer(target, 0));
	}
	struct node *node = node_like(model, NODE_ASSIGN, target, value);
	node->op = op;
	return node;
}

struct node *make_notional_member(const struct node *model, struct node *object, enum type_class class)
{
	struct node *node = node_like(model, NODE_MEMBER, object, NULL);
	node->value = -(int64_t) class;
	if (class != node->type.class || class == TYPE_POINTER)
		node->type = (struct type){ .class = class, .size = sizeof(void *) };
	return node;
}

void unit_offer(struct unit *unit, uint64_t key, struct function *function)
{
	if (!function || function->is_system)
		return;
	function_list *known = u64_map_get(&unit->targets, key);
	if (!known)
		u64_map_put(&unit->targets, key, known = keep_new(function_list));
	if (!known->count || vec_last(known) != function)
		vec_push(known, function);
}

void call_may_run(struct node *call, struct function *function)
{
	unit_offer(call->function->unit, (uintptr_t)function, function);
	if (function)
		vec_push(&call->may_run, (uintptr_t)function);
}
