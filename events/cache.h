// events/cache.h: the cache model, which prices a run's accesses and a nest's orders alike. Its figures are a
// typical machine's, so a trace gives the same answers wherever it was made.
#pragma once

#include <stdint.h>

#include "core/memory.h"

enum { CACHE_PAGE_BYTES = 4096 };

/** A TLB is a cache whose blocks are pages. */
enum cache_name { CACHE_FIRST, CACHE_SECOND, CACHE_LAST, CACHE_FIRST_TLB, CACHE_SECOND_TLB, CACHE_LEVELS };

struct cache_level {
	double block_bytes, bytes;
	double miss_cycles;   // that a miss adds, given that a few misses overlap
	double stream_cycles; // that a missed block adds if it follows the last one, and so is prefetched
};

struct cache_level cache_level(enum cache_name name);
/** A level holds its share of a footprint that is too large for it. */
double cache_missed_share(enum cache_name name, double footprint);
/** The room that a block takes in a walk with this stride: a power of two reaches only a few sets. */
double cache_room(enum cache_name name, uint64_t stride);
