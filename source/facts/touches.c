// Goes through an iteration and the callees that can be followed, and lists what each part touches.
#include "core/text.h"
#include "source/facts/folds.h"
#include "source/facts/study.h"

enum { MOST_CALLEE_NODES = 60000, FEW_CALLEE_NODES = 2000 };

/** The jumps that may leave a node. */
enum exit { EXIT_BREAK = 1, EXIT_CONTINUE = 2, EXIT_FUNCTION = 4 };

static struct node *site_of(struct expression at, struct node *own_site)
{
	for (const struct frame *frame = at.frame; frame->caller; frame = frame->caller)
		own_site = frame->call;
	return own_site;
}

static void add_unfollowed(struct study *study, struct expression at)
{
	vec_push(&study->hiding_sites, site_of(at, at.node));
	vec_push(&study->unfollowed, (struct unfollowed){ at, study->context });
}

const struct variable_touches *touches_of(const struct study *study, const struct variable *variable)
{
	static const struct variable_touches none;
	return u64_map_get(&study->by_variable, (uintptr_t)variable) ?: &none;
}

static void index_touch(struct study *study, struct touch *touch)
{
	uint64_t key = (uintptr_t)path_variable(&touch->path);
	struct variable_touches *known = u64_map_get(&study->by_variable, key);
	if (!known)
		u64_map_put(&study->by_variable, key, known = keep_new(struct variable_touches));
	vec_push(&known->all, touch);
	vec_push(&study->touches, touch);
	if (!touch->is_write)
		return;
	vec_push(&known->writes, touch);
	vec_push(&study->writes, touch);
	if (!u64_map_get(&study->write_likenesses, likeness_key(touch)))
		u64_map_put(&study->write_likenesses, likeness_key(touch),
		            *vec_push(&known->unlike_writes, touch));
}

static bool is_named_by_hidden(const struct study *study, const struct path *path)
{
	const struct variable *variable = path_variable(path);
	return path->root == ROOT_OUTER && (variable->is_static || variable->owner == study->own.function);
}

static void add_touch(struct study *study, struct touch touch)
{
	if (touch.path.root == ROOT_LOCAL ||
	    (touch.at.frame->is_hidden && !is_named_by_hidden(study, &touch.path)))
		return;
	if (touch.is_write && touch.path.root == ROOT_UNKNOWN && touch.at.frame->caller) {
		add_unfollowed(study, touch.at);
		return;
	}
	touch.context = study->context;
	touch.time = ++study->time;
	index_touch(study, arena_copy(&study->bulk, &touch, sizeof(touch)));
}

static void touch_object(struct study *study, struct expression object)
{
	struct node *node = object.node;
	enum use use = node_use(node);
	// As the reference that `a += b;` gives.
	bool is_discarded = use == USE_READ && node->kind == NODE_POINTEE &&
	                    kid(node, 0)->kind == NODE_CALL && !node_value_is_used(node);
	if (use == USE_PART || use == USE_ADDRESS || is_discarded)
		return;
	struct touch touch = {
		.path = path_of_object(study, object), .at = object, .type = node->type, .fold = node->fold
	};
	touch.site = site_of(object, node);
	if (use != USE_SET)
		add_touch(study, touch);
	touch.site = site_of(object, node->parent);
	touch.is_write = true;
	if (use != USE_READ)
		add_touch(study, touch);
}

static struct type target_type(struct node *pointer)
{
	pointer = node_without_casts(pointer);
	return pointer->kind == NODE_ADDRESS ? kid(pointer, 0)->type : type_target(&pointer->type);
}

static bool is_block_call(const struct node *call)
{
	return call->op == CALL_LIBRARY && is_listed(call->name, " memset memcpy memmove bzero ");
}

/** Whether the library's function sets what the argument points to, without reading it. */
static bool is_output(const struct node *call, size_t at)
{
	const char *name = call->name ?: "";
	name += starts_with(name, "__builtin_") ? strlen("__builtin_") : 0;
	if (is_block_call(call))
		return at == 0;
	return call->op == CALL_LIBRARY && at > 0 &&
	       is_listed(name, " frexp frexpf frexpl modf modff modfl sincos sincosf sincosl strtod strtol "
	                       "strtoul add_overflow sub_overflow mul_overflow ");
}

/** The object that `memset(t, 0, sizeof t)`, `frexp(x, &e)` and the like take whole, or NULL. */
static struct node *whole_block(const struct node *call, size_t at)
{
	struct node *pointer = node_without_casts(kid(call, at));
	if (!is_block_call(call) && is_output(call, at))
		return kid(call, at)->kind == NODE_ADDRESS ? kid(pointer, 0) : NULL;
	if (!is_block_call(call) || pointer->kind != NODE_ADDRESS)
		return NULL;
	struct node *object = pointer->is_decay ? kid(kid(pointer, 0), 0) : kid(pointer, 0);
	return object->type.size && node_is_integer(node_without_casts(vec_last(&call->kids)),
	                                            (int64_t)object->type.size)
	               ? object
	               : NULL;
}

static void touch_argument(struct study *study, struct expression call, size_t at, bool is_write)
{
	struct expression argument = kid_of(call, at), block = { whole_block(call.node, at), call.frame };
	struct touch touch = { .path = block.node ? path_of_object(study, block)
		                                  : path_of_target(study, argument),
		               .at = argument,
		               .site = site_of(call, call.node),
		               .is_write = is_write,
		               .is_by_argument = !block.node,
		               .type = target_type(argument.node) };
	if (!argument.node->is_single && !block.node)
		path_blur(&touch.path);
	if (!type_details(&touch.type)->is_function)
		add_touch(study, touch);
}

static void touch_arguments(struct study *study, struct expression call)
{
	for (size_t at = 0; at < call.node->kids.count; at++)
		if (kid(call.node, at)->type.class == TYPE_POINTER && !is_output(call.node, at))
			touch_argument(study, call, at, false);
	for (size_t at = 0; at < call.node->kids.count; at++)
		if (kid(call.node, at)->type.class == TYPE_POINTER && !kid(call.node, at)->is_readonly)
			touch_argument(study, call, at, true);
}

static unsigned visit(struct study *study, struct expression expression);

/** Enters the part that runs only if `test` holds, or fails. Its node is NULL for an unknown condition. */
static void guard(struct study *study, struct expression test, bool is_negated)
{
	bool has_labels = study->context->has_labels || test.frame->has_labels;
	test.node = has_labels ? NULL : test.node; // a goto may pass the test
	study->context = context_new(
		study->context,
		(struct context){ .at = test, .is_negated = is_negated, .has_labels = has_labels });
}

static bool ends_in_success(const struct node *node, const void *depth)
{
	enum { MOST_DEPTH = 4 };
	if (node->kind != NODE_CALL)
		return false;
	if (node->never_returns)
		return strcasestr(node->name ?: "", "exit") && node->kids.count == 1 &&
		       node_is_integer(kid(node, 0), 0);
	unsigned deeper = *(const unsigned *)depth + 1;
	return deeper < MOST_DEPTH && node_never_returns((struct node *)node) &&
	       node_find(node->callee->body, ends_in_success, &deeper);
}

// A failure ends the program in any order of the iterations. A search that ends it with its find does not.
static void visit_ending(struct study *study, struct node *branch)
{
	const struct node *end = node_find(branch, ends_in_success, &(unsigned){ 0 });
	if (end && node_find(branch, node_is_automatic, NULL))
		study->flaw = keep_format("line %u can end the program with success, and a later iteration "
		                          "might get there first",
		                          end->span.line);
}

static unsigned visit_guarded(struct study *study, struct expression part, struct node *test, bool is_negated)
{
	struct context *outer = study->context;
	if (node_never_returns(part.node)) {
		visit_ending(study, part.node);
		return 0;
	}
	guard(study, (struct expression){ test, part.frame }, is_negated);
	unsigned exits = visit(study, part);
	study->context = outer;
	return exits;
}

static bool ends_in_jump(const struct node *node)
{
	while (node->kind == NODE_BLOCK && node->kids.count)
		node = vec_last(&node->kids);
	return node->kind >= NODE_BREAK && node->kind <= NODE_THROW;
}

// What follows `if (test) continue;` runs only if the test fails.
static unsigned visit_sequence(struct study *study, struct expression block)
{
	struct context *outer = study->context;
	bool has_cases = block.node->parent && block.node->parent->kind == NODE_SWITCH;
	unsigned all = 0;
	for (size_t at = 0; at < block.node->kids.count; at++) {
		struct node *part = kid(block.node, at);
		if (has_cases && part->kind == NODE_CASE) { // the cases before it need not have run
			study->context = outer;
			guard(study, (struct expression){ NULL, block.frame }, false);
		}
		unsigned exits = visit(study, kid_of(block, at));
		bool is_plain =
			part->kind == NODE_IF && ends_in_jump(kid(part, 1)) && node_is_empty(kid(part, 2));
		if (exits)
			guard(study, (struct expression){ is_plain ? kid(part, 0) : NULL, block.frame },
			      true);
		all |= exits;
	}
	study->context = outer;
	return all;
}

static unsigned visit_iteration(struct study *study, struct expression loop, struct context *body)
{
	struct context *outer = study->context;
	unsigned exits = visit(study, kid_of(loop, LOOP_TEST));
	study->context = *vec_push(&study->loops, body);
	exits |= visit(study, kid_of(loop, LOOP_BODY));
	exits |= visit(study, kid_of(loop, LOOP_STEP));
	body->is_left_early = exits & ~EXIT_CONTINUE;
	study->context = outer;
	return exits & EXIT_FUNCTION;
}

static struct context *loop_context(struct context *outer, struct expression loop)
{
	return context_new(outer,
	                   (struct context){ .at = loop,
	                                     .is_loop = true,
	                                     .has_labels = outer->has_labels || loop.frame->has_labels });
}

// The target is written once the value has been worked out.
static unsigned visit_assignment(struct study *study, struct expression assignment)
{
	unsigned exits = visit(study, kid_of(assignment, 0));
	struct touch *write = study->writes.count ? vec_last(&study->writes) : NULL;
	exits |= visit(study, kid_of(assignment, 1));
	if (write && write->at.node == kid(assignment.node, 0) && write->at.frame == assignment.frame)
		write->time = ++study->time;
	return exits;
}

// The language makes a static local once, under a lock.
static void visit_static(struct study *study, const struct node *declaration)
{
	if (declaration->kids.count && node_find(kid(declaration, 0), node_is_automatic, NULL))
		study->flaw =
			keep_format("the static %s takes its value from whichever iteration comes first",
		                    declaration->variable->name);
}

static bool repeats_recursion(const struct frame *frame, const struct function *callee)
{
	for (; frame; frame = frame->caller)
		if (frame->is_recursive && frame->function == callee)
			return true;
	return false;
}

bool study_is_full(const struct study *study, bool is_hidden)
{
	return study->visits[is_hidden] >= (study->is_hurried ? FEW_CALLEE_NODES : MOST_CALLEE_NODES);
}

static void visit_hidden(struct study *study, struct expression call, const function_list *callees)
{
	for (size_t at = 0; callees && at < callees->count && !study_is_full(study, true); at++) {
		struct function *callee = callees->items[at];
		if (u64_map_get(&study->hidden_functions, (uintptr_t)callee))
			continue;
		u64_map_put(&study->hidden_functions, (uintptr_t)callee, callee);
		struct frame *frame = frame_of_hidden(call.frame, call.node, callee);
		if (frame)
			visit_guarded(study, (struct expression){ callee->body, frame }, NULL, false);
	}
}

static void visit_call(struct study *study, struct expression call)
{
	struct node *node = call.node;
	if (node->flaw && !call.frame->caller)
		study->flaw = node->flaw;
	if (node->op == CALL_VISIBLE && repeats_recursion(call.frame, node->callee))
		return;
	struct frame *frame =
		!study_is_full(study, call.frame->is_hidden) ? frame_of_call(call.frame, node) : NULL;
	if (frame) {
		study->follows_library |=
			!frame->function->is_system && file_is_library(frame->function->span.file);
		visit(study, (struct expression){ frame->function->body, frame });
		return;
	}
	bool is_own_library_call = node->calls_library && !call.frame->function->is_system;
	if (node->op < CALL_LIBRARY && (!call.frame->is_hidden || is_own_library_call))
		add_unfollowed(study, call);
	touch_arguments(study, call);
	vec_each(key, &node->may_run)
		visit_hidden(study, call, u64_map_get(&node->function->unit->targets, *key));
}

static unsigned visit_kids(struct study *study, struct expression parent)
{
	const struct node *node = parent.node;
	bool is_logical = node->kind == NODE_BINARY && (node->op == OP_ALL || node->op == OP_ANY);
	bool is_tested = is_logical || node->kind == NODE_IF;
	unsigned exits = 0;
	for (size_t at = 0; at < node->kids.count; at++)
		if (node->kind == NODE_TRY || (at && (is_tested || node->kind == NODE_SWITCH)))
			exits |= visit_guarded(study, kid_of(parent, at), is_tested ? kid(node, 0) : NULL,
			                       is_logical ? node->op == OP_ANY : at == 2);
		else
			exits |= visit(study, kid_of(parent, at));
	return node->kind == NODE_SWITCH ? exits & ~EXIT_BREAK : exits;
}

static bool is_cut_short(const struct study *study)
{
	return study->most_touches && study->touches.count > study->most_touches;
}

static unsigned visit(struct study *study, struct expression expression)
{
	struct node *node = expression.node;
	bool is_in_callee = expression.frame->caller != NULL;
	if (is_cut_short(study))
		return 0;
	study->visits[expression.frame->is_hidden] += is_in_callee;
	if (!node->parent || node->parent->kind <= NODE_TRY || node->parent->kind == NODE_BINARY)
		u64_map_put(&expression.frame->contexts, (uintptr_t)node, study->context);
	if (node->kind == NODE_BLOCK)
		return visit_sequence(study, expression);
	if (node->kind == NODE_ASSIGN)
		return visit_assignment(study, expression);
	if (node->kind == NODE_LOOP) {
		unsigned exits = visit(study, kid_of(expression, LOOP_INIT));
		return exits | visit_iteration(study, expression, loop_context(study->context, expression));
	}
	if (node->kind == NODE_DECLARE && node->variable && node->variable->is_static) {
		visit_static(study, node);
		return 0;
	}
	if (has_variable_length(node))
		vec_push(&study->sized_arrays, expression);
	unsigned exits = visit_kids(study, expression);
	if (node_is_object(node))
		touch_object(study, expression);
	else if (node->kind == NODE_CALL)
		visit_call(study, expression);
	if (node->kind < NODE_BREAK || node->kind > NODE_THROW)
		return exits;
	return node->kind == NODE_BREAK      ? EXIT_BREAK
	       : node->kind == NODE_CONTINUE ? EXIT_CONTINUE
	                                     : EXIT_FUNCTION;
}

// A write that could not be followed may go to any variable whose address the loop hands out. The run cannot
// be left to show that, as the variable may be in a register.
static void touch_handed_out(struct study *study, struct node *node)
{
	vec_each(child, &node->kids)
		touch_handed_out(study, *child);
	if (node->kind != NODE_ADDRESS || node->is_readonly || kid(node, 0)->kind != NODE_VARIABLE ||
	    !address_is_kept(node) || !use_may_change(kid(node, 0)))
		return;
	struct expression at = { node, &study->own };
	add_touch(study, (struct touch){ .path = path_of_target(study, at),
	                                 .at = at,
	                                 .site = node,
	                                 .is_write = true,
	                                 .is_by_argument = true,
	                                 .type = kid(node, 0)->type });
}

static bool callee_changes_counter(const struct study *study)
{
	vec_each(write, &touches_of(study, study->header.counter)->writes)
		if (!path_depth(&(*write)->path) && (*write)->site != study->header.step.assignment)
			return true;
	return false;
}

/** The loops around it bound their counters, which are invariants to it. */
static struct context *surroundings(struct study *study, const struct node *node)
{
	if (!node->parent)
		return context_new(NULL, (struct context){ .is_outside = true });
	struct context *outer = surroundings(study, node->parent);
	if (node->parent->kind != NODE_LOOP || kid(node->parent, LOOP_BODY) != node)
		return outer;
	return context_new(
		outer,
		(struct context){ .at = { node->parent, &study->own }, .is_loop = true, .is_outside = true });
}

void study_loop(struct study *study)
{
	struct node *loop = study->loop;
	struct expression own = { loop, &study->own };
	study->own.function = loop->function;
	vec_each(label, &loop->function->labels)
		study->own.has_labels |= node_is_within(*label, loop);
	study->header = header_of(loop);
	study->driver = symbol_add(study, (struct symbol){ .kind = SYMBOL_DRIVER });
	study->context = study->body = loop_context(surroundings(study, loop), own);
	folds_mark(loop);
	visit_iteration(study, own, study->body);
	if (is_cut_short(study))
		return;
	if (study->hiding_sites.count || touches_of(study, NULL)->writes.count)
		touch_handed_out(study, kid(loop, LOOP_BODY));
	if (study->header.counter &&
	    (header_counter_change(loop, &study->header) || callee_changes_counter(study)))
		study->header = (struct header){ .flaw = keep_format("its body may change its counter %s",
			                                             study->header.counter->name) };
	vec_each(each, &study->touches) {
		struct touch *touch = *each;
		touch->subscripts = arena_alloc(&study->bulk, touch->path.count * sizeof(*touch->subscripts));
		for (unsigned step = 0; step < touch->path.count; step++)
			touch->subscripts[step] = subscript_of(study, &touch->path, step);
	}
}
