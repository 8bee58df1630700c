#include "source/facts/folds.h"
#include "source/facts/study.h"
#include "source/ir/flow.h"

enum { MOST_FRAME_DEPTH = 10, MOST_POINTER_DEPTH = 32 };

static const struct path unknown_path = { .root = ROOT_UNKNOWN };
static const struct path fresh_path = { .root = ROOT_LOCAL, .is_blurred = true };

static struct frame *frame_new(struct frame *caller, struct node *call, struct function *callee)
{
	struct node *body = function_body(callee);
	if (callee->error || callee->is_dependent)
		return NULL;
	struct frame *frame = keep_new(struct frame);
	*frame = (struct frame){ .function = callee,
		                 .call = call,
		                 .caller = caller,
		                 .is_hidden = caller->is_hidden,
		                 .depth = caller->depth + 1,
		                 .has_labels = callee->labels.count };
	for (const struct frame *outer = caller; outer->caller; outer = outer->caller)
		frame->is_recursive |= outer->function == callee;
	if (!callee->has_marked_folds)
		folds_mark(body);
	callee->has_marked_folds = true;
	return frame;
}

struct frame *frame_of_call(struct frame *caller, struct node *call)
{
	struct frame *frame = u64_map_get(&caller->callees, (uintptr_t)call);
	if (!frame && call->op == CALL_VISIBLE && caller->depth < MOST_FRAME_DEPTH &&
	    (frame = frame_new(caller, call, call->callee)))
		u64_map_put(&caller->callees, (uintptr_t)call, frame);
	return frame;
}

struct frame *frame_of_hidden(struct frame *caller, struct node *call, struct function *callee)
{
	struct frame *frame = frame_new(caller, call, callee);
	if (frame)
		frame->is_hidden = frame->is_unbound = true;
	return frame;
}

struct expression result_of(struct expression call)
{
	struct frame *frame = frame_of_call(call.frame, call.node);
	if (!frame || frame->is_recursive || frame->function->returns.count != 1)
		return (struct expression){ 0 };
	return (struct expression){ kid(frame->function->returns.items[0], 0), frame };
}

// Only a lambda sees another frame's variables. NULL if the variable's function is not among the frames.
static struct frame *frame_of_variable(struct expression use)
{
	struct frame *frame = use.frame;
	while (frame && frame->function != use.node->variable->owner)
		frame = frame->caller;
	return frame;
}

static bool is_local(const struct study *study, struct expression use)
{
	const struct variable *variable = use.node->variable;
	const struct frame *frame = frame_of_variable(use);
	return !variable->is_static && frame &&
	       (frame->caller || node_is_in_iteration(variable->declaration, study->loop));
}

static struct expression argument_of(const struct variable *variable, const struct frame *frame)
{
	const struct function *function = frame->function;
	size_t first = function->has_self && !frame->call->is_constructor, at = 0;
	while (at < function->parameters.count && function->parameters.items[at] != variable)
		at++;
	if (variable == function->self && first && !function->is_lambda)
		at = 0;
	else if (at < function->parameters.count)
		at += first;
	else
		return (struct expression){ 0 };
	bool is_bound = at < frame->call->kids.count && !frame->is_unbound &&
	                (!frame->is_recursive ||
	                 (variable->type.class == TYPE_POINTER && is_out_parameter(frame->function, at)));
	return (struct expression){ is_bound ? kid(frame->call, at) : NULL, frame->caller };
}

struct changes {
	unsigned count;
	struct node *assignment; // the last plain one
	bool has_moved, is_lost;
	bool is_cleared;           // a pointer is also set to null, which gives it no other target
	struct u64_map unset_uses; // those that may come before that assignment
};

static bool stores_null(struct node *target)
{
	return node_use(target) == USE_SET && node_is_null(node_without_casts(kid(target->parent, 1)));
}

/** As `release(&block)`, which frees it and then forgets it. */
static bool is_cleared_by_callee(const struct node *use)
{
	const struct node *address = use->parent, *call = address->parent;
	const struct variable *parameter =
		node_use(use) == USE_ADDRESS && call->kind == NODE_CALL && call->op == CALL_VISIBLE
			? parameter_for(call, address)
			: NULL;
	for (size_t at = 0; parameter && at < parameter->uses.count; at++) {
		struct node *target = parameter->uses.items[at]->parent;
		if (target->kind != NODE_POINTEE || (node_use(target) != USE_READ && !stores_null(target)))
			return false;
	}
	return parameter;
}

static struct changes changes_of(const struct variable *variable, const struct node *loop)
{
	struct changes changes = { 0 };
	vec_each(each, &variable->uses) {
		struct node *use = *each;
		struct stepping stepping;
		if (!use_may_change(use))
			continue;
		if (variable->type.class == TYPE_POINTER && variable->declaration &&
		    use->function == variable->owner && (!loop || node_is_in_iteration(use, loop)) &&
		    (stores_null(use) || is_cleared_by_callee(use)))
			changes.is_cleared = true;
		else if (use->function != variable->owner ||
		         (node_use(use) != USE_SET && node_use(use) != USE_UPDATE))
			changes.is_lost = true;
		else if (loop && !node_is_in_iteration(use, loop))
			continue;
		else if (variable->type.class == TYPE_POINTER && stepping_of(use->parent, &stepping))
			changes.has_moved = true;
		else if (changes.count++, node_use(use) == USE_SET)
			changes.assignment = use->parent;
	}
	return changes;
}

static void find_unset_uses(const struct study *study, const struct frame *frame,
                            const struct variable *variable, struct changes *changes)
{
	struct flow_query query = { .after = frame->caller ? frame->function->entry : study->loop->top,
		                    .loop = frame->caller ? NULL : study->loop };
	vec_each(use, &variable->uses)
		vec_push(&query.goals, *use);
	vec_push(&query.barriers, changes->assignment);
	node_list reached = flow_reached(&query);
	vec_each(use, &reached)
		u64_map_put(&changes->unset_uses, (uintptr_t)*use, *use);
	vec_free(&reached);
}

// Each use asks, so the answer is kept.
static const struct changes *changes_in(const struct study *study, struct frame *frame,
                                        const struct variable *variable, bool is_own)
{
	struct changes *changes = u64_map_get(&frame->changes, (uintptr_t)variable);
	if (changes)
		return changes;
	u64_map_put(&frame->changes, (uintptr_t)variable, changes = keep_new(struct changes));
	*changes = changes_of(variable, is_own ? NULL : study->loop);
	if (changes->count == 1 && changes->assignment)
		find_unset_uses(study, frame, variable, changes);
	return changes;
}

static struct expression definition_unless_null(struct study *study, struct expression use, bool *has_moved,
                                                bool *is_cleared)
{
	const struct variable *variable = use.node->variable;
	struct frame *frame = frame_of_variable(use);
	struct expression none = { 0 }, first = { NULL, frame };
	if (variable->is_static || !frame || variable->type.is_volatile)
		return none;
	bool is_own =
		is_local(study, use) || (variable->is_synthetic && variable->type.class == TYPE_POINTER);
	struct changes changes = *changes_in(study, frame, variable, is_own);
	*has_moved = changes.has_moved;
	*is_cleared = changes.is_cleared;
	if (is_own && !variable->declaration)
		first = argument_of(variable, frame);
	else if (is_own && variable->declaration->kids.count)
		first.node = kid(variable->declaration, 0);
	if (changes.is_lost || changes.count > 1 || (changes.count && !changes.assignment))
		return none;
	if (!changes.count)
		return first;
	if (frame != use.frame)
		return none;
	bool is_in_reach = frame->caller || node_is_in_iteration(use.node, study->loop);
	return u64_map_get(&changes.unset_uses, (uintptr_t)use.node) || !is_in_reach
	               ? none
	               : (struct expression){ kid(changes.assignment, 1), frame };
}

struct expression definition_of(struct study *study, struct expression use, bool *has_moved)
{
	bool is_cleared = false;
	struct expression definition = definition_unless_null(study, use, has_moved, &is_cleared);
	return is_cleared ? (struct expression){ 0 } : definition;
}

unsigned path_depth(const struct path *path)
{
	unsigned depth = path->count;
	while (depth && path->steps[depth - 1].kind != STEP_POINTER)
		depth--;
	return depth;
}

void path_blur(struct path *path)
{
	while (path->count && path->steps[path->count - 1].kind < STEP_OWNED)
		path->count--;
	if (path->count)
		path->steps[path->count - 1].is_unknown = true;
	path->is_blurred = true;
}

static void path_push(struct path *path, enum step_kind kind, const struct node *member)
{
	if (kind == STEP_POINTER &&
	    (path->root != ROOT_OUTER || path->is_blurred || path->count == MOST_STEPS))
		*path = unknown_path;
	else if (path->count == MOST_STEPS)
		path_blur(path);
	else if (!path->is_blurred)
		path->steps[path->count++] = (struct step){ .kind = kind, .member = member };
}

// `by.node` is NULL for an unknown distance.
static void path_move(struct path *path, struct expression by, bool is_negated)
{
	if (path->is_blurred || (by.node && node_is_integer(by.node, 0)))
		return;
	if (!path->count || path->steps[path->count - 1].kind == STEP_FIELD) {
		path_blur(path);
		return;
	}
	struct step *step = &path->steps[path->count - 1];
	if (!by.node || step->addend_count == MOST_ADDENDS)
		step->is_unknown = true;
	else
		step->addends[step->addend_count++] = (struct addend){ by, is_negated };
}

struct path path_of_object(struct study *study, struct expression object)
{
	const struct node *node = object.node;
	if (node->kind == NODE_VARIABLE)
		return (struct path){ .root = is_local(study, object) ? ROOT_LOCAL : ROOT_OUTER,
			              .mention = object };
	if (node->kind == NODE_ASSIGN)
		return path_of_object(study, kid_of(object, 0));
	if (node->kind == NODE_BINARY && node->op == OP_COMMA)
		return path_of_object(study, kid_of(object, 1));
	if (!node_is_object(node)) // a temporary, unless it is a choice between objects
		return node->kind == NODE_IF ? unknown_path : (struct path){ .root = ROOT_LOCAL };
	struct path path = node->kind == NODE_POINTEE ? path_of_target(study, kid_of(object, 0))
	                                              : path_of_object(study, kid_of(object, 0));
	if (node->kind == NODE_MEMBER)
		path_push(&path, STEP_FIELD, node);
	else if (node->kind == NODE_ELEMENT)
		path_push(&path, node->is_owned ? STEP_OWNED : STEP_INDEX, NULL);
	if (node->kind == NODE_ELEMENT && !node->is_owned && path.count && !path.is_blurred &&
	    node->type.size) {
		path.steps[path.count - 1].length = kid(node, 0)->type.size / node->type.size;
		path.steps[path.count - 1].first = type_details(&kid(node, 0)->type)->first_index;
	}
	if (node->kind != NODE_MEMBER)
		path_move(&path, kid_of(object, 1), false);
	return path;
}

// `value` is the variable itself, or an assignment that steps it.
static struct path path_of_variable_target(struct study *study, struct expression use,
                                           struct expression value)
{
	const struct frame *frame = frame_of_variable(use);
	if (frame && frame->call && frame->call->is_constructor && !frame->is_unbound &&
	    use.node->variable == frame->function->self)
		return fresh_path;
	bool has_moved = false, is_cleared;
	struct expression definition = definition_unless_null(study, use, &has_moved, &is_cleared);
	struct path path = definition.node ? path_of_target(study, definition) : path_of_object(study, use);
	if (!definition.node) {
		path_push(&path, STEP_POINTER, NULL);
		path_move(&path, value, false);
		// A lambda may hold an older copy.
		if (use.frame->caller && !use.node->variable->is_static &&
		    changes_of(use.node->variable, NULL).count)
			return unknown_path;
	} else if (has_moved) {
		path_move(&path, (struct expression){ 0 }, false);
	}
	return path;
}

static struct path path_of_call_target(struct study *study, struct expression call)
{
	if (call.node->op == CALL_ALLOCATE)
		return fresh_path;
	if (call.node->op == CALL_CONTAINER) {
		struct path path = path_of_target(study, kid_of(call, 0));
		path_push(&path, STEP_OWNED, NULL);
		path_blur(&path);
		return path;
	}
	struct expression result = result_of(call);
	return result.node ? path_of_target(study, result) : unknown_path;
}

static struct path path_of_sum_target(struct study *study, struct expression sum)
{
	if (sum.node->op == OP_COMMA)
		return path_of_target(study, kid_of(sum, 1));
	bool is_swapped = kid(sum.node, 1)->type.class == TYPE_POINTER;
	if (sum.node->type.class != TYPE_POINTER || (sum.node->op != OP_ADD && sum.node->op != OP_SUBTRACT))
		return unknown_path;
	struct path path = path_of_target(study, kid_of(sum, is_swapped));
	path_move(&path, kid_of(sum, !is_swapped), sum.node->op == OP_SUBTRACT);
	return path;
}

static struct path follow_pointer(struct study *study, struct expression pointer)
{
	struct node *node = pointer.node;
	struct path path;
	struct stepping stepping;
	switch (node->kind) {
	case NODE_ADDRESS:
		return path_of_object(study, kid_of(pointer, 0));
	case NODE_VARIABLE:
		return path_of_variable_target(study, pointer, pointer);
	case NODE_ASSIGN:
		return stepping_of(node, &stepping)
		               ? path_of_variable_target(study, kid_of(pointer, 0), pointer)
		               : unknown_path;
	case NODE_MEMBER:
	case NODE_ELEMENT:
	case NODE_POINTEE:
		path = path_of_object(study, pointer);
		if (path.mention.node && !path.count && !path.is_blurred) // a reference to a pointer
			return path_of_target(study, path.mention);
		path_push(&path, STEP_POINTER, NULL);
		return path;
	case NODE_CAST:
		if (kid(node, 0)->kind == NODE_INTEGER || kid(node, 0)->kind == NODE_LITERAL)
			return node_is_integer(kid(node, 0), 0) || kid(node, 0)->name ? fresh_path
			                                                              : unknown_path;
		path = kid(node, 0)->type.class == TYPE_POINTER ? path_of_target(study, kid_of(pointer, 0))
		                                                : unknown_path;
		path_blur(&path);
		return path;
	case NODE_BINARY:
		return path_of_sum_target(study, pointer);
	case NODE_CALL:
		return path_of_call_target(study, pointer);
	case NODE_LITERAL:
		return fresh_path;
	default:
		return unknown_path;
	}
}

struct path path_of_target(struct study *study, struct expression pointer)
{
	static unsigned depth; // a variable may be defined by itself
	struct path path = ++depth > MOST_POINTER_DEPTH ? unknown_path : follow_pointer(study, pointer);
	depth--;
	return path;
}

bool paths_may_meet(const struct path *a, const struct path *b)
{
	if (a->root != ROOT_OUTER || b->root != ROOT_OUTER || path_variable(a) != path_variable(b) ||
	    path_depth(a) != path_depth(b))
		return false;
	for (unsigned at = 0; at < a->count && at < b->count; at++) {
		const struct node *in_a = a->steps[at].member, *in_b = b->steps[at].member;
		if ((in_a && !in_a->value) || (in_b && !in_b->value))
			return true;
		if (in_a && in_b ? in_a->value != in_b->value
		                 : (in_a && in_a->value < 0) || (in_b && in_b->value < 0))
			return false;
	}
	return true;
}

bool path_is_written(const struct study *study, const struct path *path)
{
	vec_each(write, &touches_of(study, path_variable(path))->unlike_writes)
		if (paths_may_meet(&(*write)->path, path))
			return true;
	return false;
}
