#include "tracer/reader/placement.h"

#include "tracer/containers/lists.h"

enum { MAX_EMPTY_CHECK = 1 << 16 }; // bytes; for a wider range, single look-ups are cheaper

enum column_fate {
	COLUMN_TRACED,
	COLUMN_COUNTED,
	COLUMN_UNTRACED,
	COLUMN_SCATTERED /* to be read access by access */
};

static inline enum column_fate find_fate(struct traced_thread *thread, struct probe *probe,
                                         const struct column *column)
{
	struct traced_process *process = thread->process;
	uint64_t begin = column->lowest, size = column->highest - column->lowest + probe->size;
	if (size < probe->size)
		return COLUMN_SCATTERED;
	if (!process_may_trace(process, (struct span){ begin, size }))
		return COLUMN_UNTRACED;
	struct region *region = probe->region;
	if (!region || !region_holds(region, begin, size)) {
		if (!(region = storage_find(process, begin)))
			return size <= MAX_EMPTY_CHECK && storage_is_empty(process, begin, begin + size)
			               ? COLUMN_UNTRACED
			               : COLUMN_SCATTERED;
		if (!region_holds(region, begin, size))
			return COLUMN_SCATTERED;
		probe->region = region;
	}
	if (region->instance == INSTANCE_UNTRACED)
		return COLUMN_UNTRACED;
	if (!probe_site_is_current(thread, probe))
		probe_choose_site(thread, probe);
	if (region_counting_pool(region, probe->watched))
		return probe->counts || thread->inside ? COLUMN_COUNTED : COLUMN_UNTRACED;
	probe->has_kept_order = true;
	if (region->adapter &&
	    (probe->watched & region->watched || !region_holds_plainly(region, begin, size)))
		return COLUMN_SCATTERED;
	if (!probe->counts && !thread->inside)
		return COLUMN_UNTRACED;
	if (region->instance == INSTANCE_UNBORN)
		storage_announce(process, region, probe->size);
	return COLUMN_TRACED;
}

static enum column_fate column_place(struct traced_thread *thread, struct probe *probe,
                                     const struct column *column, size_t list_step, struct run_column *ret)
{
	enum column_fate fate =
		probe->kind == PROBE_ACCESS ? find_fate(thread, probe, column) : COLUMN_UNTRACED;
	if (fate == COLUMN_TRACED)
		*ret = (struct run_column){ probe->region->instance, probe->site,
			                    column->first - probe->region->begin,
			                    column->listed ? (int64_t)list_step : column->stride,
			                    column->listed };
	return fate;
}

static inline bool add_column(struct traced_thread *thread, const struct repeats *repeats, size_t index,
                              struct placed_run *run)
{
	struct run_column placed;
	enum column_fate fate = column_place(
		thread, &repeats->block->probes[index], &repeats->columns[index], repeats->list_step,
		run->count < RUN_MAX_COLUMNS ? &run->columns[run->count] : &placed);
	run->counted |= (uint32_t)(fate == COLUMN_COUNTED) << index;
	if (fate != COLUMN_TRACED || run->count == RUN_MAX_COLUMNS)
		return fate == COLUMN_UNTRACED || fate == COLUMN_COUNTED;
	run->probes[run->count++] = index;
	return true;
}

bool repeats_place(struct traced_thread *thread, const struct repeats *repeats, struct placed_run *run)
{
	for (size_t at = 0; at < repeats->probe_count; at++)
		if (!add_column(thread, repeats, at, run))
			return false;
	return true;
}

uint64_t repeats_place_walk(struct traced_thread *thread, const struct repeats *repeats,
                            struct placed_run *run)
{
	uint64_t rows = repeats->count - 1;
	for (size_t at = 0; rows && at < repeats->probe_count; at++) {
		const struct probe *probe = &repeats->block->probes[at];
		uint32_t added = run->count;
		if (probe->kind == PROBE_ACCESS && probe->region && probe->region->adapter == &linked_adapter)
			rows = linked_follow_column(thread, repeats, at, rows, &run->columns[run->count++]);
		else if (!add_column(thread, repeats, at, run))
			return 0;
		else if (run->count > added)
			run->columns[added] = run_column_from(run->columns[added], 1);
	}
	return rows;
}
