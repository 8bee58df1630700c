// Goes through a whole run of a leaf loop column by column. That is exact for a column that shares no byte
// with another iteration's writes. Its cells all get one time, since nothing will tell this run's iterations
// apart again; so neighbours stay equal, and one comparison serves them all.
#include "tracer/loops/skew.h"
#include "tracer/probes/repeats.h"

enum { SHORT_COLUMN_BYTES = 256, COLUMNS_AHEAD = 3, BYTES_FOR_A_LINE = 16 };

/** A read, and then a write of just the same bytes in the same source iteration. */
static bool is_update(const struct strip *earlier, const struct strip *later)
{
	const struct loop_step *a = earlier->probe->step, *b = later->probe->step;
	return earlier->probe->direction == DIRECTION_READ && earlier->first == later->first &&
	       earlier->size == later->size && earlier->column->stride == later->column->stride &&
	       strip_is_self_contained(earlier) && strip_is_self_contained(later) &&
	       (!a || !b || a->copy == b->copy);
}

/** A bit for each strip that must be taken row by row. */
static uint32_t find_entangled(const struct strip *strips, size_t count)
{
	uint32_t entangled = 0, updates[BLOCK_MAX_PROBES];
	for (size_t write = 0; write < count; write++) {
		updates[write] = 0;
		if (!(strips[write].probe->direction & DIRECTION_WRITE))
			continue;
		entangled |= (uint32_t)!strip_is_self_contained(&strips[write]) << write;
		for (size_t other = 0; other < count; other++) {
			uint32_t both = 1U << write | 1U << other;
			if (other < write && is_update(&strips[other], &strips[write]))
				updates[write] |= both;
			else if (other != write && !strips_are_apart(&strips[write], &strips[other]))
				entangled |= both;
		}
	}
	for (uint32_t before = 0; before != entangled;) {
		before = entangled;
		for (size_t at = 0; at < count; at++)
			entangled |= updates[at] & entangled ? updates[at] : 0;
	}
	return entangled;
}

/** The copies of an unrolled access lie side by side. */
static void join_neighbours(struct strip *strips, size_t count, uint32_t *left)
{
	struct strip *strip = &strips[__builtin_ctz(*left)];
	*left &= *left - 1;
	for (const struct strip *next = strip + 1;
	     next < strips + count && strip->size < (uint64_t)strip->column->stride; next++)
		if (*left >> (next - strips) & 1 && next->first == strip->first + strip->size &&
		    next->column->stride == strip->column->stride &&
		    next->probe->loop_site == strip->probe->loop_site &&
		    next->probe->direction == strip->probe->direction) {
			strip->size += next->size;
			*left &= ~(1U << (next - strips));
		}
}

static void touch_strips(struct tracker *tracker, const struct repeats *repeats, struct strip *strips,
                         size_t count, uint32_t chosen)
{
	uint32_t reads = 0;
	for (size_t at = 0; at < count; at++)
		reads |= (uint32_t)(strips[at].probe->direction == DIRECTION_READ) << at;
	for (uint32_t left = chosen & reads, writes = chosen & ~reads; left || writes;) {
		if (!left)
			left = writes, writes = 0;
		const struct strip *strip = &strips[__builtin_ctz(left)];
		join_neighbours(strips, count, &left);
		tracker_count_access(tracker, strip->column->lowest, strip->size * repeats->count,
		                     strip->probe->loop_site, strip->probe->direction);
		strip_touch(tracker, repeats, strip);
	}
}

static struct strip strip_of(const struct repeats *repeats, size_t index)
{
	const struct column *column = &repeats->columns[index];
	const struct probe *probe = &repeats->block->probes[index];
	struct strip strip = { column,         probe,          column->first, probe_touched_bytes(probe),
		               column->lowest, column->highest };
	if (!repeats->has_last_part || strip.highest == UINT64_MAX)
		return strip;
	uint64_t last = column->first + repeats->count * column->stride;
	bool is_known = !repeats->block->summary->columns[index].is_listed;
	strip.lowest = is_known ? ph_min(strip.lowest, last) : 0;
	strip.highest = is_known ? ph_max(strip.highest, last) : UINT64_MAX;
	return strip;
}

struct column_plan tracker_take_columns(struct tracker *tracker, const struct repeats *repeats, bool is_leaf)
{
	struct strip strips[BLOCK_MAX_PROBES];
	struct column_plan plan = { .stands_still = true };
	size_t count = 0;
	for (size_t at = 0; at < repeats->block->probe_count; at++) {
		const struct probe *probe = &repeats->block->probes[at];
		if (probe_is_plain_access(probe) && probe->is_shadowed)
			strips[count++] = strip_of(repeats, at);
	}
	if (!count)
		return plan;
	uint32_t entangled = find_entangled(strips, count);
	uint32_t skewed = entangled && is_leaf ? skew_take(tracker, repeats, strips, entangled) : 0;
	for (uint32_t left = entangled & ~skewed; left; left &= left - 1) {
		const struct strip *strip = &strips[__builtin_ctz(left)];
		plan.by_rows |= 1U << (strip->probe - repeats->block->probes);
		plan.stands_still &= strip->column->lowest == strip->column->highest;
	}
	touch_strips(tracker, repeats, strips, count, (uint32_t)((UINT64_C(1) << count) - 1) & ~entangled);
	return plan;
}

void tracker_prefetch_columns(const struct tracker *tracker, const struct repeats *repeats)
{
	for (size_t index = 0; index < repeats->block->probe_count; index++) {
		const struct column *column = &repeats->columns[index];
		if (!probe_is_plain_access(&repeats->block->probes[index]))
			continue;
		for (uint64_t at = 0; column->listed && at < ph_min(repeats->count, FETCHED_AHEAD); at++)
			shadow_prefetch(&tracker->shadow, column_address(repeats, column, at));
		// A short loop's next entries mostly go on where this one ends.
		uint64_t bytes = repeats->count * column->stride;
		for (uint64_t at = 0; bytes <= SHORT_COLUMN_BYTES && at < bytes; at += BYTES_FOR_A_LINE)
			shadow_prefetch(&tracker->shadow, column->first + COLUMNS_AHEAD * bytes + at);
	}
}
