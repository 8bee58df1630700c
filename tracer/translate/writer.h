// tracer/translate/writer.h: writes code into an arena, and the states that lead back out of it.
#pragma once

#include "disasm/encode/x86.h"
#include "tracer/process/arena.h"

struct writer {
	struct x86_code code;
	struct arena arena;
	uint32_t state_count;
	struct cache_state state; // as it will be published by writer_mark
};

/** `state` holds from here on. */
void writer_mark(struct writer *writer);
/** Spills and restores until exactly the registers of `mask` are in their slots, and so free to use. */
void writer_set_spilled(struct writer *writer, uint16_t mask);

/** A slot of the thread's area. */
static inline struct address_form area_slot(int offset)
{
	return (struct address_form){
		.base = GPR_NONE, .index = GPR_NONE, .scale = 1, .segment = SEGMENT_GS, .displacement = offset
	};
}
