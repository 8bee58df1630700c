// dwarf/elf/range_index.h: finds which of many address ranges, which may overlap, holds an address.
// Add every range, seal the index, then look up.
#pragma once

#include "core/arena.h"
#include "dwarf/elf/module.h"

struct indexed_range {
	struct address_range range;
	uint64_t value;
	uint64_t reach; // the highest end of this range and all before it
};

/** All zeros is empty. */
struct range_index {
	VEC(struct indexed_range) entries;
};

static inline bool range_holds(struct address_range range, ph_addr address)
{
	return address >= range.begin && address < range.end;
}

static inline int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/** Of `count` sorted records that each start with a uint64_t, how many start with at most `key`. */
size_t count_up_to(const void *records, size_t count, size_t record_size, uint64_t key);

void range_index_add(struct range_index *index, struct address_range range, uint64_t value);
/** Hands the index's memory to `arena`. */
void range_index_seal(struct range_index *index, struct arena *arena);
/** Of the ranges that hold `address`, the one with the highest value; or NULL. */
const struct indexed_range *range_index_find(const struct range_index *index, ph_addr address);
/** The widest range around `address` in which range_index_find's answer cannot change. */
struct address_range range_index_extent(const struct range_index *index, ph_addr address);
