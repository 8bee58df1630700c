// tracer/probes/repeats.h: the iterations of a block that has only plain accesses, a column for each probe.
// They come from a summary, or from records in a row.
#pragma once

#include "tracer/probes/summary.h"
#include "tracer/ring.h"

#define MAX_SUMMED_UP (UINT64_C(1) << 44)
#define MAX_REACH (UINT64_C(1) << 47)

struct column {
	uint64_t first; // an address; with `listed`, what to add to each of those
	int64_t stride;
	const uint64_t *listed;  // or NULL
	ph_addr lowest, highest; // addresses
};

struct repeats {
	struct block *block;
	uint64_t count;
	size_t probe_count;     // the first so many have columns
	size_t list_step;       // words from one listed address to the next
	const uint64_t *record; // for the probes that are no accesses
	size_t record_step;
	bool is_whole;      // its loop ran from its start to its end
	bool has_last_part; // and then began one more iteration
	struct column columns[BLOCK_MAX_PROBES];
};

/** `words` lie from one address to the next. */
struct column listed_column(const uint64_t *listed, size_t words, size_t count, uint64_t addend);
/** `is_regular` if all the records move as the first two do. */
void repeats_fill_from_records(struct repeats *repeats, size_t words, bool is_regular);
/** `list` is the part of it from iteration `from` on. */
void repeats_fill_from_summary(struct repeats *repeats, const uint64_t *list, uint64_t from);
/** Leaves the columns as they are, since most are never used. */
static inline void repeats_begin(struct repeats *repeats, struct block *block, uint64_t count,
                                 const uint64_t *record)
{
	repeats->block = block;
	repeats->count = count;
	repeats->probe_count = block->probe_count;
	repeats->record = record;
	repeats->record_step = 0;
	repeats->is_whole = repeats->has_last_part = false;
}

static inline ph_addr column_address(const struct repeats *repeats, const struct column *column,
                                     uint64_t iteration)
{
	return column->first +
	       (column->listed ? column->listed[iteration * repeats->list_step] : iteration * column->stride);
}

static inline bool repeats_are_all_taken(const struct repeats *repeats, uint32_t taken)
{
	for (size_t at = 0; at < repeats->probe_count; at++)
		if (repeats->block->probes[at].is_shadowed && !(taken >> at & 1))
			return false;
	return true;
}

/** One that wraps round reaches everywhere. */
static inline struct column strided_column(uint64_t first, uint64_t stride, uint64_t count)
{
	int64_t reach;
	if (__builtin_mul_overflow((int64_t)stride, (int64_t)count - 1, &reach) ||
	    reach + MAX_REACH > 2 * MAX_REACH)
		return (struct column){ first, (int64_t)stride, NULL, 0, UINT64_MAX };
	return (struct column){ first, (int64_t)stride, NULL, ph_min(first, first + reach),
		                ph_max(first, first + reach) };
}

/** The whole iterations of a summary. False if it makes no sense. */
static inline bool summary_iterations(const struct ring *ring, const struct block *block,
                                      const uint64_t *record, uint64_t *ret)
{
	size_t list_words = block->summary->list_words;
	*ret = record[SUMMARY_COUNT_WORD];
	if (!list_words)
		return *ret <= MAX_SUMMED_UP;
	uint64_t bytes = *ret - ring_cursor_of(ring, record + block->words);
	*ret = list_words == 1 ? bytes / sizeof(*record)
	                       : (uint32_t)(bytes / sizeof(*record)) / (uint32_t)list_words;
	return bytes <= SEGMENT_BYTES &&
	       ring_cursor_of(ring, record) % SEGMENT_BYTES + bytes <= SEGMENT_BYTES + RECORD_MAX_BYTES;
}

/** The same, or 0. */
static inline uint64_t summary_whole_rows(const struct ring *ring, const struct block *block,
                                          const uint64_t *record)
{
	uint64_t rows;
	return summary_iterations(ring, block, record, &rows) ? rows : 0;
}
