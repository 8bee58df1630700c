// dwarf/select/node_layout.h: which structs are the nodes of linked lists, and where a library list or
// deque keeps the pointers to its first and last blocks.
#pragma once

#include "core/u64_map.h"
#include "dwarf/select/layout.h"

struct node_layout {
	uint64_t next_at;
	uint64_t link_words;        // a bit for each of its first 64 words that is a link, forward or back
	const struct type *element; // the node itself, or what a library node carries
	bool is_hashed;             // it is also in a hash table
};

/** A struct with one link to its own kind, or several of which one is named like `next`. Trees are not. */
bool layout_node(const struct type *type, struct node_layout *ret);
/** A struct of one pointer to data and some numbers is a container in itself. */
bool layout_is_holder(const struct type *type);

enum { REACHES_NODES = 1, REACHES_HOLDERS = 2 };

/** What a variable of this type could lead to in a step or two. */
unsigned layout_reaches(const struct type *type, struct u64_map *memo);

struct chunked_owner {
	enum object_kind kind; // OBJECT_LINKED or OBJECT_DEQUE
	const struct type *element;
	uint64_t first_at, last_at;
};

/** For std::list, std::forward_list and std::deque. */
bool layout_chunked_owner(const struct type *type, struct chunked_owner *ret);
/** True for a library container that is found by its name alone: those above, those of container_types.h, and
 * the adapters. */
bool layout_named_container(const struct type *type, enum object_kind *kind_ret);
/** For std::list or std::forward_list. */
struct node_layout layout_node_of_list(const struct type *list);
/** The container inside std::queue, std::stack or std::priority_queue. */
bool layout_adapted_container(const struct type *type, struct member *ret);
