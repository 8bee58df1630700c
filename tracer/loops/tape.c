// On the tape, a summary's count is its rows, and a stamp holds the caller of the records that follow.
#include "tracer/loops/tape.h"

#include "tracer/loops/loop_reader.h"
#include "tracer/process/io_ranges.h"

enum { MOST_WORDS = (256 << 20) / sizeof(uint64_t) };

#define CUT ((uint64_t)1 << RECORD_PARTIAL_SHIFT) // in the header of a summary that ends after a whole row

void tape_begin(struct tape *tape, uint64_t tally)
{
	tape->words.count = 0;
	tape->first_tally = tally;
	tape->caller = NULL;
	tape->is_cut = false;
}

void tape_rewind(struct tape *tape, uint64_t tally)
{
	tape->at = tape->rows = 0;
	tape->is_cut = false;
	tape->tally_shift = tally - tape->first_tally;
}

void tape_free(struct tape *tape)
{
	vec_free(&tape->words);
}

static void append_words(struct tape *tape, const uint64_t *words, size_t count)
{
	vec_reserve(&tape->words, tape->words.count + count);
	memcpy(tape->words.items + tape->words.count, words, count * sizeof(*words));
	tape->words.count += count;
}

static inline size_t list_words_of(const struct block *block, uint64_t header, uint64_t rows)
{
	return (rows + ((uint16_t)(header >> RECORD_PARTIAL_SHIFT) > 1)) * block->summary->list_words;
}

/** Returns its length in words. */
static size_t append_summary(struct tape *tape, const struct ring *ring, const struct block *block,
                             const uint64_t *record)
{
	uint64_t rows;
	summary_iterations(ring, block, record, &rows);
	if (!tape->is_cut) {
		tape->at = tape->words.count;
		tape->rows = 0;
		append_words(tape, record, block->words);
	}
	size_t list_words = list_words_of(block, *record, rows);
	append_words(tape, record + block->words, list_words);
	tape->words.items[tape->at] = *record;
	tape->words.items[tape->at + SUMMARY_COUNT_WORD] = tape->rows += rows;
	tape->is_cut = *record == (CUT | block->id);
	return block->words + list_words;
}

/** Returns its length in words, or 0. */
static size_t append_record(struct tape *tape, const struct traced_thread *thread, const uint64_t *record)
{
	const struct block *block = block_table_find(&thread->process->blocks, (uint32_t)*record);
	if ((tape->is_cut && (uint32_t)*record != (uint32_t)tape->words.items[tape->at]) ||
	    (block && block->has_call_marks))
		return 0;
	if (block && block->summary)
		return append_summary(tape, &thread->ring, block, record);
	size_t words = block && *record == block->id    ? block->words
	               : *record == RECORD_LIBRARY_CALL ? WORDS_OF(struct library_call_record)
	               : *record == RECORD_SYSTEM_CALL  ? WORDS_OF(struct system_call_record)
	                                                : 0;
	append_words(tape, record, words);
	return words;
}

bool tape_append(struct tape *tape, const struct traced_thread *thread, const uint64_t *record,
                 const uint64_t *end, const struct code_point *caller)
{
	if (*record == RECORD_STAMP)
		return true;
	if (caller != tape->caller && !tape->is_cut)
		append_words(tape, (uint64_t[]){ RECORD_STAMP, (uintptr_t)(tape->caller = caller) }, 2);
	for (size_t words; record < end; record += words)
		if (!(words = append_record(tape, thread, record)))
			return false;
	return tape->words.count < MOST_WORDS;
}

/** From word `first` on. */
static bool is_same_to_tracker(const struct tape *tape, const struct block *block, const uint64_t *taped,
                               const uint64_t *record, size_t first)
{
	uint64_t differences = 0;
	for (size_t at = first; at < block->words; at++)
		differences |= (record[at] - taped[at] - (block->tally_words >> at & 1) * tape->tally_shift) *
		               !(block->value_words >> at & 1);
	return !differences;
}

/** Returns its length in words, or 0. */
static size_t match_summary(struct tape *tape, const struct ring *ring, const struct block *block,
                            const uint64_t *record)
{
	const uint64_t *taped = tape->words.items + tape->at;
	uint64_t rows, all_rows = taped[SUMMARY_COUNT_WORD];
	bool is_cut = *record == (CUT | block->id);
	if (!summary_iterations(ring, block, record, &rows) ||
	    (is_cut ? tape->rows + rows > all_rows : *record != *taped || tape->rows + rows != all_rows) ||
	    (!tape->is_cut && !is_same_to_tracker(tape, block, taped, record, SUMMARY_COUNT_WORD + 1)))
		return 0;
	size_t row_words = block->summary->list_words, list_words = list_words_of(block, *record, rows);
	if (list_words && memcmp(record + block->words, taped + block->words + tape->rows * row_words,
	                         list_words * sizeof(*record)) != 0)
		return 0;
	tape->is_cut = is_cut;
	tape->rows = is_cut ? tape->rows + rows : 0;
	tape->at += is_cut ? 0 : block->words + list_words_of(block, *taped, all_rows);
	return block->words + list_words;
}

/** Registers that the function does not use may differ. */
static bool are_same_calls(const struct library_call_record *a, const struct library_call_record *b)
{
	struct library_access accesses[2][LIBRARY_MAX_ACCESSES];
	struct span blocks[2] = { { 0 } };
	if (a->function != b->function ||
	    library_call_block(a, &blocks[0]) != library_call_block(b, &blocks[1]) ||
	    memcmp(&blocks[0], &blocks[1], sizeof(*blocks)) != 0 ||
	    (library_function_numbered(a->function)->releases && a->args[0] != b->args[0]))
		return false;
	size_t count = library_call_accesses(a, accesses[0]);
	bool are_same = count == library_call_accesses(b, accesses[1]);
	for (size_t at = 0; are_same && at < count; at++)
		are_same = accesses[0][at].address == accesses[1][at].address &&
		           accesses[0][at].size == accesses[1][at].size;
	return are_same;
}

/** The same for any record whose header has the same lower half as the tape's. */
static size_t match_record(struct tape *tape, const struct traced_thread *thread, const uint64_t *record)
{
	const uint64_t *taped = tape->words.items + tape->at;
	const struct block *block = block_table_find(&thread->process->blocks, (uint32_t)*record);
	if (block && block->summary)
		return match_summary(tape, &thread->ring, block, record);
	size_t words = block                           ? block->words
	               : *taped == RECORD_LIBRARY_CALL ? WORDS_OF(struct library_call_record)
	                                               : WORDS_OF(struct system_call_record);
	bool is_same =
		*record == *taped &&
		(block                           ? is_same_to_tracker(tape, block, taped, record, 1)
	         : *taped == RECORD_LIBRARY_CALL ? are_same_calls((const void *)taped, (const void *)record)
	                                         : memcmp(taped, record, words * sizeof(*record)) == 0);
	tape->at += is_same * words;
	return is_same * words;
}

const uint64_t *tape_match(struct tape *tape, const struct traced_thread *thread, const uint64_t *record,
                           const uint64_t *end)
{
	const struct leg *legs = thread->process->blocks.legs.items;
	const uint64_t *taped = tape->words.items + tape->at,
		       *tape_end = tape->words.items + tape->words.count;
	while (record < end && taped < tape_end) {
		uint64_t header = *taped;
		size_t words = header & BLOCK_WORDS_MASK;
		__builtin_prefetch(record + RECORD_PREFETCH_WORDS);
		__builtin_prefetch(taped + RECORD_PREFETCH_WORDS);
		if (header == RECORD_STAMP) {
			taped += 2;
			continue;
		}
		if ((uint32_t)*record != (uint32_t)header)
			break;
		uint64_t differences = legs[(uint32_t)header >> BLOCK_INDEX_SHIFT].header ^ *record;
		for (size_t at = 1; at < words && !differences; at++)
			differences = record[at] ^ taped[at];
		if (differences) {
			tape->at = taped - tape->words.items;
			if (!(words = match_record(tape, thread, record)))
				break;
		}
		taped = differences ? tape->words.items + tape->at : taped + words;
		record += words;
	}
	tape->at = taped - tape->words.items;
	return record;
}

static void shift_tallies(const struct block *block, uint64_t *record, uint64_t shift)
{
	for (uint32_t tallies = block->tally_words; tallies; tallies &= tallies - 1)
		record[__builtin_ctz(tallies)] += shift;
}

/** Returns its length in words. */
static size_t replay_record(const struct tape *tape, struct traced_thread *thread, uint64_t *taped)
{
	if (*taped == RECORD_STAMP) {
		memcpy(&thread->caller, &taped[1], sizeof(taped[1]));
		return 2;
	}
	if (*taped == RECORD_LIBRARY_CALL) {
		loops_read_library_call(thread, (const struct library_call_record *)taped);
		return WORDS_OF(struct library_call_record);
	}
	if (*taped == RECORD_SYSTEM_CALL) {
		const struct system_call_record *call = (const struct system_call_record *)taped;
		loops_read_transfer(thread, system_call_name(call->call), call->direction,
		                    (struct span){ call->address, call->size });
		return WORDS_OF(*call);
	}
	struct block *block = block_table_find(&thread->process->blocks, (uint32_t)*taped);
	shift_tallies(block, taped, tape->tally_shift);
	if (block->summary)
		loops_read_summary(thread, block, taped, taped[SUMMARY_COUNT_WORD]);
	else
		loops_read_record(thread, block, taped);
	shift_tallies(block, taped, -tape->tally_shift);
	return block->words + (block->summary ? list_words_of(block, *taped, taped[SUMMARY_COUNT_WORD]) : 0);
}

void tape_replay(struct tape *tape, struct traced_thread *thread)
{
	struct code_point *caller = thread->caller;
	uint64_t *taped = tape->words.items, *end = taped + tape->at;
	thread->caller = NULL;
	while (taped < end)
		taped += replay_record(tape, thread, taped);
	if (tape->is_cut) {
		uint64_t header = taped[0], rows = taped[SUMMARY_COUNT_WORD];
		taped[0] = CUT | (uint32_t)taped[0];
		taped[SUMMARY_COUNT_WORD] = tape->rows;
		replay_record(tape, thread, taped);
		taped[0] = header;
		taped[SUMMARY_COUNT_WORD] = rows;
	}
	thread->caller = caller;
}
