// A summary, or consecutive records of one block, are a loop. Where each site stays in one object they become
// a single event, with a stride for each site that has one.
#include "tracer/loops/tasks.h"
#include "tracer/reader/placement.h"
#include "tracer/reader/route.h"

enum {
	CHUNK_WORDS = 16,
	MAX_IRREGULAR = 256, // iterations, so that they stay in the first-level cache
};

static inline uint64_t bend(const uint64_t *word, size_t words)
{
	return word[0] - 2 * word[-(ptrdiff_t)words] + word[-2 * (ptrdiff_t)words];
}

PH_VECTORIZED static size_t count_regular(const uint64_t *first, size_t words, size_t limit)
{
	const uint64_t *word = first + 2 * words, *end = first + limit * words;
	for (; word + CHUNK_WORDS <= end; word += CHUNK_WORDS) {
		uint64_t bends = 0;
		for (size_t at = 0; at < CHUNK_WORDS; at++)
			bends |= bend(word + at, words);
		if (bends)
			break;
	}
	while (word < end && !bend(word, words))
		word++;
	return (uint32_t)(word - first) / (uint32_t)words;
}

static size_t count_repeats(const uint64_t *first, size_t words, size_t limit)
{
	size_t count = 1;
	while (count < limit && first[count * words] == first[0])
		count++;
	return count;
}

static inline void emit_run(struct traced_thread *thread, const struct repeats *repeats,
                            const struct placed_run *placed, uint64_t rows)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	struct event event;
	if (placed->count && rows)
		emit(emitter, EVENT_OF(event, EVENT_RUN, run, rows, placed->count, placed->columns));
	for (uint32_t counted = rows ? placed->counted : 0; counted; counted &= counted - 1) {
		const struct probe *probe = &repeats->block->probes[__builtin_ctz(counted)];
		emit_counted(emitter, probe->region->list, probe->site, rows);
	}
}

static void read_row(struct traced_thread *thread, const struct repeats *repeats, uint64_t iteration)
{
	for (size_t at = 0; at < repeats->probe_count; at++)
		if (repeats->block->probes[at].kind == PROBE_ACCESS)
			probe_access(thread, &thread->process->trace->emitter, &repeats->block->probes[at],
			             column_address(repeats, &repeats->columns[at], iteration));
}

/** Returns how many rows it has read. */
static inline uint64_t read_as_run(struct traced_thread *thread, const struct repeats *repeats)
{
	struct placed_run run;
	run.count = run.counted = 0;
	if (repeats_place(thread, repeats, &run)) {
		emit_run(thread, repeats, &run, repeats->count);
		return repeats->count;
	}
	if (!thread->process->chains)
		return 0;
	read_row(thread, repeats, 0);
	run.count = run.counted = 0;
	uint64_t rows = repeats_place_walk(thread, repeats, &run);
	emit_run(thread, repeats, &run, rows);
	return 1 + rows;
}

static inline bool is_worth_a_run(const struct traced_thread *thread, uint64_t count)
{
	return count > ROUTE_MOST_ROWS && thread_takes_shortcut(thread, SHORTCUT_RUNS);
}

size_t records_read_loop(struct traced_thread *thread, struct block *block, const uint64_t *record,
                         const uint64_t *end)
{
	size_t words = block->words, limit = (uint32_t)(end - record) / (uint32_t)words;
	size_t count = count_regular(record, words, limit);
	bool is_regular = count >= MIN_LOOP_ITERATIONS;
	if (!is_regular)
		count = count_repeats(record, words, ph_min(limit, MAX_IRREGULAR));
	struct repeats repeats;
	repeats_begin(&repeats, block, count, record);
	repeats_fill_from_records(&repeats, words, is_regular);
	if (thread->tracker)
		loops_read_repeats(thread, &repeats);
	size_t done = is_worth_a_run(thread, count) ? read_as_run(thread, &repeats) : 0;
	records_read_rows(thread, block, record + done * words, count - done);
	return count * words;
}

size_t records_read_summary(struct traced_thread *thread, struct block *block, const uint64_t *record)
{
	uint64_t count, more = summary_more_probes(record), done = 0;
	if (!summary_iterations(&thread->ring, block, record, &count))
		return 0;
	if (thread->tracker && !tasks_take_summary(thread, block, record, count)) {
		loops_read_summary(thread, block, record, count);
		agenda_note_visit(thread, block);
	}
	if (is_worth_a_run(thread, count)) {
		struct repeats repeats;
		repeats_begin(&repeats, block, count, record);
		repeats_fill_from_summary(&repeats, record + block->words, 0);
		done = read_as_run(thread, &repeats);
	}
	if (done < count || more)
		route_read_rows(thread, block, record, done, count, more);
	return block->words + (count + !!more) * block->summary->list_words;
}
