// dwarf/select/container_types.h: the library containers that are known by a row of a table. Their members'
// names and order do not matter: any word of one may point to a block, and the row says how blocks lead on.
#pragma once

#include "dwarf/select/layout.h"

/** How a block that the container does not point to itself is known to be its own. */
enum container_reach {
	REACH_NONE,
	REACH_UPWARDS, // the block's links lead up to the container
	REACH_ALONG,   // its links end at the same node as the container's
	REACH_TABLE,   // it is in a table that the container points to
};

struct container_type {
	const char *names;  // each between spaces; a standard class's is without its namespace
	const char *marker; // or NULL; a member that tells one library's class from another's
	enum object_kind kind;
	enum container_reach reach;
	uint8_t link_at;    // the offset of that link
	uint8_t link_words; // a bit for each word of a node that leads on to more of them
};

/** NULL for any other type. */
const struct container_type *container_type_of(const struct type *type);

/** An array that a C library keeps behind a header of its own. */
struct handle_type {
	const char *name;        // of the header's struct, which begins with the pointer to the elements
	uint8_t element_size_at; // of a 32-bit number, or 0 if the pointer's type says
};

/** `type` is that of the pointer to the header. NULL for any other. */
const struct handle_type *handle_type_of(const struct type *type);

/** A class template whose pointers all point to its first argument, as a hand-written vector's do. */
bool layout_template_array(const struct type *type, struct member *pointer_ret);
