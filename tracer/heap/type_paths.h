// tracer/heap/type_paths.h: how a value of each type leads to heap blocks. Telling that takes many
// comparisons of names, and a search meets the same types millions of times, so it is done once for each.
#pragma once

#include "core/u64_map.h"
#include "dwarf/select/container_types.h"
#include "dwarf/select/node_layout.h"

enum path_kind {
	PATH_NONE,
	PATH_OWNER,
	PATH_HANDLE,
	PATH_CONTAINER,
	PATH_CHUNKED,
	PATH_ADAPTER,
	PATH_ELEMENTS,
	PATH_MEMBERS,
};

struct type_path {
	enum path_kind kind;
	struct block_owner owner; // for PATH_OWNER and PATH_HANDLE
	const struct handle_type *handle;
	const struct container_type *row;
	struct chunked_owner chunked;
	VEC(struct member) members; // those that lead somewhere; an adapter's is its container
	const struct type *element; // the innermost, if it is an array; else the type itself
	bool is_holder, is_node;
	struct node_layout node;
};

/** `paths` keeps the answers. */
const struct type_path *type_path_of(struct u64_map *paths, const struct type *type);
void type_paths_free(struct u64_map *paths);
