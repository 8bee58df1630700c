// tracer/heap/owners.h: searches a variable of a stopped thread for the pointers that hold heap blocks,
// and spells the source expression for each: `p`, `shop.stock`, `m->cells`, `rows[]`, `cells(:)%v`. What a
// method reaches through `this` is `Class::member`.
#pragma once

#include "tracer/heap/type_paths.h"
#include "tracer/objects/traced.h"

struct found_owner {
	const struct variable *root;
	const char *expression;
	const struct type *type; // of the pointer or container
	struct block_owner layout;
	ph_addr pointer;
	uint64_t pointer_word;            // where that is stored, or 0 if it is in a register
	uint64_t capacity;                // in bytes, if the container knows it; else 0
	unsigned loads;                   // pointers followed on the way
	uint64_t used;                    // in bytes, if the container knows it
	size_t holder_length;             // as in traced_object
	struct value_place place;         // of the pointer or container
	const struct container_type *row; // or NULL; then `pointer` is just any word of the container
	bool is_in_union;                 // the word may hold something else
	bool is_doubtful; // and its other members lead to blocks too, or this one does not fit
	bool is_this;     // the pointer itself, which is no name
};

#define OWNER_SKIP UINT64_MAX

struct owner_search {
	struct u64_map
		*finished; // or NULL; static variables, so that the many that point into one search it once
	struct u64_map *barren; // or NULL; structs whose search has added nothing to `finds`
	uint64_t finds;         // `visit` counts those
	struct address_space *space;
	struct u64_map *paths; // for type_path_of
	/** Returns how many of the block's bytes to search in turn, 0 if its size is not known, or
	 * OWNER_SKIP. */
	uint64_t (*visit)(struct owner_search *search, const struct found_owner *owner);
	uint64_t sought;    // or 0; a block that a container may hold far from its own words
	ph_addr lead;       // or 0; a word on the heap that is known to point to it
	ph_addr lead_block; // the block that has that word
	unsigned max_loads;
	uint64_t max_elements; // of one array
	long full_budget;      // what `budget` starts from, if there is `barren`
	long budget;           // values left to look at
};

void owners_search(struct owner_search *search, const struct variable *root, const struct frame_state *frame);
/** The variables in scope, but not those of library code. */
void owners_search_locals(struct owner_search *search, const struct stack_frame *frame);
/** The static and thread-local variables that the frame's function mentions. */
void owners_search_statics(struct owner_search *search, const struct traced_thread *thread,
                           const struct stack_frame *frame);
