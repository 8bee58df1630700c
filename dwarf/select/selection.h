// dwarf/select/selection.h: which storage is traced: every array and static variable, or what -var names.
#pragma once

#include "core/u64_map.h"
#include "dwarf/select/labels.h"

/** An object as the events will describe it. It gets its id at its first access. */
struct traced_object {
	struct event_object about; // an element size of 0 is taken from the first access
	bool announced;
	bool grows;           // it has turned out to be a C growable array
	bool may_be_arena;    // the program's allocator may hand its bytes out again
	bool is_loose;        // no array or list: -loops names such bytes by their variable, block or library
	bool has_links;       // two of its nodes have been linked
	size_t holder_length; // if it grows, so much of its name is the struct that holds it and its count;
	                      // or 0
	// While all the blocks of a Fortran array have one size, its type shows their bounds.
	const struct type *shaped_type; // or NULL
	uint64_t shaped_bytes;
	bool size_varies;
};

/** A piece of a variable's own storage. */
struct variable_part {
	uint64_t offset;
	uint64_t size;                // 0: to the end of a variable-length array
	struct traced_object *object; // NULL if only a selected pointer could make it traced
};

typedef VEC(struct variable_part) variable_parts;

struct selected {
	struct selector selector;
	struct traced_object *object;
	const char *expression;
	bool is_list;           // found as a whole by its name, rather than as one block
	struct run_shape shape; // of the Fortran array that it last led to
};

struct selection {
	VEC(const char *) unresolved;
	VEC(struct selected *) selected;
	labels labels;
	bool restricted;       // only what a -var names is wanted
	bool follows_pointers; // some -var reads, or may come to read, a pointer
	struct u64_map parts;  // by variable
	VEC(struct traced_object *) objects;
};

/** Names and errors are those of selector_resolve. */
struct ph_error *selection_resolve(struct selection *selection, struct module *const *modules,
                                   size_t module_count, bool may_stay_unknown);
/** False if -var names only storage that variables have as their own, so no heap block or list is wanted. */
bool selection_may_want_heap(const struct selection *selection);
/** Whether the run has met anything that this very -var stands for. */
bool selection_has_seen(const struct selection *selection, const char *expression);
void selection_free(struct selection *selection);
/** A variable-length array. gcc may leave its bounds out altogether. */
static inline bool variable_is_dynamic(const struct variable *variable)
{
	return variable->storage == VARIABLE_LOCAL && variable->type->kind == TYPE_ARRAY &&
	       !variable->type->size;
}

const variable_parts *selection_parts(struct selection *selection, const struct variable *variable);

/** Copies the name and type of `about`. It lives as long as the selection. */
struct traced_object *selection_new_object(struct selection *selection, const struct event_object *about);
/** `array` is the Fortran type that has this shape. */
void traced_object_set_shape(struct traced_object *object, const struct type *array,
                             const struct run_shape *shape);
/** Takes the bounds out of its type again if a block has another size, and then returns true. */
bool traced_object_note_size(struct traced_object *object, uint64_t bytes);
void traced_object_set_grows(struct traced_object *object);
void traced_object_describe(struct traced_object *object, const struct event_object *about);
