// dwarf/select/selector_cursor.h: follows an expression's steps from one variable to the storage they name.
// References are followed as soon as they are reached, so a cursor never rests on one.
#pragma once

#include "dwarf/select/selector.h"
#include "dwarf/select/selector_syntax.h"

struct cursor {
	struct selector selector; // its name, root, loads and offset so far
	const struct type *type;
	uint64_t room; // bytes from here to the end of the enclosing array or member; UINT64_MAX if unknown
};

/** Without namespace or template arguments, if the variable is a method's `this`; else NULL. */
const char *class_of_this(const struct variable *variable);

/** The caller frees `ret->selector.name`, also after a failure of any of these. */
struct ph_error *cursor_start(const struct variable *root, const struct function *function,
                              struct cursor *ret);
struct ph_error *cursor_step(struct cursor *cursor, const struct selector_step *step);
/** Moves to a member. `path` is as in array_part. */
struct ph_error *cursor_enter(struct cursor *cursor, const char *path, uint64_t offset,
                              const struct type *type);
/** Moves to the first element of the block that the cursor's value owns. The name stays. */
struct ph_error *cursor_load(struct cursor *cursor, const struct block_owner *owner);
