// disasm/encode/x86.h: writes the few x86-64 instructions that phtrace generates. A general encoder would be
// too slow. Nothing here changes the flags unless it says so. The caller makes sure that there is room.
#pragma once

#include "disasm/decode/insn.h"

struct x86_code {
	uint8_t *bytes;
	ph_addr address; // where those will run
	uint32_t at;
};

enum {
	CONDITION_BELOW = 2,
	CONDITION_NOT_BELOW,
	CONDITION_ZERO,
	CONDITION_NOT_ZERO,
	CONDITION_NOT_ABOVE,
	CONDITION_ABOVE,
	CONDITION_ALWAYS = 16
};

enum x86_operation { X86_ADD, X86_OR, X86_AND = 4, X86_SUBTRACT, X86_XOR, X86_COMPARE };

struct wide_register {
	enum { WIDE_VECTOR, WIDE_OPMASK, WIDE_MMX } kind;
	uint8_t number, bytes;
};

static inline ph_addr x86_here(const struct x86_code *code)
{
	return code->address + code->at;
}

static inline struct address_form x86_at(int base, int64_t displacement)
{
	return (struct address_form){
		.base = base, .index = GPR_NONE, .scale = 1, .displacement = displacement
	};
}

bool x86_reaches(const struct x86_code *code, ph_addr address);

void x86_bytes(struct x86_code *code, const void *bytes, size_t count);
void x86_constant(struct x86_code *code, int into, uint64_t value);
/** These two take a RIP-relative form however far it is. */
void x86_load(struct x86_code *code, int into, struct address_form from);
void x86_address(struct x86_code *code, int into, struct address_form form);
void x86_load_32(struct x86_code *code, int into, struct address_form from);
void x86_load_byte(struct x86_code *code, int into, struct address_form from);
void x86_store(struct x86_code *code, struct address_form into, int from);
void x86_store_byte(struct x86_code *code, struct address_form into, uint8_t value);
void x86_prefetch_for_store(struct x86_code *code, struct address_form line);
void x86_store_32(struct x86_code *code, struct address_form into, uint32_t value);
void x86_store_small(struct x86_code *code, struct address_form into, int32_t value);
void x86_store_wide(struct x86_code *code, struct address_form into, struct wide_register from);
void x86_prefetch(struct x86_code *code, struct address_form line);
void x86_move(struct x86_code *code, int into, int from);
void x86_low_16(struct x86_code *code, int into, int from);
void x86_not(struct x86_code *code, int gpr);
void x86_push_small(struct x86_code *code, int32_t value);
void x86_jump_through(struct x86_code *code, struct address_form slot);
void x86_jump_far(struct x86_code *code, ph_addr target);
void x86_call_through(struct x86_code *code, int gpr);
void x86_return(struct x86_code *code);

// These change the flags.
void x86_compute(struct x86_code *code, enum x86_operation operation, int gpr, struct address_form with);
void x86_compute_with_register(struct x86_code *code, enum x86_operation operation, int gpr, int with);
void x86_compute_with_constant(struct x86_code *code, enum x86_operation operation, int gpr, int32_t value);
void x86_compute_in_memory(struct x86_code *code, enum x86_operation operation, struct address_form at,
                           int32_t value);
void x86_multiply(struct x86_code *code, int gpr, struct address_form by);
void x86_shift_right(struct x86_code *code, int gpr, unsigned bits);
void x86_test(struct x86_code *code, int gpr, uint32_t mask);

/** These return where their 32-bit displacement lies, for x86_patch. */
uint32_t x86_jump(struct x86_code *code, int condition, ph_addr target);
uint32_t x86_push_relative(struct x86_code *code);
/** Pads so that the next jump can be patched while other threads run it. */
void x86_align_jump(struct x86_code *code, int condition);
/** Pads so that a loop of this size lies in as few cache lines as it can. */
void x86_align_loop(struct x86_code *code, size_t bytes);
/** False if the target is out of reach, or the code is live and the change would not be atomic. */
bool x86_patch(const struct x86_code *code, uint32_t displacement_at, ph_addr target, bool is_live);

/** Short forward jumps: these return where the 8-bit displacement lies, for x86_land. */
uint32_t x86_skip_if_rcx_zero(struct x86_code *code);
uint32_t x86_skip(struct x86_code *code);
void x86_land(struct x86_code *code, uint32_t displacement_at);
