// dwarf/select/selector.h: a -var expression, resolved against debug information.
// Spellings are GDB's: arr, func::arr, 'file.c'::arr, s.items, p->items, arr[2], *p@100, arr[2]@5; and in
// Fortran, in any case of letters, a(3,4), x%v and mod::a.
#pragma once

#include "dwarf/select/layout_fortran.h"

enum { SELECTOR_MAX_LOADS = 8 };

/**
 * With no loads, the storage is `offset` bytes into the root variable. Otherwise a pointer is read at
 * `load_at[0]` bytes into the root, the next at `load_at[1]` bytes past where that one points, and so
 * on; the storage is `offset` bytes past where the last one points.
 */
struct selector {
	char *name; // for the report: tidied, and without file or function
	const struct variable *root;
	const struct function *function; // the out-of-line function that holds a local root; else NULL
	size_t load_count;
	uint64_t load_at[SELECTOR_MAX_LOADS];
	const struct type
		*loaded_array[SELECTOR_MAX_LOADS];        // the Fortran array that a load leads to, or NULL
	struct subscripts subscripts[SELECTOR_MAX_LOADS]; // in that array, if its bounds vary
	bool has_subscripts;
	uint64_t offset;
	uint64_t size; // 0: to the end of the block or variable-length array
	enum object_kind kind;
	char *type_name;
	struct array_shape shape;
	struct block_owner
		owner; // if `size` is 0 and the last load is of a block_owner's pointer; else zeros
};

/** A library container that stands for its elements, wherever they are, rather than for its own storage. */
static inline bool selector_is_container(const struct selector *selector)
{
	return selector->size && selector->kind != OBJECT_ARRAY && selector->kind != OBJECT_SCALAR;
}

typedef VEC(struct selector) selectors;

/** Checks the spelling alone. */
struct ph_error *selector_check_syntax(const char *expression);

/**
 * Appends one selector for each copy of the variable (a function may be inlined or cloned many times).
 * A pointer or std::vector selects the block behind it; a struct, each array and block owner in it,
 * or itself if it has none. A bare name is a global if there is one, else the one local or function's
 * static of that name. An unknown name (`os_error` is ENOENT) is refused with the nearest ones, and an
 * ambiguous one with the spellings that tell them apart.
 */
struct ph_error *selector_resolve(const char *expression, struct module *const *modules, size_t module_count,
                                  selectors *ret);
/**
 * For an expression without a scope whose name several variables have. Appends their arrays and static
 * variables, unless `ret` is NULL, and tells whether any leads to heap blocks.
 */
bool selector_resolve_shared(const char *expression, struct module *const *modules, size_t module_count,
                             selectors *ret);
void selectors_free(selectors *list);
