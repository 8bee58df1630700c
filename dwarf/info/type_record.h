// dwarf/info/type_record.h: the inside of a type, shared by the files that build, name and measure types.
#pragma once

#include "dwarf/info/die.h"

/** Longer chains of typedefs, qualifiers, pointers and dimensions are damaged, and read as void. */
enum { MAX_TYPE_DEPTH = 64 };

enum bound_kind { BOUND_MISSING, BOUND_CONSTANT, BOUND_EXPRESSION, BOUND_VARIABLE };

struct bound {
	enum bound_kind kind;
	uint64_t value;           // the constant, or the variable's DIE
	struct location location; // of the variable, or the expression
	uint8_t size;             // of the variable
};

/** The length is `limit` - `lower`, and one more if `limit` is inclusive. */
struct dimension {
	struct bound lower, limit, stride;
	bool inclusive;
};

struct type_record {
	struct type type;
	struct debug *debug;
	uint64_t die;             // as it was spelled, typedefs and all; 0 for void
	unsigned row;             // how many of an array DIE's dimensions lie outside this type
	struct type_record *bare; // with no typedef or qualifier; it holds all that follows
	uint64_t target_die;
	const struct type *target, *argument;
	const struct dimension *dimension; // a descriptor has `rank` of them, outermost first
	size_t rank;
	const struct member *members;
	size_t member_count;
	bool members_read, argument_read;
	const char *name, *template_name;
};

typedef VEC(struct dimension) dimension_list;

static inline struct type_record *type_record_of(const struct type *type)
{
	return (struct type_record *)type;
}

/** Never NULL. A struct that is only declared here is replaced by a definition, if any unit has one. */
const struct type *type_at(struct debug *debug, uint64_t offset);
const struct type *type_reference_to(const struct type *type);
/** The DIE that defines the declared struct, or 0. */
uint64_t type_find_definition(const struct die *declaration);

/** Outermost first, so that the last one's elements are adjacent. The caller frees the vector. */
dimension_list array_dimensions(const struct die *array);
/** Of an array or descriptor, innermost first. `ret` has room for MAX_TYPE_DEPTH. */
size_t type_dimensions(const struct type *type, const struct dimension **ret,
                       const struct type **element_ret);
bool dimension_is_variable(const struct dimension *dimension);
/** 0 if it is variable or not given. */
uint64_t dimension_constant_length(const struct dimension *dimension);
