#include "tracer/translate/writer.h"

void writer_mark(struct writer *writer)
{
	struct cache_state *states = writer->arena.file->states;
	writer->state.offset = writer->code.at;
	if (!writer->state_count || states[writer->state_count - 1].offset != writer->code.at)
		writer->state_count++;
	states[writer->state_count - 1] = writer->state;
}

void writer_set_spilled(struct writer *writer, uint16_t mask)
{
	uint16_t old = writer->state.spilled;
	for (uint16_t changed = old ^ mask; changed; changed &= changed - 1) {
		int gpr = __builtin_ctz(changed);
		struct address_form slot = area_slot(AREA_SPILL + 8 * gpr);
		if (old >> gpr & 1)
			x86_load(&writer->code, gpr, slot);
		else
			x86_store(&writer->code, slot, gpr);
	}
	writer->state.spilled = mask;
	if (mask != old)
		writer_mark(writer);
}
