#include "tracer/playback/reader.h"

#include <sys/syscall.h>

#include "tracer/playback/allocations.h"
#include "tracer/playback/functions.h"
#include "tracer/probes/fragment_probes.h"

#define WORDS_OF(type) (sizeof(type) / sizeof(uint64_t))

enum { WORD = sizeof(uint64_t), LONGEST_CHARACTER_SET = 256 };

static inline void touch(struct strand *strand, struct span span, enum direction direction)
{
	strand->accesses++;
	marks_add(&strand->marks, span.address, span.size, direction);
}

static void enter_call(struct strand *strand, uint32_t function, const uint64_t *words)
{
	const struct recorder *recorder = strand->recorder;
	if (!chunks_admit_call(strand, function, words[0], strand->cost + words[2 + INTEGER_ARGUMENTS]))
		return;
	strand_pop_frames(strand, words[0]);
	struct recorded_fragment *call = strand_next(strand, function);
	call->stack = words[0];
	strand_own_frames(strand, call->stack);
	call->return_address = words[1];
	call->argument_key = function_argument_key(&recorder->playback.functions.items[function], words + 2);
	if (call->stack < recorder->stack_floor && !recorder->is_threaded)
		strand_obstruct(strand, "runs on a stack of the program's own making");
}

/** The stack pointer is now `sp`. */
static void leave_frames(struct strand *strand, ph_addr sp, bool returns)
{
	chunks_leave_frames(strand, sp);
	if (strand_is_in_call(strand) && sp > strand->open->stack) {
		if (!returns || sp != strand->open->stack + WORD) {
			strand_obstruct(strand, "is left by an exception or a jump");
			strand->recorder->has_escapes = true;
		}
		strand_next(strand, BETWEEN_CALLS);
	}
	if (!strand_is_in_call(strand))
		strand_pop_frames(strand, sp);
}

/** These touch no memory but their recorded buffers, and answer alike in every run. */
static bool is_transparent(uint32_t number)
{
	return number == SYS_read || number == SYS_write || number == SYS_pread64 || number == SYS_pwrite64 ||
	       number == SYS_close || number == SYS_lseek || number == SYS_sched_yield;
}

static void read_system_call(struct strand *strand, uint32_t number)
{
	bool is_clock = number == SYS_clock_gettime || number == SYS_gettimeofday || number == SYS_time;
	if (strand_is_in_call(strand))
		strand_obstruct(strand, is_clock ? "reads a clock" : "does I/O or makes another system call");
	if (!is_transparent(number))
		strand_gather(strand);
	if (number == SYS_time || number == SYS_getpid) // what generators are seeded with
		strand_grow_wary(strand);
	if (number == SYS_clone || number == SYS_clone3) {
		strand_settle(strand);
		strand->recorder->is_threaded = true;
	}
}

static void read_outside_use(struct strand *strand, enum outside_use use)
{
	if (use == USE_OF_RANDOMNESS)
		playback_obstruct(&strand->recorder->playback,
		                  "the program takes random numbers from the processor");
	else if (strand_is_in_call(strand))
		strand_obstruct(strand, use == USE_OF_STREAM ? "does I/O" : "reads a clock");
	if (use == USE_OF_COUNTER)
		strand_gather(strand);
}

static void read_shaped(struct traced_thread *thread, const struct probe *probe, const uint64_t *words)
{
	struct span spans[OPERAND_MAX_SPANS];
	for (size_t at = 0, count = probe_shaped_spans(probe, words, thread->fs_base, spans); at < count;
	     at++)
		touch(thread->strand, spans[at], probe->direction);
}

static void read_other_probe(struct traced_thread *thread, const struct probe *probe, const uint64_t *words)
{
	struct strand *strand = thread->strand;
	switch ((enum probe_kind)probe->kind) {
	case PROBE_THREAD_ACCESS:
		touch(strand, (struct span){ *words + probe->addend + thread->fs_base, probe->size },
		      probe->direction);
		break;
	case PROBE_SHAPED:
		read_shaped(thread, probe, words);
		break;
	case PROBE_REPEAT:
		touch(strand, probe_repeated_span(probe, words), probe->direction);
		break;
	case PROBE_FRAGMENT:
		enter_call(strand, probe->addend, words);
		break;
	case PROBE_LOOP_MARKER:
		chunks_pass_marker(strand, (struct loop_marker *)probe->addend, words[0],
		                   strand->cost + words[1]);
		break;
	case PROBE_RETURN:
		leave_frames(strand, *words + WORD, true);
		break;
	case PROBE_STACK_JUMP:
		leave_frames(strand, *words, false);
		break;
	case PROBE_SYSTEM_CALL:
		read_system_call(strand, *words);
		break;
	case PROBE_OUTSIDE:
		read_outside_use(strand, probe->addend);
		break;
	default:
		break;
	}
}

/** A probe with a step is of a private slot. Above the chunk's own frames, that can only be the loop's. */
static inline void read_access(struct strand *strand, const struct probe *probe, ph_addr address)
{
	if (address >= strand->frames.begin && address + probe->size <= strand->frames.end)
		strand->lowest_frame = ph_min(strand->lowest_frame, address);
	else
		marks_add(probe->step && strand->loop ? &strand->slots : &strand->marks, address, probe->size,
		          probe->direction);
}

static inline void read_probes(struct traced_thread *thread, const struct block *block, size_t count,
                               const uint64_t *record)
{
	struct strand *strand = thread->strand;
	strand->accesses += block->access_count;
	for (const struct probe *probe = block->probes; probe < block->probes + count; probe++)
		if (probe_is_plain_access(probe))
			read_access(strand, probe, record[probe->word] + probe->addend);
		else if (probe->kind == PROBE_BASIC_BLOCK)
			strand->cost += probe->size;
		else
			read_other_probe(thread, probe, record + probe->word);
}

static bool takes_character_set(const char *name)
{
	return name[0] == 's' && (strstr(name, "spn") || strcmp(name, "strpbrk") == 0);
}

static void read_library_call(struct strand *strand, struct library_call_record call)
{
	const struct library_function *function = library_function_numbered(call.function);
	struct library_access accesses[LIBRARY_MAX_ACCESSES];
	if (!function)
		return;
	if (function->scans & SCANS_ALLOCATES || function->releases)
		strand_allocate(strand, function, &call);
	if (takes_character_set(function->name) && !recorder_is_constant(strand->recorder, call.args[1])) {
		if (strand_is_in_call(strand))
			strand_obstruct(strand,
			                "searches for a set of characters whose length is not recorded");
		touch(strand, (struct span){ call.args[1], LONGEST_CHARACTER_SET }, DIRECTION_READ);
	}
	for (size_t at = 0, count = library_call_accesses(&call, accesses); at < count; at++)
		touch(strand, (struct span){ accesses[at].address, accesses[at].size },
		      accesses[at].direction);
	if (strand_is_in_call(strand) && call.return_address == strand->open->return_address) // a tail call
		leave_frames(strand, strand->open->stack + WORD, true);
}

static size_t read_partial(struct traced_thread *thread, const uint64_t *record)
{
	const struct block *block = block_table_find(&thread->process->blocks, (uint32_t)record[0]);
	uint32_t finished = (record[0] >> RECORD_PARTIAL_SHIFT) - 1;
	if (!block || finished > block->probe_count)
		return 0;
	uint64_t whole[RECORD_MAX_WORDS + 1] = { 0 };
	memcpy(whole, record, block->words * sizeof(*record));
	whole[0] = block->id;
	read_probes(thread, block, finished, whole);
	return block->words;
}

/** Returns its length in words, or 0 if it makes no sense. */
static size_t read_special(struct traced_thread *thread, const uint64_t *record)
{
	const struct system_call_record *transfer = (const void *)record;
	switch (*record) {
	case RECORD_STAMP:
		thread->clock = ((const struct stamp_record *)record)->time;
		if (thread->strand->recorder->is_threaded)
			strand_settle(thread->strand);
		return WORDS_OF(struct stamp_record);
	case RECORD_LIBRARY_CALL:
		read_library_call(thread->strand, *(const struct library_call_record *)record);
		return WORDS_OF(struct library_call_record);
	case RECORD_SYSTEM_CALL:
		touch(thread->strand, (struct span){ transfer->address, transfer->size },
		      transfer->direction);
		return WORDS_OF(struct system_call_record);
	case RECORD_THREAD_POINTER:
		thread->fs_base = ((const struct thread_pointer_record *)record)->fs_base;
		return WORDS_OF(struct thread_pointer_record);
	default:
		return read_partial(thread, record);
	}
}

static const uint64_t *fragments_read(struct traced_thread *thread, const uint64_t *record,
                                      const uint64_t *end, uint64_t until)
{
	while (record < end) {
		const struct block *block = block_table_find(&thread->process->blocks, *record);
		__builtin_prefetch(record + RECORD_PREFETCH_WORDS);
		if (block) {
			read_probes(thread, block, block->probe_count, record);
			thread->process->trace->listened += block->access_count;
			record += *record & BLOCK_WORDS_MASK;
			continue;
		}
		size_t words = read_special(thread, record);
		if (!words || (*record == RECORD_STAMP && thread->clock > until))
			return words ? record + words : NULL;
		record += words;
	}
	return record;
}

static void begin_thread(void *recorder, struct traced_thread *thread)
{
	thread->strand = strand_create(recorder, &thread->process->space);
}

static void end_thread(struct traced_thread *thread)
{
	strand_destroy(thread->strand);
}

const struct listener_ops fragment_reader = { begin_thread, fragments_read, end_thread };
