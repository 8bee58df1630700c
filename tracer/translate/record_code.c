// The code that writes records: claiming room in the ring, storing captures, and committing.
#include "tracer/translate/translator.h"

void set_pc(struct translator *translator, ph_addr pc)
{
	struct writer *writer = translator->writer;
	writer->state = (struct cache_state){ .pc = pc, .spilled = writer->state.spilled };
	writer_mark(writer);
}

int choose_scratch(uint16_t taken, bool prefer_rcx)
{
	// Those least likely to carry a value round a loop come first, since a restore delays its next use.
	static const int8_t order[] = { GPR_R11, GPR_R10, GPR_R9,  GPR_R8,  GPR_RCX,
		                        GPR_R15, GPR_R14, GPR_R13, GPR_R12, GPR_RSI,
		                        GPR_RDI, GPR_RDX, GPR_RBP, GPR_RBX, GPR_RAX };
	if (prefer_rcx && !(taken >> GPR_RCX & 1))
		return GPR_RCX;
	for (size_t at = 0; at < ARRAY_LENGTH(order); at++)
		if (!(taken >> order[at] & 1))
			return order[at];
	return GPR_NONE;
}

static void defer_ring_full(struct translator *translator, int condition, uint64_t retry)
{
	uint32_t displacement_at = x86_jump(&translator->writer->code, condition, 0);
	vec_push(&translator->deferred, (struct deferred){ DEFERRED_RING_FULL, displacement_at, retry, NULL,
	                                                   translator->writer->state });
}

/** jrcxz is the one conditional jump that needs no flags. */
static void check_room_keeping_flags(struct translator *translator, uint64_t retry)
{
	struct writer *writer = translator->writer;
	uint16_t spilled = writer->state.spilled;
	writer_set_spilled(writer, spilled | 1 << GPR_RCX);
	x86_load_byte(&writer->code, GPR_RCX, area_slot(AREA_CURSOR + 1));
	uint32_t full = x86_skip_if_rcx_zero(&writer->code), has_room = x86_skip(&writer->code);
	x86_land(&writer->code, full);
	defer_ring_full(translator, CONDITION_ALWAYS, retry);
	x86_land(&writer->code, has_room);
	writer_set_spilled(writer, spilled);
}

void write_ring_full_stub(struct translator *translator, const struct deferred *stub)
{
	struct writer *writer = translator->writer;
	writer->state = stub->state;
	writer_mark(writer);
	writer_set_spilled(writer, DISPATCH_REGISTERS);
	x86_constant(&writer->code, GPR_RCX, stub->state.pc);
	x86_store(&writer->code, area_slot(AREA_TARGET), GPR_RCX);
	x86_constant(&writer->code, GPR_R11, stub->value);
	x86_jump(&writer->code, CONDITION_ALWAYS, arena_routine(&writer->arena, runtime_ring_full));
}

static bool needs_temporary(const struct record_plan *record)
{
	for (size_t at = 0; at < record->capture_count; at++)
		if (record->captures[at].kind == CAPTURE_ADDRESS ||
		    record->captures[at].kind == CAPTURE_LOAD || record->captures[at].kind == CAPTURE_TALLY)
			return true;
	return false;
}

static uint16_t captured_registers(const struct record_plan *record)
{
	uint16_t mask = 0;
	for (const struct capture *capture = record->captures;
	     capture < record->captures + record->capture_count; capture++) {
		if (capture->kind == CAPTURE_GPR || capture->kind == CAPTURE_GPR_AFTER)
			mask |= 1 << capture->number;
		else if (capture->kind == CAPTURE_LOAD && capture->form.base != GPR_NONE)
			mask |= 1 << capture->form.base;
	}
	return mask;
}

void record_prefetch(struct writer *writer, int cursor, unsigned words)
{
	enum { LINE_WORDS = 8 };
	for (unsigned at = 0; at < words; at += LINE_WORDS)
		x86_prefetch_for_store(&writer->code, x86_at(cursor, (RECORD_PREFETCH_WORDS + at) *
		                                                             (int64_t)sizeof(uint64_t)));
}

struct open_record record_open(struct translator *translator, uint16_t taken, bool flags_are_dead,
                               bool is_loop)
{
	struct writer *writer = translator->writer;
	taken |= captured_registers(&translator->record);
	struct open_record open = { .cursor = choose_scratch(taken | (flags_are_dead ? 0 : 1 << GPR_RCX),
		                                             false) };
	open.temporary = open.cursor == GPR_NONE
	                         ? GPR_NONE
	                         : choose_scratch(taken | 1 << open.cursor, !flags_are_dead || !is_loop);
	if (open.temporary == GPR_NONE ||
	    !(open.block = block_table_add(&translator->cache->process->blocks, &translator->record)))
		return (struct open_record){ .cursor = GPR_NONE, .temporary = GPR_NONE };
	open.block->may_repeat = is_loop && open.block->only_accesses &&
	                         shortcut_is_on(translator->probes.space->program->shortcuts, SHORTCUT_RUNS);
	if (open.block->may_repeat)
		block_table_note_loop(&translator->cache->process->blocks, open.block);
	uint64_t retry = x86_here(&writer->code);
	bool spills_temporary =
		needs_temporary(&translator->record) || (!flags_are_dead && open.temporary == GPR_RCX);
	writer_set_spilled(writer, 1 << open.cursor | spills_temporary << open.temporary);
	x86_load(&writer->code, open.cursor, area_slot(AREA_CURSOR));
	open.top = x86_here(&writer->code);
	if (flags_are_dead) {
		x86_test(&writer->code, open.cursor, SEGMENT_FULL_BITS);
		defer_ring_full(translator, CONDITION_ZERO, retry);
	} else {
		check_room_keeping_flags(translator, retry);
	}
	record_prefetch(writer, open.cursor, open.block->words);
	x86_store_small(&writer->code, x86_at(open.cursor, 0), (int32_t)open.block->id);
	return open;
}

static void write_capture(struct writer *writer, const struct open_record *open,
                          const struct capture *capture)
{
	struct address_form word = x86_at(open->cursor, capture->word * (int64_t)sizeof(uint64_t));
	switch ((enum capture_kind)capture->kind) {
	case CAPTURE_GPR:
	case CAPTURE_GPR_AFTER:
		x86_store(&writer->code, word, capture->number);
		break;
	case CAPTURE_ADDRESS:
	case CAPTURE_LOAD:
		(capture->kind == CAPTURE_LOAD ? x86_load : x86_address)(&writer->code, open->temporary,
		                                                         capture->form);
		x86_store(&writer->code, word, open->temporary);
		break;
	case CAPTURE_TALLY:
		x86_load(&writer->code, open->temporary, area_slot(AREA_TALLY));
		x86_store(&writer->code, word, open->temporary);
		break;
	case CAPTURE_STORED:
		for (int64_t at = 0; at < capture->words * (int64_t)sizeof(uint64_t);
		     at += sizeof(uint64_t)) {
			x86_load(&writer->code, open->temporary,
			         x86_at(open->cursor, word.displacement - (int64_t)sizeof(uint64_t)));
			(capture->narrow ? x86_load_32 : x86_load)(&writer->code, open->temporary,
			                                           x86_at(open->temporary, at));
			x86_store(&writer->code, x86_at(open->cursor, word.displacement + at),
			          open->temporary);
		}
		break;
	case CAPTURE_VECTOR:
	case CAPTURE_OPMASK:
	case CAPTURE_MMX:
		x86_store_wide(
			&writer->code, word,
			(struct wide_register){ capture->kind == CAPTURE_VECTOR   ? WIDE_VECTOR
		                                : capture->kind == CAPTURE_OPMASK ? WIDE_OPMASK
		                                                                  : WIDE_MMX,
		                                capture->number,
		                                capture->narrow ? 2 : capture->words * sizeof(uint64_t) });
	}
}

void record_capture(struct translator *translator, const struct open_record *open, size_t begin, size_t end,
                    bool after)
{
	for (size_t at = begin; open->block && at < end; at++)
		if (capture_is_after(&translator->record.captures[at]) == after)
			write_capture(translator->writer, open, &translator->record.captures[at]);
}

void record_progress(struct translator *translator, const struct open_record *open, ph_addr pc,
                     size_t finished_probes)
{
	struct cache_state *state = &translator->writer->state;
	*state = (struct cache_state){ .pc = pc,
		                       .spilled = state->spilled,
		                       .flags = pc ? 0 : STATE_PC_IN_TARGET,
		                       .unrun_slot = translator->unrun_slot };
	const struct summary *summary = open->block ? open->block->summary : NULL;
	if (summary) {
		state->flags |= STATE_IN_SUMMARY;
		state->count_gpr = open->cursor;
		state->list_words = summary->list_words;
	}
	if (open->block && (finished_probes || summary)) {
		state->block = open->block->id;
		state->record_words = open->block->words;
		state->finished_probes = finished_probes;
	}
	writer_mark(translator->writer);
}

static void advance_cursor(struct writer *writer, int cursor, size_t bytes)
{
	x86_address(&writer->code, cursor, x86_at(cursor, (int64_t)bytes));
	x86_store(&writer->code, area_slot(AREA_CURSOR), cursor);
	writer->state.block = 0;
	writer->state.flags &= ~STATE_IN_REPEAT;
	writer_mark(writer);
}

void record_commit(struct translator *translator, const struct open_record *open)
{
	if (open->block)
		advance_cursor(translator->writer, open->cursor, open->block->words * sizeof(uint64_t));
}

void write_tally(struct translator *translator, uint32_t cost, bool flags_are_dead)
{
	struct writer *writer = translator->writer;
	if (flags_are_dead) {
		x86_compute_in_memory(&writer->code, X86_ADD, area_slot(AREA_TALLY), cost);
		return;
	}
	writer_set_spilled(writer, 1 << GPR_R11);
	x86_load(&writer->code, GPR_R11, area_slot(AREA_TALLY));
	x86_address(&writer->code, GPR_R11, x86_at(GPR_R11, cost));
	x86_store(&writer->code, area_slot(AREA_TALLY), GPR_R11);
	writer_set_spilled(writer, 0);
}

void write_lone_record(struct translator *translator)
{
	struct open_record open = record_open(translator, 0, false, false);
	record_capture(translator, &open, 0, translator->record.capture_count, false);
	record_commit(translator, &open);
	writer_set_spilled(translator->writer, 0);
}

void write_stamp(struct translator *translator)
{
	static const uint8_t ordered_rdtsc[] = { 0x0f, 0xae, 0xe8, 0x0f, 0x31 };
	static const uint8_t store_edx_eax[] = { 0x89, 0x41, 0x08, 0x89, 0x51, 0x0c }; // at 8(%rcx)
	struct writer *writer = translator->writer;
	uint64_t retry = x86_here(&writer->code);
	writer_set_spilled(writer, 1 << GPR_RAX | 1 << GPR_RCX | 1 << GPR_RDX);
	x86_load(&writer->code, GPR_RCX, area_slot(AREA_THREADED));
	uint32_t alone = x86_skip_if_rcx_zero(&writer->code);
	check_room_keeping_flags(translator, retry);
	x86_load(&writer->code, GPR_RCX, area_slot(AREA_CURSOR));
	x86_store_small(&writer->code, x86_at(GPR_RCX, 0), RECORD_STAMP);
	x86_bytes(&writer->code, ordered_rdtsc, sizeof(ordered_rdtsc));
	x86_bytes(&writer->code, store_edx_eax, sizeof(store_edx_eax));
	advance_cursor(writer, GPR_RCX, sizeof(struct stamp_record));
	x86_land(&writer->code, alone);
	writer_set_spilled(writer, 0);
}
