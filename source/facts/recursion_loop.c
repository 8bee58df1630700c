// A loop around a function's calls of itself that is not safe as a whole. One thread may still run it, and
// make a task of the part of each iteration that has the calls.
#include "source/facts/recursion.h"
#include "source/ir/flow.h"

bool is_in_task(const struct task_study *task, const struct node *node)
{
	vec_each(statement, &task->statements)
		if (node_is_within(node, *statement))
			return true;
	return false;
}

void add_offset(offset_list *offsets, const struct node *node)
{
	size_t at = offsets->count;
	while (at && offsets->items[at - 1] > node->span.begin)
		at--;
	if (!at || offsets->items[at - 1] < node->span.begin)
		vec_insert(offsets, at, node->span.begin);
}

bool is_never_changed(const struct variable *variable)
{
	vec_each(use, &variable->uses)
		if (node_use(*use) != USE_READ)
			return false;
	return true;
}

/** Whether it only gives the function's own variables values that no call of it can change. */
static bool moves_cursors(struct recursion_study *study, struct node *node)
{
	if (node->kind == NODE_ASSIGN)
		return is_plain_local(kid(node, 0)) && is_pure(study, kid(node, 1), false);
	if (node->kind == NODE_DECLARE &&
	    (!node->variable || node->variable->is_static || node->variable->type.class >= TYPE_ARRAY))
		return false;
	if (node->kind != NODE_BLOCK && node->kind != NODE_DECLARE &&
	    (node->kind != NODE_BINARY || node->op != OP_COMMA))
		return is_pure(study, node, false);
	vec_each(child, &node->kids)
		if (!moves_cursors(study, *child))
			return false;
	return true;
}

static struct node *loop_around_calls(const struct recursion_study *study)
{
	struct node *loop = study->calls.items[0];
	while (loop && loop->kind != NODE_LOOP)
		loop = loop->parent;
	vec_each(call, &study->calls)
		if (loop && !node_is_within(*call, kid(loop, LOOP_BODY)))
			return NULL;
	for (const struct node *outer = loop; outer && (outer = outer->parent);)
		if (outer->kind == NODE_LOOP)
			return NULL;
	return loop && (loop->op == LOOP_FOR || loop->op == LOOP_WHILE) && !has_conditional_text(loop) ? loop
	                                                                                               : NULL;
}

// A declaration in it must keep its scope, so it then takes the rest of the body.
static bool find_task(struct task_study *task)
{
	struct node *body = kid(task->loop, LOOP_BODY);
	size_t first = 0, end = is_braced(body) ? body->kids.count : 1;
	struct node **all = is_braced(body) ? body->kids.items : &body;
	for (unsigned part = LOOP_TEST; part < LOOP_BODY; part++)
		if (!moves_cursors(task->study, kid(task->loop, part)))
			return false;
	while (first < end && moves_cursors(task->study, all[first]))
		first++;
	bool declares = false;
	for (size_t at = first; at < end; at++)
		declares |=
			all[at]->kind == NODE_DECLARE || (all[at]->kind == NODE_BLOCK && !is_braced(all[at]));
	while (!declares && first < end && moves_cursors(task->study, all[end - 1]))
		end--;
	for (size_t at = first; at < end; at++)
		vec_push(&task->statements, all[at]);
	task->ends_body = !is_braced(body) || end == body->kids.count;
	task->facts->whole = statement_range(task->loop);
	task->facts->is_lone = !is_braced(task->loop->parent);
	task->facts->has_one_statement = end == first + 1 && !declares;
	task->facts->task =
		(struct text_range){ statement_range(all[first]).begin, statement_range(all[end - 1]).end };
	return task->facts->whole.end && task->facts->task.begin && task->facts->task.end;
}

/** Whether each call of the function sets what that argument points to before it reads it or returns. */
static bool always_sets(const struct function *function, size_t argument)
{
	const struct variable *pointer = function->parameters.items[argument];
	struct flow_query query = { .after = function->entry };
	vec_each(use, &pointer->uses) {
		struct node *target = (*use)->parent;
		if (target->kind == NODE_POINTEE && node_is_integer(kid(target, 1), 0) &&
		    node_use(target) == USE_SET)
			vec_push(&query.barriers, target->parent);
		else if (target->kind != NODE_POINTEE || node_use(target) != USE_SET)
			vec_push(&query.goals, target);
	}
	vec_each(end, &function->returns)
		vec_push(&query.goals, *end);
	vec_push(&query.goals, function->body);
	return !flow_reaches(&query) && is_never_changed(pointer);
}

/** The assignment or the call of the function by which this use gives it a new value, or NULL. */
static struct node *setter_of(const struct task_study *task, struct node *use)
{
	struct node *call = use->parent->parent;
	if (node_use(use) == USE_SET)
		return use->parent;
	for (size_t at = 0;
	     node_use(use) == USE_ADDRESS && call->callee == task->study->function && at < call->kids.count;
	     at++)
		if (kid(call, at) == use->parent && always_sets(call->callee, at))
			return call;
	return NULL;
}

static bool can_be_private(const struct task_study *task, const struct variable *variable)
{
	struct flow_query query = { .after = task->loop->top, .loop = task->loop };
	bool is_own = variable->type.class < TYPE_ARRAY && !variable_escapes(variable);
	vec_each(use, &variable->uses) {
		struct node *setter = setter_of(task, *use);
		is_own &= is_in_task(task, *use);
		vec_push(setter ? &query.barriers : &query.goals, setter ?: *use);
	}
	return !flow_reaches(&query) && is_own;
}

/** The statement `target += value`, if nothing is lost when it comes in another order; or NULL. */
static struct node *fold_into(struct node *target, int *op)
{
	struct node *fold = target->parent;
	int kind = fold->op == OP_SUBTRACT ? OP_ADD : fold->op;
	bool is_fold = node_use(target) == USE_UPDATE && target->type.class == TYPE_INTEGER &&
	               !target->type.is_volatile && kid(fold, 1)->type.class != TYPE_FLOATING &&
	               !node_value_is_used(fold) &&
	               (fold->parent->kind == NODE_BLOCK || fold->parent->kind == NODE_LOOP ||
	                (fold->parent->kind == NODE_IF && !node_value_is_used(fold->parent))) &&
	               is_bare_assignment(fold) &&
	               (kind == OP_ADD || kind == OP_AND || kind == OP_OR || kind == OP_XOR) &&
	               (!*op || *op == kind);
	*op = kind;
	return is_fold ? fold : NULL;
}

/** With `is_pointer`, what it points to. */
static bool add_atomics(struct task_study *task, const struct variable *variable, bool is_pointer)
{
	int op = 0;
	vec_each(use, &variable->uses) {
		struct node *target = is_pointer ? (*use)->parent : *use;
		if (!node_is_within(*use, task->loop) || node_is_within(*use, kid(task->loop, LOOP_INIT)))
			continue;
		const struct node *fold =
			!is_pointer || (target->kind == NODE_POINTEE && node_is_integer(kid(target, 1), 0))
				? fold_into(target, &op)
				: NULL;
		if (!fold || !is_in_task(task, fold))
			return false;
		add_offset(&task->facts->atomics, fold);
	}
	return true;
}

static const char *with_name(const char *list, const struct variable *variable)
{
	return list ? keep_format("%s, %s", list, variable->name) : variable->name;
}

static bool share_variable(struct task_study *task, const struct variable *variable)
{
	struct task_loop_facts *facts = task->facts;
	bool is_changed = false, is_moved = node_is_within(variable->declaration, kid(task->loop, LOOP_BODY));
	vec_each(use, &variable->uses)
		if (node_is_in_iteration(*use, task->loop) && use_may_change(*use))
			*(is_in_task(task, *use) ? &is_changed : &is_moved) = true;
	if (!is_changed && is_moved)
		facts->first_privates = with_name(facts->first_privates, variable);
	if (!is_changed)
		return !is_moved || (!variable->is_reference && !variable_addresses(variable)->count);
	if (is_moved || !can_be_private(task, variable))
		return !is_moved && !variable_escapes(variable) && add_atomics(task, variable, false);
	facts->privates = with_name(facts->privates, variable);
	return true;
}

// Only one pointer is folded through, so no two names can be one object.
static bool allows_store(struct task_study *task, struct node *target)
{
	const struct node *root = target;
	while (root->kind == NODE_MEMBER || root->kind == NODE_ELEMENT)
		root = kid(root, 0);
	if (root->kind == NODE_VARIABLE)
		return !root->variable->is_static;
	const struct variable *pointer = target->kind == NODE_POINTEE ? kid(target, 0)->variable : NULL;
	if (!pointer || pointer == task->path || pointer == task->result)
		return pointer;
	bool is_first = !task->result;
	task->result = pointer;
	return is_first && task->is_proved && !pointer->declaration && !pointer->is_static &&
	       is_never_changed(pointer) && add_atomics(task, pointer, true);
}

static bool allows(struct task_study *task, struct node *node)
{
	struct recursion_study *study = task->study;
	const struct node *owner =
		node->kind == NODE_BREAK || node->kind == NODE_CONTINUE ? jump_owner(node) : NULL;
	if (node->kind == NODE_RETURN || node->kind == NODE_THROW ||
	    (owner == task->loop && (node->kind == NODE_BREAK || !task->ends_body)))
		return false;
	task->facts->continues |= owner == task->loop;
	if (node->kind == NODE_ASSIGN && !allows_store(task, kid(node, 0)))
		return false;
	if (node->kind == NODE_CALL && node->callee != study->function &&
	    (node->flaw ||
	     (task->is_proved ? effects_of_call(study, node) != 0 : !is_pure(study, node, false))))
		return false;
	if (!task->is_proved && node_is_object(node) && node_use(node) == USE_READ &&
	    recursion_may_change(study, node))
		return false;
	const struct variable *variable = node->kind == NODE_VARIABLE ? node->variable : NULL;
	if (variable && !variable->is_static && !is_in_task(task, variable->declaration) &&
	    !u64_map_get(&task->variables, (uintptr_t)variable)) {
		u64_map_put(&task->variables, (uintptr_t)variable, node);
		if (!share_variable(task, variable))
			return false;
	}
	vec_each(child, &node->kids)
		if (!allows(task, *child))
			return false;
	return true;
}

static bool is_pure_exit(struct recursion_study *study, struct node *node)
{
	if (node->kind != NODE_IF || !node_is_empty(kid(node, 2)) || !is_pure(study, kid(node, 0), false))
		return false;
	for (node = kid(node, 1); node->kind == NODE_BLOCK && node->kids.count == 1;)
		node = kid(node, 0);
	return node->kind == NODE_RETURN;
}

static bool is_set_by_loop(const struct node *node, const void *loop)
{
	for (size_t at = 0; node->kind == NODE_VARIABLE && at < node->variable->uses.count; at++)
		if (node_is_within(node->variable->uses.items[at], loop) &&
		    use_may_change(node->variable->uses.items[at]))
			return true;
	return false;
}

/** What comes before the loop can then run twice, and what follows it can wait for its turn. */
static void describe_rest(struct task_study *task)
{
	struct recursion_study *study = task->study;
	struct node *call = task->statements.items[0], *body = task->loop->parent;
	if (study->facts.result_type || body->parent != study->function->body || task->statements.count > 1 ||
	    call != study->calls.items[0] || vec_last(&body->kids) == task->loop)
		return;
	bool is_before = true;
	vec_each(statement, &body->kids) {
		is_before &= *statement != task->loop;
		if (is_before ? !moves_cursors(study, *statement) && !is_pure_exit(study, *statement)
		              : *statement != task->loop && node_find(*statement, is_set_by_loop, task->loop))
			return;
	}
	vec_each(argument, &call->kids)
		if ((*argument)->kind == NODE_VARIABLE && (*argument)->type.class == TYPE_POINTER &&
		    type_target(&(*argument)->type).size && is_set_by_loop(*argument, task->loop))
			task->facts->cursor = (*argument)->variable->name;
}

static bool study_task(struct task_study *task)
{
	struct recursion_study *study = task->study;
	// The loop's header is pure if the calls write only the path, which it does not use.
	task->is_proved = study->facts.is_proved = study->facts.is_proved || find_path(task);
	if (!find_task(task) || (task->path && !describe_path(task)))
		return false;
	vec_each(statement, &task->statements)
		if (!allows(task, *statement))
			return false;
	task->facts->is_proved = task->is_proved;
	if (!task->is_proved)
		describe_rest(task);
	return (!task->path && !task->result) || describe_callers(task);
}

void describe_task_loop(struct recursion_study *study)
{
	struct task_study task = { study, &study->facts.loop, .loop = loop_around_calls(study) };
	bool is_proved = study->facts.is_proved;
	if (task.loop && (study->function->labels.count || study->function->has_self || !study_task(&task)))
		task_loop_facts_free(task.facts);
	study->facts.is_proved = is_proved;
	vec_free(&task.statements);
	u64_map_free(&task.variables, NULL);
}
