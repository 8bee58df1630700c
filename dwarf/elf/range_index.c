#include "dwarf/elf/range_index.h"

#include <assert.h>

size_t count_up_to(const void *records, size_t count, size_t record_size, uint64_t key)
{
	size_t low = 0;
	while (low < count) {
		size_t middle = low + (count - low) / 2;
		if (*(const uint64_t *)((const char *)records + middle * record_size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

void range_index_add(struct range_index *index, struct address_range range, uint64_t value)
{
	if (range.begin < range.end)
		vec_push(&index->entries, (struct indexed_range){ .range = range, .value = value });
}

static int compare_begins(const void *left, const void *right)
{
	const struct indexed_range *a = left;
	const struct indexed_range *b = right;
	return compare_numbers(a->range.begin, b->range.begin);
}

void range_index_seal(struct range_index *index, struct arena *arena)
{
	vec_sort(&index->entries, compare_begins);
	uint64_t reach = 0;
	vec_each(entry, &index->entries) {
		reach = ph_max(reach, entry->range.end);
		entry->reach = reach;
	}
	if (index->entries.items)
		arena_adopt(arena, index->entries.items);
}

static size_t count_begun(const struct range_index *index, ph_addr address)
{
	assert(!index->entries.count || vec_last(&index->entries).reach); // it is sealed
	return count_up_to(index->entries.items, index->entries.count, sizeof(struct indexed_range), address);
}

const struct indexed_range *range_index_find(const struct range_index *index, ph_addr address)
{
	const struct indexed_range *entries = index->entries.items;
	const struct indexed_range *best = NULL;
	for (size_t i = count_begun(index, address); i-- > 0 && entries[i].reach > address;)
		if (entries[i].range.end > address && (!best || entries[i].value > best->value))
			best = &entries[i];
	return best;
}

struct address_range range_index_extent(const struct range_index *index, ph_addr address)
{
	const struct indexed_range *entries = index->entries.items;
	size_t begun = count_begun(index, address);
	struct address_range extent = { 0, begun < index->entries.count ? entries[begun].range.begin
		                                                        : UINT64_MAX };
	for (size_t i = begun; i-- > 0 && entries[i].reach > extent.begin;) {
		struct address_range range = entries[i].range;
		extent.begin = ph_max(extent.begin, range.end > address ? range.begin : range.end);
		if (range.end > address)
			extent.end = ph_min(extent.end, range.end);
	}
	return extent;
}
