// tracer/program/operations.h: what a library function does to a container, known by its name.
#pragma once

#include "events/event.h"

/** How a call changes a list. The adapters see these; analysis sees only the edits that result. */
enum list_action {
	ACTION_NONE,
	ACTION_APPEND,
	ACTION_PREPEND,
	ACTION_INSERT,
	ACTION_ERASE,
	ACTION_POP_BACK,
	ACTION_POP_FRONT,
	ACTION_CLEAR,
	ACTION_RESIZE,
	ACTION_RESERVE,
	ACTION_CONSTRUCT, // or assign: new storage is filled exactly
	ACTION_DESTROY,
	ACTION_ADVANCE, // an iterator of a map or hash table moves on
};

struct library_operation {
	const char *name;
	enum operation operation; // of all accesses inside it; with an action, the adapter decides for each
	enum list_action action;
};

enum { MAX_FUNCTION_NAME = 128 };

/** The method's own name, in `plain`, if it is of a standard class in `classes` (as for is_one_of_words); or
 * NULL.
 */
const char *library_method(const char *name, const char *classes, char plain[MAX_FUNCTION_NAME]);
/** NULL for any other function. `name` is qualified, and may have template arguments. */
const struct library_operation *library_operation_named(const char *name);
/** Whether the user's code that it calls back, such as a comparison or constructor, is part of it. */
bool operation_includes_callbacks(const struct library_operation *operation);
/** A sort or search stays one, whatever its callbacks call. */
bool operation_overrides(const struct library_operation *operation);
/** Whether the pointers that this library function stores say where a container's elements or ends are. */
bool function_stores_links(const char *name);
/** A deque's blocks come from the same allocator function as a vector's. */
bool function_is_deque(const char *name);
bool function_is_vector(const char *name);
bool function_is_list(const char *name);
