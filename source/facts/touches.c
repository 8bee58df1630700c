#include "source/facts/folds.h"
#include "source/facts/study.h"

enum { MOST_CALLEE_NODES = 20000 };

static struct node *site_of(struct expression at, struct node *own_site)
{
	for (const struct frame *frame = at.frame; frame->caller; frame = frame->caller)
		own_site = frame->call;
	return own_site;
}

static void add_touch(struct study *study, struct touch touch)
{
	if (touch.path.root == ROOT_LOCAL)
		return;
	if (touch.is_write && touch.path.root == ROOT_UNKNOWN && touch.at.frame->caller) {
		vec_push(&study->hiding_sites, touch.site);
		return;
	}
	struct touch *kept = keep(ph_memdup(&touch, sizeof(touch)));
	vec_push(&study->touches, kept);
	if (touch.is_write)
		vec_push(&study->writes, kept);
}

static void touch_object(struct study *study, struct expression object)
{
	struct node *node = object.node;
	enum use use = node_use(node);
	if (use == USE_PART || use == USE_ADDRESS)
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

static void touch_arguments(struct study *study, struct expression call)
{
	vec_each(each, &call.node->kids) {
		struct expression argument = { *each, call.frame };
		if (argument.node->type.class != TYPE_POINTER)
			continue;
		struct touch touch = { .path = path_of_target(study, argument),
			               .at = argument,
			               .site = site_of(call, call.node),
			               .is_by_argument = true,
			               .type = target_type(argument.node) };
		if (type_details(&touch.type)->is_function)
			continue;
		if (!argument.node->is_single)
			path_blur(&touch.path);
		if (each != call.node->kids.items || call.node->op != CALL_LIBRARY ||
		    !is_listed(call.node->name, " memset memcpy memmove bzero "))
			add_touch(study, touch);
		touch.is_write = true;
		if (!argument.node->is_readonly)
			add_touch(study, touch);
	}
}

static void visit(struct study *study, struct expression expression);

static bool repeats_recursion(const struct frame *frame, const struct function *callee)
{
	for (; frame; frame = frame->caller)
		if (frame->is_recursive && frame->function == callee)
			return true;
	return false;
}

static void visit_call(struct study *study, struct expression call)
{
	struct node *node = call.node;
	if (node->flaw && !call.frame->caller)
		study->flaw = node->flaw;
	if (node->op == CALL_VISIBLE && repeats_recursion(call.frame, node->callee))
		return;
	struct frame *frame = study->visits < MOST_CALLEE_NODES ? frame_of_call(call.frame, node) : NULL;
	if (frame) {
		visit(study, (struct expression){ frame->function->body, frame });
		return;
	}
	if (node->op < CALL_LIBRARY)
		vec_push(&study->hiding_sites, site_of(call, node));
	touch_arguments(study, call);
}

static void visit(struct study *study, struct expression expression)
{
	struct node *node = expression.node;
	bool is_in_callee = expression.frame->caller != NULL;
	study->visits += is_in_callee;
	vec_each(child, &node->kids)
		visit(study, (struct expression){ *child, expression.frame });
	if (node_is_object(node))
		touch_object(study, expression);
	else if (node->kind == NODE_CALL)
		visit_call(study, expression);
	else if (node->kind == NODE_THROW)
		study->callee_throws |= is_in_callee;
}

// A write that could not be followed may go to any variable whose address the loop hands out. The run cannot
// be left to show that, as the variable may be in a register.
static void touch_handed_out(struct study *study, struct node *node)
{
	vec_each(child, &node->kids)
		touch_handed_out(study, *child);
	if (node->kind != NODE_ADDRESS || node->is_readonly || kid(node, 0)->kind != NODE_VARIABLE ||
	    !address_is_kept(node))
		return;
	struct expression at = { node, &study->own };
	add_touch(study, (struct touch){ .path = path_of_target(study, at),
	                                 .at = at,
	                                 .site = node,
	                                 .is_write = true,
	                                 .is_by_argument = true,
	                                 .type = kid(node, 0)->type });
}

static bool loses_a_write(const struct study *study)
{
	vec_each(write, &study->writes)
		if ((*write)->path.root == ROOT_UNKNOWN)
			return true;
	return study->hiding_sites.count;
}

static bool callee_changes_counter(const struct study *study)
{
	vec_each(write, &study->writes)
		if (path_variable(&(*write)->path) == study->header.counter && !path_depth(&(*write)->path) &&
		    (*write)->site != study->header.step.assignment)
			return true;
	return false;
}

void study_loop(struct study *study)
{
	struct node *loop = study->loop;
	study->own.function = loop->function;
	study->header = header_of(loop);
	folds_mark(loop);
	for (unsigned part = LOOP_TEST; part <= LOOP_BODY; part++)
		visit(study, (struct expression){ kid(loop, part), &study->own });
	if (loses_a_write(study))
		touch_handed_out(study, kid(loop, LOOP_BODY));
	if (study->header.counter &&
	    (header_counter_change(loop, &study->header) || callee_changes_counter(study)))
		study->header = (struct header){ .flaw = keep_format("its body may change its counter %s",
			                                             study->header.counter->name) };
	vec_each(each, &study->touches) {
		struct touch *touch = *each;
		touch->subscripts = keep(ph_calloc(touch->path.count + 1, sizeof(*touch->subscripts)));
		for (unsigned step = 0; step < touch->path.count; step++)
			touch->subscripts[step] = subscript_of(study, &touch->path, step);
	}
}
