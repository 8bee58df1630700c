#include "dwarf/select/selector_cursor.h"

#include <inttypes.h>

#include "dwarf/select/selector_advice.h"

static void rename_to(struct cursor *cursor, char *name)
{
	free(cursor->selector.name);
	cursor->selector.name = name;
}

/** A suffix binds tighter than a star. */
static char *with_suffix(const char *name, const char *separator, const char *suffix)
{
	return ph_format(*name == '*' ? "(%s)%s%s" : "%s%s%s", name, separator, suffix);
}

static struct ph_error *wrong_type(const struct cursor *cursor, const char *problem)
{
	return ph_error_new("%s (%s) %s", cursor->selector.name, type_name(cursor->type), problem);
}

static struct ph_error *advise_whole(struct ph_error *err, const struct cursor *cursor)
{
	return ph_error_hint(err, "trace all of it: -var '%s'", cursor->selector.name);
}

struct ph_error *cursor_load(struct cursor *cursor, const struct block_owner *owner)
{
	struct selector *selector = &cursor->selector;
	if (selector->load_count == SELECTOR_MAX_LOADS)
		return ph_error_hint(ph_error_new("%s is behind more than %d pointers", selector->name,
		                                  SELECTOR_MAX_LOADS),
		                     "start from a variable that is nearer to it");
	selector->loaded_array[selector->load_count] = fortran_array_of(cursor->type);
	selector->load_at[selector->load_count++] = selector->offset + owner->begin_at;
	selector->offset = 0;
	cursor->type = owner->element;
	cursor->room = UINT64_MAX;
	return NULL;
}

static struct ph_error *arrive_at(struct cursor *cursor, const struct type *type)
{
	cursor->type = type;
	cursor->room = type->size ? type->size : UINT64_MAX;
	if (type->kind != TYPE_POINTER || !type->is_reference)
		return NULL;
	return cursor_load(cursor, &(struct block_owner){ .element = type_target(type) });
}

/** COMMON and EQUIVALENCE give one place several declarations, and the trace knows it by the first. */
static struct ph_error *share_storage(struct selector *selector)
{
	const struct variable *root = selector->root;
	struct address_range extent;
	const struct variable *first = module_static_at(root->module, root->address, &extent);
	if (!first || first == root)
		return NULL;
	selector->root = first;
	selector->offset = root->address - first->address;
	if (selector->offset + root->type->size <= first->type->size)
		return NULL;
	return ph_error_hint(
		ph_error_new("%s shares its storage with %s, and reaches beyond it", root->name, first->name),
		"trace the storage as line %u declares it: -var %s", first->place.line, first->name);
}

const char *class_of_this(const struct variable *variable)
{
	bool is_this = variable->is_artificial && strcmp(variable->name ?: "", "this") == 0 &&
	               variable->type->kind == TYPE_POINTER;
	return is_this ? qualified_name_last(type_template_name(type_target(variable->type))) : NULL;
}

struct ph_error *cursor_start(const struct variable *root, const struct function *function,
                              struct cursor *ret)
{
	*ret = (struct cursor){ .selector = {
					.name = ph_strdup(root->name), .root = root, .function = function } };
	struct ph_error *err =
		root->is_fortran && root->storage == VARIABLE_STATIC ? share_storage(&ret->selector) : NULL;
	return err ? err : arrive_at(ret, root->type);
}

struct ph_error *cursor_enter(struct cursor *cursor, const char *path, uint64_t offset,
                              const struct type *type)
{
	const char *name = cursor->selector.name;
	if (*path)
		rename_to(cursor,
		          *name == '*' ? with_suffix(name + 1, "->", path + 1) : with_suffix(name, "", path));
	cursor->selector.offset += offset;
	return arrive_at(cursor, type);
}

static bool is_aggregate(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

/** A class's own members hide those of its bases. The names passed over are added to `seen`. */
static bool find_member(const struct type *type, const char *name, unsigned depth, name_list *seen,
                        struct member *ret)
{
	const struct member *members;
	size_t count = depth < LAYOUT_MAX_DEPTH / 2 && is_aggregate(type) ? type_members(type, &members) : 0;
	for (size_t i = 0; i < count; i++) {
		*ret = members[i];
		if (ret->name && (type->is_fortran ? strcasecmp : strcmp)(ret->name, name) == 0)
			return true;
		if (ret->name && !member_is_internal(ret) &&
		    !(type_is_library_class(type) && *ret->name == '_'))
			vec_push(seen, ret->name);
	}
	for (size_t i = 0; i < count; i++)
		if (!members[i].name && find_member(members[i].type, name, depth + 1, seen, ret)) {
			ret->offset += members[i].offset;
			return true;
		}
	return false;
}

static struct ph_error *advise_rewrite(struct ph_error *err, const struct cursor *cursor,
                                       const char *separator, const char *member)
{
	char *better = with_suffix(cursor->selector.name, separator, member);
	ph_error_hint(err, "try: -var '%s'", better);
	free(better);
	return err;
}

static struct ph_error *check_has_members(const struct cursor *cursor, const char *member)
{
	if (cursor->type->is_descriptor || (cursor->type->is_fortran && cursor->type->kind == TYPE_ARRAY))
		return advise_rewrite(
			wrong_type(cursor, "is an array, and only its elements can have components"), cursor,
			"(1)%", member);
	if (cursor->type->kind == TYPE_POINTER)
		return advise_rewrite(wrong_type(cursor, "is a pointer, so its members are reached with ->"),
		                      cursor, "->", member);
	if (cursor->type->kind == TYPE_ARRAY)
		return advise_rewrite(
			wrong_type(cursor, "is an array, and only its elements can have members"), cursor,
			"[0].", member);
	if (cursor->type->kind == TYPE_VOID)
		return ph_error_hint(wrong_type(cursor, "has no known members"),
		                     "compile the file that defines its type with -g");
	return is_aggregate(cursor->type) ? NULL : advise_whole(wrong_type(cursor, "has no members"), cursor);
}

static struct ph_error *step_to_member(struct cursor *cursor, const char *name)
{
	struct block_owner owner;
	struct ph_error *err = NULL;
	if (cursor->type->is_fortran && !cursor->type->is_descriptor &&
	    layout_block_owner(cursor->type, &owner))
		err = cursor_load(cursor, &owner);
	if (!err)
		err = check_has_members(cursor, name);
	if (err)
		return err;
	struct member member;
	name_list seen = { 0 };
	if (find_member(cursor->type, name, 0, &seen, &member)) {
		char *path = ph_format("%s%s", member_separator(cursor->type), member.name);
		err = cursor_enter(cursor, path, member.offset, member.type);
		free(path);
	} else {
		err = advise_unknown_member(cursor->selector.name, cursor->type, name, &seen);
	}
	vec_free(&seen);
	return err;
}

static struct ph_error *move_to_element(struct cursor *cursor, uint64_t index)
{
	const char *name = cursor->selector.name;
	uint64_t skipped, offset;
	if (cursor->type->is_variable)
		return advise_whole(
			ph_error_new("the rows of %s have a length that is known only at run time", name),
			cursor);
	if (index && !cursor->type->size)
		return ph_error_hint(
			ph_error_new("the elements of %s have no known size", name),
			"trace all of it: -var '%s'; clang describes more types with -fstandalone-debug",
			name);
	if (__builtin_mul_overflow(index, cursor->type->size, &skipped) ||
	    __builtin_add_overflow(cursor->selector.offset, skipped, &offset) || offset > INT64_MAX)
		return ph_error_hint(
			ph_error_new("element %" PRIu64 " of %s is beyond any address", index, name),
			"use a smaller index");
	cursor->selector.offset = offset;
	if (cursor->room != UINT64_MAX)
		cursor->room -= ph_min(skipped, cursor->room);
	return NULL;
}

static struct ph_error *enter_array(struct cursor *cursor, const struct type *array, uint64_t index)
{
	if (array->length && index >= array->length)
		return ph_error_hint(ph_error_new("%s (%s) has no element %" PRIu64, cursor->selector.name,
		                                  type_name(cursor->type), index),
		                     "its indices run from 0 to %" PRIu64, array->length - 1);
	if (cursor->room == UINT64_MAX && array->size)
		cursor->room = array->size;
	cursor->type = type_target(array);
	return NULL;
}

static struct ph_error *step_to_element(struct cursor *cursor, uint64_t index)
{
	const struct type *array = type_as_c_array(cursor->type);
	struct block_owner owner;
	// std::vector<bool> owns words, not elements.
	if (!array && (!layout_block_owner(cursor->type, &owner) ||
	               (type_is_std_class(cursor->type, "vector") && !owner.has_ends)))
		return advise_whole(wrong_type(cursor, "is not an array, a vector or a pointer to data"),
		                    cursor);
	struct ph_error *err = array ? enter_array(cursor, array, index) : cursor_load(cursor, &owner);
	return err ? err : move_to_element(cursor, index);
}

static struct ph_error *step_by_index(struct cursor *cursor, uint64_t index)
{
	if (cursor->type->is_fortran)
		return ph_error_hint(wrong_type(cursor, "is Fortran's"),
		                     "its subscripts go in parentheses, as in a(3,4)");
	struct ph_error *err = step_to_element(cursor, index);
	if (err)
		return err;
	char subscript[sizeof("[18446744073709551615]")];
	snprintf(subscript, sizeof(subscript), "[%" PRIu64 "]", index);
	rename_to(cursor, with_suffix(cursor->selector.name, "", subscript));
	return NULL;
}

static struct ph_error *move_to_fixed_element(struct cursor *cursor, const struct subscripts *subscripts)
{
	int64_t offset;
	if (!fortran_element_offset(cursor->type, NULL, subscripts, &offset))
		return ph_error_hint(wrong_type(cursor, "has no such element"),
		                     "keep each subscript within its bounds");
	cursor->selector.offset += offset;
	if (cursor->room != UINT64_MAX)
		cursor->room -= ph_min((uint64_t)offset, cursor->room);
	cursor->type = shape_of_array(cursor->type).element;
	return NULL;
}

/** The subscripts wait with the last load, until the run shows the bounds. */
static struct ph_error *move_to_varying_element(struct cursor *cursor, const struct subscripts *subscripts)
{
	struct selector *selector = &cursor->selector;
	struct block_owner owner;
	struct ph_error *err = layout_block_owner(cursor->type, &owner) ? cursor_load(cursor, &owner) : NULL;
	if (err)
		return err;
	if (!selector->load_count || !selector->loaded_array[selector->load_count - 1])
		return advise_whole(wrong_type(cursor, "has bounds that are known only at run time"), cursor);
	selector->subscripts[selector->load_count - 1] = *subscripts;
	selector->has_subscripts = true;
	cursor->type = shape_of_array(cursor->type).element;
	return NULL;
}

static struct ph_error *step_by_subscripts(struct cursor *cursor, const struct subscripts *subscripts)
{
	const struct type *type = cursor->type;
	if (!type->is_fortran)
		return ph_error_hint(wrong_type(cursor, "is not Fortran's"),
		                     "an index goes in brackets, as in arr[2]");
	unsigned rank = type_rank(type);
	if (!rank)
		return advise_whole(wrong_type(cursor, "is not an array"), cursor);
	if (rank != subscripts->count)
		return ph_error_hint(wrong_type(cursor, "has another rank"), "give it %u subscript%s", rank,
		                     rank == 1 ? "" : "s");
	struct ph_error *err = type->is_descriptor || type->is_variable
	                               ? move_to_varying_element(cursor, subscripts)
	                               : move_to_fixed_element(cursor, subscripts);
	for (unsigned at = 0; !err && at < rank; at++)
		rename_to(cursor, ph_format("%s%s%" PRId64 "%s", cursor->selector.name, at ? "," : "(",
		                            subscripts->of[at], at + 1 == rank ? ")" : ""));
	return err;
}

static struct ph_error *step_through_pointer(struct cursor *cursor)
{
	struct ph_error *err = step_to_element(cursor, 0);
	if (!err)
		rename_to(cursor, ph_format("*%s", cursor->selector.name));
	return err;
}

static struct ph_error *step_by_arrow(struct cursor *cursor, const char *member)
{
	if (is_aggregate(cursor->type) && !type_is_library_class(cursor->type))
		return advise_rewrite(
			wrong_type(cursor, "is not a pointer, so its members are reached with a dot"), cursor,
			".", member);
	struct ph_error *err = step_through_pointer(cursor);
	return err ? err : step_to_member(cursor, member);
}

struct ph_error *cursor_step(struct cursor *cursor, const struct selector_step *step)
{
	switch (step->kind) {
	case STEP_MEMBER:
		return step_to_member(cursor, step->member);
	case STEP_ARROW:
		return step_by_arrow(cursor, step->member);
	case STEP_INDEX:
		return step_by_index(cursor, step->index);
	case STEP_SUBSCRIPTS:
		return step_by_subscripts(cursor, &step->subscripts);
	default:
		return step_through_pointer(cursor);
	}
}
