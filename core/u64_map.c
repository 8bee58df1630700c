#include "core/u64_map.h"

static struct u64_map_slot *slot_for(const struct u64_map *map, uint64_t key)
{
	size_t at = u64_map_home(map, key);
	while (map->slots[at].value && map->slots[at].key != key)
		at = (at + 1) & (map->capacity - 1);
	return &map->slots[at];
}

static void grow(struct u64_map *map)
{
	struct u64_map old = *map;
	size_t capacity = old.capacity ? old.capacity * 2 : 8;
	map->slots = ph_calloc(capacity, sizeof(*map->slots));
	map->capacity = capacity;
	u64_map_each(slot, &old)
		*slot_for(map, slot->key) = *slot;
	free(old.slots);
}

void u64_map_put(struct u64_map *map, uint64_t key, void *value)
{
	if (map->count * 2 >= map->capacity)
		grow(map);
	struct u64_map_slot *slot = slot_for(map, key);
	map->count += !slot->value;
	*slot = (struct u64_map_slot){ key, value };
}

void *u64_map_remove(struct u64_map *map, uint64_t key)
{
	if (!map->count)
		return NULL;
	size_t mask = map->capacity - 1, hole = slot_for(map, key) - map->slots;
	void *value = map->slots[hole].value;
	if (!value)
		return NULL;
	// Move later entries back, so that no search meets a hole before its key.
	for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
		if (((at - u64_map_home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
			map->slots[hole] = map->slots[at];
			hole = at;
		}
	}
	map->slots[hole].value = NULL;
	map->count--;
	return value;
}

void u64_map_free(struct u64_map *map, void (*destroy)(void *))
{
	if (destroy)
		u64_map_each(slot, map)
			destroy(slot->value);
	free(map->slots);
	*map = (struct u64_map){ 0 };
}

struct u64_map_slot *u64_map_next(const struct u64_map *map, struct u64_map_slot *after)
{
	for (size_t at = after ? (size_t)(after - map->slots) + 1 : 0; at < map->capacity; at++)
		if (map->slots[at].value)
			return &map->slots[at];
	return NULL;
}
