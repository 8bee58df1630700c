// The code around a loop that is summed up. The record's cursor register counts the iterations, or runs along
// the list, and the thread's own cursor stays at the record until the loop is left.
#include "tracer/translate/translator.h"

enum { GO_ROUND_BYTES = 9, ROOM_CHECK_BYTES = 21, CAPTURE_BYTES = 9 }; // about what each adds to a loop

static struct address_form word_at(int base, unsigned word)
{
	return x86_at(base, word * (int64_t)sizeof(uint64_t));
}

/** `ending` goes into the upper half of the header. */
static void summary_commit(struct translator *translator, const struct open_record *open, ph_addr pc,
                           size_t finished_probes, uint32_t ending)
{
	struct writer *writer = translator->writer;
	unsigned list_words = open->block->summary->list_words;
	record_progress(translator, open, pc, finished_probes);
	x86_load(&writer->code, open->temporary, area_slot(AREA_CURSOR));
	x86_store(&writer->code, word_at(open->temporary, SUMMARY_COUNT_WORD), open->cursor);
	if (ending)
		x86_store_32(&writer->code, x86_at(open->temporary, RECORD_PARTIAL_SHIFT / 8), ending);
	x86_address(&writer->code, open->temporary,
	            list_words ? word_at(open->cursor, finished_probes ? list_words : 0)
	                       : word_at(open->temporary, open->block->words));
	x86_store(&writer->code, area_slot(AREA_CURSOR), open->temporary);
	set_pc(translator, pc);
	writer_set_spilled(writer, 0);
}

/** At the end of a segment the summary is committed, and the loop entered anew. */
static void check_room(struct translator *translator, struct open_record *open, ph_addr pc, uint64_t entry,
                       size_t loop_bytes)
{
	struct writer *writer = translator->writer;
	struct cache_state before = writer->state;
	uint32_t over = x86_skip(&writer->code);
	uint64_t cut = x86_here(&writer->code);
	summary_commit(translator, open, pc, 0, 1);
	x86_jump(&writer->code, CONDITION_ALWAYS, entry);
	x86_land(&writer->code, over);
	writer->state = before;
	writer_mark(writer);
	x86_align_loop(&writer->code,
	               loop_bytes + ROOM_CHECK_BYTES + open->block->summary->list_words * CAPTURE_BYTES);
	open->top = x86_here(&writer->code);
	record_progress(translator, open, pc, 0);
	x86_test(&writer->code, open->cursor, SEGMENT_FULL_BITS);
	x86_jump(&writer->code, CONDITION_ZERO, cut);
	record_prefetch(writer, open->cursor, open->block->summary->list_words);
}

struct open_record summary_open(struct translator *translator, struct summary *summary,
                                const struct record_plan *list, uint16_t taken, size_t code_bytes)
{
	struct writer *writer = translator->writer;
	uint64_t entry = x86_here(&writer->code), pc = writer->state.pc;
	struct open_record open = record_open(translator, taken, true, true);
	if (!open.block) {
		free(summary);
		return open;
	}
	open.block->summary = summary;
	block_table_note_loop(&translator->cache->process->blocks, open.block);
	record_capture(translator, &open, 0, translator->record.capture_count, false);
	memcpy(translator->record.captures, list->captures, list->capture_count * sizeof(*list->captures));
	writer_set_spilled(writer, 1 << open.cursor | 1 << open.temporary);
	if (summary->list_words) {
		x86_address(&writer->code, open.cursor, word_at(open.cursor, open.block->words));
		check_room(translator, &open, pc, entry, code_bytes + GO_ROUND_BYTES);
	} else {
		x86_constant(&writer->code, open.cursor, 0);
		x86_align_loop(&writer->code, code_bytes + GO_ROUND_BYTES);
		open.top = x86_here(&writer->code);
		record_progress(translator, &open, pc, 0);
	}
	return open;
}

void summary_count(struct translator *translator, const struct open_record *open, ph_addr pc)
{
	unsigned list_words = open->block->summary->list_words;
	x86_address(&translator->writer->code, open->cursor,
	            list_words ? word_at(open->cursor, list_words) : x86_at(open->cursor, 1));
	record_progress(translator, open, pc, 0);
}

void summary_end(struct translator *translator, const struct open_record *open, ph_addr pc,
                 size_t finished_probes)
{
	summary_commit(translator, open, pc, finished_probes,
	               finished_probes ? SUMMARY_WAS_LEFT | (finished_probes + 1) : 0);
}
