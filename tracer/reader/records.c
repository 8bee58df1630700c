#include "tracer/reader/records.h"

#include "tracer/containers/lists.h"
#include "tracer/heap/heap.h"
#include "tracer/loops/handlers.h"
#include "tracer/loops/queue.h"
#include "tracer/objects/stack.h"
#include "tracer/process/io_ranges.h"
#include "tracer/reader/route.h"

enum { LINE_WORDS = 8, WORDS_BETWEEN_LOOKS = 128 /* at the emitter's room */ };

_Static_assert(WORDS_BETWEEN_LOOKS *BLOCK_MAX_PROBES < EMITTER_SLACK,
               "accesses are written past the batch's end");

static void read_variable(struct traced_thread *thread, const struct probe *probe, const uint64_t *words)
{
	struct probe_values values;
	uint64_t pointer;
	variable_probe_values(probe->variable, probe->addend, words, &values);
	if (!probe->variable->pointer)
		stack_place_variable(thread, probe->variable->plan, probe->variable->variable, &values.frame);
	else if (selected_pointer_value(probe->variable->pointer, &values.frame, &pointer))
		selected_pointer_bind(thread->process, probe->variable->pointer, pointer);
}

static void read_probe(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	switch ((enum probe_kind)probe->kind) {
	case PROBE_OTHER_ACCESS:
	case PROBE_BASIC_BLOCK:
	case PROBE_MARK:
	case PROBE_EXIT:
	case PROBE_NOTICE:
	case PROBE_CALL_MARK:
	case PROBE_SYSTEM_CALL:
	case PROBE_FRAGMENT:
	case PROBE_LOOP_MARKER:
	case PROBE_RETURN:
	case PROBE_OUTSIDE:
		break;
	case PROBE_ACCESS:
		probe_access(thread, &thread->process->trace->emitter, probe, *words + probe->addend);
		break;
	case PROBE_THREAD_ACCESS:
		probe_access(thread, &thread->process->trace->emitter, probe,
		             *words + probe->addend + thread->fs_base);
		break;
	case PROBE_SHAPED:
		probe_access_shaped(thread, probe, words);
		break;
	case PROBE_REPEAT:
		probe_access_repeated(thread, probe, words);
		break;
	case PROBE_CALL:
	case PROBE_TAIL_CALL:
		stack_call(thread, probe, *words);
		break;
	case PROBE_RETURNED:
		stack_returned(thread, *words);
		break;
	case PROBE_FRAME_ENTER:
		stack_frame_entered(thread, probe->plan, *words + sizeof(uint64_t));
		break;
	case PROBE_FRAME_EXIT:
		stack_frame_left(thread, *words + sizeof(uint64_t));
		break;
	case PROBE_STACK_JUMP:
		stack_unwound(thread, *words);
		break;
	case PROBE_VARIABLE:
		read_variable(thread, probe, words);
		break;
	case PROBE_WRAPPER:
		heap_wrapper_entered(thread, *words, probe->addend);
		break;
	case PROBE_RELEASE:
		heap_release(thread, *words, probe->addend);
		break;
	case PROBE_CARVING: // an int leaves the rest of its register undefined
		arena_call_begun(thread, probe->point,
		                 (uint64_t)(uint32_t)words[0] * (probe->size > 1 ? (uint32_t)words[1] : 1));
		break;
	case PROBE_CARVED:
		arena_call_returned(thread, probe->point, *words);
		break;
	case PROBE_SPLICE:
		thread->splice = (struct splice){ words[0], words[1], words[2] };
		break;
	case PROBE_STORE:
		for (size_t at = 0; at * sizeof(*words) < probe->size; at++)
			lists_value_stored(thread, probe, words[0] + at * sizeof(*words), words[1 + at]);
	}
}

static void read_call(struct traced_thread *thread, struct leg *leg, ph_addr sp)
{
	const struct probe *probe = leg_probes(&thread->process->blocks, leg);
	stack_call(thread, probe, sp);
	stack_learn_call(leg, probe);
}

static inline bool may_end_regions(enum probe_kind kind)
{
	return kind >= PROBE_CALL && kind != PROBE_STORE;
}

__attribute__((always_inline)) static inline void
read_legs(struct traced_thread *thread, struct staging *staging, struct leg *leg, const uint64_t *record)
{
	do {
		if (ph_likely(leg->kind == PROBE_ACCESS)) {
			leg_read_accesses(thread, staging, leg, record);
		} else if (leg->kind != PROBE_OTHER_ACCESS &&
		           !(leg->kind == PROBE_RETURNED && stack_try_returning(thread, record[leg->word])) &&
		           !(leg->kind == PROBE_CALL && stack_try_calling(thread, leg, record[leg->word]))) {
			staging_pause(staging);
			if (thread->tracker && may_end_regions(leg->kind))
				queue_settle(thread->tracker);
			if (leg->kind == PROBE_CALL)
				read_call(thread, leg, record[leg->word]);
			else
				read_probe(thread, leg->probe, record + leg->word);
			staging_resume(staging);
		}
	} while (!leg++->is_last);
}

void records_read_rows(struct traced_thread *thread, struct block *block, const uint64_t *record,
                       size_t count)
{
	struct staging staging = staging_of(thread);
	struct leg *leg = block_legs(block, &thread->process->blocks);
	for (; count; count--, record += block->words) {
		read_legs(thread, &staging, leg, record);
		staging_make_room(&staging, leg);
	}
	staging_pause(&staging);
}

static bool read_library_call(struct traced_thread *thread, const struct library_call_record *call)
{
	const struct library_function *function = library_function_numbered(call->function);
	if (!function)
		return false;
	if (thread->tracker)
		loops_read_library_call(thread, call);
	if (function->scans & SCANS_ALLOCATES) {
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
	if (thread->tracker)
		queue_settle(thread->tracker);
	uint64_t whole[RECORD_MAX_WORDS + 1] = { 0 };
	memcpy(whole, record, block->words * sizeof(*record));
	whole[0] = block->id;
	if (thread->tracker)
		loops_read_probes(thread, block, finished, whole);
	for (struct probe *probe = block->probes; probe < block->probes + finished; probe++)
		read_probe(thread, probe, whole + probe->word);
	return block->words;
}

/** Returns its length in words, or 0 if it makes no sense. */
static size_t read_special(struct traced_thread *thread, const uint64_t *record)
{
	if (thread->tracker && !(record[0] >> RECORD_PARTIAL_SHIFT))
		queue_settle(thread->tracker);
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

/** False if the tracker has done more than queue it. */
__attribute__((always_inline)) static inline bool track_record(struct traced_thread *thread,
                                                               struct tracker *tracker,
                                                               struct staging *staging, const struct leg *leg,
                                                               const uint64_t *record)
{
	const block_table *blocks = &thread->process->blocks;
	if (ph_unlikely(!tracker->depth) && queue_is_empty(&tracker->queue) &&
	    loops_pass_over_record(thread, blocks->items[leg - blocks->legs.items], record))
		return true;
	bool is_queued = agenda_suits(leg->agenda, thread);
	if (ph_likely(is_queued && !queue_record(thread, tracker, leg->agenda, record)))
		return true;
	staging_pause(staging);
	if (is_queued)
		queue_run(tracker);
	else
		queue_read_record(thread, blocks->items[leg - blocks->legs.items], record);
	staging_resume(staging);
	return false;
}

/** Reads records for as long as each is of one run of a block. Returns where it stopped. */
__attribute__((always_inline)) static inline const uint64_t *read_plain_records(struct traced_thread *thread,
                                                                                const uint64_t *record,
                                                                                const uint64_t *end,
                                                                                bool finds_loops)
{
	const block_table *blocks = &thread->process->blocks;
	struct leg *legs = blocks->legs.items;
	size_t leg_count = blocks->count;
	struct tracker *tracker = thread->tracker;
	bool takes_one = finds_loops && period_takes_each_record(&tracker->period);
	struct staging staging = staging_of(thread);
	struct leg *leg = &legs[*record >> BLOCK_INDEX_SHIFT];
	for (const uint64_t *look = ph_min(end, record + WORDS_BETWEEN_LOOKS);;) {
		if (ph_unlikely(record >= look)) {
			if (record >= end)
				break;
			staging_make_room(&staging, leg);
			look = ph_min(end, record + WORDS_BETWEEN_LOOKS);
		}
		uint64_t header = *record, index = header >> BLOCK_INDEX_SHIFT;
		__builtin_prefetch(record + RECORD_PREFETCH_WORDS);
		if (ph_unlikely(index - 1 >= leg_count - 1))
			break;
		leg = &legs[index];
		if (ph_unlikely(leg->header != header)) {
			const struct block *block = block_table_find(blocks, header);
			if (!block || block->summary || begins_loop(block, record, end))
				break;
		}
		if (finds_loops && ph_unlikely(!track_record(thread, tracker, &staging, leg, record)))
			takes_one = thread->tracker != tracker || period_takes_each_record(&tracker->period);
		read_legs(thread, &staging, leg, record);
		record += header & BLOCK_WORDS_MASK;
		if (finds_loops && ph_unlikely(takes_one))
			break;
	}
	staging_make_room(&staging, leg);
	staging_pause(&staging);
	return record;
}

static const uint64_t *read_untracked(struct traced_thread *thread, const uint64_t *record,
                                      const uint64_t *end)
{
	return read_plain_records(thread, record, end, false);
}

__attribute__((noinline)) static const uint64_t *read_tracked(struct traced_thread *thread,
                                                              const uint64_t *record, const uint64_t *end)
{
	return read_plain_records(thread, record, end, true);
}

/** Reads some plain records, or else one of another kind. Returns where it stopped, or NULL. */
__attribute__((always_inline)) static inline const uint64_t *
read_some(struct traced_thread *thread, const uint64_t *record, const uint64_t *end)
{
	struct block *block = block_table_find(&thread->process->blocks, *record);
	if (block && !block->summary && !begins_loop(block, record, end))
		return thread->tracker ? read_tracked(thread, record, end)
		                       : read_untracked(thread, record, end);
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
	if (ph_unlikely(period->stage >= PERIOD_CHECKING)) {
		queue_settle(tracker);
		period_note_matched(tracker);
	}
	return next;
}

const uint64_t *records_read(struct traced_thread *thread, const uint64_t *record, const uint64_t *end,
                             uint64_t until)
{
	if (thread->process->trace->only_listens)
		return thread->process->trace->listener_ops->read(thread, record, end, until);
	const uint64_t *first = record;
	struct block *picked = record < end ? block_table_find(&thread->process->blocks, *record) : NULL;
	if (picked)
		routes_age(picked, &thread->process->blocks);
	emit_thread(&thread->process->trace->emitter, thread->number);
	for (bool is_late = false; record && record < end && !is_late;) {
		bool is_stamp = *record == RECORD_STAMP;
		record = thread->tracker ? read_with_tracker(thread, record, end)
		                         : read_some(thread, record, end);
		is_late = is_stamp && thread->clock > until;
	}
	if (thread->tracker)
		queue_settle(thread->tracker);
	if (!record)
		return NULL;
	sweeps_tidy(&thread->process->trace->emitter);
	pool_counts_tidy(&thread->process->trace->emitter);
	if (thread->process->trace->listener_ops)
		thread->process->trace->listener_ops->read(thread, first, record, UINT64_MAX);
	return record;
}
