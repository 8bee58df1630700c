// tracer/loops/conflicts.h: compares an access with the last write and reads of a cell, and notes what that
// means for the running loops. There must be one.
#pragma once

#include "tracer/loops/tracker.h"

/**
 * `direction` is one of the two. It leaves the cell as it is, and says in `lesson`, but for the key, where
 * the same again would add nothing. False if there is no such lesson.
 */
bool cell_judge(struct tracker *tracker, const struct cell *cell, const struct timed_access *touch,
                enum direction direction, struct lesson *lesson);

/** Within one pass of an unrolled loop, only accesses whose copies are known can be told apart. */
static inline bool is_other_copy(const struct tracker *tracker, uint64_t earlier, uint64_t now)
{
	const struct level *top = tracker->top;
	const uint8_t *traits = tracker->survey->traits;
	return top->copies > 1 && touch_time(earlier) - top->iteration_begin < top->copies &&
	       touch_time(earlier) != touch_time(now) &&
	       traits[touch_site(earlier)] & traits[touch_site(now)] & SITE_HAS_COPY;
}

static inline bool folds_differ(const struct survey *survey, uint16_t first, uint16_t second)
{
	return (survey->traits[first] ^ survey->traits[second]) & ~SITE_HAS_COPY;
}

static inline bool is_fresh_stack(const struct tracker *tracker, const struct level *level, ph_addr address)
{
	return address - tracker->stack.address < level->fresh_bytes;
}

static inline struct displaced_read *displaced_of(struct tracker *tracker, ph_addr address,
                                                  const struct level *level)
{
	return &tracker->displaced[(address + address / DISPLACED_READS + level->displacement) %
	                           DISPLACED_READS];
}
