// analysis/operations/reorder.h: finds hand-written sorts and reversals, by trying each shape on one thread's
// writes to one instance. Only suspect sites come here, and a site whose writes fit no shape is soon cleared.
// The accesses still go to the track, and make phases.
#pragma once

#include "analysis/operations/instance.h"

/** A write of a suspect site, before the track gets it. */
void reorder_add(struct instance *instance, const struct site *site, uint64_t offset, uint64_t size);
/**
 * After a write of the site: as so many more, each of the next element down and after `reads_each` reads.
 * False, changing nothing, unless they carry a sort's shift on.
 */
bool reorder_skip_descent(struct instance *instance, const struct site *site, uint64_t moves,
                          uint64_t reads_each);
/** Whether the latest moves may be a sort or a reversal. */
bool reorder_is_promising(const struct instance *instance);
/** Counts what was found, and forgets the rest. Only while the track `is_reordering`. */
void reorder_close(struct instance *instance);
/** NULL gives NULL. */
struct reorder *reorder_copy(const struct reorder *reorder);

static inline void reorder_interrupt(struct instance *instance)
{
	if (ph_unlikely(instance->track.is_reordering))
		reorder_close(instance);
}
