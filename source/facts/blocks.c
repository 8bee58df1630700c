// Follows a pointer back, through assignments and arguments, to the blocks that it may hold.
#include "source/facts/copies.h"

enum { MOST_SOURCE_DEPTH = 6 };

struct origins {
	const struct study *study;
	const struct variable *pointer; // that the loop names
	struct block block;
	unsigned count, depth;
	bool are_all_malloc, is_folded;
};

struct node *variable_first_value(struct unit *unit, struct variable *variable)
{
	const struct node *declaration = variable->declaration;
	if (declaration)
		return declaration->kids.count ? kid(declaration, 0) : NULL;
	return unit->build_first_value(unit, variable);
}

static bool is_from_malloc(struct node *value, unsigned depth);

// As in a wrapper that checks the result.
static bool only_hands_on_block(const struct variable *local, unsigned depth)
{
	const struct node *declaration = local->declaration;
	bool does = !local->is_static && declaration &&
	            (!declaration->kids.count || is_from_malloc(kid(declaration, 0), depth));
	vec_each(use, &local->uses) {
		const struct node *user = (*use)->parent;
		while (user->kind == NODE_CAST)
			user = user->parent;
		if (node_use(*use) == USE_SET)
			does = does && is_from_malloc(kid(user, 1), depth);
		else if (user->kind != NODE_RETURN && user->kind != NODE_UNARY && user->kind != NODE_IF)
			does = does && node_use(*use) == USE_READ && !address_is_kept(*use);
	}
	return does;
}

static bool is_from_malloc(struct node *value, unsigned depth)
{
	value = node_without_casts(value);
	if (depth > MOST_SOURCE_DEPTH)
		return false;
	if (depth && value->kind != NODE_CALL)
		return node_is_null(value) ||
		       (value->kind == NODE_VARIABLE && only_hands_on_block(value->variable, depth + 1));
	if (value->kind != NODE_CALL || value->op != CALL_VISIBLE)
		return value->kind == NODE_CALL && value->calls_library &&
		       is_listed(value->name, " malloc calloc realloc ");
	function_body(value->callee);
	bool is = !value->callee->error && value->callee->returns.count;
	vec_each(statement, &value->callee->returns)
		is = is && (*statement)->kids.count && is_from_malloc(kid(*statement, 0), depth + 1);
	return is;
}

static void add_origin(struct origins *origins, const char *size, uint64_t bytes, bool is_malloc)
{
	struct block *block = &origins->block;
	bool agrees = !origins->count++ || (block->size && size && strcmp(block->size, size) == 0);
	block->size = agrees ? size : NULL;
	block->bytes = ph_max(block->bytes, bytes);
	block->may_be_null |= !bytes;
	origins->are_all_malloc &= is_malloc;
}

/** The array whose start it is, or NULL. */
static struct variable *array_at(const struct node *pointer)
{
	if (pointer->kind != NODE_ADDRESS)
		return NULL;
	const struct node *object = kid(pointer, 0);
	while (object->kind == NODE_ELEMENT && node_is_integer(kid(object, 1), 0))
		object = kid(object, 0);
	return object->kind == NODE_VARIABLE && object->type.class == TYPE_ARRAY ? object->variable : NULL;
}

// `at` is the loop, or the call that leads to it; NULL if that is not known.
static bool is_sole_way(struct origins *origins, const struct variable *variable, bool is_pointer,
                        const struct variable *heir, struct node *at)
{
	const struct study *study = origins->study;
	enum lending lending = lending_of(study, variable, is_pointer, heir);
	origins->block.is_read_later = origins->block.is_read_later || lending != LENDING_NONE || !at ||
	                               storage_is_read_after(variable, is_pointer, at);
	bool may_be_named = heir && (touches_of(study, variable)->all.count ||
	                             (variable->is_static && hides_own_code(study)));
	return (lending != LENDING_LOST || origins->is_folded) && !may_be_named && !variable->is_reference &&
	       !variable->is_shared && !variable->is_thread_local && !variable->is_member;
}

static bool trace_pointer(struct origins *origins, struct variable *pointer, const struct variable *heir,
                          struct node *at);

static bool trace_value(struct origins *origins, struct node *value, const struct variable *heir,
                        struct node *call)
{
	const struct node *loop = origins->study->loop;
	value = node_without_casts(value);
	const struct variable *array = array_at(value);
	bool is_direct = heir == origins->pointer && !heir->is_static && !call && origins->depth == 1;
	origins->block.may_be_null |= node_is_null(value);
	if (array) {
		add_origin(origins, size_of_array(loop, array), array->type.size, false);
		return is_sole_way(origins, array, false, heir, call);
	}
	if (value->kind == NODE_VARIABLE)
		return trace_pointer(origins, value->variable, heir, call);
	if (!is_array_new(value) && !is_from_malloc(value, 0))
		return node_is_null(value);
	add_origin(origins, size_of_allocation(loop, value, origins->pointer, is_direct),
	           bytes_of_allocation(value, heir), !is_array_new(value));
	return true;
}

static bool trace_arguments(struct origins *origins, const struct variable *parameter)
{
	node_list calls;
	bool are_traced = calls_of(parameter->owner, &calls);
	vec_each(call, &calls) {
		struct node *value = NULL;
		vec_each(argument, &(*call)->kids)
			value = parameter_for(*call, *argument) == parameter ? *argument : value;
		are_traced = are_traced && value && trace_value(origins, value, parameter, *call);
	}
	vec_free(&calls);
	return are_traced;
}

static bool trace_first_value(struct origins *origins, struct variable *pointer)
{
	if (!pointer->is_static && !pointer->declaration)
		return pointer->owner && trace_arguments(origins, pointer);
	struct node *value = variable_first_value(origins->study->loop->function->unit, pointer);
	origins->block.may_be_null |= !value;
	return !value || trace_value(origins, value, pointer, NULL);
}

static bool trace_pointer(struct origins *origins, struct variable *pointer, const struct variable *heir,
                          struct node *at)
{
	bool is_traced = ++origins->depth <= MOST_SOURCE_DEPTH && pointer->type.class == TYPE_POINTER &&
	                 is_sole_way(origins, pointer, true, heir, at) && trace_first_value(origins, pointer);
	for (size_t index = 0; is_traced && index < pointer->uses.count; index++) {
		struct node *use = pointer->uses.items[index];
		is_traced = node_use(use) == USE_READ ||
		            (node_use(use) == USE_SET &&
		             trace_value(origins, kid(use->parent, 1), pointer, NULL));
	}
	origins->depth--;
	return is_traced;
}

bool find_block(const struct study *study, struct variable *pointer, bool is_folded, struct block *ret)
{
	struct origins origins = { study, pointer, .are_all_malloc = true, .is_folded = is_folded };
	bool is_found = trace_pointer(&origins, pointer, NULL, study->loop);
	*ret = origins.block;
	return is_found && origins.count && (ret->size || origins.are_all_malloc);
}
