#include "tracer/objects/repeats.h"

#include "tracer/containers/lists.h"
#include "tracer/objects/records.h"

enum { MAX_EMPTY_CHECK = 1 << 16 }; // bytes; for a wider range, single look-ups are cheaper

struct bounds {
	uint64_t lowest, highest;
};

static inline struct bounds bounds_of(const uint64_t *listed, size_t words, size_t count)
{
	struct bounds even = { listed[0], listed[0] },
		      odd = { listed[(count - 1) * words], listed[(count - 1) * words] };
	for (const uint64_t *at = listed, *end = listed + (count - 1) * words; at < end; at += 2 * words) {
		even = (struct bounds){ ph_min(even.lowest, at[0]), ph_max(even.highest, at[0]) };
		odd = (struct bounds){ ph_min(odd.lowest, at[words]), ph_max(odd.highest, at[words]) };
	}
	return (struct bounds){ ph_min(even.lowest, odd.lowest), ph_max(even.highest, odd.highest) };
}

struct column listed_column(const uint64_t *listed, size_t words, size_t count, uint64_t addend)
{
	uint64_t stride = listed[count > 1 ? words : 0] - listed[0];
	size_t regular = 1;
	while (regular < count && listed[regular * words] - listed[(regular - 1) * words] == stride)
		regular++;
	if (regular >= count)
		return strided_column(listed[0] + addend, stride, count);
	struct bounds bounds = bounds_of(listed, words, count);
	uint64_t lowest = bounds.lowest, highest = bounds.highest;
	return lowest + addend <= highest + addend
	               ? (struct column){ addend, 0, listed, lowest + addend, highest + addend }
	               : (struct column){ addend, 0, listed, 0, UINT64_MAX };
}

void repeats_fill_from_records(struct repeats *repeats, size_t words, bool is_regular)
{
	repeats->list_step = repeats->record_step = words;
	for (size_t at = 0; at < repeats->probe_count; at++) {
		const struct probe *probe = &repeats->block->probes[at];
		const uint64_t *listed = repeats->record + probe->word;
		if (probe_is_plain_access(probe))
			repeats->columns[at] =
				is_regular ? strided_column(listed[0] + probe->addend,
			                                    listed[words] - listed[0], repeats->count)
					   : listed_column(listed, words, repeats->count, probe->addend);
	}
}

void repeats_fill_from_summary(struct repeats *repeats, const uint64_t *list, uint64_t from)
{
	const struct block *block = repeats->block;
	repeats->list_step = block->summary->list_words;
	for (size_t at = 0; at < repeats->probe_count; at++) {
		const struct probe *probe = &block->probes[at];
		const struct summary_column *column = &block->summary->columns[at];
		if (!probe_is_plain_access(probe) || repeats->taken >> at & 1) {
			repeats->columns[at] = (struct column){ 0 };
			continue;
		}
		uint64_t stride = word_sum_value(&column->stride, repeats->record);
		repeats->columns[at] =
			column->is_listed ? listed_column(list + probe->word - 1, repeats->list_step,
		                                          repeats->count, probe->addend)
					  : strided_column(word_sum_value(&column->first, repeats->record) +
		                                                   from * stride,
		                                           stride, repeats->count);
	}
}

static inline enum column_fate find_fate(struct traced_thread *thread, struct probe *probe,
                                         const struct column *column)
{
	struct traced_process *process = thread->process;
	uint64_t begin = column->lowest, size = column->highest - column->lowest + probe->size;
	if (size < probe->size)
		return COLUMN_SCATTERED;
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
	if (region->adapter &&
	    (probe->watched & region->watched || !region_holds_plainly(region, begin, size)))
		return COLUMN_SCATTERED;
	if (!probe->counts && !thread->inside)
		return COLUMN_UNTRACED;
	if (region->instance == INSTANCE_UNBORN)
		storage_announce(process, region, probe->size);
	return COLUMN_TRACED;
}

enum column_fate column_place(struct traced_thread *thread, struct probe *probe, const struct column *column,
                              size_t list_step, struct run_column *ret)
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
	if (fate != COLUMN_TRACED || run->count == RUN_MAX_COLUMNS)
		return fate == COLUMN_UNTRACED;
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
