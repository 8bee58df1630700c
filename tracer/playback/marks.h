// tracer/playback/marks.h: the bytes that one thread has written since they were last taken, and those
// that it read before writing them. Two bits a byte; this is the hot path of -fragments.
#pragma once

#include "core/u64_map.h"
#include "events/event.h"
#include "events/playback_extents.h"

enum { MARK_PAGE_BYTES = 4096, MARK_WORD_BITS = 64, MARK_CACHE_SLOTS = 256 };

struct mark_page {
	uint64_t number;
	struct {
		uint64_t read, written;
	} words[MARK_PAGE_BYTES / MARK_WORD_BITS];
};

/** All zeros is empty. */
struct marks {
	struct mark_page *cache[MARK_CACHE_SLOTS];
	struct u64_map pages;
	VEC(struct mark_page *) touched;
};

void marks_add_slowly(struct marks *marks, ph_addr address, uint64_t size, enum direction direction);
/** Appends them to two empty sets, and starts afresh. */
void marks_take(struct marks *marks, extents *read, extents *written);
/** The same for one range. It costs a look-up for each page. */
void marks_take_range(struct marks *marks, struct extent range, extents *read, extents *written);
/** After marks_take. */
void marks_free(struct marks *marks);

/** The bytes lie in one word of the page. */
static inline void mark_page_add(struct mark_page *page, ph_addr address, uint64_t size,
                                 enum direction direction)
{
	typeof(page->words + 0) word = &page->words[address % MARK_PAGE_BYTES / MARK_WORD_BITS];
	uint64_t bits = UINT64_MAX >> (MARK_WORD_BITS - size) << address % MARK_WORD_BITS;
	if (direction & DIRECTION_READ)
		word->read |= bits & ~word->written;
	if (direction & DIRECTION_WRITE)
		word->written |= bits;
}

static inline void marks_add(struct marks *marks, ph_addr address, uint64_t size, enum direction direction)
{
	struct mark_page *page = marks->cache[address / MARK_PAGE_BYTES % MARK_CACHE_SLOTS];
	if (ph_likely(page && page->number == address / MARK_PAGE_BYTES && size - 1 < MARK_WORD_BITS &&
	              address % MARK_WORD_BITS + size <= MARK_WORD_BITS))
		mark_page_add(page, address, size, direction);
	else
		marks_add_slowly(marks, address, size, direction);
}
