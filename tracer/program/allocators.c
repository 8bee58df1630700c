#include "tracer/program/allocators.h"

#include "core/text.h"

static bool is_size(const struct variable *parameter)
{
	static const char *const parts[] = { "size", "sz",     "byte", "len", "count",
		                             "num",  "amount", "memb", "elem" };
	if (parameter->type->kind != TYPE_SCALAR || parameter->type->is_floating ||
	    parameter->type->size < sizeof(int) || !parameter->name)
		return false;
	for (size_t at = 0; at < ARRAY_LENGTH(parts); at++)
		if (strcasestr(parameter->name, parts[at]))
			return true;
	return is_one_of_words(parameter->name, " n N s l nb cb need req ");
}

static bool is_parameter_of(const struct variable *local, size_t depth, ph_addr pc)
{
	return local->is_parameter && local->inline_depth == depth &&
	       (!depth || variable_in_scope(local, pc));
}

static bool returns_memory(const struct inline_frame *frame)
{
	if (frame->returns->kind != TYPE_POINTER || frame->returns->is_reference || frame->in_system_header)
		return false;
	const struct type *target = type_target(frame->returns);
	bool is_named = frame->place.function && strcasestr(frame->place.function, "alloc");
	// An incomplete struct is of kind void too.
	return target->kind == TYPE_VOID ? !*type_template_name(target) : target->size == 1 && is_named;
}

/** Of the function that is inlined so deep at `pc`. */
static bool is_allocator_at(struct module *module, const struct function *function, ph_addr pc, size_t depth)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = module_inline_frames(module, pc, frames, ARRAY_LENGTH(frames));
	if (depth >= count || !returns_memory(&frames[count - 1 - depth]))
		return false;
	const struct variable *const *locals;
	for (size_t at = 0, total = function_locals(function, &locals); at < total; at++)
		if (is_parameter_of(locals[at], depth, pc) && is_size(locals[at]))
			return true;
	return false;
}

bool function_is_allocator(struct module *module, const struct function *function)
{
	return function->passes_pointers && !function->in_system_header &&
	       is_allocator_at(module, function, function->entry, 0);
}

bool is_allocators_local(const struct variable *local, const struct function *function, ph_addr pc)
{
	return local->storage == VARIABLE_LOCAL && variable_in_scope(local, pc) &&
	       is_allocator_at(local->module, function, local->inline_depth ? pc : function->entry,
	                       local->inline_depth);
}

/** As `template <class T> T *Allocate(size_t)` is. Its locals still give a block its type. */
static bool is_typed_allocator(const struct inline_frame *frame)
{
	return frame->returns->kind == TYPE_POINTER && !frame->in_system_header &&
	       strcasestr(frame->place.function ?: "", "alloc");
}

bool frame_outside_allocators(const struct code_point *point, struct inline_frame *ret, size_t *depth_ret)
{
	struct module *module = point->image->module;
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count =
		point->function ? module_inline_frames(module, point->pc, frames, ARRAY_LENGTH(frames)) : 0;
	for (size_t depth = 0; depth < count; depth++) {
		*ret = frames[count - 1 - depth];
		*depth_ret = depth;
		if (depth + 1 < count && !ret->in_system_header &&
		    (is_typed_allocator(&frames[count - 2 - depth]) ||
		     is_allocator_at(module, point->function, point->pc, depth + 1)))
			break;
	}
	return count;
}

struct source_place place_outside_allocators(const struct code_point *point)
{
	struct inline_frame frame;
	size_t depth;
	return frame_outside_allocators(point, &frame, &depth) && !frame.in_system_header ? frame.place
	                                                                                  : point->place;
}

/** Where the debug information has it on entry; else where the ABI puts it, unless the function is a clone.
 */
static int8_t register_of(struct module *module, const struct function *function,
                          const struct variable *parameter, size_t position)
{
	static const int8_t arguments[] = { GPR_RDI, GPR_RSI, GPR_RDX, GPR_RCX, GPR_R8, GPR_R9 };
	for (size_t at = 0; at < ARRAY_LENGTH(arguments); at++)
		if (variable_in_register(parameter, function->entry, arguments[at]))
			return arguments[at];
	const struct symbol *symbol = module_function_symbol_at(module, function->entry);
	if (parameter->location_count || position >= ARRAY_LENGTH(arguments) || !symbol ||
	    strchr(symbol->name, '.'))
		return GPR_NONE;
	return arguments[position];
}

bool allocator_size_registers(struct module *module, const struct function *function,
                              int8_t ret[MOST_SIZE_PARAMETERS])
{
	const struct variable *const *locals;
	size_t sizes = 0, position = 0;
	memset(ret, GPR_NONE, MOST_SIZE_PARAMETERS);
	if (!function_is_allocator(module, function))
		return false;
	for (size_t at = 0, total = function_locals(function, &locals); at < total; at++) {
		const struct type *type = locals[at]->type;
		if (!is_parameter_of(locals[at], 0, 0))
			continue;
		if (type->kind == TYPE_POINTER ? strcmp(type_name(type), "void *") == 0
		                               : type->kind != TYPE_SCALAR)
			return false;
		if (is_size(locals[at]) &&
		    (sizes == MOST_SIZE_PARAMETERS ||
		     (ret[sizes++] = register_of(module, function, locals[at], position)) == GPR_NONE))
			return false;
		position += !type->is_floating;
	}
	return true;
}

enum object_kind block_role_kind(enum block_role role)
{
	static const enum object_kind kinds[] = {
		[ROLE_PLAIN] = OBJECT_ARRAY,   [ROLE_VECTOR] = OBJECT_VECTOR,
		[ROLE_DEQUE] = OBJECT_DEQUE,   [ROLE_DEQUE_TABLE] = OBJECT_DEQUE,
		[ROLE_STRING] = OBJECT_STRING, [ROLE_CHUNK] = OBJECT_DEQUE,
		[ROLE_TREE] = OBJECT_TREE,     [ROLE_HASH] = OBJECT_HASH,
		[ROLE_BUCKETS] = OBJECT_HASH,
	};
	return kinds[role];
}

/** The first row that fits a function tells. */
static const struct {
	const char *classes; // each between spaces
	const char *method;  // a part of its name
	enum block_role role;
} allocating[] = {
	{ " deque _Deque_base ", "_M_allocate_map", ROLE_DEQUE_TABLE },
	{ " deque _Deque_base ", "_M_allocate_", ROLE_DEQUE },
	{ " deque ", "_capacity", ROLE_CHUNK },
	{ " vector _Vector_base ", "_M_allocate", ROLE_VECTOR },
	{ " vector ", "__", ROLE_VECTOR },
	{ " vector ", "reserve", ROLE_VECTOR },
	{ " basic_string ", "", ROLE_STRING },
	{ " _Rb_tree __tree map set multimap multiset ", "", ROLE_TREE },
	{ " __detail::_Hashtable_alloc _Hashtable ", "allocate_buckets", ROLE_BUCKETS },
	{ " __hash_table ", "rehash", ROLE_BUCKETS },
	{ " __detail::_Hashtable_alloc _Hashtable __hash_table unordered_map unordered_set ", "", ROLE_HASH },
	{ " list forward_list ", "", ROLE_PLAIN },
};

bool role_search_add(struct role_search *search, const char *function)
{
	char plain[MAX_FUNCTION_NAME];
	search->is_for_table |= library_method(function, " __split_buffer ", plain) != NULL;
	for (size_t at = 0; at < ARRAY_LENGTH(allocating); at++) {
		const char *method = library_method(function, allocating[at].classes, plain);
		if (!method || !strstr(method, allocating[at].method))
			continue;
		search->role = allocating[at].role == ROLE_CHUNK && search->is_for_table
		                       ? ROLE_DEQUE_TABLE
		                       : allocating[at].role;
		return true;
	}
	return strstr(function, "::_M_");
}
