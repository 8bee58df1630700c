#include "tracer/objects/nest.h"

#include "tracer/loops/loop_reader.h"
#include "tracer/objects/records.h"

enum { LEAST_ROWS = 8, LONGEST_ROW = 128, LONGEST_WAIT = 1 << 12 };

/** Takes the pattern from the first row. */
static bool find_outer_blocks(struct nest *nest, const block_table *blocks, const uint64_t *record,
                              const uint64_t *end)
{
	for (nest->outer_count = nest->outer_words = 0; record < end && *record != nest->inner.block->id;) {
		struct block *block = block_table_find(blocks, *record);
		if (!block || block->summary || !block->only_accesses ||
		    nest->outer_count == NEST_OUTER_BLOCKS ||
		    nest->outer_words + block->words > NEST_OUTER_WORDS)
			return false;
		struct repeats *outer = &nest->outers[nest->outer_count++];
		repeats_begin(outer, block, 0, nest->outer_records + nest->outer_words);
		nest->outer_words += block->words;
		record += block->words;
	}
	return true;
}

static inline void copy_words(uint64_t *restrict into, const uint64_t *restrict from, size_t count)
{
	enum { CHUNK = 4 };
	for (size_t at = 0; at < count; at += CHUNK)
		memcpy(into + at, from + at, CHUNK * sizeof(*from));
}

/** Returns where the last whole row ends. */
static const uint64_t *gather_rows(struct nest *nest, const struct ring *ring, const uint64_t *record,
                                   const uint64_t *end)
{
	const struct block *block = nest->inner.block;
	size_t list_words = block->summary->list_words, rows = 0;
	uint64_t total = 0, count;
	for (; rows < NEST_ROWS - 1 && record < end && *record == block->id &&
	       summary_iterations(ring, block, record, &count) && count - 1 < LONGEST_ROW &&
	       (total + count + LONGEST_ROW) * list_words <= NEST_LIST_WORDS;
	     rows++, total += count) {
		const uint64_t *list = record + block->words, *outer = list + count * list_words,
			       *next = outer;
		size_t matched = 0;
		for (; matched < nest->outer_count && next < end && *next == nest->outers[matched].block->id;
		     matched++)
			next += *next & BLOCK_WORDS_MASK;
		if (matched < nest->outer_count)
			break;
		__builtin_prefetch(record + RECORD_PREFETCH_WORDS);
		__builtin_prefetch(outer + RECORD_PREFETCH_WORDS);
		__builtin_prefetch(record + (next - record) / 2 + RECORD_PREFETCH_WORDS);
		copy_words(nest->list + total * list_words, list, count * list_words);
		copy_words(nest->outer_records + rows * nest->outer_words, outer, nest->outer_words);
		nest->summaries[rows] = record;
		nest->lengths[rows] = count;
		record = next;
	}
	nest->rows = rows;
	nest->inner.count = total;
	return record;
}

/** False if the stride varies. */
static bool fill_strided_column(struct nest *nest, size_t index)
{
	const struct summary_column *planned = &nest->inner.block->summary->columns[index];
	uint64_t first = word_sum_value(&planned->first, nest->summaries[0]);
	uint64_t stride = word_sum_value(&planned->stride, nest->summaries[0]);
	uint64_t *shifts = nest->shift_values[index], straight = first, any_shift = 0;
	for (size_t row = 0; row < nest->rows; straight += nest->lengths[row++] * stride) {
		any_shift |= shifts[row] = word_sum_value(&planned->first, nest->summaries[row]) - straight;
		if (planned->stride.count && word_sum_value(&planned->stride, nest->summaries[row]) != stride)
			return false;
	}
	struct column *column = &nest->inner.columns[index];
	*column = strided_column(first, stride, any_shift ? 1 : nest->inner.count);
	nest->shifts[index] = any_shift ? shifts : NULL;
	for (size_t row = 0; any_shift && row < nest->rows; first += nest->lengths[row++] * stride) {
		struct column part = strided_column(first + shifts[row], stride, nest->lengths[row]);
		column->lowest = ph_min(column->lowest, part.lowest);
		column->highest = ph_max(column->highest, part.highest);
	}
	return true;
}

static bool fill_columns(struct nest *nest)
{
	struct repeats *inner = &nest->inner;
	inner->list_step = inner->block->summary->list_words;
	for (size_t at = 0; at < inner->probe_count; at++) {
		const struct probe *probe = &inner->block->probes[at];
		nest->shifts[at] = NULL;
		if (inner->block->summary->columns[at].is_listed)
			inner->columns[at] = listed_column(nest->list + probe->word - 1, inner->list_step,
			                                   inner->count, probe->addend);
		else if (probe_is_plain_access(probe) && !fill_strided_column(nest, at))
			return false;
	}
	for (struct repeats *outer = nest->outers; outer < nest->outers + nest->outer_count; outer++) {
		outer->count = nest->rows;
		repeats_fill_from_records(outer, nest->outer_words, false);
	}
	return true;
}

static bool read_nest(struct traced_thread *thread, const struct nest *nest)
{
	struct placed_run inner = { .count = 0 }, outer = { .count = 0 };
	const uint64_t *shifts[RUN_MAX_COLUMNS];
	if (!repeats_place(thread, &nest->inner, &inner))
		return false;
	for (size_t at = 0; at < nest->outer_count; at++)
		if (!repeats_place(thread, &nest->outers[at], &outer))
			return false;
	for (size_t at = 0; at < inner.count; at++)
		shifts[at] = nest->shifts[inner.probes[at]];
	if (thread->tracker)
		loops_read_nest(thread, nest);
	struct event_nest event = { { nest->inner.count, inner.count, inner.columns },
		                    { nest->rows, outer.count, outer.columns },
		                    nest->lengths,
		                    shifts };
	if (inner.count || outer.count)
		emit(&thread->process->trace->emitter, &(struct event){ EVENT_NEST, .nest = event });
	return true;
}

const uint64_t *records_try_nest(struct traced_thread *thread, struct block *block, const uint64_t *record,
                                 const uint64_t *end)
{
	struct trace *trace = thread->process->trace;
	struct nest *nest = trace->nest = trace->nest ?: ph_new(struct nest);
	uint64_t count;
	repeats_begin(&nest->inner, block, 0, record);
	if (thread_takes_shortcut(thread, SHORTCUT_NESTS) &&
	    summary_iterations(&thread->ring, block, record, &count) && count <= LONGEST_ROW &&
	    find_outer_blocks(nest, &thread->process->blocks,
	                      record + block->words + count * block->summary->list_words, end)) {
		record = gather_rows(nest, &thread->ring, record, end);
		if (nest->rows >= LEAST_ROWS && fill_columns(nest) && read_nest(thread, nest)) {
			block->history.nest_patience = 0;
			return record;
		}
	}
	block->history.nest_wait = block->history.nest_patience;
	block->history.nest_patience = ph_min(2 * block->history.nest_patience + 1, LONGEST_WAIT);
	return NULL;
}
