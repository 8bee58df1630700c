// Whether each iteration writes the same elements. That holds if nothing that differs between iterations
// flows into the subscripts, or into the tests and jumps that decide whether the writes run. Unlike a
// comparison of sets, this needs no formula for the subscripts.
#include "source/facts/copies.h"
#include "source/ir/flow.h"

struct search {
	struct study *study;
	struct u64_map seen; // what has been looked at gives nothing new
};

enum question { OF_VALUE = 1, OF_RUNNING, OF_JUMPS, OF_VARIABLE };

static bool is_new(struct search *search, const void *subject, const struct frame *frame,
                   enum question question)
{
	uint64_t key = u64_mix(u64_mix((uintptr_t)subject) + (uintptr_t)frame) + question;
	if (u64_map_get(&search->seen, key))
		return false;
	u64_map_put(&search->seen, key, search);
	return true;
}

static bool value_varies(struct search *search, struct expression value);
static bool running_varies(struct search *search, struct expression at);

// Those within `at` that leave `scope` or go on with its next iteration.
static bool jumps_vary(struct search *search, struct expression at, const struct node *scope)
{
	const struct node *node = at.node;
	if (node->kind == NODE_GOTO || node->kind == NODE_TRY || node->kind == NODE_THROW)
		return true;
	bool is_jump = node->kind == NODE_RETURN                                 ? !scope->parent
	               : node->kind == NODE_BREAK || node->kind == NODE_CONTINUE ? jump_owner(node) == scope
	                                                                         : false;
	if (is_jump)
		return running_varies(search, at);
	for (size_t index = 0; index < node->kids.count; index++)
		if (jumps_vary(search, kid_of(at, index), scope))
			return true;
	return false;
}

static bool scope_is_left(struct search *search, struct expression scope)
{
	return is_new(search, scope.node, scope.frame, OF_JUMPS) && jumps_vary(search, scope, scope.node);
}

static bool running_varies(struct search *search, struct expression at)
{
	struct expression outer = { at.node->parent, at.frame };
	const struct node *parent = outer.node;
	if (!is_new(search, at.node, at.frame, OF_RUNNING))
		return false;
	if (!parent)
		return !at.frame->caller || at.frame->is_recursive || scope_is_left(search, at) ||
		       running_varies(search, (struct expression){ at.frame->call, at.frame->caller });
	if (parent == search->study->loop && !at.frame->caller)
		return at.node != kid(parent, LOOP_BODY) || scope_is_left(search, outer);
	bool is_tested = parent->kind == NODE_IF || parent->kind == NODE_SWITCH ||
	                 (parent->kind == NODE_BINARY && (parent->op == OP_ALL || parent->op == OP_ANY));
	bool is_first = kid(parent, 0) == at.node;
	if (!is_first && (parent->kind == NODE_LOOP || parent->kind == NODE_SWITCH) &&
	    scope_is_left(search, outer))
		return true;
	if (!is_first && (is_tested || parent->kind == NODE_LOOP) &&
	    value_varies(search, kid_of(outer, is_tested ? 0 : LOOP_TEST)))
		return true;
	return running_varies(search, outer);
}

static bool setting_varies(struct search *search, struct expression setting)
{
	return value_varies(search, setting) || running_varies(search, setting);
}

static bool is_carried(const struct study *study, const struct variable *variable)
{
	return flow_reads_after(variable, study->loop->top, study->loop);
}

static bool argument_varies(struct search *search, const struct variable *parameter,
                            const struct frame *frame)
{
	vec_each(argument, &frame->call->kids)
		if (!frame->is_unbound && parameter_for(frame->call, *argument) == parameter)
			return value_varies(search, (struct expression){ *argument, frame->caller });
	return true;
}

static bool is_parameter(const struct variable *variable)
{
	vec_each(parameter, &variable->owner->parameters)
		if (*parameter == variable)
			return true;
	return false;
}

// An automatic variable of the frame's own function.
static bool variable_varies(struct search *search, const struct variable *variable, struct frame *frame)
{
	const struct node *loop = search->study->loop;
	bool is_fresh = frame->caller || node_is_in_iteration(variable->declaration, loop),
	     is_changed = false;
	if (!is_new(search, variable, frame, OF_VARIABLE))
		return false;
	vec_each(use, &variable->uses) {
		struct node *whole = node_whole_use(*use);
		if (!use_may_change(*use) ||
		    (!is_fresh && (*use)->function == frame->function && !node_is_in_iteration(*use, loop)))
			continue;
		is_changed = true;
		if (node_use(whole) == USE_ADDRESS || whole->function != frame->function ||
		    setting_varies(search, (struct expression){ whole->parent, frame }))
			return true;
	}
	if (!is_fresh)
		return is_changed && is_carried(search->study, variable);
	if (!variable->declaration && is_in_fortran(loop) &&
	    !is_parameter(variable)) // a local one of Fortran
		return false;
	return variable->declaration
	               ? value_varies(search, (struct expression){ variable->declaration, frame })
	               : argument_varies(search, variable, frame);
}

static bool load_varies(struct search *search, struct expression object)
{
	const struct variable *variable = object.node->variable;
	bool is_own =
		variable && !variable->is_static && object.frame && variable->owner == object.frame->function;
	bool is_outer = is_own && !object.frame->caller &&
	                !node_is_in_iteration(variable->declaration, search->study->loop);
	if (is_own && (!is_outer || (node_use(object.node) != USE_PART && !variable_escapes(variable))))
		return variable_varies(search, variable, object.frame);
	if (node_use(object.node) != USE_READ && node_use(object.node) != USE_UPDATE)
		return false;
	struct path path = path_of_object(search->study, object);
	const struct variable *passed =
		variable || path.count || path.is_blurred ? NULL : path_variable(&path);
	if (passed && !passed->is_static && passed->owner == path.mention.frame->function &&
	    !variable_escapes(passed))
		return variable_varies(search, passed, path.mention.frame);
	if (path.root == ROOT_LOCAL) // its variable is among the kids, unless it is new memory or a lambda's
		return variable || path.is_blurred;
	return path.root == ROOT_UNKNOWN || object.node->type.is_volatile ||
	       path_is_written(search->study, &path);
}

static bool result_varies(struct search *search, struct expression call)
{
	struct frame *frame = frame_of_call(call.frame, call.node);
	if (!frame || frame->is_recursive) {
		vec_each(argument, &call.node->kids)
			if ((*argument)->type.class == TYPE_POINTER ||
			    value_varies(search, (struct expression){ *argument, call.frame }))
				return true;
		return call.node->op != CALL_LIBRARY;
	}
	vec_each(statement, &frame->function->returns)
		if (setting_varies(search, (struct expression){ *statement, frame }))
			return true;
	return false;
}

static bool value_varies(struct search *search, struct expression value)
{
	if (!is_new(search, value.node, value.frame, OF_VALUE))
		return false;
	if (value.node->kind == NODE_CALL)
		return result_varies(search, value);
	for (size_t index = 0; index < value.node->kids.count; index++)
		if (value_varies(search, kid_of(value, index)))
			return true;
	return node_is_object(value.node) && load_varies(search, value);
}

static bool place_varies(struct search *search, struct expression object)
{
	for (size_t index = 0; index < object.node->kids.count; index++)
		if (value_varies(search, kid_of(object, index)))
			return true;
	return false;
}

static bool subscripts_vary(struct search *search, struct expression object)
{
	for (; object.node->kids.count; object = kid_of(object, 0))
		if (object.node->kids.count > 1 && value_varies(search, kid_of(object, 1)))
			return true;
	return false;
}

/** Its integers may give a dummy array its shape. */
static bool integers_vary(struct search *search, struct frame *frame)
{
	vec_each(each, &frame->function->parameters)
		vec_each(use, &(*each)->uses)
			if ((*use)->parent->kind == NODE_POINTEE &&
			    (*use)->parent->type.class == TYPE_INTEGER &&
			    value_varies(search, (struct expression){ (*use)->parent, frame }))
				return true;
	return false;
}

// Fortran's callee may see an array in another shape, and `effect` then stands for what it does.
static bool reshaped_writes_vary(struct search *search, struct expression effect)
{
	struct node *argument = effect.node;
	while (argument->parent->kind == NODE_OTHER || argument->parent->kind == NODE_ADDRESS)
		argument = argument->parent;
	struct frame *frame =
		argument->parent->kind == NODE_CALL ? frame_of_call(effect.frame, argument->parent) : NULL;
	const struct variable *dummy = frame ? parameter_for(frame->call, argument) : NULL;
	if (!dummy || value_varies(search, kid_of(effect, 0)) || integers_vary(search, frame))
		return true;
	vec_each(use, &dummy->uses) {
		struct expression whole = { node_whole_use((*use)->parent), frame };
		if ((*use)->parent->kind != NODE_POINTEE || node_use(whole.node) == USE_ADDRESS ||
		    (node_use(whole.node) != USE_READ &&
		     (running_varies(search, whole) || subscripts_vary(search, whole))))
			return true;
	}
	return false;
}

static bool write_varies(struct search *search, const struct touch *write)
{
	struct expression call = { write->at.node->parent, write->at.frame };
	if (running_varies(search, write->at))
		return true;
	if (call.node->kind != NODE_CALL)
		return write->is_by_argument || place_varies(search, write->at);
	if (is_in_fortran(call.node) && call.node->op == CALL_LIBRARY)
		return reshaped_writes_vary(search, call);
	return call.node->op != CALL_LIBRARY ||
	       !is_listed(call.node->name, " memset memcpy memmove bzero ") ||
	       value_varies(search, write->at) ||
	       value_varies(search, kid_of(call, call.node->kids.count - 1));
}

bool writes_repeat(struct study *study, const touch_list *writes)
{
	struct search search = { .study = study };
	bool repeat = !touches_of(study, NULL)->writes.count;
	vec_each(each, &study->unfollowed)
		repeat &= each->at.node->kind == NODE_CALL && !each->at.node->callee;
	vec_each(write, writes)
		repeat = repeat && !write_varies(&search, *write);
	u64_map_free(&search.seen, NULL);
	return repeat;
}
