// tracer/probes/summary.h: one record for all the iterations of a loop with one way round.
// It holds the block's id, a count, and the registers at the top from which the strided addresses follow. Any
// other addresses are listed after it, iteration by iteration; the count is then where that list ends.
// A summary that a signal or a full segment cut short is marked as a partial record, and its finished probes
// are those of one more iteration. So is one whose loop was left in mid-iteration, with SUMMARY_WAS_LEFT
// beside that.
#pragma once

#include "tracer/probes/probe.h"
#include "tracer/ring.h"

enum { SUMMARY_COUNT_WORD = 1, SUMMARY_MAX_TERMS = 4, SUMMARY_WAS_LEFT = 1 << 16 };

/** constant + the sum of factor * the record's word. */
struct word_sum {
	uint64_t constant;
	unsigned count;
	struct {
		uint64_t factor;
		unsigned word;
	} terms[SUMMARY_MAX_TERMS];
};

struct summary_column {
	bool is_listed; // at its probe's word less one, within an iteration's part of the list
	struct word_sum first, stride;
};

struct summary {
	unsigned list_words;             // for each iteration
	struct summary_column columns[]; // one for each probe
};

struct planned_insn {
	struct insn insn;
	uint8_t captures_end, probes_end; // in the record, up to and including its own
	uint32_t unrun_slot;              // as in struct cache_state, once it has run
};

/**
 * NULL, changing nothing, unless a summary would pay. Else `record` becomes the summary's head, and `list`
 * gets the captures of an iteration, which the instructions' `captures_end` then count.
 */
struct summary *summary_plan(struct decoder *decoder, struct planned_insn *insns, size_t count,
                             struct record_plan *record, struct record_plan *list);

static inline uint64_t word_sum_value(const struct word_sum *sum, const uint64_t *record)
{
	if (!sum->count)
		return sum->constant;
	// A term that is not there has the factor 0.
	uint64_t value = sum->constant + sum->terms[0].factor * record[sum->terms[0].word] +
	                 sum->terms[1].factor * record[sum->terms[1].word];
	for (unsigned at = 2; ph_unlikely(at < sum->count); at++)
		value += sum->terms[at].factor * record[sum->terms[at].word];
	return value;
}

/** For each row; 0 if it is no summary. */
static inline unsigned block_list_words(const struct block *block)
{
	return block->summary ? block->summary->list_words : 0;
}

/** How many probes of one more iteration had finished. */
static inline size_t summary_more_probes(const uint64_t *record)
{
	return ((uint16_t)(record[0] >> RECORD_PARTIAL_SHIFT) ?: 1) - 1;
}

/** Where a probe falls in each iteration, as in struct run_column. */
struct summary_cursor {
	uint64_t first, stride;
	const uint64_t *listed;
};

static inline struct summary_cursor summary_cursor_of(const struct block *block, size_t index,
                                                      const uint64_t *record)
{
	const struct summary_column *column = &block->summary->columns[index];
	if (column->is_listed)
		return (struct summary_cursor){ block->probes[index].addend, block->summary->list_words,
			                        record + block->words + block->probes[index].word - 1 };
	return (struct summary_cursor){ word_sum_value(&column->first, record),
		                        word_sum_value(&column->stride, record), NULL };
}

static inline ph_addr summary_cursor_at(const struct summary_cursor *cursor, uint64_t row)
{
	return cursor->first + (cursor->listed ? cursor->listed[row * cursor->stride] : row * cursor->stride);
}
