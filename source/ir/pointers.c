// What becomes of an address: whether anything is written through it, and whether it is kept.
#include "source/ir/unit.h"

enum { MOST_LENDING_DEPTH = 4 };

struct variable *parameter_for(const struct node *call, const struct node *argument)
{
	struct function *callee = call->callee;
	size_t at = 0, first = callee->has_self && !call->is_constructor;
	while (kid(call, at) != argument)
		at++;
	function_body(callee);
	if (callee->error || callee->is_dependent)
		return NULL;
	return at < first                              ? callee->self
	       : at - first < callee->parameters.count ? callee->parameters.items[at - first]
	                                               : NULL;
}

static bool may_write_through(struct node *pointer);

bool variable_may_write(struct variable *pointer)
{
	if (pointer && !pointer->is_written_through) {
		bool may_write = pointer->is_static;
		pointer->is_written_through = ANSWER_YES; // for a recursive call
		for (size_t at = 0; !may_write && at < pointer->uses.count; at++)
			may_write = node_use(pointer->uses.items[at]) != USE_SET &&
			            may_write_through(pointer->uses.items[at]);
		pointer->is_written_through = may_write ? ANSWER_YES : ANSWER_NO;
	}
	return !pointer || pointer->is_written_through == ANSWER_YES;
}

static bool may_write_through(struct node *pointer)
{
	struct node *parent = pointer->parent;
	if (pointer->is_readonly || !node_value_is_used(pointer))
		return false;
	switch (parent->kind) {
	case NODE_POINTEE:
		return use_may_change(parent);
	case NODE_CAST:
	case NODE_BINARY:
		return parent->type.class != TYPE_BOOL && may_write_through(parent);
	case NODE_CALL:
		return parent->op != CALL_VISIBLE || variable_may_write(parameter_for(parent, pointer));
	case NODE_DECLARE:
		return variable_may_write(parent->variable);
	default:
		return true;
	}
}

bool use_may_change(struct node *use)
{
	struct node *whole = node_whole_use(use);
	enum use how = node_use(whole);
	return how != USE_READ && (how != USE_ADDRESS || may_write_through(whole->parent));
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
	const struct variable *parameter = parameter_for(call, argument);
	return !parameter || variable_passes_on(parameter, depth);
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

const node_list *variable_addresses(const struct variable *variable)
{
	struct variable *self = (struct variable *)variable;
	for (; self->sifted_uses < self->uses.count; self->sifted_uses++) {
		struct node *whole = node_whole_use(self->uses.items[self->sifted_uses]);
		if (node_use(whole) == USE_ADDRESS)
			vec_push(&self->addresses, whole->parent);
		if (node_use(self->uses.items[self->sifted_uses]) == USE_SET)
			vec_push(&self->sets, whole);
	}
	return &self->addresses;
}

const node_list *variable_sets(const struct variable *variable)
{
	variable_addresses(variable);
	return &variable->sets;
}

bool variable_escapes(const struct variable *variable)
{
	if (variable->aliasing)
		return variable->aliasing == ALIASING_ALWAYS;
	for (size_t at = 0; at < variable_addresses(variable)->count; at++)
		if (address_is_kept(variable->addresses.items[at]))
			return true;
	return variable->is_in_constant;
}
