#include "core/arena.h"

enum { CHUNK_SIZE = 32 * 1024, ALIGNMENT = 8 };

void *arena_alloc(struct arena *arena, size_t size)
{
	if (size > CHUNK_SIZE / 8)
		return arena_adopt(arena, ph_calloc(1, size));
	size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
	if (!arena->spare || size > arena->spare_size) {
		arena->spare = arena_adopt(arena, ph_calloc(1, CHUNK_SIZE));
		arena->spare_size = CHUNK_SIZE;
	}
	void *block = arena->spare;
	arena->spare += size;
	arena->spare_size -= size;
	return block;
}

void *arena_copy(struct arena *arena, const void *from, size_t size)
{
	return size ? memcpy(arena_alloc(arena, size), from, size) : NULL;
}

const char *arena_take_text(struct arena *arena, char *text)
{
	const char *copy = text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
	free(text);
	return copy;
}

void *arena_adopt(struct arena *arena, void *block)
{
	arena_defer(arena, free, block);
	return block;
}

static void free_map(void *map)
{
	u64_map_free(map, NULL);
}

void arena_adopt_map(struct arena *arena, struct u64_map *map)
{
	arena_defer(arena, free_map, map);
}

void arena_defer(struct arena *arena, void (*run)(void *subject), void *subject)
{
	vec_push(&arena->cleanups, (struct arena_cleanup){ run, subject });
}

void arena_free(struct arena *arena)
{
	for (size_t i = arena->cleanups.count; i-- > 0;)
		arena->cleanups.items[i].run(arena->cleanups.items[i].subject);
	vec_free(&arena->cleanups);
	*arena = (struct arena){ 0 };
}
