// source/c_assignment.h: what a line of C or C++ says of an allocation, where the debug information does
// not: the pointer that gets it, and whether it is an array.
#pragma once

#include "core/memory.h"

/**
 * The left side, as `m->rows[0]` for `m->rows[i] = (int *)malloc(n)`, which the caller frees. NULL unless the
 * line has just one assignment of a call's result or a `new`, and that is sure to be the allocation.
 */
char *c_allocation_target(const char *text, size_t size, uint32_t line);
/** The same for the array that the line's one call of a sort is given first, without its subscripts. */
char *c_sorted_array(const char *text, size_t size, uint32_t line);

enum c_block_form {
	C_BLOCK_UNKNOWN,
	C_BLOCK_ARRAY,  // its size has a multiple of the type's
	C_BLOCK_HEADER, // its size has the type's once, and more
};

/** What the statement on that line allocates, for a type that goes by either name. */
enum c_block_form c_block_form(const char *text, size_t size, uint32_t line, const char *const names[2]);
