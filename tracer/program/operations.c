#include "tracer/program/operations.h"

#include <string.h>

#include "core/memory.h"
#include "core/text.h"

#define ALGORITHM(name, operation)                                                                           \
	{                                                                                                    \
		name, OPERATION_##operation, ACTION_NONE                                                     \
	}
#define METHOD(name, action)                                                                                 \
	{                                                                                                    \
		name, OPERATION_NONE, ACTION_##action                                                        \
	}

static const struct library_operation algorithms[] = {
	ALGORITHM("qsort", SORT),
	ALGORITHM("qsort_r", SORT),
	ALGORITHM("bsearch", BISECT),
	ALGORITHM("lfind", SEARCH),
	ALGORITHM("lsearch", SEARCH),
	ALGORITHM("std::sort", SORT),
	ALGORITHM("std::stable_sort", SORT),
	ALGORITHM("std::partial_sort", SORT),
	ALGORITHM("std::find", SEARCH),
	ALGORITHM("std::find_if", SEARCH),
	ALGORITHM("std::find_if_not", SEARCH),
	ALGORITHM("std::any_of", SEARCH),
	ALGORITHM("std::none_of", SEARCH),
	ALGORITHM("std::all_of", SEARCH),
	ALGORITHM("std::lower_bound", BISECT),
	ALGORITHM("std::upper_bound", BISECT),
	ALGORITHM("std::binary_search", BISECT),
	ALGORITHM("std::equal_range", BISECT),
	ALGORITHM("std::reverse", REVERSE),
	ALGORITHM("std::copy", COPY),
	ALGORITHM("std::copy_n", COPY),
	ALGORITHM("std::copy_backward", COPY),
	ALGORITHM("std::for_each", FOR_EACH),
	ALGORITHM("std::accumulate", FOR_EACH),
	ALGORITHM("std::transform", FOR_EACH),
	ALGORITHM("std::ranges::__sort_fn::operator()", SORT),
	ALGORITHM("std::ranges::__find_fn::operator()", SEARCH),
	ALGORITHM("std::ranges::__find_if_fn::operator()", SEARCH),
	ALGORITHM("std::ranges::__reverse_fn::operator()", REVERSE),
	METHOD("std::back_insert_iterator::operator=", APPEND),
	METHOD("std::queue::push", APPEND),
	METHOD("std::queue::emplace", APPEND),
	METHOD("std::queue::pop", POP_FRONT),
	METHOD("std::stack::push", APPEND),
	METHOD("std::stack::emplace", APPEND),
	METHOD("std::stack::pop", POP_BACK),
	METHOD("std::priority_queue::push", APPEND),
	METHOD("std::priority_queue::emplace", APPEND),
	METHOD("std::priority_queue::pop", POP_BACK),
	METHOD("std::_Rb_tree_iterator::operator++", ADVANCE),
	METHOD("std::_Rb_tree_const_iterator::operator++", ADVANCE),
	METHOD("std::__map_iterator::operator++", ADVANCE),
	METHOD("std::__map_const_iterator::operator++", ADVANCE),
	METHOD("std::__tree_const_iterator::operator++", ADVANCE),
	METHOD("std::__detail::_Node_iterator::operator++", ADVANCE),
	METHOD("std::__detail::_Node_const_iterator::operator++", ADVANCE),
	METHOD("std::__hash_map_iterator::operator++", ADVANCE),
	METHOD("std::__hash_map_const_iterator::operator++", ADVANCE),
	METHOD("std::__hash_const_iterator::operator++", ADVANCE),
	METHOD("std::erase", ERASE),
	METHOD("std::erase_if", ERASE),
};

static const char CONTAINERS[] =
	" vector deque list forward_list queue stack priority_queue _List_base _Fwd_list_base __list_imp ";

static const struct library_operation methods[] = {
	METHOD("push_back", APPEND),
	METHOD("emplace_back", APPEND),
	METHOD("push_front", PREPEND),
	METHOD("emplace_front", PREPEND),
	METHOD("insert", INSERT),
	METHOD("emplace", INSERT),
	METHOD("insert_after", INSERT),
	METHOD("emplace_after", INSERT),
	METHOD("erase", ERASE),
	METHOD("erase_after", ERASE),
	METHOD("pop_back", POP_BACK),
	METHOD("pop_front", POP_FRONT),
	METHOD("remove", ERASE),
	METHOD("remove_if", ERASE),
	METHOD("unique", ERASE),
	METHOD("clear", CLEAR),
	METHOD("resize", RESIZE),
	METHOD("reserve", RESERVE),
	METHOD("shrink_to_fit", RESERVE),
	METHOD("assign", CONSTRUCT),
	METHOD("operator=", CONSTRUCT),
	ALGORITHM("sort", SORT),
	ALGORITHM("reverse", REVERSE),
	// A compiler may merge the calls of these from several places, and leave them with no inline frames.
	METHOD("_M_realloc_insert", INSERT),
	METHOD("_M_realloc_append", APPEND),
	METHOD("_M_insert_aux", INSERT),
	METHOD("_M_erase", ERASE),
	METHOD("_M_default_append", RESIZE),
	METHOD("_M_push_back_aux", APPEND),
	METHOD("_M_push_front_aux", PREPEND),
	METHOD("__push_back_slow_path", APPEND),
	METHOD("__emplace_back_slow_path", APPEND),
	METHOD("__append", RESIZE),
};

static const struct library_operation constructor = METHOD("constructor", CONSTRUCT),
				      destructor = METHOD("destructor", DESTROY);

/** Without template arguments, and without the library's inline namespace. */
static void make_plain(const char *name, char into[MAX_FUNCTION_NAME])
{
	static const char *const namespaces[] = { "__cxx11::", "__1::" };
	size_t length = 0;
	for (int depth = 0; name && *name && length + 1 < MAX_FUNCTION_NAME; name++) {
		for (size_t at = 0; length == strlen("std::") && at < ARRAY_LENGTH(namespaces); at++)
			name += starts_with(name, namespaces[at]) ? strlen(namespaces[at]) : 0;
		if (!*name)
			break;
		depth += *name == '<';
		if (!depth)
			into[length++] = *name;
		depth -= depth && *name == '>';
	}
	into[length] = '\0';
}

static const struct library_operation *find(const struct library_operation *table, size_t count,
                                            const char *name)
{
	for (size_t at = 0; at < count; at++)
		if (strcmp(table[at].name, name) == 0)
			return &table[at];
	return NULL;
}

const char *library_method(const char *name, const char *classes, char plain[MAX_FUNCTION_NAME])
{
	if (!name || !starts_with(name, "std::"))
		return NULL;
	make_plain(name, plain);
	char *class = plain + strlen("std::"), *last = strrchr(class, ':');
	if (!last || last == class)
		return NULL;
	last[-1] = '\0';
	return is_one_of_words(class, classes) ? last + 1 : NULL;
}

const struct library_operation *library_operation_named(const char *name)
{
	char plain[MAX_FUNCTION_NAME];
	make_plain(name, plain);
	const struct library_operation *found = find(algorithms, ARRAY_LENGTH(algorithms), plain);
	const char *method = found ? NULL : library_method(name, CONTAINERS, plain);
	if (!method)
		return found;
	if (strcmp(method + (*method == '~'), plain + strlen("std::")) == 0)
		return *method == '~' ? &destructor : &constructor;
	return find(methods, ARRAY_LENGTH(methods), method);
}

bool operation_overrides(const struct library_operation *operation)
{
	return operation &&
	       (operation->operation == OPERATION_SORT || operation->operation == OPERATION_SEARCH ||
	        operation->operation == OPERATION_BISECT);
}

bool operation_includes_callbacks(const struct library_operation *operation)
{
	return operation && operation->operation != OPERATION_FOR_EACH && operation->action != ACTION_ADVANCE;
}

static bool is_member_of_any(const char *name, const char *classes)
{
	char plain[MAX_FUNCTION_NAME];
	return library_method(name, classes, plain);
}

bool function_is_deque(const char *name)
{
	return is_member_of_any(name, " deque _Deque_base ");
}

bool function_is_vector(const char *name)
{
	return is_member_of_any(name, " vector _Vector_base ");
}

bool function_is_list(const char *name)
{
	return is_member_of_any(
		name, " list _List_base forward_list _Fwd_list_base _Fwd_list_node_base __list_imp "
		      "__detail::_List_node_base __detail::_List_node_header __detail::_Scratch_list ");
}

bool function_stores_links(const char *name)
{
	char plain[MAX_FUNCTION_NAME];
	const char *method = library_method(name, " vector _Deque_iterator ", plain);
	if (method)
		return is_one_of_words(
			method, " pop_back _M_erase _M_erase_at_end __base_destruct_at_end _M_set_node ");
	return function_is_deque(name) || function_is_list(name) ||
	       (name && (starts_with(name, "g_list_") || starts_with(name, "g_slist_") ||
	                 starts_with(name, "g_queue_")));
}
