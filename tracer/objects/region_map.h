// tracer/objects/region_map.h: maps an address in the target to the storage that holds it.
// Live regions never overlap. A region's memory is never freed while the map lives, and a dead one has
// size 0, so a site may keep a pointer to the last one that it hit and just test the bounds.
// Regions smaller than a page are in a table of their page, and the others in sorted buckets. A cache of
// pages, like a processor's TLB, stands before both.
#pragma once

#include "core/slab.h"
#include "core/u64_map.h"
#include "disasm/decode/insn.h"
#include "events/event.h"

enum { INSTANCE_UNBORN = UINT32_MAX - 1, INSTANCE_UNTRACED = UINT32_MAX };

enum { WATCH_EDITS = 1 /* those in a library call that changes lists */, WATCH_WRITES = 2 };

struct region {
	ph_addr begin;
	uint64_t size;
	uint64_t plain_size;          // an access within this needs no list adapter
	uint32_t instance;            // an id once it has been accessed; a pool's regions share one
	unsigned storage : 2;         // enum storage
	unsigned watched : 2;         // the accesses that its adapter sees even inside `plain_size`
	bool is_gap : 1;              // known to hold no array
	bool is_pooled : 1;           // see pool_counts.h
	bool is_node : 1;             // one of its pool's elements
	unsigned block_context : 25;  // if it stands for a small heap block, the id of that one's context
	struct region *neighbour;     // the map's: the next one in the granule where this ends
	struct traced_object *object; // NULL if it is not traced
	const struct list_adapter *adapter; // or NULL
	union {
		void *list;     // the adapter's
		uint64_t owner; // on a stack: whatever tells its maker that it is still the same region
	};
};

_Static_assert(sizeof(struct region) == CACHE_LINE_BYTES, "there may be millions");

enum {
	REGION_PAGE_BYTES = 4096,
	GRANULE_BYTES = 16,
	PAGE_GRANULES = REGION_PAGE_BYTES / GRANULE_BYTES,
	CACHED_PAGES = 16384,
	REGION_LEVELS = 2,
};

struct region_page {
	uint8_t occupied[PAGE_GRANULES / 8 + sizeof(uint64_t)]; // a bit for each granule; read by words
	uint64_t granules[PAGE_GRANULES];
};

// A granule has a label, the bytes from its start that have that label, and its lowest region's address. So a
// label is checked without a visit to the region, which is seldom in the processor's cache.
enum { LABELS = 1 << 13, LABEL_REACH = 1 << 10, NO_LABEL = LABELS + 1, GRANULE_REGION_BITS = 41 };

static inline struct region *granule_region(uint64_t granule)
{
	return (struct region *)((granule & ((UINT64_C(1) << GRANULE_REGION_BITS) - 1)) * CACHE_LINE_BYTES);
}

struct cached_page {
	ph_addr end; // the address after the page, or 0
	const struct region_page *small;
	struct span vacant;            // a part that is often asked about; or empty
	struct region *large[2];       // at its two ends, or NULL
	uint16_t free_begin, free_end; // between those; empty until region_map_note_explored
	uint32_t finds;                // of vacant bytes outside `vacant`
};

/** All zeros is empty. */
struct region_map {
	struct cached_page cache[CACHED_PAGES];
	struct u64_map pages;
	struct u64_map buckets[REGION_LEVELS];
	size_t counts[REGION_LEVELS];
	struct slab slab; // of regions
};

/** Nothing may overlap it. */
struct region *region_map_add(struct region_map *map, const struct region *region);
void region_map_remove(struct region_map *map, struct region *region);
/** For one that is smaller than a page, and has no plain size. It must keep a byte. */
void region_map_drop_front(struct region_map *map, struct region *region, ph_addr begin);
/** For region_map_label_at. A label is from 1 to LABELS - 1, or else it is not kept. */
void region_map_label(struct region_map *map, const struct region *region, uint32_t label);
/** For region_map_find. */
void region_map_cache_page(struct region_map *map, ph_addr address);
/** The lowest region that overlaps the range, or NULL. */
struct region *region_map_first_in(struct region_map *map, ph_addr begin, ph_addr end);
/** No region waits to be discovered in this page, so region_map_knows_vacant may speak for it. */
void region_map_note_explored(struct region_map *map, ph_addr address);
void region_map_forget_explored(struct region_map *map);
void region_map_free(struct region_map *map);

/** One of `slab.count`, which may be dead. */
static inline struct region *region_map_item(const struct region_map *map, size_t index)
{
	return slab_item(&map->slab, sizeof(struct region), index);
}

static inline bool region_holds_plainly(const struct region *region, ph_addr address, uint64_t size)
{
	uint64_t offset = address - region->begin;
	return offset < region->plain_size && size <= region->plain_size - offset;
}

static inline bool region_holds(const struct region *region, ph_addr address, uint64_t size)
{
	uint64_t offset = address - region->begin;
	return offset < region->size && size <= region->size - offset;
}

static inline struct cached_page *region_map_slot(struct region_map *map, ph_addr address)
{
	return &map->cache[address / REGION_PAGE_BYTES % CACHED_PAGES];
}

static inline bool cached_page_holds(const struct cached_page *page, ph_addr address)
{
	return page->end == (address | (REGION_PAGE_BYTES - 1)) + 1 && page->end;
}

/** For region_map_knows_vacant. */
bool cached_page_find_vacant(struct cached_page *page, ph_addr address, uint64_t size);

/** The same part of the stack is asked about again and again. */
static inline bool region_map_recalls_vacant(struct region_map *map, ph_addr address, uint64_t size)
{
	const struct span *vacant = &region_map_slot(map, address)->vacant;
	uint64_t offset = address - vacant->address;
	return offset < vacant->size && size <= vacant->size - offset;
}

/** A quick test. False where it would take longer to be sure. */
static inline bool region_map_knows_vacant(struct region_map *map, ph_addr address, uint64_t size)
{
	return region_map_recalls_vacant(map, address, size) ||
	       cached_page_find_vacant(region_map_slot(map, address), address, size);
}

/** That of the one region that has all these bytes. 0 for none, and where it would take longer to be sure. */
static inline uint32_t region_map_label_at(struct region_map *map, ph_addr address, uint32_t size)
{
	const struct cached_page *page = region_map_slot(map, address);
	if (ph_unlikely(!cached_page_holds(page, address)))
		return 0;
	uint32_t labelled =
		page->small->granules[address % REGION_PAGE_BYTES / GRANULE_BYTES] >> GRANULE_REGION_BITS;
	return labelled % LABEL_REACH >= address % GRANULE_BYTES + size ? labelled / LABEL_REACH : 0;
}

static inline struct region *region_map_find(struct region_map *map, ph_addr address)
{
	const struct cached_page *page = region_map_slot(map, address);
	if (ph_unlikely(!cached_page_holds(page, address)))
		region_map_cache_page(map, address);
	for (struct region *region =
	             granule_region(page->small->granules[address % REGION_PAGE_BYTES / GRANULE_BYTES]);
	     region && region->begin <= address; region = region->neighbour)
		if (address - region->begin < region->size)
			return region;
	for (size_t at = 0; at < ARRAY_LENGTH(page->large); at++)
		if (page->large[at] && address - page->large[at]->begin < page->large[at]->size)
			return page->large[at];
	return NULL;
}
