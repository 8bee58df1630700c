// dwarf/info/type.h: source types as plain records. Typedefs and qualifiers are looked through, but keep
// their spelling in the name. What a type refers to is loaded when asked for.
#pragma once

#include "dwarf/elf/module.h"
#include "events/event.h"

struct frame_state;
struct variable;

enum type_kind {
	TYPE_VOID,    // also an incomplete type
	TYPE_SCALAR,  // numbers, enums, SIMD vectors, pointers to members
	TYPE_POINTER, // also a reference, or a Fortran descriptor
	TYPE_ARRAY,   // one dimension: int[2][3] is an array of 2 int[3]
	TYPE_STRUCT,  // also a class
	TYPE_UNION,
	TYPE_FUNCTION,
};

struct type {
	enum type_kind kind;
	uint64_t size;                 // 0 if unknown or variable
	bool is_reference;             // for TYPE_POINTER
	bool is_floating, is_unsigned; // for TYPE_SCALAR
	bool is_variable; // an array with a dimension, its own or an inner one, that is known only at run
	                  // time
	uint64_t length;  // of this dimension; 0 if variable or, as for a flexible member, not given
	bool is_fortran;
	bool is_descriptor;  // a pointer to a Fortran array's elements, followed by its bounds
	bool is_allocatable; // such a one that is no pointer and no assumed-shape argument
	bool is_polymorphic; // a pointer or descriptor whose target may be of a larger type
};

struct member {
	const char *name; // NULL for a base class or an anonymous struct or union
	uint64_t offset;
	const struct type *type;
};

/** As a programmer writes it: "int[10]", "struct node *", "std::vector<int>". A variable length is "[*]". */
const char *type_name(const struct type *type);
/** A struct's qualified name with no typedef, keyword or template arguments, as "std::vector"; or "". */
const char *type_template_name(const struct type *type);
/** Where a struct is defined; its file is NULL if that is not known. */
struct source_place type_place(const struct type *type);
/** A struct's first template type argument, or NULL. */
const struct type *type_first_argument(const struct type *type);
/** What a pointer points to, or an array's element; never NULL for those. A struct that this unit only
 * declares is looked for in the others. */
const struct type *type_target(const struct type *type);
/** Data members and non-virtual bases, by offset. Static members and bit-fields are left out. */
size_t type_members(const struct type *type, const struct member **ret);
/** This dimension's length in `frame`. False if it is not to be had there. */
bool type_length_in(const struct type *array, const struct frame_state *frame, uint64_t *ret);

/** Where a value is: in memory, or within a variable that may be in registers. */
struct value_place {
	const struct variable *root;
	const struct frame_state *frame;
	bool in_memory;
	uint64_t at; // the address, or the offset in the root
};

bool value_place_read(const struct value_place *place, uint64_t offset, void *into, size_t size);

enum { BOUNDS_MAX_RANK = 7 };

/** In Fortran's order, so the first dimension's elements are the nearest. */
struct array_bounds {
	unsigned rank;
	struct {
		int64_t lower;
		uint64_t length; // 0 for an assumed size
		int64_t stride;  // in bytes
	} of[BOUNDS_MAX_RANK];
};

/** The number of dimensions of an array or descriptor. */
unsigned type_rank(const struct type *type);
/** Of the descriptor at `place`, or of an array in its frame. Constant bounds need no `place`. */
bool type_bounds_at(const struct type *type, const struct value_place *place, struct array_bounds *ret);
/** Of a Fortran type, with `bounds` in place of the declared ones unless that is NULL. The caller frees it.
 */
char *type_name_with_bounds(const struct type *type, const struct array_bounds *bounds);
