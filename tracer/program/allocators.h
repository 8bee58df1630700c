// tracer/program/allocators.h: the program's own allocators, known by their signatures; and what a library's
// containers allocate, known by the names of their functions.
#pragma once

#include "tracer/program/program.h"

enum { MOST_SIZE_PARAMETERS = 2 };

/** It takes a size and returns untyped memory, as a wrapper of malloc or an arena does. */
bool function_is_allocator(struct module *module, const struct function *function);
/** Whether the local, of `function` or of one that is inlined at `pc`, is such a function's. */
bool is_allocators_local(const struct variable *local, const struct function *function, ph_addr pc);
/** The point's line; or that of the call, if it is in such a function that is inlined. */
struct source_place place_outside_allocators(const struct code_point *point);
/** The function that calls the outermost inlined allocator there, else the innermost; and how deep it is
 * inlined. */
bool frame_outside_allocators(const struct code_point *point, struct inline_frame *ret, size_t *depth_ret);
/** For an allocator that is given no old block: the registers whose product is the size, else GPR_NONE. */
bool allocator_size_registers(struct module *module, const struct function *function,
                              int8_t ret[MOST_SIZE_PARAMETERS]);

/** What the library code around an allocation says of the block. */
enum block_role {
	ROLE_PLAIN,
	ROLE_VECTOR,
	ROLE_DEQUE,
	ROLE_DEQUE_TABLE,
	ROLE_STRING,
	// The blocks of these are pooled:
	ROLE_CHUNK, // of a deque whose ends are not followed
	ROLE_TREE,
	ROLE_HASH,
	ROLE_BUCKETS,
};

enum object_kind block_role_kind(enum block_role role);

/** All zeros before the innermost function. */
struct role_search {
	enum block_role role;
	bool is_for_table;
};

/** Takes the library functions from the allocator outwards. True once one of them has told. */
bool role_search_add(struct role_search *search, const char *function);
