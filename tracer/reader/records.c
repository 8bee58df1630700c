#include "tracer/reader/records.h"

#include "tracer/containers/lists.h"
#include "tracer/heap/heap.h"
#include "tracer/loops/handlers.h"
#include "tracer/loops/tasks.h"
#include "tracer/process/io_ranges.h"
#include "tracer/reader/agenda_code.h"
#include "tracer/reader/piece.h"
#include "tracer/reader/route.h"

enum { LINE_WORDS = 8 };

static void read_probes(struct traced_thread *thread, struct probe *probe, const struct probe *end,
                        const uint64_t *record)
{
	for (; probe < end; probe++)
		if (probe_concerns_objects(probe))
			probe_readers[probe->kind](thread, probe, record + probe->word);
}

/** From that leg on, until one has a piece. Returns that, or NULL. */
static const struct piece *read_legs(struct traced_thread *thread, size_t index, const uint64_t *record)
{
	struct probe *probes = thread->process->blocks.items[index]->probes;
	struct leg *leg = &thread->process->blocks.legs.items[index];
	do {
		const struct route *route = leg_route(thread, leg, record);
		if (route && route->piece)
			return route->piece;
		read_probes(thread, probes + leg->first, probes + leg->end, record);
	} while (!leg++->is_last);
	return NULL;
}

/** Goes on for as long as there are pieces, and always to the end of a record. `piece` may be NULL. */
static const uint64_t *run_pieces(struct traced_thread *thread, const struct piece *piece,
                                  struct block *block, const uint64_t *record)
{
	while (piece) {
		struct stop stop = piece_run(thread, piece, record);
		record = stop.record;
		if (!stop.leg)
			return record;
		block = thread->process->blocks.items[stop.leg];
		if (block->summary) {
			uint64_t rows = summary_whole_rows(&thread->ring, block, record);
			route_read_rows(thread, block, record, 0, rows, 0);
			return record + block->words + rows * block->summary->list_words;
		}
		piece = read_legs(thread, stop.leg, record);
	}
	return record + block->words;
}

void records_read_rows(struct traced_thread *thread, struct block *block, const uint64_t *record,
                       size_t count)
{
	thread->read_end = NULL;
	for (; count; count--, record += block->words)
		run_pieces(thread, read_legs(thread, block_index(block), record), block, record);
}

static bool read_library_call(struct traced_thread *thread, const struct library_call_record *call)
{
	const struct library_function *function = library_function_numbered(call->function);
	if (!function)
		return false;
	if (thread->tracker)
		loops_read_library_call(thread, call);
	if (function->scans & SCANS_ALLOCATES) {
		// Under -loops, a block may name a dependence.
		if (thread->process->trace->survey ||
		    selection_may_want_heap(&thread->process->trace->program.selection))
			heap_allocator_returned(thread, call);
	} else if (function->effect == EFFECT_THREAD_LOCAL) {
		struct image *image = address_space_thread_image(&thread->process->space, call->args[0]);
		if (image)
			tls_place_block(thread, image, call->result - call->measured[1]);
		if (thread->tracker)
			thread_state_refresh(thread->tracker);
	}
	struct span to = { call->args[0], call->args[2] };
	if (function->effect == EFFECT_COPY && (growable_moved(thread, to, call->args[1], function->name) ||
	                                        front_shifted(thread, to, call->args[1], function->name)))
		return true;
	struct library_access accesses[LIBRARY_MAX_ACCESSES];
	for (size_t at = 0, count = library_call_accesses(call, accesses); at < count; at++)
		thread_access_via(thread, function->name, function->effect == EFFECT_COPY,
		                  accesses[at].direction,
		                  (struct span){ accesses[at].address, accesses[at].size });
	return true;
}

static bool read_system_call(struct traced_thread *thread, const struct system_call_record *call)
{
	const char *name = system_call_name(call->call);
	bool is_valid = name && call->direction >= DIRECTION_READ && call->direction <= DIRECTION_UPDATE;
	if (is_valid)
		thread_access_via(thread, name, false, call->direction,
		                  (struct span){ call->address, call->size });
	if (is_valid && thread->tracker)
		loops_read_transfer(thread, name, call->direction,
		                    (struct span){ call->address, call->size });
	return is_valid;
}

static size_t read_partial(struct traced_thread *thread, const uint64_t *record)
{
	struct block *block = block_table_find(&thread->process->blocks, (uint32_t)record[0]);
	uint32_t finished = (uint16_t)(record[0] >> RECORD_PARTIAL_SHIFT) - 1;
	if (!block || finished > block->probe_count)
		return 0;
	if (block->summary)
		return records_read_summary(thread, block, record);
	uint64_t whole[RECORD_MAX_WORDS + 1] = { 0 };
	memcpy(whole, record, block->words * sizeof(*record));
	whole[0] = block->id;
	if (thread->tracker)
		loops_read_probes(thread, block, finished, whole);
	read_probes(thread, block->probes, block->probes + finished, whole);
	return block->words;
}

/** Returns its length in words, or 0 if it makes no sense. */
static size_t read_special(struct traced_thread *thread, const uint64_t *record)
{
	switch (record[0]) {
	case RECORD_STAMP:
		thread->clock = ((const struct stamp_record *)record)->time;
		return WORDS_OF(struct stamp_record);
	case RECORD_LIBRARY_CALL: {
		struct library_call_record call = *(const struct library_call_record *)record;
		return read_library_call(thread, &call) ? WORDS_OF(call) : 0;
	}
	case RECORD_SYSTEM_CALL:
		return read_system_call(thread, (const struct system_call_record *)record)
		               ? WORDS_OF(struct system_call_record)
		               : 0;
	case RECORD_THREAD_POINTER:
		tls_set_thread_pointer(thread, ((const struct thread_pointer_record *)record)->fs_base);
		return WORDS_OF(struct thread_pointer_record);
	case RECORD_SIGNAL:
		if (thread->tracker)
			handler_begin(thread, (const struct signal_record *)record);
		return WORDS_OF(struct signal_record);
	default:
		return read_partial(thread, record);
	}
}

static inline bool begins_loop(const struct block *block, const uint64_t *record, const uint64_t *end)
{
	size_t words = block->words;
	if (!block->may_repeat || record + MIN_LOOP_ITERATIONS * words > end)
		return false;
	uint64_t differences = 0;
	for (size_t at = 1; at < MIN_LOOP_ITERATIONS; at++)
		differences |= record[at * words] ^ record[0];
	return !differences;
}

static const uint64_t *read_plain(struct traced_thread *thread, struct block *block, const uint64_t *record)
{
	struct tracker *tracker = thread->tracker;
	const struct piece *piece = tracker ? block_find_agenda_piece(thread, block, record) : NULL;
	if (tracker && !piece) {
		loops_read_record(thread, block, record);
		agenda_note_visit(thread, block);
		if (thread->tracker != tracker)
			thread->read_end = NULL;
	}
	return run_pieces(thread, piece ?: read_legs(thread, block_index(block), record), block, record);
}

/** NULL unless pieces can read the summary. */
static const struct piece *find_summary_piece(struct traced_thread *thread, struct block *block,
                                              const uint64_t *record)
{
	if (summary_whole_rows(&thread->ring, block, record) - 1 >=
	    (thread->tracker ? TASKS_MOST_ROWS : ROUTE_MOST_ROWS))
		return NULL;
	if (thread->tracker)
		return block_find_agenda_piece(thread, block, record);
	const struct route *route = leg_route(thread, block_legs(block, &thread->process->blocks), record);
	return route ? route->piece : NULL;
}

/** Reads some plain records, or else one of another kind. Returns where it stopped, or NULL. */
__attribute__((always_inline)) static inline const uint64_t *
read_some(struct traced_thread *thread, const uint64_t *record, const uint64_t *end)
{
	struct block *block = block_table_find(&thread->process->blocks, *record);
	thread->read_end = thread->tracker && period_takes_each_record(&thread->tracker->period) ? NULL : end;
	if (block && !block->summary && !begins_loop(block, record, end))
		return read_plain(thread, block, record);
	const struct piece *piece =
		block && block->summary ? find_summary_piece(thread, block, record) : NULL;
	if (piece)
		return run_pieces(thread, piece, block, record);
	__builtin_prefetch(record + RECORD_PREFETCH_WORDS);
	__builtin_prefetch(record + RECORD_PREFETCH_WORDS + LINE_WORDS);
	size_t words = !block           ? read_special(thread, record)
	               : block->summary ? records_read_summary(thread, block, record)
	                                : records_read_loop(thread, block, record, end);
	return words ? record + words : NULL;
}

/** The same under -loops. */
static const uint64_t *read_with_tracker(struct traced_thread *thread, const uint64_t *record,
                                         const uint64_t *end)
{
	struct tracker *tracker = thread->tracker;
	const struct period *period = &tracker->period;
	const uint64_t *matched =
		period->stage >= PERIOD_CHECKING ? period_match(tracker, record, end) : record;
	bool is_skipped = period->stage == PERIOD_SKIPPING;
	thread->tracker = is_skipped ? NULL : tracker;
	const uint64_t *next = record;
	do {
		const struct code_point *caller = thread->caller;
		record = next;
		next = read_some(thread, record, matched > record ? matched : end);
		if (next && ph_unlikely(period_takes_each_record(period)))
			period_note_read(tracker, record, next, caller);
	} while (next && next < matched);
	thread->tracker = is_skipped ? tracker : thread->tracker;
	if (ph_unlikely(period->stage >= PERIOD_CHECKING))
		period_note_matched(tracker);
	return next;
}

const uint64_t *records_read(struct traced_thread *thread, const uint64_t *record, const uint64_t *end,
                             uint64_t until)
{
	if (thread->process->trace->only_listens)
		return thread->process->trace->listener_ops->read(thread, record, end, until);
	const uint64_t *first = record;
	struct block *picked = record < end ? block_table_find(&thread->process->blocks, *record) : NULL;
	pieces_prepare(thread->process);
	if (picked)
		routes_age(thread->process, picked);
	emit_thread(&thread->process->trace->emitter, thread->number);
	for (bool is_late = false; record && record < end && !is_late;) {
		bool is_stamp = *record == RECORD_STAMP;
		record = thread->tracker ? read_with_tracker(thread, record, end)
		                         : read_some(thread, record, end);
		is_late = is_stamp && thread->clock > until;
	}
	if (!record)
		return NULL;
	sweeps_tidy(&thread->process->trace->emitter);
	pool_counts_tidy(&thread->process->trace->emitter);
	if (thread->process->trace->listener_ops)
		thread->process->trace->listener_ops->read(thread, first, record, UINT64_MAX);
	return record;
}
