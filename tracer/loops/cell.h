// tracer/loops/cell.h: when some bytes were last written and read, and from where.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TOUCH_TIME_SHIFT = 24, TOUCH_SITE_SHIFT = 8, TOUCH_LEVELS = 0xff };
enum { SHARED_LEVEL = 15 }; // the last bit of a cell

/**
 * Each word is a time, a site and eight bits. The sixteen bits, the read's first, stand for the loops on the
 * stack that had an earlier iteration read the cell since its last write. The last is for all the deeper ones
 * too.
 */
struct cell {
	_Alignas(16) uint64_t write;
	uint64_t read;
};

#define IMPOSSIBLE_CELL ((struct cell){ UINT64_MAX, UINT64_MAX })

static inline uint64_t touch_time(uint64_t touch)
{
	return touch >> TOUCH_TIME_SHIFT;
}

static inline uint16_t touch_site(uint64_t touch)
{
	return touch >> TOUCH_SITE_SHIFT;
}

static inline uint64_t touch_at(uint64_t time, uint16_t site)
{
	return time << TOUCH_TIME_SHIFT | (uint64_t)site << TOUCH_SITE_SHIFT;
}

static inline bool cells_are_equal(const struct cell *a, const struct cell *b)
{
	return a->write == b->write && a->read == b->read;
}
