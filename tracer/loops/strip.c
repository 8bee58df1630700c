#include "tracer/loops/strip.h"

#include "tracer/loops/epoch.h"

enum { FEW_BYTES = 64 };

bool strips_are_apart(const struct strip *a, const struct strip *b)
{
	if (a->highest == UINT64_MAX || b->highest == UINT64_MAX)
		return false;
	if (a->highest + a->size <= b->lowest || b->highest + b->size <= a->lowest)
		return true;
	int64_t stride = llabs(a->column->stride);
	if (!stride || a->column->stride != b->column->stride)
		return false;
	uint64_t gap = ((int64_t)(b->first - a->first) % stride + stride) % stride;
	return gap >= a->size && gap + b->size <= (uint64_t)stride;
}

/** A stride stays within one variable, so cells of one epoch along it fare alike. */
struct strided_touch {
	struct tracker *tracker;
	struct timed_access touch; // the next
	int64_t stride;
	enum direction direction;
	struct precedents known;
};

__attribute__((noinline)) static void touch_unlike(struct strided_touch *walk, struct cell *cell,
                                                   ph_addr address, uint64_t size)
{
	struct cell before = *cell;
	cell_touch(walk->tracker, cell, &(struct timed_access){ address, size, .word = walk->touch.word },
	           walk->direction);
	precedents_note(&walk->known, walk->tracker, before, *cell, walk->direction);
}

/** Takes up to `most` accesses, which lie wholly in the page. Returns how many. */
static uint64_t touch_in_page(struct strided_touch *walk, const struct shadow_page *page, uint64_t most)
{
	uint64_t offset = walk->touch.address % SHADOW_PAGE_BYTES, base = walk->touch.address - offset;
	uint64_t size = walk->touch.size, stride = walk->stride, count = 0;
	unsigned shift = page->shift;
	struct cell *cells = page->cells;
	struct precedent precedent = walk->known.latest;
	for (; count < most && offset <= SHADOW_PAGE_BYTES - size; count++, offset += stride)
		for (uint64_t at = offset >> shift, end = (offset + size) >> shift; at < end; at++) {
			if (ph_likely(precedent_apply(&precedent, &cells[at])) ||
			    precedent_apply(&walk->known.earlier, &cells[at])) {
				walk->known.misses = 0;
				continue;
			}
			touch_unlike(walk, &cells[at], base + (at << shift), 1U << shift);
			precedent = walk->known.latest;
		}
	return count;
}

static void touch_strided(struct tracker *tracker, const struct repeats *repeats, const struct strip *strip,
                          uint64_t word)
{
	struct strided_touch walk = { tracker,
		                      { strip->column->first, strip->size, .word = word },
		                      strip->column->stride,
		                      .direction = strip->probe->direction };
	precedents_begin(&walk.known);
	for (uint64_t left = repeats->count, count; left;
	     left -= count, walk.touch.address += count * walk.stride) {
		ph_addr address = walk.touch.address;
		const struct shadow_page *page =
			shadow_page(&tracker->shadow, address, address | strip->size);
		bool is_on_grid = !(walk.stride & ((1 << page->shift) - 1));
		shadow_prefetch(&tracker->shadow, address + FETCHED_AHEAD * walk.stride);
		count = page->cells && strip->size <= FEW_BYTES
		                ? touch_in_page(&walk, page, is_on_grid ? left : 1)
		                : 0;
		if (!count) {
			shadow_touch(tracker, &walk.touch, walk.direction);
			count = 1;
		}
	}
}

void strip_touch(struct tracker *tracker, const struct repeats *repeats, const struct strip *strip)
{
	const struct column *column = strip->column;
	// Reads may be taken ahead, which goes by the beginning of the iteration.
	uint64_t word =
		touch_at(strip->probe->direction == DIRECTION_READ ? tracker_top(tracker)->iteration_begin
	                                                           : tracker->clock,
	                 strip->probe->loop_site);
	if (column->listed)
		shadow_read_listed(tracker, column->listed, repeats->list_step, repeats->count,
		                   &(struct timed_access){ column->first, strip->size, .word = word });
	else if ((uint64_t)llabs(column->stride) <= strip->size && column->highest < UINT64_MAX)
		shadow_touch(tracker,
		             &(struct timed_access){ column->lowest,
		                                     column->highest - column->lowest + strip->size,
		                                     .word = word },
		             strip->probe->direction);
	else
		touch_strided(tracker, repeats, strip, word);
}

void tracker_read_strided(struct tracker *tracker, const struct probe *probe, const struct column *column,
                          uint64_t count)
{
	struct repeats part;
	part.count = count;
	part.list_step = 0;
	strip_touch(tracker, &part, &(struct strip){ column, probe, .size = probe_touched_bytes(probe) });
}
