#include "dwarf/select/container_types.h"

#include "core/text.h"

#define TREES " map set multimap multiset "
#define TABLES " unordered_map unordered_set unordered_multimap unordered_multiset "

static const struct container_type containers[] = {
	{ " basic_string ", NULL, .kind = OBJECT_STRING },
	{ TREES, "_M_t", OBJECT_TREE, REACH_UPWARDS, 8, 0xc },
	{ TREES, "__tree_", OBJECT_TREE, REACH_UPWARDS, 16, 0x3 },
	{ TABLES, NULL, OBJECT_HASH, REACH_ALONG, 0, 0x1 },
	{ " deque ", "__map_", OBJECT_DEQUE, .reach = REACH_TABLE },
};

static const struct handle_type handles[] = {
	{ "_GArray", 16 }, { "_GPtrArray", 0 }, { "_GByteArray", 0 }, { "_GString", 0 }
};

const struct container_type *container_type_of(const struct type *type)
{
	const char *qualified = type->kind == TYPE_STRUCT ? type_template_name(type) : "";
	struct member marker;
	for (size_t at = 0; starts_with(qualified, "std::") && at < ARRAY_LENGTH(containers); at++)
		if (is_one_of_words(strrchr(qualified, ':') + 1, containers[at].names) &&
		    (!containers[at].marker || layout_library_member(type, containers[at].marker, &marker)))
			return &containers[at];
	return NULL;
}

const struct handle_type *handle_type_of(const struct type *type)
{
	if (type->kind != TYPE_POINTER || type_target(type)->kind != TYPE_STRUCT)
		return NULL;
	for (size_t at = 0; at < ARRAY_LENGTH(handles); at++)
		if (strcmp(type_template_name(type_target(type)), handles[at].name) == 0)
			return &handles[at];
	return NULL;
}

static bool points_only_to(const struct type *type, const struct type *element, uint64_t offset,
                           unsigned depth, struct member *first)
{
	const struct member *members;
	for (size_t at = 0, count = type_members(type, &members); at < count; at++) {
		struct member member = members[at];
		member.offset += offset;
		if (member.type->kind == TYPE_SCALAR)
			continue;
		if (member.type->kind == TYPE_STRUCT && !type_is_library_class(member.type) &&
		    depth < LAYOUT_MAX_DEPTH / 4 &&
		    points_only_to(member.type, element, member.offset, depth + 1, first))
			continue;
		const struct type *target =
			member.type->kind == TYPE_POINTER ? type_target(member.type) : NULL;
		if (!target || member.type->is_reference || target->kind != element->kind ||
		    target->size != element->size)
			return false;
		if (!first->type)
			*first = member;
	}
	return true;
}

bool layout_template_array(const struct type *type, struct member *pointer_ret)
{
	const struct type *element =
		type->kind == TYPE_STRUCT && !type_is_library_class(type) ? type_first_argument(type) : NULL;
	struct member first = { 0 };
	if (!element || !element->size || !points_only_to(type, element, 0, 0, &first) || !first.type)
		return false;
	*pointer_ret = first;
	return true;
}
