#include "source/ir/flow.h"

#include "source/ir/header.h"
#include "source/ir/nodes.h"

static struct node *link_node(struct node *node, struct node *next);

static struct node *join(struct node *from, struct node *to)
{
	if (to)
		vec_push(&from->next, to);
	return from;
}

// A place in the flow that is no part of the tree, though it knows where it is.
static struct node *point_in(struct node *parent)
{
	struct node *point = node_like(parent, NODE_BLOCK, NULL, NULL);
	point->parent = parent;
	return point;
}

static struct node *link_kids(struct node *node, struct node *next)
{
	for (size_t at = node->kids.count; at--;)
		next = link_node(kid(node, at), next);
	return next;
}

static struct node *link_test(struct node *test, struct node *if_true, struct node *if_false)
{
	if (node_is_empty(test) || test->kind == NODE_INTEGER)
		return node_is_integer(test, 0) ? if_false : if_true;
	if (test->kind == NODE_CAST && test->type.class == TYPE_BOOL)
		return link_test(kid(test, 0), if_true, if_false);
	if (test->kind == NODE_UNARY && test->op == OP_NOT)
		return link_test(kid(test, 0), if_false, if_true);
	if (test->kind == NODE_BINARY && test->op == OP_ALL)
		return link_test(kid(test, 0), link_test(kid(test, 1), if_true, if_false), if_false);
	if (test->kind == NODE_BINARY && test->op == OP_ANY)
		return link_test(kid(test, 0), if_true, link_test(kid(test, 1), if_true, if_false));
	return link_node(test, join(join(point_in(test), if_true), if_false));
}

static struct node *link_loop(struct node *loop)
{
	struct node *test = kid(loop, LOOP_TEST), *end = point_in(loop);
	loop->top = point_in(loop);
	loop->bottom = join(point_in(loop), loop->top);
	loop->body_end = end;
	struct node *body = link_node(kid(loop, LOOP_BODY), end);
	if (loop->op == LOOP_DO) {
		join(end, link_test(test, loop->bottom, loop));
		return join(loop->top, body);
	}
	join(end, link_node(kid(loop, LOOP_STEP), loop->bottom));
	join(loop->top, link_test(test, body, loop));
	return link_node(kid(loop, LOOP_INIT), header_surely_enters(loop) ? body : loop->top);
}

static struct node *link_switch(struct node *node)
{
	node->top = point_in(node);
	link_node(kid(node, 1), node);
	if (!node->value) // no default
		join(node->top, node->bottom = join(point_in(node), node));
	return link_node(kid(node, 0), node->top);
}

static struct node *link_case(struct node *node, struct node *next)
{
	struct node *owner = node->parent;
	while (owner && owner->kind != NODE_SWITCH)
		owner = owner->parent;
	if (owner) {
		join(owner->top, node);
		owner->value |= node->value;
	}
	return join(node, link_kids(node, next));
}

static struct node *link_try(struct node *node)
{
	node->top = point_in(node);
	for (size_t at = 1; at < node->kids.count; at++)
		join(node->top, link_node(kid(node, at), node));
	return link_node(kid(node, 0), node);
}

static void join_handlers(struct node *thrower)
{
	for (struct node *inner = thrower; inner->parent; inner = inner->parent)
		if (inner->parent->kind == NODE_TRY && kid(inner->parent, 0) == inner)
			join(thrower, inner->parent->top);
}

static void join_jump(struct node *jump)
{
	struct node *owner = jump_owner(jump);
	if (jump->kind == NODE_GOTO) {
		vec_each(label, &jump->function->labels)
			if (!jump->name || strcmp(jump->name, (*label)->name) == 0)
				join(jump, *label);
	} else if (owner && jump->kind != NODE_RETURN && jump->kind != NODE_THROW) {
		join(jump, jump->kind == NODE_BREAK ? owner : owner->body_end);
	}
}

// Gives the first node to run.
static struct node *link_node(struct node *node, struct node *next)
{
	if (node->kind == NODE_CASE)
		return link_case(node, next);
	if (node->kind == NODE_LABEL)
		return join(node, link_kids(node, next));
	if (node->kind == NODE_CALL || node->kind == NODE_THROW)
		join_handlers(node);
	if (node->kind >= NODE_BREAK && node->kind <= NODE_THROW)
		join_jump(node);
	else if (!node->never_returns)
		join(node, next);
	if (node->kind == NODE_BINARY && (node->op == OP_ALL || node->op == OP_ANY))
		return link_test(node, node, node);
	switch (node->kind) {
	case NODE_IF:
		return link_test(kid(node, 0), link_node(kid(node, 1), node), link_node(kid(node, 2), node));
	case NODE_LOOP:
		return link_loop(node);
	case NODE_SWITCH:
		return link_switch(node);
	case NODE_TRY:
		return link_try(node);
	default:
		return link_kids(node, node);
	}
}

static node_list search_flow(struct flow_query *query, size_t most)
{
	static unsigned search;
	search++;
	vec_each(goal, &query->goals)
		(*goal)->goal = search;
	vec_each(barrier, &query->barriers)
		(*barrier)->barrier = search;
	const struct node *loop = query->loop;
	node_list pending = { 0 }, found = { 0 };
	for (vec_push(&pending, query->after); pending.count && found.count < most;) {
		const struct node *from = pending.items[--pending.count];
		vec_each(next, &from->next) {
			struct node *node = *next;
			if (node->seen == search)
				continue;
			enum flow_role role =
				query->role_of ? query->role_of(node, query->subject) : FLOW_PASSES;
			if (node->goal == search || role == FLOW_GOAL)
				vec_push(&found, node);
			if (node->barrier != search && role != FLOW_BARRIER &&
			    (!loop || (node != loop->bottom && node_is_in_iteration(node, loop))))
				vec_push(&pending, node);
			node->seen = search;
		}
	}
	vec_free(&pending);
	vec_free(&query->goals);
	vec_free(&query->barriers);
	return found;
}

node_list flow_reached(struct flow_query *query)
{
	return search_flow(query, SIZE_MAX);
}

bool flow_reaches(struct flow_query *query)
{
	node_list found = search_flow(query, 1);
	bool reaches = found.count;
	vec_free(&found);
	return reaches;
}

bool flow_leads(const struct node *loop, struct node *from, struct node *to, struct node *barrier)
{
	struct flow_query query = { .after = from, .loop = loop };
	vec_push(&query.goals, to);
	if (barrier)
		vec_push(&query.barriers, barrier);
	return flow_reaches(&query);
}

static void unlink_node(struct node *node)
{
	node->next.count = 0;
	vec_each(child, &node->kids)
		unlink_node(*child);
}

void flow_relink(struct function *function)
{
	unlink_node(function->body);
	function->entry = join(point_in(function->body), link_node(function->body, NULL));
}

struct node *function_body(struct function *function)
{
	if (function->body)
		return function->body;
	function->body = keep_new(struct node);
	*function->body = (struct node){ .kind = NODE_BLOCK, .function = function, .span = function->span };
	function->build(function);
	function->entry = join(point_in(function->body), link_node(function->body, NULL));
	return function->body;
}

bool flow_reads_after(const struct variable *variable, struct node *start, const struct node *within)
{
	struct flow_query query = { .after = start, .loop = within };
	vec_each(use, &variable->uses)
		if (node_use(*use) == USE_SET)
			vec_push(&query.barriers, (*use)->parent);
		else
			vec_push(&query.goals, *use);
	return flow_reaches(&query);
}
