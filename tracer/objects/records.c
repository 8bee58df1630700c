#include "tracer/objects/records.h"

#include "tracer/containers/lists.h"
#include "tracer/loops/handlers.h"
#include "tracer/loops/loop_reader.h"
#include "tracer/objects/access_plan.h"
#include "tracer/objects/cycle.h"
#include "tracer/objects/heap.h"
#include "tracer/objects/nest.h"
#include "tracer/process/io_ranges.h"

#define WORDS_OF(type) (sizeof(type) / sizeof(uint64_t))

enum { LINE_WORDS = 8 };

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

static void read_other_probe(struct traced_thread *thread, struct probe *probe, const uint64_t *words)
{
	thread->process->layout += probe->kind > PROBE_REPEAT;
	switch ((enum probe_kind)probe->kind) {
	case PROBE_ACCESS:
	case PROBE_OTHER_ACCESS:
	case PROBE_STRETCH:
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
		heap_wrapper_entered(thread, *words);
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

static inline void read_probes(struct traced_thread *thread, struct emitter *emitter, struct block *block,
                               size_t count, const uint64_t *record)
{
	if (thread->tracker)
		loops_read_record(thread, block, count, record);
	if (!block->concerns_objects)
		return;
	for (struct probe *probe = block->probes; probe < block->probes + count; probe++)
		if (probe->kind == PROBE_ACCESS)
			probe_access(thread, emitter, probe, record[probe->word] + probe->addend);
		else if (probe->kind < PROBE_OTHER_ACCESS)
			read_other_probe(thread, probe, record + probe->word);
}

static bool read_library_call(struct traced_thread *thread, const struct library_call_record *call)
{
	const struct library_function *function = library_function_numbered(call->function);
	if (!function)
		return false;
	if (thread->tracker)
		loops_read_library_call(thread, call);
	thread->process->layout +=
		function->scans & SCANS_ALLOCATES || function->effect == EFFECT_THREAD_LOCAL;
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
	uint64_t whole[RECORD_MAX_WORDS + 1] = { 0 };
	memcpy(whole, record, block->words * sizeof(*record));
	whole[0] = block->id;
	read_probes(thread, &thread->process->trace->emitter, block, finished, whole);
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
		thread->process->layout++;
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

/** Returns where it stopped, or NULL if the record makes no sense. */
static inline const uint64_t *read_block(struct traced_thread *thread, struct emitter *emitter,
                                         struct block *block, const uint64_t *record,
                                         const uint64_t *next_look, const uint64_t *end)
{
	if (block->history.planned_layout == thread->process->layout) {
		const uint64_t *next = access_plans_follow(thread, record, ph_min(next_look, end));
		if (next != record)
			return next;
	}
	size_t words = *record & BLOCK_WORDS_MASK;
	if (block->summary) {
		const uint64_t *next = records_read_nest(thread, block, record, end);
		if (next)
			return next;
		__builtin_prefetch(record + RECORD_PREFETCH_WORDS + LINE_WORDS);
		if (!(words = records_read_summary(thread, block, record)))
			return NULL;
	} else if (begins_loop(block, record, end) && thread_takes_shortcut(thread, SHORTCUT_RUNS)) {
		return records_read_loop(thread, block, record, end);
	} else {
		read_probes(thread, emitter, block, block->probe_count, record);
	}
	access_plan_consider(thread, block, record);
	return record + words;
}

const uint64_t *records_read(struct traced_thread *thread, const uint64_t *record, const uint64_t *end,
                             uint64_t until)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	const block_table blocks = thread->process->blocks;
	const uint64_t *first = record, *next_look = record + thread->cycle_wait;
	emit_thread(emitter, thread->number);
	thread->process->layout++;
	while (record < end) {
		uint64_t header = *record;
		__builtin_prefetch(record + RECORD_PREFETCH_WORDS);
		struct block *block = block_table_find(&blocks, header);
		if (ph_unlikely(!block)) {
			size_t words = read_special(thread, record);
			if (!words)
				return NULL;
			record += words;
			if (header == RECORD_STAMP && thread->clock > until)
				break;
			continue;
		}
		if (ph_unlikely(record >= next_look)) {
			const uint64_t *after = block->may_repeat && !block->summary
			                                ? NULL
			                                : records_read_cycle(thread, record, end);
			next_look = (after ?: record + 1) + thread->cycle_gap;
			if (after) {
				record = after;
				continue;
			}
		}
		uint64_t next = record[header & BLOCK_WORDS_MASK] >> BLOCK_INDEX_SHIFT;
		if (next && next < blocks.count) {
			__builtin_prefetch(blocks.items[next]);
			__builtin_prefetch((char *)blocks.items[next] + 2 * LINE_WORDS * sizeof(*record));
		}
		if (!(record = read_block(thread, emitter, block, record, next_look, end)))
			return NULL;
	}
	thread->cycle_wait = next_look > record ? next_look - record : 0;
	if (thread->process->trace->listener_ops)
		thread->process->trace->listener_ops->read(thread, first, record);
	return record;
}
