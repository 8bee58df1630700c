// tracer/loops/strip.h: a column's accesses, given to the shadow memory together and with one time.
#pragma once

#include "tracer/loops/tracker.h"

struct strip {
	const struct column *column;
	const struct probe *probe;
	uint64_t first, size;
	ph_addr lowest, highest; // addresses, with any that a last part of an iteration may add
};

bool strips_are_apart(const struct strip *a, const struct strip *b);
/** As of the top loop's present iteration. It counts no bytes. */
void strip_touch(struct tracker *tracker, const struct repeats *repeats, const struct strip *strip);

static inline bool strip_is_self_contained(const struct strip *strip)
{
	return (uint64_t)llabs(strip->column->stride) >= strip->size && strip->highest < UINT64_MAX;
}
