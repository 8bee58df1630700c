#include "tracer/loops/read_ahead.h"

static void read_ahead_note(struct read_ahead *ahead, const struct probe *probe, const struct column *column)
{
	if (!probe_is_plain_access(probe) || !(probe->direction & DIRECTION_WRITE) ||
	    ahead->write_count++ >= READ_AHEAD_MOST_WRITES)
		return;
	ahead->writes[ahead->write_count - 1].lowest = column->lowest;
	ahead->writes[ahead->write_count - 1].highest =
		ph_max(column->highest, column->highest + probe->size - 1);
}

void read_ahead_note_all(struct read_ahead *ahead, const struct repeats *repeats)
{
	for (size_t at = 0; at < repeats->probe_count; at++)
		read_ahead_note(ahead, &repeats->block->probes[at], &repeats->columns[at]);
}

static bool may_change(const struct read_ahead *ahead, const struct region *region)
{
	if (ahead->write_count > READ_AHEAD_MOST_WRITES)
		return true;
	for (size_t at = 0; at < ahead->write_count; at++)
		if (ahead->writes[at].lowest < region->begin + region->size &&
		    ahead->writes[at].highest >= region->begin)
			return true;
	return false;
}

static bool may_take(const struct read_ahead *ahead, const struct probe *probe, const struct column *column)
{
	const struct region *region =
		region_map_find(&ahead->tracker->thread->process->regions, column->lowest);
	return probe->kind == PROBE_ACCESS && probe->is_shadowed && probe->direction == DIRECTION_READ &&
	       !probe->reads_earlier_rows && probe->has_loop_site && probe->is_users && probe->step &&
	       !probe->step->peeled_from && !probe->step->is_early && region && region->object &&
	       region->storage != STORAGE_STACK && region_holds(region, column->lowest, 1) &&
	       region_holds(region, column->highest, probe->size) && !may_change(ahead, region);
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
			                                    size, .word = word }, DIRECTION_READ);
	}
}

/** False if they must be read one by one after all. */
static bool read_ahead_column(struct read_ahead *ahead, struct probe *probe, struct column column,
                              size_t list_step, uint64_t from, uint64_t to)
{
	struct tracker *tracker = ahead->tracker;
	if (!may_take(ahead, probe, &column))
		return false;
	tracker->reading_ahead = ahead->level;
	tracker->has_read_too_early = false;
	ahead->level->last_read_ahead = tracker_top(tracker)->iteration_begin;
	tracker->survey->sites.items[probe->loop_site].is_read_ahead = true;
	if (column.listed) {
		column.listed += from * list_step;
		read_listed(tracker, probe, &column, list_step, to - from);
	} else {
		column = strided_column(column.first + from * column.stride, column.stride, to - from);
		tracker_read_strided(tracker, probe, &column, to - from);
	}
	tracker->reading_ahead = NULL;
	// If the loop has written any of it, the distances need the reads' true times.
	probe->reads_earlier_rows = tracker->has_read_too_early;
	return !tracker->has_read_too_early;
}

uint32_t read_ahead_columns(struct read_ahead *ahead, const struct repeats *repeats, uint32_t chosen,
                            uint64_t from, uint64_t to)
{
	uint32_t taken = 0;
	for (size_t at = 0; at < repeats->probe_count; at++)
		if (chosen >> at & 1 && read_ahead_column(ahead, &repeats->block->probes[at],
		                                          repeats->columns[at], repeats->list_step, from, to))
			taken |= 1U << at;
	return taken;
}
