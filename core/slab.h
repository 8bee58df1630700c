// core/slab.h: many items of one size, without malloc's header, each aligned to a cache line if its size is a
// multiple of one. Their memory stays valid until the slab is freed.
#pragma once

#include "core/vec.h"

/** All zeros is empty. Every call is given the same `size`. */
struct slab {
	VEC(void *) chunks;
	size_t count; // of items that were ever taken
	void *spare;  // a list, linked through the items' first words
};

/** Its contents are stale. */
void *slab_take(struct slab *slab, size_t size);
/** Only its first word changes. */
void slab_return(struct slab *slab, void *item);
/** One of `count`, whether or not it was returned. */
void *slab_item(const struct slab *slab, size_t size, size_t index);
void slab_free(struct slab *slab);
