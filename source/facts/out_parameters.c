// A recursion's calls are not followed one by one. But a parameter may be known to point to a local variable
// of the caller in all of them.
#include "source/facts/study.h"

struct search {
	const struct function *function;
	size_t argument;
	struct u64_map *seen;
};

static bool is_address_of_local(const struct node *argument)
{
	const struct node *object = argument->kind == NODE_ADDRESS ? kid(argument, 0) : NULL;
	return object && object->kind == NODE_VARIABLE && !object->variable->is_static &&
	       object->variable->owner == object->function && object->variable->declaration &&
	       object->type.class < TYPE_ARRAY && object->type.class != TYPE_POINTER;
}

static bool passes_other(const struct node *call, const void *context)
{
	const struct search *search = context;
	if (call->kind != NODE_CALL || !call->callee)
		return false;
	if (call->callee == search->function)
		return search->argument >= call->kids.count ||
		       !is_address_of_local(kid(call, search->argument));
	if (u64_map_get(search->seen, (uintptr_t)call->callee))
		return false;
	u64_map_put(search->seen, (uintptr_t)call->callee, call->callee);
	return node_find(function_body(call->callee), passes_other, search);
}

bool is_out_parameter(struct function *function, size_t argument)
{
	static struct u64_map answers;
	uint64_t key = u64_mix((uintptr_t)function) + argument;
	bool *is_out = u64_map_get(&answers, key);
	if (is_out)
		return *is_out;
	struct u64_map seen = { 0 };
	u64_map_put(&answers, key, is_out = keep_new(bool));
	*is_out = !function->unit->is_fortran && !node_find(function_body(function), passes_other,
	                                                    &(struct search){ function, argument, &seen });
	u64_map_free(&seen, NULL);
	return *is_out;
}
