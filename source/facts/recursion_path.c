// A backtracking search keeps the choices that led to a call in an array, its path. The call at some depth
// writes only that element, and reads none beyond it. So a task needs only a copy of the elements before.
#include "source/facts/copies.h"
#include "source/facts/recursion.h"
#include "source/ir/flow.h"

enum { MOST_DEPTH = 8, NO_BOUND = 1 << 20 };

/** A call that is followed with the path among its arguments. */
struct lending_call {
	const struct node *call;
	const struct lending_call *outer; // or NULL
	unsigned depth;
};

static size_t index_of_parameter(const struct variable *variable)
{
	size_t at = 0;
	while (at < variable->owner->parameters.count && variable->owner->parameters.items[at] != variable)
		at++;
	return at;
}

static bool is_fixed_parameter(const struct node *node)
{
	const struct variable *variable = node->kind == NODE_VARIABLE ? node->variable : NULL;
	return variable && variable->owner && !variable->is_static &&
	       index_of_parameter(variable) < variable->owner->parameters.count && is_never_changed(variable);
}

/** Whether all the function's calls of itself add that much to the parameter. */
static bool grows_by(const struct recursion_study *study, const struct variable *parameter, int64_t step)
{
	vec_each(call, &study->calls) {
		const struct node *argument = kid(*call, index_of_parameter(parameter));
		if (step && (argument->kind != NODE_BINARY || argument->op != OP_ADD ||
		             !node_is_integer(kid(argument, 1), step)))
			return false;
		argument = step ? kid(argument, 0) : argument;
		if (argument->kind != NODE_VARIABLE || argument->variable != parameter)
			return false;
	}
	return true;
}

bool find_path(struct task_study *task)
{
	struct recursion_study *study = task->study;
	vec_each(write, &study->writes)
		if ((*write)->kind == NODE_POINTEE && (*write)->function == study->function &&
		    is_fixed_parameter(kid(*write, 0)) && is_fixed_parameter(kid(*write, 1)) &&
		    type_is_arithmetic(&(*write)->type) && !(*write)->type.is_volatile) {
			task->path = kid(*write, 0)->variable;
			task->depth = kid(*write, 1)->variable;
		}
	if (task->path && grows_by(study, task->path, 0) && grows_by(study, task->depth, 1) &&
	    writes_only_locals_and(study, index_of_parameter(task->path)))
		return true;
	task->path = NULL;
	return false;
}

static bool is_fixed_limit(const struct task_study *task, const struct node *limit)
{
	if (limit->type.class != TYPE_INTEGER || !is_spelled_out(limit))
		return false;
	return limit->kind == NODE_INTEGER ||
	       (limit->kind == NODE_VARIABLE && limit->variable->is_static && !limit->variable->owner) ||
	       (is_fixed_parameter(limit) && grows_by(task->study, limit->variable, 0));
}

/** The limit, if the test holds when the depth reaches it, and not before; or NULL. */
static struct node *limit_in(const struct task_study *task, const struct node *test)
{
	if (test->kind != NODE_BINARY)
		return NULL;
	bool is_swapped = kid(test, 1)->kind == NODE_VARIABLE && kid(test, 1)->variable == task->depth;
	const struct node *depth = kid(test, is_swapped);
	bool reaches = test->op == OP_EQUAL || test->op == (is_swapped ? OP_AT_MOST : OP_AT_LEAST) ||
	               test->op == (is_swapped ? OP_LESS : OP_GREATER);
	return reaches && depth->kind == NODE_VARIABLE && depth->variable == task->depth &&
	                       is_fixed_limit(task, kid(test, !is_swapped))
	               ? kid(test, !is_swapped)
	               : NULL;
}

static bool ends_search(const struct node *node, const void *context)
{
	const struct task_study *task = context;
	if (node->kind != NODE_IF || node->parent->parent != node->function->body ||
	    !limit_in(task, kid(node, 0)))
		return false;
	struct node *test = kid(node, 0), *ending = kid(node, 1), *top = task->loop->top;
	return !node_is_within(task->loop, ending) && !flow_leads(NULL, node->function->entry, top, test) &&
	       !(flow_leads(NULL, test, ending, NULL) && flow_leads(NULL, ending, top, NULL));
}

/** By how much its value may exceed the depth. */
static int64_t excess_of(const struct task_study *task, const struct node *node,
                         const struct lending_call *in, unsigned steps)
{
	if (++steps > MOST_DEPTH)
		return NO_BOUND;
	if (node->kind == NODE_CAST && node->type.size >= sizeof(int) &&
	    kid(node, 0)->type.class == TYPE_INTEGER)
		return excess_of(task, kid(node, 0), in, steps);
	if (node->kind == NODE_BINARY && (node->op == OP_ADD || node->op == OP_SUBTRACT)) {
		struct bounds term = bounds_of(kid(node, 1));
		__int128 most = node->op == OP_ADD ? term.high : -term.low;
		int64_t first = excess_of(task, kid(node, 0), in, steps);
		return first < NO_BOUND && most < NO_BOUND ? first + (int64_t)ph_max(most, -MOST_DEPTH)
		                                           : NO_BOUND;
	}
	if (!in && node_is_within(node, kid(task->ending, 1)) &&
	    nodes_are_equal(node, limit_in(task, kid(task->ending, 0))))
		return 0;
	if (node->kind != NODE_VARIABLE)
		return NO_BOUND;
	if (is_fixed_parameter(node))
		return in ? excess_of(task, kid(in->call, index_of_parameter(node->variable)), in->outer,
		                      steps)
		       : node->variable == task->depth ? 0
		                                       : NO_BOUND;
	const struct node *loop = loop_counting(node);
	struct header header = loop ? header_of(loop) : (struct header){ 0 };
	if (!loop || !node_is_integer(header.step.amount, 1) || header.comparison == OP_UNEQUAL)
		return NO_BOUND;
	int64_t excess = excess_of(task, header.counts_down ? header.start : header.bound, in, steps);
	return excess - (excess < NO_BOUND && header.comparison == OP_LESS);
}

/** Whether this use of the path, or of a callee's name for it, only reads up to the depth plus `most`. */
static bool reads_up_to(const struct task_study *task, struct node *use, const struct lending_call *in,
                        int64_t most)
{
	struct node *user = use->parent;
	if (user->kind == NODE_POINTEE)
		return node_use(user) == USE_READ && excess_of(task, kid(user, 1), in, 0) <= most;
	const struct variable *parameter =
		user->kind == NODE_CALL && user->op == CALL_VISIBLE && !user->callee->has_self
			? parameter_for(user, use)
			: NULL;
	struct lending_call inner = { user, in, in ? in->depth + 1 : 0 };
	bool does =
		parameter && inner.depth < MOST_DEPTH && user->kids.count == user->callee->parameters.count;
	for (size_t at = 0; does && at < parameter->uses.count; at++)
		does = reads_up_to(task, parameter->uses.items[at], &inner, most);
	return does;
}

static bool is_choice(const struct task_study *task, const struct node *use)
{
	const struct node *element = use->parent;
	return element->kind == NODE_POINTEE && node_use(element) == USE_SET && is_in_task(task, use) &&
	       kid(element, 1)->kind == NODE_VARIABLE && kid(element, 1)->variable == task->depth;
}

static bool follows_choice(const struct task_study *task, struct node *node)
{
	struct flow_query query = { .after = task->loop->top, .loop = task->loop };
	vec_push(&query.goals, node);
	vec_each(use, &task->path->uses)
		if (is_choice(task, *use))
			vec_push(&query.barriers, (*use)->parent->parent);
	return !flow_reaches(&query) && is_in_task(task, node);
}

bool describe_path(struct task_study *task)
{
	struct task_loop_facts *facts = task->facts;
	if (!(task->ending = node_find(task->study->function->body, ends_search, task)))
		return false;
	vec_each(each, &task->path->uses) {
		struct node *use = *each, *user = use->parent;
		bool is_passed_on =
			user->callee == task->study->function && parameter_for(user, use) == task->path;
		if (is_passed_on ? !follows_choice(task, user)
		                 : !is_choice(task, use) &&
		                           !reads_up_to(task, use, NULL, follows_choice(task, user) ? 0 : -1))
			return false;
		if (!is_in_task(task, use))
			continue;
		add_offset(&facts->path_mentions, use);
		if (!is_spelled_out(use) || strcmp(node_spelling(use), task->path->name) != 0)
			return false;
	}
	facts->path = task->path->name;
	facts->depth = task->depth->name;
	facts->limit = as_operand(node_spelling(limit_in(task, kid(task->ending, 0))));
	return true;
}

static bool is_new_block(struct node *value)
{
	value = node_without_casts(value);
	return value->kind == NODE_CALL &&
	       (value->op == CALL_ALLOCATE || is_listed(value->name, " alloca __builtin_alloca "));
}

/** Whether it is the start of storage that only this call uses from then on. */
static bool is_spare(struct node *call, struct node *argument)
{
	const struct node *named = argument->is_decay ? kid(kid(argument, 0), 0) : argument;
	const struct variable *variable = named->kind == NODE_VARIABLE ? named->variable : NULL;
	if (!variable || variable->is_static || !variable->declaration || variable->is_reference ||
	    storage_is_read_after(variable, !argument->is_decay, call))
		return false;
	bool is = argument->is_decay || !variable->declaration->kids.count ||
	          is_new_block(kid(variable->declaration, 0));
	vec_each(use, &variable->uses) {
		struct node *whole = node_whole_use(*use);
		if (node_is_within(*use, call))
			is &= *use == named;
		else if (argument->is_decay)
			is &= node_use(whole) != USE_ADDRESS || !address_is_kept(whole->parent);
		else
			is &= node_use(*use) == USE_SET
			              ? is_new_block(kid((*use)->parent, 1))
			              : node_use(*use) == USE_READ && !address_is_kept(*use);
	}
	return is;
}

/** Whether it is the address of a variable that the recursion has no other way to. */
static bool is_own_result(const struct task_study *task, struct node *call, struct node *argument)
{
	const struct variable *variable = argument->kind == NODE_ADDRESS ? kid(argument, 0)->variable : NULL;
	bool is = variable && kid(argument, 0)->kind == NODE_VARIABLE && !variable->is_shared &&
	          !variable_escapes(variable);
	for (size_t at = 0; is && at < variable->uses.count; at++) {
		const struct node *use = variable->uses.items[at];
		is = !u64_map_get(&task->study->effects, (uintptr_t)use->function) &&
		     (use == kid(argument, 0) || !node_is_within(use, call));
	}
	return is;
}

// Callers in other units are not known, so they keep the serial function.
bool describe_callers(struct task_study *task)
{
	const struct function *function = task->study->function;
	node_list calls;
	bool are_safe = true;
	calls_of(function, &calls);
	vec_each(each, &calls) {
		struct node *call = *each;
		struct text text = span_text(&call->span);
		if (call->function == function)
			continue;
		are_safe &= call->span.file == function->span.file && call->span.begin > function->span.end &&
		            is_spelled_out(call) && text_take(&text, function->name) &&
		            text_take(&text, "(") && !is_in_template(call->function) &&
		            call->kids.count == function->parameters.count &&
		            (!task->path || is_spare(call, kid(call, index_of_parameter(task->path)))) &&
		            (!task->result ||
		             is_own_result(task, call, kid(call, index_of_parameter(task->result))));
		add_offset(&task->facts->callers, call);
	}
	vec_free(&calls);
	return are_safe && task->facts->callers.count;
}
