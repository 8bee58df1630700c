#include "tracer/probes/repeats.h"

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
		if (!probe_is_plain_access(probe)) {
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
