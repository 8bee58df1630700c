#include "tracer/loops/read_ahead.h"

static bool may_change(const struct repeats *repeats, const struct region *region)
{
	for (size_t at = 0; at < repeats->probe_count; at++) {
		const struct probe *probe = &repeats->block->probes[at];
		const struct column *column = &repeats->columns[at];
		if (probe_is_plain_access(probe) && probe->direction & DIRECTION_WRITE &&
		    column->lowest < region->begin + region->size &&
		    ph_max(column->highest, column->highest + probe->size - 1) >= region->begin)
			return true;
	}
	return false;
}

static bool may_take(struct tracker *tracker, const struct repeats *repeats, const struct probe *probe,
                     const struct column *column)
{
	const struct region *region = region_map_find(&tracker->thread->process->regions, column->lowest);
	return probe->is_shadowed && probe->direction == DIRECTION_READ && !probe->reads_earlier_rows &&
	       probe->has_loop_site && probe->is_users && probe->step && !probe->step->peeled_from &&
	       !probe->step->is_early && region && region->object && region->storage != STORAGE_STACK &&
	       region_holds(region, column->lowest, 1) &&
	       region_holds(region, column->highest, probe->size) && !may_change(repeats, region);
}

/** One more read tells nothing of a cell that this site has read since the top loop began. */
static void read_listed(struct tracker *tracker, const struct probe *probe, const struct column *column,
                        size_t step, uint64_t rows)
{
	enum { CHUNK = 64 };
	static const struct cell unread;
	const struct level *top = tracker_top(tracker);
	uint64_t word = touch_at(top->iteration_begin, probe->loop_site), since = touch_at(top->entry, 0);
	uint64_t size = probe_touched_bytes(probe), addend = column->first;
	const uint64_t *listed = column->listed;
	for (uint64_t left = rows, count; left; left -= count, listed += count * step) {
		const struct cell *cells[CHUNK];
		uint64_t unsure = 0;
		count = ph_min(left, CHUNK);
		for (size_t at = 0; at < count; at++) {
			cells[at] = shadow_cached_cell(&tracker->shadow, listed[at * step] + addend, size)
			                    ?: &unread;
			__builtin_prefetch(cells[at]);
		}
		for (size_t at = count; at-- > 0;)
			unsure = 2 * unsure + ((cells[at]->read < since) |
			                       (touch_site(cells[at]->read) != touch_site(word)));
		for (; unsure; unsure &= unsure - 1)
			shadow_apply(tracker,
			             &(struct timed_access){ listed[__builtin_ctzll(unsure) * step] + addend,
			                                     size, .word = word },
			             DIRECTION_READ);
	}
}

/** False if they must be read one by one after all. */
static bool read_column(struct tracker *tracker, const struct repeats *repeats, struct probe *probe,
                        struct column column)
{
	struct level *top = tracker_top(tracker);
	uint64_t rows = repeats->count - 1;
	tracker->reading_ahead = top;
	tracker->has_read_too_early = false;
	top->last_read_ahead = top->iteration_begin;
	tracker->survey->sites.items[probe->loop_site].is_read_ahead = true;
	if (column.listed) {
		column.listed += repeats->list_step;
		read_listed(tracker, probe, &column, repeats->list_step, rows);
	} else {
		column = strided_column(column.first + column.stride, column.stride, rows);
		tracker_read_strided(tracker, probe, &column, rows);
	}
	tracker->reading_ahead = NULL;
	// If the loop has written any of it, the distances need the reads' true times.
	probe->reads_earlier_rows = tracker->has_read_too_early;
	tracker->bytes_read += tracker->has_read_too_early ? 0 : rows * probe_touched_bytes(probe);
	return !tracker->has_read_too_early;
}

uint32_t read_ahead_columns(struct tracker *tracker, const struct repeats *repeats)
{
	uint32_t taken = 0;
	for (size_t at = 0; at < repeats->probe_count; at++) {
		struct probe *probe = &repeats->block->probes[at];
		if (probe->kind == PROBE_ACCESS && may_take(tracker, repeats, probe, &repeats->columns[at]) &&
		    read_column(tracker, repeats, probe, repeats->columns[at]))
			taken |= 1U << at;
	}
	return taken;
}
