// tracer/translate/x86.h: writes x86-64 code into an arena, and the states that lead back out of it.
// Nothing here changes the flags unless it says so. The caller makes sure that there is room.
#pragma once

#include "tracer/probes/probe.h"
#include "tracer/process/arena.h"

struct writer {
	struct arena arena;
	uint32_t at, state_count;
	struct cache_state state; // as it will be published by x86_mark
};

enum { CONDITION_ZERO = 4, CONDITION_ALWAYS = 16 };

static inline ph_addr x86_here(const struct writer *writer)
{
	return writer->arena.address + writer->at;
}

static inline struct address_form x86_at(int base, int64_t displacement)
{
	return (struct address_form){
		.base = base, .index = GPR_NONE, .scale = 1, .displacement = displacement
	};
}

/** A slot of the thread's area. */
static inline struct address_form x86_slot(int offset)
{
	return (struct address_form){
		.base = GPR_NONE, .index = GPR_NONE, .scale = 1, .segment = SEGMENT_GS, .displacement = offset
	};
}

/** `state` holds from here on. */
void x86_mark(struct writer *writer);
/** Spills and restores until exactly the registers of `mask` are in their slots, and so free to use. */
void x86_set_spilled(struct writer *writer, uint16_t mask);
bool x86_reaches(const struct writer *writer, ph_addr address);

void x86_bytes(struct writer *writer, const void *bytes, size_t count);
void x86_constant(struct writer *writer, int into, uint64_t value);
/** These two take a RIP-relative form however far it is. */
void x86_load(struct writer *writer, int into, struct address_form from);
void x86_address(struct writer *writer, int into, struct address_form form);
void x86_load_32(struct writer *writer, int into, struct address_form from);
void x86_load_byte(struct writer *writer, int into, struct address_form from);
void x86_store(struct writer *writer, struct address_form into, int from);
void x86_store_byte(struct writer *writer, struct address_form into, uint8_t value);
void x86_prefetch_for_store(struct writer *writer, struct address_form line);
void x86_store_32(struct writer *writer, struct address_form into, uint32_t value);
void x86_store_small(struct writer *writer, struct address_form into, int32_t value);
/** Stores a vector, opmask or MMX register. */
void x86_store_capture(struct writer *writer, struct address_form into, const struct capture *capture);
void x86_low_16(struct writer *writer, int into, int from);
void x86_not(struct writer *writer, int gpr);
/** These two change the flags. */
void x86_add(struct writer *writer, struct address_form into, uint32_t value);
void x86_test(struct writer *writer, int gpr, uint32_t mask);
void x86_push_small(struct writer *writer, int32_t value);
void x86_jump_through(struct writer *writer, struct address_form slot);
void x86_jump_far(struct writer *writer, ph_addr target);

/** These return where their 32-bit displacement lies, for x86_patch. */
uint32_t x86_jump(struct writer *writer, int condition, ph_addr target);
uint32_t x86_push_relative(struct writer *writer);
/** Pads so that the next jump can be patched while other threads run it. */
void x86_align_jump(struct writer *writer, int condition);
/** Pads so that a loop of this size lies in as few cache lines as it can. */
void x86_align_loop(struct writer *writer, size_t bytes);
/** False if the target is out of reach, or the code is live and the change would not be atomic. */
bool x86_patch(const struct arena *arena, uint32_t displacement_at, ph_addr target, bool is_live);

/** Short forward jumps: these return where the 8-bit displacement lies, for x86_land. */
uint32_t x86_skip_if_rcx_zero(struct writer *writer);
uint32_t x86_skip(struct writer *writer);
void x86_land(struct writer *writer, uint32_t displacement_at);
