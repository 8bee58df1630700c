// tracer/playback/writers.h: a number for each byte of the program's memory, which says who wrote it last.
// Every byte starts as 0. A page with one writer costs a few bytes; any other, four times its size.
#pragma once

#include "core/u64_map.h"
#include "events/playback_extents.h"

/** All zeros is empty. */
struct writers {
	struct u64_map pages;
};

/** Setting 0 costs no more than the pages that have writers, however large the range. */
void writers_set(struct writers *writers, struct extent range, uint32_t writer);
/** The writer of the range's first byte. `*end_ret` is above that, and all up to there have the same. */
uint32_t writers_run(const struct writers *writers, struct extent range, uint64_t *end_ret);
void writers_free(struct writers *writers);
