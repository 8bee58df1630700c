// core/arena.h: memory and clean-up actions that all end together.
#pragma once

#include "core/u64_map.h"
#include "core/vec.h"

struct arena_cleanup {
	void (*run)(void *subject);
	void *subject;
};

/** All zeros is empty. */
struct arena {
	char *spare;
	size_t spare_size;
	VEC(struct arena_cleanup) cleanups;
};

#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))

/** Zeroed, and aligned for any record. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
/** NULL if `size` is 0. */
void *arena_copy(struct arena *arena, const void *from, size_t size);
/** Moves a malloc'd string into the arena. NULL gives NULL. */
const char *arena_take_text(struct arena *arena, char *text);
/** Takes over a malloc'd block, and returns it. */
void *arena_adopt(struct arena *arena, void *block);
/** Frees the map's table at the end. The map itself must lie in the arena. */
void arena_adopt_map(struct arena *arena, struct u64_map *map);
/** Actions run last first, so each can still use what was allocated before it. */
void arena_defer(struct arena *arena, void (*run)(void *subject), void *subject);
void arena_free(struct arena *arena);
