#include "dwarf/select/layout.h"

#include "core/text.h"
#include "dwarf/select/container_types.h"

static bool is_aggregate(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

bool type_is_library_class(const struct type *type)
{
	if (!is_aggregate(type))
		return false;
	const char *name = type_template_name(type);
	return starts_with(name, "std::") || starts_with(name, "__gnu_") || starts_with(name, "_IO_");
}

bool member_is_internal(const struct member *member)
{
	return member->name && (starts_with(member->name, "__") || starts_with(member->name, "_vptr"));
}

bool type_has_vtable(const struct type *type)
{
	const struct member *first;
	for (int depth = 0; depth < LAYOUT_MAX_DEPTH && type->kind == TYPE_STRUCT; depth++) {
		size_t count = type_members(type, &first);
		// Empty bases share the first place.
		while (count > 1 && first->type->size <= 1)
			first++, count--;
		if (!count || first->name)
			return count && starts_with(first->name, "_vptr");
		type = first->type;
	}
	return false;
}

bool type_is_std_class(const struct type *type, const char *name)
{
	if (type->kind != TYPE_STRUCT)
		return false;
	const char *qualified = type_template_name(type);
	return starts_with(qualified, "std::") && strcmp(strrchr(qualified, ':') + 1, name) == 0;
}

const struct type *type_as_c_array(const struct type *type)
{
	if (type->kind == TYPE_ARRAY)
		return type;
	const struct member *members;
	size_t count = type_is_std_class(type, "array") ? type_members(type, &members) : 0;
	for (size_t i = 0; i < count; i++)
		if (members[i].type->kind == TYPE_ARRAY && members[i].offset == 0)
			return members[i].type;
	return NULL;
}

bool type_is_array(const struct type *type)
{
	return type_as_c_array(type);
}

static struct array_shape shape_within(const struct type *type, unsigned outer_dimensions)
{
	uint64_t row_length = 0;
	const struct type *array;
	for (unsigned dimension = outer_dimensions;
	     dimension < LAYOUT_MAX_DEPTH && (array = type_as_c_array(type)); dimension++) {
		row_length = dimension ? array->length : 0;
		type = type_target(array);
	}
	return (struct array_shape){ .element = type,
		                     .element_size = ph_max(type->size, 1),
		                     .row_length = row_length };
}

struct array_shape shape_of_array(const struct type *type)
{
	return shape_within(type, 0);
}

struct array_shape shape_of_block(const struct type *type)
{
	return shape_within(type, 1);
}

static bool dimension_length(const struct type *array, const struct frame_state *frame, uint64_t *ret)
{
	*ret = array->length;
	return array->length || (array->is_variable && type_length_in(array, frame, ret));
}

bool array_size_in(const struct type *type, const struct frame_state *frame, uint64_t *size_ret,
                   uint64_t *row_length_ret)
{
	uint64_t count = 1, length = 0, size;
	unsigned dimensions = 0;
	for (const struct type *array; dimensions < LAYOUT_MAX_DEPTH && (array = type_as_c_array(type));
	     dimensions++) {
		if (!dimension_length(array, frame, &length) || __builtin_mul_overflow(count, length, &count))
			return false;
		type = type_target(array);
	}
	if (!type->size || __builtin_mul_overflow(count, type->size, &size))
		return false;
	*size_ret = size;
	*row_length_ret = dimensions > 1 ? length : 0;
	return true;
}

static bool points_to_data(const struct type *type)
{
	return type->kind == TYPE_POINTER && type_target(type)->kind != TYPE_FUNCTION;
}

struct member_query {
	const char *name;
	bool wants_pointer;
};

static bool answers(const struct member *member, struct member_query query)
{
	return member->name && strcmp(member->name, query.name) == 0 &&
	       (!query.wants_pointer || (points_to_data(member->type) && !member->type->is_reference));
}

static bool find_member(const struct type *type, struct member_query query, unsigned depth,
                        struct member *ret)
{
	const struct member *members;
	size_t count = depth < LAYOUT_MAX_DEPTH / 2 && type_is_library_class(type)
	                       ? type_members(type, &members)
	                       : 0;
	for (size_t i = 0; i < count; i++) {
		if (answers(&members[i], query)) {
			*ret = members[i];
			return true;
		}
		if (find_member(members[i].type, query, depth + 1, ret)) {
			ret->offset += members[i].offset;
			return true;
		}
	}
	return false;
}

bool layout_library_member(const struct type *type, const char *name, struct member *ret)
{
	return find_member(type, (struct member_query){ name, false }, 0, ret);
}

static bool find_pointer(const struct type *type, const char *name, struct member *ret)
{
	return find_member(type, (struct member_query){ name, true }, 0, ret);
}

// std::vector<bool> has no such pointers, and is a plain array of words.
static bool vector_owner(const struct type *type, struct block_owner *ret)
{
	struct member begin, end, capacity;
	bool is_gnus = find_pointer(type, "_M_start", &begin) && find_pointer(type, "_M_finish", &end) &&
	               find_pointer(type, "_M_end_of_storage", &capacity);
	if (!is_gnus && !(find_pointer(type, "__begin_", &begin) && find_pointer(type, "__end_", &end)))
		return false;
	*ret = (struct block_owner){
		.kind = OBJECT_VECTOR,
		.element = type_target(begin.type),
		.begin_at = begin.offset,
		.has_ends = true,
		.end_at = end.offset,
		.capacity_at = is_gnus ? capacity.offset : end.offset + sizeof(uint64_t),
	};
	return true;
}

static const struct {
	const char *name, *pointer;
} single_pointer_owners[] = {
	{ "unique_ptr", "_M_head_impl" }, { "shared_ptr", "_M_ptr" }, { "valarray", "_M_data" },
	{ "unique_ptr", "__value_" },     { "shared_ptr", "__ptr_" }, { "vector", "_M_p" },
	{ "vector", "__begin_" },         { "valarray", "__begin_" },
};

static bool find_single_pointer(const struct type *type, struct member *ret)
{
	for (size_t i = 0; i < ARRAY_LENGTH(single_pointer_owners); i++)
		if (type_is_std_class(type, single_pointer_owners[i].name) &&
		    find_pointer(type, single_pointer_owners[i].pointer, ret))
			return true;
	return layout_template_array(type, ret);
}

bool layout_block_owner(const struct type *type, struct block_owner *ret)
{
	if (type_is_std_class(type, "vector") && vector_owner(type, ret))
		return true;
	struct member pointer = { .type = type };
	if (!points_to_data(type) && !find_single_pointer(type, &pointer))
		return false;
	*ret = (struct block_owner){ .kind = OBJECT_ARRAY,
		                     .element = type_target(pointer.type),
		                     .begin_at = pointer.offset };
	return true;
}
