// tracer/loops/epoch.h: cells that differ only in times that the running loops cannot tell apart. An access
// does the same to each, so one comparison serves for all.
#pragma once

#include "tracer/loops/tracker.h"

/** Words of one site and levels, from times that the running loops cannot tell apart. */
struct epoch {
	uint64_t first, span;
};

/** Only the present iteration and the one before are told; any other time is an epoch of its own. */
static inline struct epoch epoch_of(const struct tracker *tracker, uint64_t word)
{
	const struct level *level = level_of(tracker, word);
	uint64_t time = touch_time(word), begin = time, end = time + 1;
	if (!level) {
		begin = 0;
		end = tracker->levels[0].entry;
	} else if (time >= level->iteration_begin && level + 1 < tracker->levels + tracker->depth) {
		begin = level->iteration_begin;
		end = level[1].entry;
	} else if (time < level->iteration_begin && level->ticks > level->even_ticks &&
	           level->machine->copies == 1 &&
	           time >= level->tick_times[(level->ticks - 1) % REMEMBERED_ITERATIONS]) {
		begin = ph_max(level->tick_times[(level->ticks - 1) % REMEMBERED_ITERATIONS],
		               level->last_read_ahead + 1);
		end = level->iteration_begin;
	}
	return time < begin ? (struct epoch){ word, 0 }
	                    : (struct epoch){ touch_at(begin, 0) | (word & (touch_at(1, 0) - 1)),
		                              touch_at(end - 1 - begin, 0) };
}

static inline bool epoch_holds(struct epoch epoch, uint64_t word)
{
	return word - epoch.first <= epoch.span && !((word ^ epoch.first) & (touch_at(1, 0) - 1));
}

/** What an access did to one cell. */
struct precedent {
	struct epoch writes, reads;
	struct cell after;
	uint64_t kept; // bits of the write
};

static inline struct precedent precedent_of(const struct tracker *tracker, struct cell before,
                                            struct cell after, enum direction direction)
{
	return (struct precedent){ epoch_of(tracker, before.write), epoch_of(tracker, before.read), after,
		                   direction & DIRECTION_WRITE ? 0 : ~(uint64_t)TOUCH_LEVELS };
}

/** False, changing nothing, if the cell is of another epoch. */
static inline bool precedent_apply(const struct precedent *precedent, struct cell *cell)
{
	if (!epoch_holds(precedent->writes, cell->write) || !epoch_holds(precedent->reads, cell->read))
		return false;
	*cell = (struct cell){ (cell->write & precedent->kept) | (precedent->after.write & ~precedent->kept),
		               precedent->after.read };
	return true;
}

/** The last two, since loops with a stride of two leave cells of two kinds in turn. */
struct precedents {
	struct precedent latest, earlier;
	unsigned misses; // in a row
};

static inline void precedents_begin(struct precedents *known)
{
	known->latest = known->earlier = (struct precedent){ .writes.first = IMPOSSIBLE_CELL.write };
	known->misses = 0;
}

/** Returns the first of the cells that is like neither. */
static inline struct cell *precedents_apply(struct precedents *known, struct cell *cell,
                                            const struct cell *end)
{
	const struct precedent latest = known->latest, earlier = known->earlier;
	const struct cell *first = cell;
	while (cell < end && (precedent_apply(&latest, cell) || precedent_apply(&earlier, cell)))
		cell++;
	known->misses *= cell == first;
	return cell;
}

/** Few are worked out while none serves. False if this one was not. */
static inline bool precedents_note(struct precedents *known, const struct tracker *tracker,
                                   struct cell before, struct cell after, enum direction direction)
{
	enum { HOPEFUL_MISSES = 4, RETRY_MISSES = 32 };
	if (known->misses++ % RETRY_MISSES >= HOPEFUL_MISSES)
		return false;
	// Where long runs take turns, each one's first cell must note the read that it displaces.
	if (known->misses >= HOPEFUL_MISSES)
		known->earlier = known->latest;
	else
		known->earlier.writes = (struct epoch){ IMPOSSIBLE_CELL.write, 0 };
	known->latest = precedent_of(tracker, before, after, direction);
	return true;
}
