// What a recursive function and its callees may write, beyond the storage that each call has for itself.
#include "source/facts/recursion.h"

enum { MOST_ARGUMENTS = 63, MOST_DEFINITIONS = 16, MOST_FUNCTIONS = 2000 };

struct effects {
	uint64_t writes;
	bool is_known; // it has been walked to its end
};

static uint64_t reach_of_target(struct node *pointer, unsigned depth);

static uint64_t reach_of_object(struct node *object, unsigned depth)
{
	switch (object->kind) {
	case NODE_VARIABLE:
		return object->variable->is_static || object->variable->owner != object->function
		               ? REACH_ELSEWHERE
		               : 0;
	case NODE_MEMBER:
	case NODE_ELEMENT:
		return reach_of_object(kid(object, 0), depth);
	case NODE_POINTEE:
		return reach_of_target(kid(object, 0), depth);
	case NODE_CALL:
	case NODE_OTHER:
	case NODE_INTEGER:
	case NODE_LITERAL:
		return 0; // a temporary
	default:
		return REACH_ELSEWHERE;
	}
}

static bool keeps_its_target(const struct variable *pointer)
{
	struct stepping stepping;
	vec_each(use, &pointer->uses)
		if (node_use(*use) != USE_READ &&
		    (node_use(*use) == USE_ADDRESS || !stepping_of((*use)->parent, &stepping)))
			return false;
	return true;
}

static uint64_t reach_of_variable_target(struct node *use, unsigned depth)
{
	const struct function *function = use->function;
	const struct variable *pointer = use->variable;
	if (reach_of_object(use, depth) || !keeps_its_target(pointer) || depth > MOST_DEFINITIONS)
		return REACH_ELSEWHERE;
	if (pointer == function->self)
		return function->is_lambda ? REACH_ELSEWHERE : 1;
	for (size_t at = 0; at < function->parameters.count && at + 1 < MOST_ARGUMENTS; at++)
		if (function->parameters.items[at] == pointer)
			return UINT64_C(1) << (at + function->has_self);
	return pointer->declaration && pointer->declaration->kids.count
	               ? reach_of_target(kid(pointer->declaration, 0), depth + 1)
	               : REACH_ELSEWHERE;
}

static uint64_t reach_of_target(struct node *pointer, unsigned depth)
{
	struct stepping stepping;
	pointer = node_without_casts(pointer);
	if (pointer->kind == NODE_LITERAL || node_is_integer(pointer, 0))
		return 0;
	if (pointer->kind == NODE_ADDRESS)
		return reach_of_object(kid(pointer, 0), depth);
	if (pointer->type.class != TYPE_POINTER)
		return REACH_ELSEWHERE;
	if (pointer->kind == NODE_VARIABLE)
		return reach_of_variable_target(pointer, depth);
	if (pointer->kind == NODE_BINARY && (pointer->op == OP_ADD || pointer->op == OP_SUBTRACT))
		return reach_of_target(kid(pointer, kid(pointer, 1)->type.class == TYPE_POINTER), depth);
	if (pointer->kind == NODE_ASSIGN && stepping_of(pointer, &stepping))
		return reach_of_target(kid(pointer, 0), depth);
	if (pointer->kind == NODE_CALL && pointer->op == CALL_CONTAINER)
		return reach_of_target(kid(pointer, 0), depth);
	return pointer->kind == NODE_CALL && pointer->op == CALL_ALLOCATE ? 0 : REACH_ELSEWHERE;
}

static uint64_t walk(struct recursion_study *study, struct node *node);

/** One that is still being walked may do anything, unless it is the recursion's own function. */
static uint64_t effects_of_function(struct recursion_study *study, struct function *function)
{
	struct effects *effects = u64_map_get(&study->effects, (uintptr_t)function);
	if (!effects) {
		u64_map_put(&study->effects, (uintptr_t)function, effects = keep_new(struct effects));
		for (uint64_t before = UINT64_MAX; before != effects->writes;) {
			before = effects->writes;
			effects->writes |= walk(study, function_body(function));
		}
		effects->is_known = true;
	}
	return effects->writes;
}

static bool is_followed(const struct recursion_study *study, const struct node *call)
{
	if (call->op != CALL_VISIBLE)
		return false;
	const struct effects *known = u64_map_get(&study->effects, (uintptr_t)call->callee);
	if (known && !known->is_known && call->callee != call->function) // in a cycle of functions
		return false;
	function_body(call->callee);
	return (known || study->effects.count < MOST_FUNCTIONS) && !call->callee->error &&
	       !call->callee->is_dependent;
}

uint64_t effects_of_call(struct recursion_study *study, struct node *call)
{
	bool is_visible = is_followed(study, call);
	if (!is_visible && call->op < CALL_LIBRARY)
		return REACH_ELSEWHERE;
	uint64_t writes = is_visible ? effects_of_function(study, call->callee) : 0,
		 reach = writes & REACH_ELSEWHERE;
	for (size_t at = 0; at < call->kids.count; at++) {
		struct node *argument = kid(call, at);
		if (is_visible ? at < MOST_ARGUMENTS - 1 && writes >> (at + call->is_constructor) & 1
		               : argument->type.class == TYPE_POINTER && !argument->is_readonly)
			reach |= reach_of_target(argument, 0);
	}
	return reach;
}

static bool steers(const struct node *node, const void *unused)
{
	(void)unused;
	return (node->kind < NODE_VARIABLE && node->kind != NODE_DECLARE && node->kind != NODE_BLOCK) ||
	       node->kind == NODE_CALL ||
	       (node->kind == NODE_BINARY && (node->op == OP_ALL || node->op == OP_ANY));
}

/** The compiler may merge the stores of statements that always run together, under the line of any. */
static void widen_to_neighbours(struct text_site *site, struct node *statement)
{
	const node_list *all = &statement->parent->kids;
	size_t at = 0;
	if (statement->parent->kind != NODE_BLOCK || node_find(statement, steers, NULL))
		return;
	while (all->items[at] != statement)
		at++;
	for (size_t before = at; before-- && !node_find(all->items[before], steers, NULL);)
		if (all->items[before]->kind == NODE_ASSIGN)
			site->first_line = all->items[before]->span.line;
	while (++at < all->count && !node_find(all->items[at], steers, NULL))
		if (all->items[at]->kind == NODE_ASSIGN)
			site->last_line = node_last_line(all->items[at]);
}

static void add_write(struct recursion_study *study, struct node *node, enum site_kind kind)
{
	vec_each(known, &study->writes)
		if (*known == node)
			return;
	if (node->function->is_system || !node->span.file)
		return; // the user's call of it stands for it
	struct node *whole = kind == SITE_STORE ? node->parent : node;
	vec_push(&study->writes, node);
	vec_push(&study->source->sites,
	         (struct text_site){ .kind = kind,
	                             .file = basename(node->span.file->path),
	                             .callee = kind == SITE_STORE ? node->function->name : node->name,
	                             .first_line = whole->span.line,
	                             .last_line = node_last_line(whole) });
	if (kind != SITE_STORE)
		return;
	vec_last(&study->source->sites).kin = lines_of_kin(node, NULL);
	widen_to_neighbours(&vec_last(&study->source->sites), whole);
}

static uint64_t walk_call(struct recursion_study *study, struct node *call)
{
	if (call->callee == study->function && call->function != study->function)
		recursion_obstruct(study, "it also calls itself through another function");
	if (call->flaw && !strstr(call->flaw, "alloca"))
		recursion_obstruct(study, call->flaw);
	if (call->op == CALL_UNKNOWN && call->calls_library && !call->callee && !call->function->is_system &&
	    !is_listed(call->name, " qsort bsearch realloc "))
		recursion_obstruct(study, keep_format("it calls %s, and the order of such calls may matter",
		                                      call->name));
	uint64_t reach = effects_of_call(study, call);
	if (reach && !(is_followed(study, call) && !call->callee->is_system))
		add_write(study, call, call->calls_library ? SITE_LIBRARY_CALL : SITE_CALL);
	return reach;
}

static uint64_t walk_target(struct recursion_study *study, struct node *target)
{
	const struct node *root = target;
	while (root->kind == NODE_MEMBER)
		root = kid(root, 0);
	if (root->kind == NODE_VARIABLE && root->variable->is_static)
		recursion_obstruct(study, keep_format("any of its calls may write %s, at line %u",
		                                      root->variable->name, target->span.line));
	uint64_t reach = reach_of_object(target, 0);
	if (reach)
		add_write(study, target, SITE_STORE);
	return reach;
}

static uint64_t walk(struct recursion_study *study, struct node *node)
{
	uint64_t reach = 0;
	// The program ends there, in any order of the calls. If something may catch it, that is a hazard.
	if (node->kind == NODE_THROW ||
	    (node->parent && node->parent->kind == NODE_IF && node_never_returns(node)))
		return 0;
	if (node->kind == NODE_TRY && !node->function->is_system)
		recursion_obstruct(study, "it catches exceptions");
	if (node->variable && node->variable->is_thread_local)
		recursion_obstruct(study, keep_format("it uses the thread-local %s", node->variable->name));
	if (node->kind == NODE_DECLARE && node->variable && node->variable->is_static && node->kids.count &&
	    node_find(kid(node, 0), node_is_automatic, NULL))
		recursion_obstruct(study, keep_format("the static %s takes its value from whichever call "
		                                      "comes first",
		                                      node->variable->name));
	vec_each(child, &node->kids)
		reach |= walk(study, *child);
	return reach | (node->kind == NODE_CALL     ? walk_call(study, node)
	                : node->kind == NODE_ASSIGN ? walk_target(study, kid(node, 0))
	                                            : 0);
}

static bool writes_through(const struct recursion_study *study, size_t argument)
{
	const struct effects *effects = u64_map_get(&study->effects, (uintptr_t)study->function);
	return argument < MOST_ARGUMENTS && effects->writes >> argument & 1;
}

struct variable *variable_set_through(const struct recursion_study *study, const struct node *call, size_t at)
{
	struct node *argument = node_without_casts(kid(call, at));
	if (!writes_through(study, at) || argument->kind != NODE_ADDRESS ||
	    kid(argument, 0)->kind != NODE_VARIABLE)
		return NULL;
	struct variable *variable = kid(argument, 0)->variable;
	return study->facts.is_proved || variable->type.class < TYPE_ARRAY ? variable : NULL;
}

static bool point_to_other_structs(const struct type *a, const struct type *b)
{
	struct type first = type_target(a), second = type_target(b);
	return a->class == TYPE_POINTER && b->class == TYPE_POINTER && first.class >= TYPE_PLAIN &&
	       second.class >= TYPE_PLAIN && first.size && second.size && first.size != second.size;
}

static bool may_meet(const struct node *write, const struct node *read)
{
	if (write->kind == NODE_CALL)
		return true;
	if (write->kind == NODE_MEMBER && read->kind == NODE_MEMBER && write->value && read->value &&
	    write->value != read->value && write->type.class < TYPE_ARRAY && read->type.class < TYPE_ARRAY)
		return false;
	return read->function->unit->types_may_overlap ||
	       (types_may_alias(&write->type, &read->type) &&
	        !point_to_other_structs(&write->type, &read->type));
}

// What a Fortran procedure does not write through a dummy argument, it may not write by any name.
static bool is_unwritten_dummy(const struct recursion_study *study, const struct node *object)
{
	const struct variable *dummy = object->kind == NODE_POINTEE ? kid(object, 0)->variable : NULL;
	for (size_t at = 0;
	     dummy && dummy->is_dummy && dummy->is_restrict && at < study->function->parameters.count; at++)
		if (study->function->parameters.items[at] == dummy)
			return at + 1 < MOST_ARGUMENTS && !writes_through(study, at);
	return false;
}

bool recursion_may_change(const struct recursion_study *study, struct node *object)
{
	const struct node *root = object;
	while (root->kind == NODE_MEMBER || root->kind == NODE_ELEMENT)
		root = kid(root, 0);
	bool is_private = root->kind == NODE_VARIABLE && root->variable->type.class < TYPE_ARRAY &&
	                  !root->variable->is_shared && !variable_escapes(root->variable);
	is_private |= is_unwritten_dummy(study, root);
	for (size_t at = 0; !is_private && !study->facts.is_proved && at < study->writes.count; at++)
		if (may_meet(study->writes.items[at], object))
			return true;
	return false;
}

static bool writes_only_callers_locals(const struct recursion_study *study, const struct node *call,
                                       size_t spared)
{
	for (size_t at = 0; at < call->kids.count; at++) {
		const struct variable *variable = variable_set_through(study, call, at);
		if (at != spared && writes_through(study, at) &&
		    (!variable || variable->is_static || variable_escapes(variable)))
			return false;
	}
	return true;
}

bool writes_only_locals_and(struct recursion_study *study, size_t argument)
{
	bool was_proved = study->facts.is_proved,
	     does = !(effects_of_function(study, study->function) & REACH_ELSEWHERE);
	study->facts.is_proved = true; // so that variables of any type count
	vec_each(call, &study->calls)
		does &= writes_only_callers_locals(study, *call, argument);
	study->facts.is_proved = was_proved;
	return does;
}

void describe_effects(struct recursion_study *study)
{
	study->facts.is_proved = writes_only_locals_and(study, MOST_ARGUMENTS);
}
