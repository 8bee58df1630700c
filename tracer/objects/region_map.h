// tracer/objects/region_map.h: maps an address in the target to the storage that holds it.
// Live regions never overlap. A region's memory is never freed while the map lives, and a dead one has
// size 0, so a site may keep a pointer to the last one that it hit and just test the bounds.
// Look-up is a hash probe and a short binary search for each of three size classes.
#pragma once

#include "core/u64_map.h"
#include "core/vec.h"
#include "events/event.h"

enum { INSTANCE_UNBORN = UINT32_MAX - 1, INSTANCE_UNTRACED = UINT32_MAX };

enum { WATCH_EDITS = 1 /* those in a library call that changes lists */, WATCH_WRITES = 2 };

struct region {
	uint64_t begin, size;
	uint64_t plain_size;                // an access within this needs no list adapter
	uint32_t instance;                  // an id once it has been accessed; a pool's regions share one
	uint8_t storage;                    // enum storage
	uint8_t watched;                    // the accesses that its adapter sees even inside `plain_size`
	bool is_gap;                        // known to hold no array
	struct traced_object *object;       // NULL if it is not traced
	uint64_t owner;                     // whatever tells its maker that it is still the same region
	const struct list_adapter *adapter; // or NULL
	void *list;                         // the adapter's
	struct region *followed_by; // or NULL: where a site went next, as down a column of separate rows
};

enum { REGION_LEVELS = 3, EMPTY_LINE_BYTES = 64, EMPTY_LINES = 1024 };

struct region_map {
	struct u64_map buckets[REGION_LEVELS];
	size_t counts[REGION_LEVELS];
	VEC(struct region *) all, spare;
	struct region *found[2];           // the last, or NULL; a copy has two ends
	uint64_t empty_lines[EMPTY_LINES]; // a cache of line numbers that hold no region
};

/** Nothing may overlap it. */
struct region *region_map_add(struct region_map *map, const struct region *region);
void region_map_remove(struct region_map *map, struct region *region);
/** For region_map_find. */
struct region *region_map_search(struct region_map *map, uint64_t address);
/** The lowest region that overlaps the range, or NULL. */
struct region *region_map_first_in(const struct region_map *map, uint64_t begin, uint64_t end);
void region_map_forget_empty(struct region_map *map);
void region_map_free(struct region_map *map);

/** Adding a region there forgets this. */
static inline void region_map_note_empty(struct region_map *map, uint64_t address)
{
	map->empty_lines[address / EMPTY_LINE_BYTES % EMPTY_LINES] = address / EMPTY_LINE_BYTES;
}

static inline bool region_map_knows_empty(const struct region_map *map, uint64_t address, uint64_t size)
{
	return map->empty_lines[address / EMPTY_LINE_BYTES % EMPTY_LINES] ==
	       (address + size - 1) / EMPTY_LINE_BYTES;
}

static inline bool region_holds_plainly(const struct region *region, uint64_t address, uint64_t size)
{
	uint64_t offset = address - region->begin;
	return offset < region->plain_size && size <= region->plain_size - offset;
}

static inline bool region_holds(const struct region *region, uint64_t address, uint64_t size)
{
	uint64_t offset = address - region->begin;
	return offset < region->size && size <= region->size - offset;
}

static inline struct region *region_map_find(struct region_map *map, uint64_t address)
{
	for (size_t at = 0; at < ARRAY_LENGTH(map->found); at++)
		if (map->found[at] && address - map->found[at]->begin < map->found[at]->size)
			return map->found[at];
	return region_map_search(map, address);
}
