// tracer/loops/conflicts.h: compares each access with the last write and reads of its bytes. This is the hot
// path of -loops, so all but a new conflict is inline. Each function needs a running loop.
#pragma once

#include "tracer/loops/tracker.h"

enum {
	MIXED = DEPENDENCE_KINDS,
	WAYS = 4,
	SHARED_LEVEL = 15, // the last bit of a cell stands for all the loops from this one on
};

struct conflict {
	unsigned kind;    // enum dependence_kind
	uint64_t earlier; // a cell's word, or 0 if all that is known is that there was one
	struct timed_access touch;
	uint32_t flags; // CARRIED_EXPOSED
};

/** Within one pass of an unrolled loop, only accesses whose copies are known can be told apart. */
static inline bool is_carried(const struct tracker *tracker, const struct level *level, uint64_t earlier,
                              uint64_t now)
{
	const uint8_t *traits = tracker->survey->traits;
	return touch_time(earlier) < level->iteration_begin ||
	       (traits[touch_site(earlier)] & traits[touch_site(now)] & SITE_HAS_COPY &&
	        touch_time(earlier) != touch_time(now) && level == tracker->top &&
	        touch_time(earlier) - level->iteration_begin < (level->machine ? level->machine->copies : 0));
}

static inline bool folds_differ(const struct survey *survey, uint16_t first, uint16_t second)
{
	return (survey->traits[first] ^ survey->traits[second]) & ~SITE_HAS_COPY;
}

static inline bool is_fresh_stack(const struct tracker *tracker, const struct level *level, ph_addr address)
{
	return address - tracker->stack.address < level->fresh_bytes;
}

static inline uint64_t key_of(const struct level *level, struct conflict conflict)
{
	return (level->context << 40 | level->context >> 24) ^
	       ((uint64_t)touch_site(conflict.earlier) << 20 |
	        (uint64_t)touch_site(conflict.touch.word) << 4 | conflict.kind << 2 | conflict.flags);
}

/** Several, since one line may touch several objects. */
static inline struct known_conflict *ways_of(struct tracker *tracker, uint64_t key)
{
	return &tracker->conflicts[(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % KNOWN_CONFLICTS / WAYS *
	                           WAYS];
}

static inline bool is_known_as(const struct known_conflict *known, uint64_t key, ph_addr address)
{
	return known->key == key && address - known->span.address < known->span.size;
}

// conflicts.c
/** The parts come one by one, since the processor would stall on a copy of the whole. */
void study_conflict(struct tracker *tracker, const struct level *level, unsigned kind, uint64_t earlier,
                    ph_addr address, uint64_t size, uint64_t word, uint32_t flags);
/** One of the levels from SHARED_LEVEL to `last` had an earlier iteration read what is now written. */
void doubt_deep_levels(struct tracker *tracker, const struct level *last, ph_addr address);
/** For an access that has no cells to change in place. */
void touch_otherwise(struct tracker *tracker, ph_addr address, uint64_t size, uint64_t word,
                     enum direction direction);

__attribute__((always_inline)) static inline void
note_conflict(struct tracker *tracker, const struct level *level, struct conflict conflict)
{
	uint64_t then = touch_time(conflict.earlier);
	if (!level->machine || (then && then < level->part_begin))
		conflict.flags |= CARRIED_ACROSS_PARTS;
	uint64_t key = key_of(level, conflict);
	const struct known_conflict *known = ways_of(tracker, key);
	if (!is_known_as(known, key, conflict.touch.address) || known->edge ||
	    level == tracker->reading_ahead)
		study_conflict(tracker, level, conflict.kind, conflict.earlier, conflict.touch.address,
		               conflict.touch.size, conflict.touch.word, conflict.flags);
}

/** For an earlier access that lies within `level`. */
__attribute__((always_inline)) static inline void compare(struct tracker *tracker, const struct level *level,
                                                          struct conflict conflict)
{
	if (!is_carried(tracker, level, conflict.earlier, conflict.touch.word)) {
		if (!folds_differ(tracker->survey, touch_site(conflict.earlier),
		                  touch_site(conflict.touch.word)))
			return;
		conflict.kind = MIXED;
	}
	note_conflict(tracker, level, conflict);
}

static inline struct displaced_read *displaced_of(struct tracker *tracker, ph_addr address, unsigned level)
{
	return &tracker->displaced[(address + address / DISPLACED_READS + level * 67) % DISPLACED_READS];
}

/** Of the levels that an earlier iteration read it in, those that are still running. */
static inline unsigned levels_kept(const struct cell *cell, unsigned last)
{
	return ((cell->read & TOUCH_LEVELS) | (cell->write & TOUCH_LEVELS) << 8) &
	       ((2U << ph_min(last, SHARED_LEVEL)) - 1);
}

__attribute__((always_inline)) static inline void cell_read(struct tracker *tracker, struct cell *cell,
                                                            struct timed_access touch)
{
	const struct level *level = level_of(tracker, cell->write);
	if (level)
		compare(tracker, level, (struct conflict){ DEPENDENCE_FLOW, cell->write, touch, 0 });
	unsigned levels = 0;
	uint64_t latest = touch.word;
	if ((level = level_of(tracker, cell->read))) {
		unsigned index = level->index;
		levels = levels_kept(cell, index);
		if (is_carried(tracker, level, cell->read, touch.word)) {
			levels |= 1U << ph_min(index, SHARED_LEVEL);
			latest = ph_max(cell->read, touch.word); // copies need not run in their order
			*displaced_of(tracker, touch.address, index) =
				(struct displaced_read){ touch.address, ph_min(cell->read, touch.word) };
		}
	}
	cell->read = (latest & ~(uint64_t)TOUCH_LEVELS) | (levels & TOUCH_LEVELS);
	cell->write = (cell->write & ~(uint64_t)TOUCH_LEVELS) | levels >> 8;
}

static inline uint32_t exposure(const struct cell *cell, const struct level *level)
{
	return touch_time(cell->write) < level->entry ? CARRIED_EXPOSED : 0;
}

__attribute__((always_inline)) static inline void compare_earlier_reads(struct tracker *tracker,
                                                                        const struct cell *cell,
                                                                        struct timed_access touch,
                                                                        unsigned levels)
{
	if (ph_unlikely(levels >> SHARED_LEVEL))
		doubt_deep_levels(tracker, level_of(tracker, cell->read), touch.address);
	for (levels &= ~(1U << SHARED_LEVEL); levels; levels &= levels - 1) {
		unsigned index = __builtin_ctz(levels);
		const struct level *level = &tracker->levels[index];
		const struct displaced_read *displaced = displaced_of(tracker, touch.address, index);
		bool is_known = displaced->address == touch.address &&
		                level_of(tracker, displaced->read) == level &&
		                touch_time(displaced->read) >= touch_time(cell->write);
		note_conflict(tracker, level,
		              (struct conflict){ DEPENDENCE_ANTI, is_known ? displaced->read : 0, touch,
		                                 exposure(cell, level) });
	}
}

__attribute__((always_inline)) static inline void cell_write(struct tracker *tracker, struct cell *cell,
                                                             struct timed_access touch)
{
	const struct level *level = level_of(tracker, cell->write);
	if (level)
		compare(tracker, level, (struct conflict){ DEPENDENCE_OUTPUT, cell->write, touch, 0 });
	if ((level = level_of(tracker, cell->read))) {
		compare(tracker, level,
		        (struct conflict){ DEPENDENCE_ANTI, cell->read, touch, exposure(cell, level) });
		compare_earlier_reads(tracker, cell, touch, levels_kept(cell, level->index));
	}
	*cell = (struct cell){ touch.word, 0 };
}

__attribute__((always_inline)) static inline void
cell_apply(struct tracker *tracker, struct cell *cell, struct timed_access touch, enum direction direction)
{
	if (direction & DIRECTION_READ)
		cell_read(tracker, cell, touch);
	if (direction & DIRECTION_WRITE)
		cell_write(tracker, cell, touch);
}

__attribute__((always_inline)) static inline void
shadow_apply(struct tracker *tracker, struct timed_access touch, enum direction direction)
{
	enum { FEW_CELLS = 8 };
	const struct shadow_page *page =
		shadow_page(&tracker->shadow, touch.address, touch.address | touch.size);
	uint64_t width = UINT64_C(1) << page->shift, end = touch.address + touch.size;
	if (ph_unlikely(!page->cells || touch.size - 1 >= FEW_CELLS * width ||
	                (touch.address ^ (end - 1)) >= SHADOW_PAGE_BYTES)) {
		touch_otherwise(tracker, touch.address, touch.size, touch.word, direction);
		return;
	}
	struct cell *cell = shadow_cell(page, touch.address);
	do
		cell_apply(tracker, cell++, touch, direction);
	while ((touch.address += width) < end);
}

/** As tracker_touch, but it takes no sample. */
__attribute__((always_inline)) static inline void
tracker_apply(struct tracker *tracker, struct timed_access touch, enum direction direction)
{
	if (is_fresh_stack(tracker, tracker->top, touch.address))
		return;
	tracker_count_access(tracker, touch.address, touch.size, touch_site(touch.word), direction);
	shadow_apply(tracker, touch, direction);
}
