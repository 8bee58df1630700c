// A search has effects only in the branches that leave it. Threads try iterations that the serial loop would
// not have reached, so the text must show that each one ends, and cannot fault.
#include "source/facts/order.h"

struct probe {
	struct study *study;
	node_list exits;
};

static bool is_in_exit(const struct probe *probe, const struct node *node)
{
	vec_each(exit, &probe->exits)
		if (node_is_within(node, *exit))
			return true;
	return false;
}

static struct node *last_statement(struct node *node)
{
	while (node->kind == NODE_BLOCK && node->kids.count)
		node = vec_last(&node->kids);
	return node;
}

static bool continues(const struct node *node, const void *loop)
{
	return node->kind == NODE_CONTINUE && jump_owner(node) == loop;
}

// In Fortran, a logical IF has the place of its action.
static struct text_range range_of_exit(struct node *branch)
{
	if (!is_in_fortran(branch))
		return statement_range(branch);
	const struct node *first = kid(branch, 0);
	return first->kind == NODE_IF || first->kind == NODE_BLOCK || last_statement(branch)->parent != branch
	               ? (struct text_range){ 0 }
	               : (struct text_range){ first->span.begin, last_statement(branch)->span.end };
}

// False if it may leave in any other way than at the end of a branch.
static bool find_exits(struct probe *probe, struct node *node)
{
	const struct node *loop = probe->study->loop;
	if (node->parent->kind == NODE_IF && leaves_loop(last_statement(node), loop)) {
		vec_push(&probe->exits, node);
		return !node_find(node, continues, loop) && range_of_exit(node).end;
	}
	if (node->kind != NODE_BLOCK && node->kind != NODE_IF)
		return !node_find(node, leaves_loop, loop);
	vec_each(child, &node->kids)
		if (!find_exits(probe, *child))
			return false;
	return true;
}

// The first iteration, which the serial loop runs too, does the very same.
static bool is_sure_to_run(const struct study *study, struct expression at)
{
	for (; at.node; at.node = at.node->parent) {
		const struct context *context = u64_map_get(&at.frame->contexts, (uintptr_t)at.node);
		if (context)
			return context == study->body;
	}
	return false;
}

static bool is_positive(const struct node *node)
{
	return node->kind == NODE_INTEGER && node->value > 0;
}

/** The counter of `for (d = 2; d * d <= n; d++)`, which is always positive; or NULL. */
static const struct variable *root_counter(struct study *study, struct expression loop)
{
	struct node *init = last_statement(kid(loop.node, LOOP_INIT)), *test = kid(loop.node, LOOP_TEST);
	struct stepping step;
	if (test->kind != NODE_BINARY || (test->op != OP_LESS && test->op != OP_AT_MOST) ||
	    (init->kind != NODE_DECLARE && !(init->kind == NODE_ASSIGN && init->op == OP_ASSIGN)) ||
	    !init->kids.count || !is_positive(node_without_casts(vec_last(&init->kids))) ||
	    !stepping_of(kid(loop.node, LOOP_STEP), &step) || step.subtracts ||
	    !is_positive(node_without_casts(step.amount)))
		return NULL;
	const struct variable *counter = init->variable ?: kid(init, 0)->variable;
	const struct node *square = kid(test, 0);
	if (!counter || counter->is_static || counter->type.size < sizeof(int) || variable_escapes(counter) ||
	    kid(step.assignment, 0)->variable != counter || square->kind != NODE_BINARY ||
	    square->op != OP_MULTIPLY || node_without_casts(kid(square, 0))->variable != counter ||
	    node_without_casts(kid(square, 1))->variable != counter)
		return NULL;
	vec_each(use, &counter->uses)
		if (node_is_within(*use, kid(loop.node, LOOP_BODY)) && use_may_change(*use))
			return NULL;
	return value_of(study, (struct expression){ kid(test, 1), loop.frame }).is_unknown ? NULL : counter;
}

static bool is_root_counter(struct study *study, struct expression value)
{
	const struct variable *variable = node_without_casts(value.node)->variable;
	for (struct node *node = value.node; variable && node->parent; node = node->parent)
		if (node->parent->kind == NODE_LOOP && kid(node->parent, LOOP_BODY) == node &&
		    root_counter(study, (struct expression){ node->parent, value.frame }) == variable)
			return value.node->type.size >= variable->type.size;
	return false;
}

static struct bounds bounds_in(struct study *study, struct expression value)
{
	struct node *node = value.node;
	struct bounds bounds = bounds_of(node);
	bool has_moved = false;
	if (node->kind == NODE_BINARY && (node->op == OP_AND || node->op == OP_REMAINDER)) {
		struct bounds right = bounds_in(study, kid_of(value, 1));
		if (right.low >= 0 && (node->op == OP_AND || bounds.low >= 0))
			return (struct bounds){ 0, right.high - (node->op == OP_REMAINDER) };
	}
	struct expression inner = node->kind == NODE_VARIABLE && !loop_counting(node)
	                                  ? definition_of(study, value, &has_moved)
	                          : node->kind == NODE_CAST ? kid_of(value, 0)
	                                                    : (struct expression){ 0 };
	if (!inner.node || inner.node->type.class != TYPE_INTEGER || node_is_within(node, inner.node))
		return bounds;
	struct bounds given = bounds_in(study, inner);
	return given.low >= bounds.low && given.high <= bounds.high ? given : bounds;
}

static bool divides_safely(struct study *study, struct expression division)
{
	struct expression divisor = kid_of(division, 1);
	if (divisor.node->type.class == TYPE_FLOATING || division.node->type.class == TYPE_FLOATING)
		return true;
	struct bounds bounds = bounds_in(study, divisor);
	return bounds.low > 0 || bounds.high < -1 || is_root_counter(study, divisor) ||
	       (bounds.low == 0 && is_invariant(study, value_of(study, divisor)) &&
	        is_sure_to_run(study, division));
}

static bool is_there(struct study *study, struct expression object)
{
	struct node *node = object.node, *base = kid(node, 0);
	if (node->kind == NODE_ELEMENT && !node->is_owned && node->type.size) {
		struct bounds subscript = bounds_in(study, kid_of(object, 1));
		int64_t first = type_details(&base->type)->first_index;
		if (subscript.low >= first && subscript.high - first < base->type.size / node->type.size &&
		    !type_details(&base->type)->is_size_guessed)
			return true;
	}
	bool is_bound =
		base->variable && (base->variable->is_reference || base->variable == node->function->self);
	if (element_is_in_range(node) || (node->kind == NODE_POINTEE && is_bound))
		return true;
	struct path path = path_of_object(study, object);
	for (unsigned at = 0; at < path.count; at++)
		if (!is_invariant(study, subscript_of(study, &path, at)))
			return false;
	return path.root == ROOT_OUTER && !path.is_blurred && is_sure_to_run(study, object);
}

static bool is_harmless(const struct probe *probe, struct expression at);

static bool call_is_harmless(const struct probe *probe, struct expression call)
{
	struct frame *frame = u64_map_get(&call.frame->callees, (uintptr_t)call.node);
	if (frame)
		return !frame->is_recursive && !frame->has_labels &&
		       is_harmless(probe, (struct expression){ frame->function->body, frame });
	vec_each(argument, &call.node->kids)
		if (!type_is_arithmetic(&(*argument)->type))
			return false;
	if (is_listed(call.node->name, " mod modulo ") &&
	    (call.node->kids.count != 2 || !divides_safely(probe->study, call)))
		return false;
	// Those of <ctype.h> look in a table.
	return call.node->op == CALL_LIBRARY && !call.node->never_returns && call.node->kids.count &&
	       !strstr(call.node->name, "div") && strncmp(call.node->name, "to", 2) != 0 &&
	       (strncmp(call.node->name, "is", 2) != 0 || kid(call.node, 0)->type.class == TYPE_FLOATING);
}

// A bound that comes from the data might be huge past the exit.
static bool ends(struct study *study, struct expression loop)
{
	const struct counter *counter = counter_of(study, loop);
	struct header header = header_of(loop.node);
	return counter->variable && counter->is_exact && !header.flaw && header.comparison != OP_UNEQUAL &&
	       header.step.amount->kind == NODE_INTEGER;
}

static bool is_harmless(const struct probe *probe, struct expression at)
{
	const struct node *node = at.node;
	if (!at.frame->caller && is_in_exit(probe, node))
		return true;
	for (size_t child = 0; child < node->kids.count; child++)
		if (!is_harmless(probe, kid_of(at, child)))
			return false;
	switch (node->kind) {
	case NODE_ASSIGN:
	case NODE_BINARY:
		return (node->op != OP_DIVIDE && node->op != OP_REMAINDER) ||
		       divides_safely(probe->study, at);
	case NODE_ELEMENT:
	case NODE_POINTEE:
		return is_there(probe->study, at);
	case NODE_LOOP:
		return ends(probe->study, at) || root_counter(probe->study, at);
	case NODE_CALL:
		return call_is_harmless(probe, at);
	case NODE_DECLARE:
		return node->variable && node->variable->type.size && !node->variable->is_static;
	default:
		return node->kind != NODE_THROW && !node->type.is_volatile;
	}
}

static bool writes_only_scratch(const struct probe *probe, const struct loop_source *source)
{
	vec_each(write, &probe->study->writes) {
		const struct written *written =
			(*write)->row ? &source->written.items[(*write)->row - 1] : NULL;
		if (written && !is_in_exit(probe, (*write)->site) && written->role != ROLE_COUNTER &&
		    (written->role != ROLE_PRIVATE || written->read_later))
			return false;
	}
	vec_each(site, &probe->study->hiding_sites)
		if (!is_in_exit(probe, *site))
			return false;
	return true;
}

// The threads' copy of the body would set it and not use it, which compilers warn of.
static bool serves_only_exits(const struct node *node, const void *context)
{
	const struct probe *probe = context;
	if (node->kind != NODE_DECLARE || is_in_exit(probe, node))
		return false;
	vec_each(use, &node->variable->uses)
		if (!is_in_exit(probe, *use) && node_use(*use) != USE_SET)
			return false;
	return true;
}

static bool ends_with(const struct node *exit, struct node *body)
{
	return last_statement(body) == exit->parent;
}

static bool split_header(const struct study *study, struct search_facts *search)
{
	struct header_text text = header_text_of(study->loop, &study->header);
	struct span init = study->loop->span;
	init.end = text.end;
	struct text header = span_text(&init);
	const char *open = memchr(header.bytes, '(', header.size),
		   *rest = memchr(header.bytes, ';', header.size);
	if (!open || !rest || memmem(header.bytes, rest - header.bytes, "/*", 2) ||
	    memchr(header.bytes, '\n', header.size))
		return false;
	search->before_start = keep_format("%.*s", (int)(open + 1 - header.bytes), header.bytes);
	search->after_start = keep_format("%.*s", (int)(header.bytes + header.size - rest - 1), rest + 1);
	return true;
}

void describe_search(struct study *study, const struct loop_source *source, struct search_facts *search)
{
	struct probe probe = { .study = study };
	struct node *body = kid(study->loop, LOOP_BODY);
	if (find_exits(&probe, body) && probe.exits.count && writes_only_scratch(&probe, source) &&
	    is_harmless(&probe, (struct expression){ body, &study->own }) &&
	    !node_find(body, serves_only_exits, &probe) &&
	    (is_in_fortran(body) || split_header(study, search))) {
		vec_each(exit, &probe.exits)
			vec_push(&search->exits, range_of_exit(*exit));
		search->ends_with_exit = ends_with(vec_last(&probe.exits), body);
	}
	vec_free(&probe.exits);
}
