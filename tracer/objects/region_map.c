#include "tracer/objects/region_map.h"

#include <assert.h>

// A large region is listed in each bucket that it touches, at the first level where those are few.
static const unsigned bucket_shifts[REGION_LEVELS] = { 18, 30 };
enum { MAX_BUCKETS = 256, FINDS_TO_RECALL = 256 };

static const struct region_page no_small_regions;

struct entry {
	ph_addr begin, end;
	struct region *region;
};

typedef VEC(struct entry) bucket; // by address

static uint64_t end_of(const struct region *region)
{
	return region->begin + region->size;
}

static int level_for(uint64_t size)
{
	return size >> bucket_shifts[0] >= MAX_BUCKETS;
}

/** The first entry that ends after `address`. */
static size_t first_ending_after(const bucket *entries, ph_addr address)
{
	size_t low = 0;
	for (size_t count = entries->count; count;) {
		size_t half = count / 2;
		bool before = entries->items[low + half].end <= address;
		low += before ? count - half : 0;
		count = half;
	}
	return low;
}

static void uncache(struct region_map *map, ph_addr begin, ph_addr end)
{
	uint64_t first = begin / REGION_PAGE_BYTES,
		 last = ph_min((end - 1) / REGION_PAGE_BYTES, first + CACHED_PAGES - 1);
	for (uint64_t page = first; page <= last; page++)
		map->cache[page % CACHED_PAGES] = (struct cached_page){ 0 };
}

static void add_large(struct region_map *map, struct region *region)
{
	int level = level_for(region->size);
	unsigned shift = bucket_shifts[level];
	map->counts[level]++;
	for (uint64_t key = region->begin >> shift; key <= (end_of(region) - 1) >> shift; key++) {
		bucket *entries = u64_map_get(&map->buckets[level], key);
		if (!entries)
			u64_map_put(&map->buckets[level], key, entries = ph_new(bucket));
		size_t at = first_ending_after(entries, region->begin);
		assert(at == entries->count || entries->items[at].begin >= end_of(region)); // no overlap
		vec_insert(entries, at, (struct entry){ region->begin, end_of(region), region });
	}
	uncache(map, region->begin, end_of(region));
}

static void remove_large(struct region_map *map, const struct region *region)
{
	int level = level_for(region->size);
	unsigned shift = bucket_shifts[level];
	map->counts[level]--;
	for (uint64_t key = region->begin >> shift; key <= (end_of(region) - 1) >> shift; key++) {
		bucket *entries = u64_map_get(&map->buckets[level], key);
		size_t at = first_ending_after(entries, region->begin);
		assert(at < entries->count);
		vec_remove(entries, at);
	}
	uncache(map, region->begin, end_of(region));
}

/** Makes it if need be. */
static struct region_page *page_at(struct region_map *map, ph_addr address)
{
	struct cached_page *cached = region_map_slot(map, address);
	if (cached_page_holds(cached, address) && cached->small != &no_small_regions)
		return (struct region_page *)cached->small;
	struct region_page *page = u64_map_get(&map->pages, address / REGION_PAGE_BYTES);
	if (!page) {
		u64_map_put(&map->pages, address / REGION_PAGE_BYTES, page = ph_new(struct region_page));
		uncache(map, address, address + 1);
	}
	return page;
}

static void set_lowest(struct region_page *page, size_t granule, struct region *region)
{
	if (granule_region(page->granules[granule]) == region)
		return;
	page->granules[granule] = (uintptr_t)region / CACHE_LINE_BYTES;
	page->occupied[granule / 8] =
		(page->occupied[granule / 8] & ~(1 << granule % 8)) | !!region << granule % 8;
}

/** Links the region into each granule that it touches, or unlinks it. */
__attribute__((always_inline)) static inline void relink_small(struct region_map *map, struct region *region,
                                                               bool adds)
{
	uint64_t first = region->begin / GRANULE_BYTES, last = (end_of(region) - 1) / GRANULE_BYTES;
	struct region_page *page = page_at(map, region->begin);
	for (uint64_t granule = first; granule <= last; granule++) {
		size_t at = granule % PAGE_GRANULES;
		if (!at && granule != first)
			page = page_at(map, granule * GRANULE_BYTES);
		struct region *lowest = granule_region(page->granules[at]), **link = &lowest;
		while (granule == first && *link && (*link)->begin < region->begin)
			link = &(*link)->neighbour;
		if (adds && granule == last)
			region->neighbour = *link;
		*link = adds ? region : granule == last ? region->neighbour : NULL;
		set_lowest(page, at, lowest);
	}
}

/** What lies above is kept, since a new frame's arrays lie below the frames that go on. */
static void occupy(struct cached_page *page, const struct region *region)
{
	ph_addr end = page->vacant.address + page->vacant.size;
	if (region->begin < end && page->vacant.address < end_of(region))
		page->vacant = (struct span){ end_of(region), end - ph_min(end, end_of(region)) };
}

struct region *region_map_add(struct region_map *map, const struct region *region)
{
	struct region *kept = slab_take(&map->slab, sizeof(*kept));
	assert(region->size && granule_region((uintptr_t)kept / CACHE_LINE_BYTES) == kept);
	*kept = *region;
	kept->plain_size = kept->size;
	kept->neighbour = NULL;
	if (kept->size < REGION_PAGE_BYTES) {
		relink_small(map, kept, true);
		occupy(region_map_slot(map, kept->begin), kept);
		occupy(region_map_slot(map, end_of(kept) - 1), kept);
	} else {
		add_large(map, kept);
	}
	return kept;
}

void region_map_drop_front(struct region_map *map, struct region *region, ph_addr begin)
{
	assert(region->size < REGION_PAGE_BYTES && !region->plain_size &&
	       begin - region->begin < region->size);
	for (uint64_t granule = region->begin / GRANULE_BYTES; granule * GRANULE_BYTES < begin; granule++) {
		struct region_page *page = page_at(map, granule * GRANULE_BYTES);
		size_t at = granule % PAGE_GRANULES;
		struct region *lowest = granule_region(page->granules[at]), **link = &lowest;
		while (*link != region)
			link = &(*link)->neighbour;
		if (granule < begin / GRANULE_BYTES)
			*link = NULL;
		else if (lowest == region)
			set_lowest(page, at, NULL); // so that its label goes
		set_lowest(page, at, lowest);
	}
	region->size -= begin - region->begin;
	region->begin = begin;
}

void region_map_label(struct region_map *map, const struct region *region, uint32_t label)
{
	if (region->size >= REGION_PAGE_BYTES || label >= LABELS)
		return;
	struct region_page *page = NULL;
	for (ph_addr at = (region->begin + GRANULE_BYTES - 1) & -(uint64_t)GRANULE_BYTES; at < end_of(region);
	     at += GRANULE_BYTES) {
		if (!page || at % REGION_PAGE_BYTES == 0)
			page = page_at(map, at);
		page->granules[at % REGION_PAGE_BYTES / GRANULE_BYTES] =
			(uint64_t)(label * LABEL_REACH + ph_min(end_of(region) - at, LABEL_REACH - 1))
				<< GRANULE_REGION_BITS |
			(uintptr_t)region / CACHE_LINE_BYTES;
	}
}

void region_map_remove(struct region_map *map, struct region *region)
{
	assert(region->size); // it is live
	if (region->size < REGION_PAGE_BYTES)
		relink_small(map, region, false);
	else
		remove_large(map, region);
	region->size = region->plain_size = 0;
	slab_return(&map->slab, region);
}

typedef struct region *finder(const void *part, uint64_t key, ph_addr begin, ph_addr end);

static struct region *first_in_bucket(const void *part, uint64_t key, ph_addr begin, ph_addr end)
{
	(void)key;
	const bucket *entries = part;
	size_t at = first_ending_after(entries, begin);
	return at < entries->count && entries->items[at].begin < end ? entries->items[at].region : NULL;
}

static struct region *first_in_page(const void *part, uint64_t key, ph_addr begin, ph_addr end)
{
	const struct region_page *page = part;
	uint64_t base = key * REGION_PAGE_BYTES;
	if (end <= base || begin >= base + REGION_PAGE_BYTES)
		return NULL;
	size_t last = ph_min(end - 1 - base, REGION_PAGE_BYTES - 1) / GRANULE_BYTES;
	for (size_t at = (ph_max(begin, base) - base) / GRANULE_BYTES; at <= last; at++) {
		uint64_t bits;
		memcpy(&bits, &page->occupied[at / 8], sizeof(bits));
		at += __builtin_ctzll(bits >> at % 8 | UINT64_C(1) << 48);
		for (struct region *region = at <= last ? granule_region(page->granules[at]) : NULL;
		     region && region->begin < end; region = region->neighbour)
			if (end_of(region) > begin)
				return region;
	}
	return NULL;
}

/** `parts` are by address, shifted. */
static struct region *first_in_parts(const struct u64_map *parts, unsigned shift, finder *find, ph_addr begin,
                                     ph_addr end)
{
	uint64_t first = begin >> shift, last = (end - 1) >> shift;
	struct region *found = NULL;
	for (uint64_t key = first; !found && key <= last && key - first < parts->capacity; key++) {
		const void *part = u64_map_get(parts, key);
		found = part ? find(part, key, begin, end) : NULL;
	}
	if (found || last - first < parts->capacity)
		return found;
	// The range is wider than the table.
	u64_map_each(slot, parts) {
		struct region *candidate = find(slot->value, slot->key, begin, end);
		if (candidate && (!found || candidate->begin < found->begin))
			found = candidate;
	}
	return found;
}

static struct region *first_large_in(const struct region_map *map, ph_addr begin, ph_addr end)
{
	struct region *found = NULL;
	for (int level = REGION_LEVELS; level-- > 0 && begin < end;) {
		struct region *candidate =
			map->counts[level] ? first_in_parts(&map->buckets[level], bucket_shifts[level],
		                                            first_in_bucket, begin, end)
					   : NULL;
		found = candidate ?: found;
		end = found ? found->begin : end;
	}
	return found;
}

void region_map_cache_page(struct region_map *map, ph_addr address)
{
	uint64_t begin = address & -(uint64_t)REGION_PAGE_BYTES, end = begin + REGION_PAGE_BYTES;
	struct region *first = first_large_in(map, begin, end);
	*region_map_slot(map, address) = (struct cached_page){
		.end = end,
		.small = u64_map_get(&map->pages, address / REGION_PAGE_BYTES) ?: &no_small_regions,
		.large = { first, first ? first_large_in(map, end_of(first), end) : NULL },
	};
}

static const struct cached_page *cached_page_at(struct region_map *map, ph_addr address)
{
	if (!cached_page_holds(region_map_slot(map, address), address))
		region_map_cache_page(map, address);
	return region_map_slot(map, address);
}

struct region *region_map_first_in(struct region_map *map, ph_addr begin, ph_addr end)
{
	if (begin >= end)
		return NULL;
	if (begin / REGION_PAGE_BYTES != (end - 1) / REGION_PAGE_BYTES) {
		struct region *large = first_large_in(map, begin, end);
		end = large ? large->begin : end;
		return (begin < end ? first_in_parts(&map->pages, __builtin_ctz(REGION_PAGE_BYTES),
		                                     first_in_page, begin, end)
		                    : NULL)
		               ?: large;
	}
	const struct cached_page *page = cached_page_at(map, begin);
	struct region *found = first_in_page(page->small, begin / REGION_PAGE_BYTES, begin, end);
	for (struct region *const *large = page->large; large < page->large + 2 && *large; large++)
		if (end_of(*large) > begin && (*large)->begin < (found ? found->begin : end))
			found = *large;
	return found;
}

static bool is_occupied(const struct region_page *page, size_t granule)
{
	return page->occupied[granule / 8] >> granule % 8 & 1;
}

bool cached_page_find_vacant(struct cached_page *page, ph_addr address, uint64_t size)
{
	enum { WIDEST = 48 * GRANULE_BYTES }; // its bits fit a word, wherever they begin in a byte
	uint64_t base = page->end - REGION_PAGE_BYTES, offset = address - base, bits;
	if (offset >= page->free_end || offset < page->free_begin ||
	    size > ph_min(page->free_end - offset, WIDEST))
		return false;
	size_t first = offset / GRANULE_BYTES, last = (offset + size - 1) / GRANULE_BYTES;
	memcpy(&bits, &page->small->occupied[first / 8], sizeof(bits));
	if (bits >> first % 8 << (63 - (last - first)))
		return false;
	if (++page->finds % FINDS_TO_RECALL)
		return true;
	while (first && !is_occupied(page->small, first - 1))
		first--;
	while (last < PAGE_GRANULES && !is_occupied(page->small, last))
		last++;
	uint64_t begin = ph_max(first * GRANULE_BYTES, page->free_begin);
	page->vacant = (struct span){ base + begin, ph_min(last * GRANULE_BYTES, page->free_end) - begin };
	return true;
}

void region_map_note_explored(struct region_map *map, ph_addr address)
{
	struct cached_page *page = (struct cached_page *)cached_page_at(map, address);
	uint64_t base = page->end - REGION_PAGE_BYTES, begin = base, end = page->end;
	for (struct region *const *large = page->large; large < page->large + 2 && *large; large++)
		if ((*large)->begin <= base)
			begin = ph_min(end_of(*large), end);
		else
			end = (*large)->begin;
	page->free_begin = begin - base;
	page->free_end = end - base;
}

void region_map_forget_explored(struct region_map *map)
{
	memset(map->cache, 0, sizeof(map->cache));
}

static void destroy_bucket(void *entries)
{
	vec_free((bucket *)entries);
	free(entries);
}

void region_map_free(struct region_map *map)
{
	u64_map_free(&map->pages, free);
	for (int level = 0; level < REGION_LEVELS; level++)
		u64_map_free(&map->buckets[level], destroy_bucket);
	slab_free(&map->slab);
}
