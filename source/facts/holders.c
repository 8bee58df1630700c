// Who holds a pointer into some storage, and who reads that after a loop.
#include "source/facts/copies.h"
#include "source/ir/flow.h"

enum { MOST_CALLER_DEPTH = 6 };

static void list_calls(struct node *node)
{
	if (node->kind == NODE_CALL && node->callee)
		vec_push(&node->callee->calls, node);
	vec_each(child, &node->kids)
		list_calls(*child);
}

const node_list *calls_in_unit(const struct function *callee)
{
	struct unit *unit = callee->unit;
	for (; unit->functions_listed < unit->functions.count; unit->functions_listed++)
		if (!unit->functions.items[unit->functions_listed]->is_system)
			list_calls(function_body(unit->functions.items[unit->functions_listed]));
	return &callee->calls;
}

bool calls_of(const struct function *function, node_list *ret)
{
	*ret = (node_list){ 0 };
	vec_each(call, calls_in_unit(function))
		vec_push(ret, *call);
	return ret->count && ret->count == function->mention_count && !function->has_self &&
	       !is_in_template(function) && (function->is_internal || function->unit->is_whole_program);
}

static bool reaches_cycle(const struct function *function, struct u64_map *states)
{
	static char is_open, is_done;
	const char *state = u64_map_get(states, (uintptr_t)function);
	if (state)
		return state == &is_open;
	node_list calls;
	bool reaches = false;
	u64_map_put(states, (uintptr_t)function, &is_open);
	calls_of(function, &calls);
	vec_each(call, &calls)
		reaches = reaches || reaches_cycle((*call)->function, states);
	vec_free(&calls);
	u64_map_remove(states, (uintptr_t)function);
	u64_map_put(states, (uintptr_t)function, &is_done);
	return reaches;
}

bool runs_in_recursion(const struct function *function)
{
	struct u64_map states = { 0 };
	bool runs = reaches_cycle(function, &states);
	u64_map_free(&states, NULL);
	return runs;
}

bool hides_own_code(const struct study *study)
{
	vec_each(each, &study->unfollowed)
		if (each->at.node->kind == NODE_CALL && !each->at.node->calls_library &&
		    !(is_in_fortran(study->loop) && switch_of((struct study *)study, each->context)))
			return true;
	return false;
}

struct search {
	const struct study *study;
	const struct variable *heir;
	struct u64_map seen; // variables
	unsigned depth;      // of calls
	enum lending worst;
};

static void lose_if(struct search *search, bool is_lost)
{
	search->worst = is_lost ? LENDING_LOST : search->worst;
}

static void follow(struct search *search, struct node *pointer);

static void follow_uses(struct search *search, const struct variable *holder)
{
	if (u64_map_get(&search->seen, (uintptr_t)holder))
		return;
	u64_map_put(&search->seen, (uintptr_t)holder, search);
	for (size_t at = 0; at < holder->uses.count && search->worst != LENDING_LOST;
	     at++) { // reading a callee may add uses
		struct node *use = holder->uses.items[at];
		lose_if(search,
		        node_use(use) == USE_ADDRESS ||
		                (holder->owner && !holder->is_static && use->function != holder->owner &&
		                 !span_holds(&search->study->loop->span, &use->span) &&
		                 holder->owner == search->study->loop->function));
		follow(search, node_use(use) == USE_READ ? use : use->parent);
	}
}

// `place` is where it gets the pointer.
static void follow_holder(struct search *search, const struct variable *holder, const struct node *place)
{
	const struct node *loop = search->study->loop;
	if (holder && holder == search->heir)
		return;
	lose_if(search, !holder || holder->is_static || holder->type.class != TYPE_POINTER);
	if (!holder || search->worst == LENDING_LOST)
		return;
	if (holder->owner == loop->function)
		lose_if(search,
		        !node_is_in_iteration(place, loop) ||
		                (!node_is_within(holder->declaration, loop) && !holder->is_synthetic &&
		                 variable_is_read_later(search->study, holder, true)));
	else if (!search->depth)
		search->worst = LENDING_ALIAS;
	follow_uses(search, holder);
}

// A function that kept the pointer would write it somewhere, and the run would show that between iterations.
static bool is_watched(const struct study *study, const struct node *call)
{
	vec_each(each, &study->unfollowed)
		if (each->at.node == call ||
		    (call->name && strcmp(each->at.node->name ?: "", call->name) == 0))
			return true;
	return false;
}

static void follow_argument(struct search *search, struct node *call, const struct node *argument)
{
	if (call->op == CALL_VISIBLE) {
		search->depth++;
		follow_holder(search, parameter_for(call, argument), call);
		search->depth--;
	} else if (call->op != CALL_UNKNOWN) {
		lose_if(search, call->op == CALL_CONTAINER && kid(call, 0) != argument);
		follow(search, call);
	} else if (!is_listed(call->name,
	                      " realloc qsort fread fwrite read write printf fprintf scanf fscanf sscanf ")) {
		lose_if(search, !is_watched(search->study, call) || call->type.class == TYPE_POINTER);
	}
}

static void follow(struct search *search, struct node *pointer)
{
	struct node *parent = pointer->parent;
	if (search->worst == LENDING_LOST || pointer->type.class < TYPE_POINTER ||
	    !node_value_is_used(pointer))
		return;
	if (parent->kind == NODE_POINTEE) {
		parent = node_whole_use(parent);
		if (node_use(parent) == USE_ADDRESS)
			follow(search, parent->parent);
	} else if (parent->kind == NODE_CALL) {
		follow_argument(search, parent, pointer);
	} else if (parent->kind == NODE_DECLARE) {
		follow_holder(search, parent->variable, parent);
	} else if (parent->kind == NODE_ASSIGN) {
		follow_holder(search, kid(parent, 0)->variable, parent);
		follow(search, parent);
	} else if (parent->kind == NODE_CAST) {
		lose_if(search, parent->type.class == TYPE_INTEGER);
		follow(search, parent);
	} else if (parent->kind == NODE_BINARY || (parent->kind == NODE_IF && kid(parent, 0) != pointer)) {
		follow(search, parent);
	} else {
		lose_if(search,
		        parent->kind != NODE_UNARY && parent->kind != NODE_IF && parent->kind != NODE_LOOP);
	}
}

enum lending lending_of(const struct study *study, const struct variable *variable, bool is_pointer,
                        const struct variable *heir)
{
	struct search search = { study, heir,
		                 .worst = variable->is_in_constant ? LENDING_LOST : LENDING_NONE };
	if (is_pointer)
		follow_uses(&search, variable);
	for (size_t at = 0; !is_pointer && at < variable->uses.count; at++) {
		struct node *whole = node_whole_use(variable->uses.items[at]);
		if (node_use(whole) == USE_ADDRESS)
			follow(&search, whole->parent);
	}
	u64_map_free(&search.seen, NULL);
	return search.worst;
}

static bool pointer_may_read(struct node *pointer)
{
	struct node *parent = pointer->parent;
	if (pointer->type.class != TYPE_POINTER || !node_value_is_used(pointer))
		return false;
	if (parent->kind == NODE_POINTEE)
		return node_use(node_whole_use(parent)) != USE_SET;
	if (parent->kind == NODE_CALL)
		return kid(parent, 0) != pointer ||
		       !(parent->op == CALL_ALLOCATE
		                 ? !parent->name || strcmp(parent->name, "free") == 0
		                 : parent->op == CALL_LIBRARY && !node_value_is_used(parent) &&
		                           is_listed(parent->name, " memset memcpy bzero "));
	if (parent->kind == NODE_IF || parent->kind == NODE_UNARY)
		return kid(parent, 0) != pointer;
	return (parent->kind != NODE_CAST && parent->kind != NODE_BINARY) || pointer_may_read(parent);
}

static bool use_may_read(struct node *use, bool is_pointer)
{
	if (is_pointer)
		return pointer_may_read(node_use(use) == USE_READ ? use : use->parent);
	use = node_whole_use(use);
	return node_use(use) == USE_ADDRESS ? pointer_may_read(use->parent) : node_use(use) != USE_SET;
}

// Adds the places in the function of `at` from which `node` runs. False if it may run from elsewhere.
static bool add_goals(struct node *node, const struct node *at, unsigned depth, node_list *goals)
{
	if (node->function == at->function) {
		if (at->kind == NODE_LOOP ? !node_is_in_iteration(node, at) : !node_is_within(node, at))
			vec_push(goals, node);
		return true;
	}
	node_list calls;
	bool are_found = calls_of(node->function, &calls) && depth < MOST_CALLER_DEPTH;
	vec_each(call, &calls)
		are_found = are_found && add_goals(*call, at, depth + 1, goals);
	vec_free(&calls);
	return are_found;
}

static bool is_read_from(const struct variable *variable, bool is_pointer, struct node *at,
                         struct node *start)
{
	struct flow_query query = { .after = start };
	bool are_found = true;
	vec_each(use, &variable->uses)
		if (are_found && use_may_read(*use, is_pointer))
			are_found = add_goals(*use, at, 0, &query.goals);
	return flow_reaches(&query) || !are_found;
}

bool storage_is_read_after(const struct variable *variable, bool is_pointer, struct node *at)
{
	const struct function *function = at->function;
	bool outlasts_call =
		(variable->is_static || !variable->declaration) && strcmp(function->name, "main") != 0;
	return (variable->is_external && !function->unit->is_whole_program) ||
	       is_read_from(variable, is_pointer, at, at) ||
	       (outlasts_call && is_read_from(variable, is_pointer, at, function->entry));
}
