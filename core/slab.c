#include "core/slab.h"

#include <stdint.h>

enum { CHUNK_ITEMS = 512 };

void *slab_item(const struct slab *slab, size_t size, size_t index)
{
	char *chunk = slab->chunks.items[index / CHUNK_ITEMS];
	return chunk + -(uintptr_t)chunk % CACHE_LINE_BYTES + index % CHUNK_ITEMS * size;
}

void *slab_take(struct slab *slab, size_t size)
{
	void *item = slab->spare;
	if (item) {
		memcpy(&slab->spare, item, sizeof(slab->spare));
		return item;
	}
	if (slab->count == slab->chunks.count * CHUNK_ITEMS)
		vec_push(&slab->chunks, ph_realloc(NULL, CHUNK_ITEMS * size + CACHE_LINE_BYTES, 1));
	return slab_item(slab, size, slab->count++);
}

void slab_return(struct slab *slab, void *item)
{
	memcpy(item, &slab->spare, sizeof(slab->spare));
	slab->spare = item;
}

void slab_free(struct slab *slab)
{
	vec_each(chunk, &slab->chunks)
		free(*chunk);
	vec_free(&slab->chunks);
	*slab = (struct slab){ 0 };
}
