#include "tracer/translate/x86.h"

#include <assert.h>

enum { REX = 0x40, REX_W = 8, ESCAPE = 0x0f00, FETCH_BYTES = 16 };
enum {
	MOD_NO_DISPLACEMENT = 0x00,
	MOD_8 = 0x40,
	MOD_32 = 0x80,
	MOD_REGISTER = 0xc0,
	RM_SIB = 4,
	RM_RELATIVE = 5
};

void x86_mark(struct writer *writer)
{
	struct cache_state *states = writer->arena.file->states;
	writer->state.offset = writer->at;
	if (!writer->state_count || states[writer->state_count - 1].offset != writer->at)
		writer->state_count++;
	states[writer->state_count - 1] = writer->state;
}

void x86_set_spilled(struct writer *writer, uint16_t mask)
{
	uint16_t old = writer->state.spilled;
	for (uint16_t changed = old ^ mask; changed; changed &= changed - 1) {
		int gpr = __builtin_ctz(changed);
		struct address_form slot = x86_slot(AREA_SPILL + 8 * gpr);
		if (old >> gpr & 1)
			x86_load(writer, gpr, slot);
		else
			x86_store(writer, slot, gpr);
	}
	writer->state.spilled = mask;
	if (mask != old)
		x86_mark(writer);
}

bool x86_reaches(const struct writer *writer, ph_addr address)
{
	const uint64_t reach = INT32_MAX - 2 * INSN_MAX_LENGTH;
	return address - x86_here(writer) + reach < 2 * reach;
}

void x86_bytes(struct writer *writer, const void *bytes, size_t count)
{
	memcpy(writer->arena.file->code + writer->at, bytes, count);
	writer->at += count;
}

static void put_8(struct writer *writer, unsigned value)
{
	writer->arena.file->code[writer->at++] = value;
}

static void put_32(struct writer *writer, uint32_t value)
{
	x86_bytes(writer, &value, sizeof(value));
}

static unsigned high_bit(int gpr)
{
	return gpr >= 8;
}

/** No immediate may follow a RIP-relative form. */
static void put_operand(struct writer *writer, int reg, struct address_form form, bool long_displacement)
{
	unsigned field = (reg & 7) << 3, index = form.index == GPR_NONE ? RM_SIB : form.index & 7;
	unsigned scaled = (form.index == GPR_NONE ? 0 : __builtin_ctz(form.scale)) << 6 | index << 3;
	if (form.rip_relative) {
		put_8(writer, field | RM_RELATIVE);
		int64_t distance = (int64_t)(form.displacement - (x86_here(writer) + sizeof(uint32_t)));
		assert(distance == (int32_t)distance);
		put_32(writer, distance);
		return;
	}
	assert(form.is_32_bit || form.displacement == (int32_t)form.displacement);
	bool is_short =
		form.displacement == (int8_t)form.displacement && !long_displacement && form.base != GPR_NONE;
	unsigned mod = form.base == GPR_NONE ? MOD_NO_DISPLACEMENT : is_short ? MOD_8 : MOD_32;
	unsigned base = form.base == GPR_NONE ? RM_RELATIVE : form.base & 7;
	bool needs_sib = form.base == GPR_NONE || form.index != GPR_NONE || base == RM_SIB;
	put_8(writer, mod | field | (needs_sib ? RM_SIB : base));
	if (needs_sib)
		put_8(writer, scaled | base);
	if (is_short)
		put_8(writer, form.displacement);
	else
		put_32(writer, form.displacement);
}

static void put_opcode(struct writer *writer, unsigned rex, unsigned opcode)
{
	if (rex)
		put_8(writer, REX | rex);
	if (opcode & ESCAPE)
		put_8(writer, ESCAPE >> 8);
	put_8(writer, opcode);
}

static void put_memory_insn(struct writer *writer, unsigned wide, unsigned opcode, int reg,
                            struct address_form form)
{
	if (form.segment != SEGMENT_NONE)
		put_8(writer, form.segment == SEGMENT_FS ? 0x64 : 0x65);
	if (form.is_32_bit)
		put_8(writer, 0x67);
	put_opcode(writer, wide | high_bit(reg) << 2 | high_bit(form.index) << 1 | high_bit(form.base),
	           opcode);
	put_operand(writer, reg, form, false);
}

static void put_register_insn(struct writer *writer, unsigned wide, unsigned opcode, int reg, int rm)
{
	put_opcode(writer, wide | high_bit(reg) << 2 | high_bit(rm), opcode);
	put_8(writer, MOD_REGISTER | (reg & 7) << 3 | (rm & 7));
}

void x86_constant(struct writer *writer, int into, uint64_t value)
{
	put_opcode(writer, REX_W | high_bit(into), 0xb8 | (into & 7));
	x86_bytes(writer, &value, sizeof(value));
}

static struct address_form within_reach(struct writer *writer, int scratch, struct address_form form)
{
	if (form.rip_relative ? x86_reaches(writer, form.displacement)
	                      : form.displacement == (int32_t)form.displacement || form.is_32_bit)
		return form;
	x86_constant(writer, scratch, form.displacement);
	return (struct address_form){
		.base = scratch, .index = GPR_NONE, .scale = 1, .segment = form.segment
	};
}

void x86_load(struct writer *writer, int into, struct address_form from)
{
	put_memory_insn(writer, REX_W, 0x8b, into, within_reach(writer, into, from));
}

void x86_address(struct writer *writer, int into, struct address_form form)
{
	form.segment = SEGMENT_NONE;
	put_memory_insn(writer, REX_W, 0x8d, into, within_reach(writer, into, form));
}

void x86_load_32(struct writer *writer, int into, struct address_form from)
{
	put_memory_insn(writer, 0, 0x8b, into, from);
}

void x86_load_byte(struct writer *writer, int into, struct address_form from)
{
	put_memory_insn(writer, 0, ESCAPE | 0xb6, into, from);
}

void x86_store(struct writer *writer, struct address_form into, int from)
{
	put_memory_insn(writer, REX_W, 0x89, from, into);
}

void x86_store_byte(struct writer *writer, struct address_form into, uint8_t value)
{
	put_memory_insn(writer, 0, 0xc6, 0, into);
	put_8(writer, value);
}

void x86_prefetch_for_store(struct writer *writer, struct address_form line)
{
	put_memory_insn(writer, 0, ESCAPE | 0x0d, 1, line);
}

void x86_store_32(struct writer *writer, struct address_form into, uint32_t value)
{
	put_memory_insn(writer, 0, 0xc7, 0, into);
	put_32(writer, value);
}

void x86_store_small(struct writer *writer, struct address_form into, int32_t value)
{
	put_memory_insn(writer, REX_W, 0xc7, 0, into);
	put_32(writer, value);
}

void x86_add(struct writer *writer, struct address_form into, uint32_t value)
{
	put_memory_insn(writer, REX_W, 0x81, 0, into);
	put_32(writer, value);
}

void x86_store_capture(struct writer *writer, struct address_form into, const struct capture *capture)
{
	enum { MOVUPS = 0x11, MOVQ_MMX = 0x7f, KMOV = 0x91, MAP_0F = 1, NO_SOURCE = 0x78 };
	unsigned number = capture->number,
		 length = capture->words / 4; // 0, 1 and 2 mean 128, 256 and 512 bits
	unsigned extensions = (!(number & 8) << 7) | 1 << 6 | !high_bit(into.base) << 5;
	if (capture->kind == CAPTURE_MMX || (capture->kind == CAPTURE_VECTOR && number < 16 && !length)) {
		put_memory_insn(writer, 0, ESCAPE | (capture->kind == CAPTURE_MMX ? MOVQ_MMX : MOVUPS),
		                (int)number, into);
		return;
	}
	if (capture->kind == CAPTURE_OPMASK)
		x86_bytes(writer,
		          (uint8_t[]){ 0xc4, extensions | MAP_0F, !capture->narrow << 7 | NO_SOURCE, KMOV },
		          4);
	else if (number < 16 && length == 1)
		x86_bytes(writer, (uint8_t[]){ 0xc4, extensions | MAP_0F, NO_SOURCE | 4, MOVUPS }, 4);
	else
		x86_bytes(writer,
		          (uint8_t[]){ 0x62, extensions | !(number & 16) << 4 | MAP_0F, NO_SOURCE | 4,
		                       length << 5 | 8, MOVUPS },
		          5);
	put_operand(writer, (int)number, into, true); // EVEX would scale a short displacement
}

void x86_low_16(struct writer *writer, int into, int from)
{
	put_register_insn(writer, 0, ESCAPE | 0xb7, into, from);
}

void x86_not(struct writer *writer, int gpr)
{
	put_register_insn(writer, REX_W, 0xf7, 2, gpr);
}

void x86_test(struct writer *writer, int gpr, uint32_t mask)
{
	put_register_insn(writer, 0, 0xf7, 0, gpr);
	put_32(writer, mask);
}

void x86_push_small(struct writer *writer, int32_t value)
{
	put_8(writer, 0x68);
	put_32(writer, value);
}

void x86_jump_through(struct writer *writer, struct address_form slot)
{
	put_memory_insn(writer, 0, 0xff, 4, slot);
}

void x86_jump_far(struct writer *writer, ph_addr target)
{
	x86_bytes(writer, "\xff\x25\0\0\0\0", 6);
	x86_bytes(writer, &target, sizeof(target));
}

static uint32_t put_displacement(struct writer *writer, ph_addr target)
{
	put_32(writer, target - (x86_here(writer) + sizeof(uint32_t)));
	return writer->at - sizeof(uint32_t);
}

uint32_t x86_jump(struct writer *writer, int condition, ph_addr target)
{
	put_opcode(writer, 0, condition == CONDITION_ALWAYS ? 0xe9 : ESCAPE | 0x80 | condition);
	return put_displacement(writer, target);
}

uint32_t x86_push_relative(struct writer *writer)
{
	x86_bytes(writer, "\xff\x35", 2);
	return put_displacement(writer, 0);
}

static bool is_in_one_fetch(uint32_t displacement_at)
{
	return displacement_at % FETCH_BYTES <= FETCH_BYTES - sizeof(uint32_t);
}

void x86_align_jump(struct writer *writer, int condition)
{
	while (!is_in_one_fetch(writer->at + (condition == CONDITION_ALWAYS ? 1 : 2)))
		put_8(writer, 0x90);
}

void x86_align_loop(struct writer *writer, size_t bytes)
{
	enum { LINE_BYTES = 64, LONGEST_NOP = 8 };
	static const uint8_t nops[LONGEST_NOP][LONGEST_NOP] = {
		{ 0x90 },
		{ 0x66, 0x90 },
		{ 0x0f, 0x1f, 0 },
		{ 0x0f, 0x1f, 0x40 },
		{ 0x0f, 0x1f, 0x44 },
		{ 0x66, 0x0f, 0x1f, 0x44 },
		{ 0x0f, 0x1f, 0x80 },
		{ 0x0f, 0x1f, 0x84 },
	};
	size_t offset = writer->at % LINE_BYTES;
	if ((offset + bytes - 1) / LINE_BYTES == (bytes - 1) / LINE_BYTES)
		return;
	for (size_t left = LINE_BYTES - offset, length; left; left -= length) {
		length = ph_min(left, LONGEST_NOP);
		x86_bytes(writer, nops[length - 1], length);
	}
}

bool x86_patch(const struct arena *arena, uint32_t displacement_at, ph_addr target, bool is_live)
{
	assert(displacement_at <= ARENA_CODE_BYTES - sizeof(uint32_t));
	int64_t distance = (int64_t)(target - (arena->address + displacement_at + sizeof(uint32_t)));
	if (distance != (int32_t)distance || (is_live && !is_in_one_fetch(displacement_at)))
		return false;
	typedef uint32_t __attribute__((aligned(1), may_alias)) unaligned_32;
	*(volatile unaligned_32 *)(arena->file->code + displacement_at) = distance;
	return true;
}

static uint32_t put_short_jump(struct writer *writer, unsigned opcode)
{
	put_8(writer, opcode);
	put_8(writer, 0);
	return writer->at - 1;
}

uint32_t x86_skip_if_rcx_zero(struct writer *writer)
{
	return put_short_jump(writer, 0xe3);
}

uint32_t x86_skip(struct writer *writer)
{
	return put_short_jump(writer, 0xeb);
}

void x86_land(struct writer *writer, uint32_t displacement_at)
{
	uint32_t distance = writer->at - displacement_at - 1;
	assert(distance <= INT8_MAX);
	writer->arena.file->code[displacement_at] = distance;
}
