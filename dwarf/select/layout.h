// dwarf/select/layout.h: which parts of a type are traceable arrays, and which own a heap block.
// The layouts of library containers are known here alone.
#pragma once

#include "core/vec.h"
#include "dwarf/debug_info.h"

static inline enum storage storage_of(const struct variable *variable)
{
	if (variable->storage == VARIABLE_LOCAL)
		return STORAGE_STACK;
	return variable->storage == VARIABLE_THREAD ? STORAGE_THREAD : STORAGE_STATIC;
}

struct array_shape {
	const struct type *element; // the innermost, through every dimension and std::array
	uint64_t element_size;      // at least 1
	uint64_t row_length;        // as in event_object
};

/** True for a C array or std::array. */
bool type_is_array(const struct type *type);
/** `type` if it is a C array, the C array that fills a std::array, or NULL. */
const struct type *type_as_c_array(const struct type *type);
/** The shape of `type`, an array; any other type is its own single element. */
struct array_shape shape_of_array(const struct type *type);
/** The shape of a block of `type`s, as behind a pointer. void gives bytes. */
struct array_shape shape_of_block(const struct type *type);
/** Also for variable-length arrays. `row_length_ret` is as in event_object. */
bool array_size_in(const struct type *type, const struct frame_state *frame, uint64_t *size_ret,
                   uint64_t *row_length_ret);

struct array_part {
	char *path; // what follows the variable's name: "", ".items", ".inner.cells"
	const struct type *type;
	uint64_t offset;
	uint64_t size; // 0 for a flexible last member, or a variable-length array
};

typedef VEC(struct array_part) array_parts;

/**
 * Appends the outermost arrays in `type`, by offset: itself, or members at any depth. They never overlap: of
 * a union, only the largest member that has any counts. The insides of library classes are left out.
 */
void layout_array_parts(const struct type *type, array_parts *ret);
/** The same, but also the block owners, and the references to arrays and block owners. */
void layout_traceable_parts(const struct type *type, array_parts *ret);
/** The arrays, and all that lies between them: the largest members that have none, or the whole. */
void layout_all_parts(const struct type *type, array_parts *ret);
/** Whether -var would take a value of this type for its arrays, blocks or containers, and not for itself. */
bool layout_has_traceable_parts(const struct type *type);
void array_parts_free(array_parts *parts);

/** How a value holds a block: a pointer, a smart pointer, std::valarray, or a vector of any library's. */
struct block_owner {
	enum object_kind kind;      // OBJECT_VECTOR or OBJECT_ARRAY
	const struct type *element; // may be TYPE_VOID
	uint64_t begin_at;          // the offset of the pointer to the block
	bool has_ends;              // then there are pointers past the last element, and past the storage
	uint64_t end_at, capacity_at;
	uint64_t element_size; // or 0; for elements of no type, where their owner says
};

/** False for all other types, and for pointers to functions. */
bool layout_block_owner(const struct type *type, struct block_owner *ret);
/** What stands between a value and its member's name. */
static inline const char *member_separator(const struct type *type)
{
	return type->is_fortran ? "%" : ".";
}

/** True for a class of the standard library, whose members are not the user's to name. */
bool type_is_library_class(const struct type *type);
/** Looks through the library's own bases and members, but not into a user's deleter or allocator. */
bool layout_library_member(const struct type *type, const char *name, struct member *ret);
/** Also in an inline namespace, such as the debug mode's. */
bool type_is_std_class(const struct type *type, const char *name);
/** True for a member that only the compiler or a library names, such as a vtable pointer. */
bool member_is_internal(const struct member *member);
/** True for a class with virtual functions, which a pointer to it may be a base of. */
bool type_has_vtable(const struct type *type);

enum { LAYOUT_MAX_DEPTH = 32 }; // damaged debug information can make a type contain itself
