// A costly call often shares its statement with a serial stage, as in `printf("%d", f(draw()))`. The call,
// and an argument of it that has effects, can each become a statement of their own.
#include "source/facts/folds.h"
#include "source/facts/order.h"

static bool is_costly(struct expression at)
{
	struct frame *callee = u64_map_get(&at.frame->callees, (uintptr_t)at.node);
	if (at.node->kind == NODE_CALL && !at.node->calls_library && at.node->op < CALL_LIBRARY &&
	    (!callee || is_costly((struct expression){ callee->function->body, callee })))
		return true;
	for (size_t child = 0; at.frame->caller && child < at.node->kids.count; child++)
		if (is_costly(kid_of(at, child)))
			return true;
	return at.node->kind == NODE_LOOP && at.frame->caller;
}

const char *hoisted_type(const struct node *value)
{
	bool is_number = value->type.class == TYPE_BOOL || value->type.class == TYPE_INTEGER ||
	                 value->type.class == TYPE_FLOATING;
	struct text text = span_text(&value->span);
	const char *spelling = type_details(&value->type)->spelling;
	return is_number && spelling && !strstr(spelling, "const") && is_spelled_out(value) &&
	                       !memchr(text.bytes, '\n', text.size) && !is_in_template(value->function)
	               ? spelling
	               : NULL;
}

// Printing what comes before the call may wait until after it.
static bool can_wait(struct node *node)
{
	if (node->kind != NODE_POINTEE && node->kind != NODE_ADDRESS && node->kind != NODE_CAST &&
	    !(node->kind == NODE_CALL && node->calls_library && is_listed(node->name, " operator<< ")))
		return !has_effects(node);
	vec_each(child, &node->kids)
		if (!can_wait(*child))
			return false;
	return true;
}

/** Whether that kid is sure to run, and may run before the others. */
static bool may_come_first(const struct node *node, size_t at)
{
	bool is_logical = node->kind == NODE_BINARY &&
	                  (node->op == OP_ALL || node->op == OP_ANY || node->op == OP_COMMA);
	if (node->kind == NODE_IF || is_logical)
		return !at;
	if (node->kind == NODE_BLOCK)
		return node->kids.count == 1 && kid(node, 0)->kind == NODE_DECLARE &&
		       span_text(&node->span).bytes[0] != '{';
	if (node->kind == NODE_DECLARE)
		return node->variable && !node->variable->is_static;
	for (size_t other = node->kind == NODE_ASSIGN; other < node->kids.count; other++)
		if (other != at && !can_wait(kid(node, other)))
			return false;
	return node->kind > NODE_VARIABLE && (node->kind != NODE_ASSIGN || at);
}

static bool lends_to_write(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_ADDRESS && kid(node, 0)->kind == NODE_VARIABLE &&
	       use_may_change(kid(node, 0));
}

static struct node *find_costly(struct study *study, struct node *node)
{
	if (node->kind == NODE_CALL && is_costly((struct expression){ node, &study->own }))
		return node;
	for (size_t at = 0; at < node->kids.count; at++) {
		struct node *found = may_come_first(node, at) ? find_costly(study, kid(node, at)) : NULL;
		if (found)
			return found;
	}
	return NULL;
}

void add_hoisted(struct study *study, struct node *statement, node_list *parts)
{
	struct node *call = find_costly(study, statement), *drawn = NULL;
	if (!call || call == statement || !hoisted_type(call) || node_find(call, lends_to_write, NULL))
		return;
	if (call->parent->kind == NODE_ADDRESS && !call->parent->parent->calls_library)
		return; // the reference may take only a temporary
	size_t effects = 0;
	vec_each(argument, &call->kids)
		if (has_effects(*argument)) {
			drawn = *argument;
			effects++;
		}
	if (effects == 1 && hoisted_type(drawn))
		vec_push(parts, drawn);
	vec_push(parts, call);
}
