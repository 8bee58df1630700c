// Who else can get at a variable, and when.
#include "source/facts/study.h"
#include "source/ir/flow.h"

static bool is_captured(const struct variable *variable)
{
	vec_each(use, &variable->uses)
		if ((*use)->function != variable->owner)
			return !variable->is_static;
	return false;
}

static bool is_addressed(const struct variable *variable)
{
	return variable_addresses(variable)->count || variable->is_in_constant;
}

static bool may_be_pointed_to(const struct variable *variable)
{
	if (variable->aliasing)
		return variable_escapes(variable);
	if (variable->is_shared || (variable->is_external && variable->type.class >= TYPE_ARRAY))
		return true;
	return variable->is_static || is_captured(variable) ? is_addressed(variable)
	                                                    : variable_escapes(variable);
}

static bool is_new_or_null(struct node *value)
{
	value = node_without_casts(value);
	return node_is_integer(value, 0) || (value->kind == NODE_CALL && value->op == CALL_ALLOCATE);
}

// Or NULL.
static struct node *first_value_of(const struct variable *variable)
{
	if (variable->declaration)
		return variable->declaration->kids.count ? kid(variable->declaration, 0) : NULL;
	struct unit *unit =
		variable->is_static && variable->uses.count ? variable->uses.items[0]->function->unit : NULL;
	return unit && unit->build_first_value ? unit->build_first_value(unit, (struct variable *)variable)
	                                       : NULL;
}

// Whether the pointer only ever holds blocks that were allocated for it.
static bool owns_its_block(const struct variable *pointer)
{
	struct node *first = first_value_of(pointer);
	if (pointer->is_shared || (!pointer->is_static && !pointer->declaration) || is_addressed(pointer) ||
	    (first && !is_new_or_null(first)))
		return false;
	vec_each(set, variable_sets(pointer))
		if (!is_new_or_null(kid((*set)->parent, 1)))
			return false;
	return first || variable_sets(pointer)->count;
}

enum place { PLACE_DECLARED, PLACE_OWN_BLOCK, PLACE_RESTRICTED, PLACE_ANY };

static enum place place_of(const struct path *path)
{
	if (path->root == ROOT_UNKNOWN || path_depth(path) > 1)
		return PLACE_ANY;
	if (!path_depth(path))
		return PLACE_DECLARED;
	const struct variable *pointer = path_variable(path);
	return pointer->is_restrict      ? PLACE_RESTRICTED
	       : owns_its_block(pointer) ? PLACE_OWN_BLOCK
	                                 : PLACE_ANY;
}

// An address that the loop itself takes is that of the thread's copy.
static bool escapes_elsewhere(const struct study *study, const struct variable *variable)
{
	for (size_t at = 0; at < variable_addresses(variable)->count; at++)
		if (!node_is_in_iteration(variable->addresses.items[at], study->loop) &&
		    address_is_kept(variable->addresses.items[at]))
			return true;
	return variable->is_in_constant;
}

static bool is_repointed(const struct study *study, const struct path *path)
{
	vec_each(write, &touches_of(study, path_variable(path))->unlike_writes)
		if (path_depth(&(*write)->path) < path_depth(path))
			return true;
	return path->root == ROOT_UNKNOWN;
}

static bool is_within_reach(const struct study *study, const struct touch *touch, enum place place,
                            const struct touch *pointer)
{
	const struct variable *variable = path_variable(&touch->path);
	if (place == PLACE_DECLARED && !variable->is_static && !is_captured(variable) &&
	    !is_repointed(study, &pointer->path))
		return escapes_elsewhere(study, variable);
	if (place == PLACE_DECLARED)
		return may_be_pointed_to(variable);
	return place != PLACE_RESTRICTED || pointer->path.root == ROOT_UNKNOWN;
}

bool are_overlaid(const struct variable *a, const struct variable *b)
{
	return a && b && a->overlay && b->overlay && a->layout != b->layout &&
	       (strcmp(a->overlay, b->overlay) == 0 || strcmp(a->overlay, ANY_OVERLAY) == 0 ||
	        strcmp(b->overlay, ANY_OVERLAY) == 0);
}

bool touches_may_alias(const struct study *study, const struct touch *a, const struct touch *b)
{
	if (are_overlaid(path_variable(&a->path), path_variable(&b->path)))
		return true;
	if (!a->at.node->function->unit->types_may_overlap && !types_may_alias(&a->type, &b->type))
		return false;
	bool is_one_object = a->path.root == ROOT_OUTER &&
	                     path_variable(&a->path) == path_variable(&b->path) &&
	                     path_depth(&a->path) <= 1 && path_depth(&b->path) <= 1;
	if (is_one_object)
		return false;
	enum place place_a = place_of(&a->path), place_b = place_of(&b->path);
	return (place_a == PLACE_ANY && is_within_reach(study, b, place_b, a)) ||
	       (place_b == PLACE_ANY && is_within_reach(study, a, place_a, b));
}

static bool is_mentioned_elsewhere(const struct variable *variable, const struct function *function)
{
	vec_each(mention, &variable->mentions)
		if (!span_holds(&function->span, mention))
			return true;
	vec_each(use, &variable->uses)
		if ((*use)->function != function)
			return true;
	return false;
}

bool variable_is_exposed(const struct study *study, const struct variable *variable)
{
	return variable->is_external || is_mentioned_elsewhere(variable, study->loop->function) ||
	       escapes_elsewhere(study, variable);
}

struct reading_search {
	const struct variable *variable;
	const struct node *own_loop; // or NULL; its uses do not count
	bool has_met_own_use;
	node_list ends; // of the loops that it has passed
};

/** Loops after which a variable is known not to be read, so that a long function is searched only once. */
static struct u64_map dead_ends;

static uint64_t end_key(const struct variable *variable, const struct node *loop)
{
	// A function gets a new entry when its flow changes.
	return u64_mix(u64_mix((uintptr_t)variable) + (uintptr_t)loop->function->entry) ^ (uintptr_t)loop;
}

static enum flow_role role_in_search(struct node *node, void *subject)
{
	struct reading_search *search = subject;
	const struct variable *variable = search->variable;
	if (node->kind == NODE_LOOP && u64_map_get(&dead_ends, end_key(variable, node)))
		return FLOW_BARRIER;
	if (node->kind == NODE_LOOP)
		vec_push(&search->ends, node);
	if (node == variable->declaration)
		return variable->is_static ? FLOW_PASSES : FLOW_BARRIER;
	if (node->kind == NODE_ASSIGN && kid(node, 0)->variable == variable &&
	    node_use(kid(node, 0)) == USE_SET)
		return FLOW_BARRIER;
	if (node->kind != NODE_VARIABLE || node->variable != variable ||
	    node_use(node_whole_use(node)) == USE_SET)
		return FLOW_PASSES;
	bool is_own = search->own_loop && node_is_in_iteration(node, search->own_loop);
	search->has_met_own_use |= is_own;
	return is_own ? FLOW_PASSES : FLOW_GOAL;
}

static bool is_read_from(const struct study *study, const struct variable *variable, struct node *start,
                         bool is_scratch)
{
	struct reading_search search = { .variable = variable, .own_loop = is_scratch ? study->loop : NULL };
	bool is_read = !u64_map_get(&dead_ends, end_key(variable, start)) &&
	               flow_reaches(&(struct flow_query){
			       .after = start, .role_of = role_in_search, .subject = &search });
	for (size_t at = 0; !is_read && !search.has_met_own_use && at < search.ends.count; at++)
		u64_map_put(&dead_ends, end_key(variable, search.ends.items[at]), &dead_ends);
	vec_free(&search.ends);
	return is_read;
}

bool variable_is_read_later(const struct study *study, const struct variable *variable, bool is_scratch)
{
	const struct function *function = study->loop->function;
	if (variable->is_shared || is_mentioned_elsewhere(variable, function) || variable_escapes(variable) ||
	    (!variable->is_static && variable->owner != function))
		return true;
	if (variable->is_external && !function->unit->is_whole_program)
		return true;
	return is_read_from(study, variable, study->loop, is_scratch) ||
	       (variable->is_static && is_read_from(study, variable, function->entry, is_scratch));
}
