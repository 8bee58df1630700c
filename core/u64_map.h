// core/u64_map.h: a hash map from 64-bit keys to non-NULL pointers, for paths too hot for uthash.
// All zeros is empty. Open addressing; a look-up never allocates.
#pragma once

#include "core/memory.h"

struct u64_map_slot {
	uint64_t key;
	void *value; // NULL in a free slot
};

struct u64_map {
	struct u64_map_slot *slots;
	size_t count, capacity; // the capacity is 0 or a power of two
};

/** For making one key of several numbers. */
static inline uint64_t u64_mix(uint64_t number)
{
	number = (number ^ number >> 32) * 0x9e3779b97f4a7c15U;
	return (number ^ number >> 29) * 0xbf58476d1ce4e5b9U;
}

static inline size_t u64_map_home(const struct u64_map *map, uint64_t key)
{
	uint64_t mixed = (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
	return (mixed >> 32) & (map->capacity - 1);
}

static inline void *u64_map_get(const struct u64_map *map, uint64_t key)
{
	if (!map->count)
		return NULL;
	for (size_t at = u64_map_home(map, key);; at = (at + 1) & (map->capacity - 1))
		if (map->slots[at].key == key || !map->slots[at].value)
			return map->slots[at].value;
}

void u64_map_put(struct u64_map *map, uint64_t key, void *value);
/** Returns the value that the key had, or NULL. */
void *u64_map_remove(struct u64_map *map, uint64_t key);
/** Leaves the map empty and usable. `destroy`, unless NULL, is called on each value. */
void u64_map_free(struct u64_map *map, void (*destroy)(void *));

// NOLINTBEGIN(bugprone-macro-parentheses): a declarator
/** Declares `slot` as a pointer to each entry in turn. The body must not change the map. */
#define u64_map_each(slot, map)                                                                              \
	for (struct u64_map_slot *slot = u64_map_next(map, NULL); slot; slot = u64_map_next(map, slot))
// NOLINTEND(bugprone-macro-parentheses)
struct u64_map_slot *u64_map_next(const struct u64_map *map, struct u64_map_slot *after);

/** Where a key is a hash and nothing is removed: the key to try when another value has this one. */
static inline uint64_t u64_next_key(uint64_t key)
{
	return u64_mix(key + 1);
}
