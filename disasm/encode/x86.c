#include "disasm/encode/x86.h"

#include <assert.h>
#include <string.h>

#include "core/memory.h"

enum { REX = 0x40, REX_W = 8, ESCAPE = 0x0f00, FETCH_BYTES = 16 };
enum {
	MOD_NO_DISPLACEMENT = 0x00,
	MOD_8 = 0x40,
	MOD_32 = 0x80,
	MOD_REGISTER = 0xc0,
	RM_SIB = 4,
	RM_RELATIVE = 5
};

bool x86_reaches(const struct x86_code *code, ph_addr address)
{
	const uint64_t reach = INT32_MAX - 2 * INSN_MAX_LENGTH;
	return address - x86_here(code) + reach < 2 * reach;
}

void x86_bytes(struct x86_code *code, const void *bytes, size_t count)
{
	memcpy(code->bytes + code->at, bytes, count);
	code->at += count;
}

static void put_8(struct x86_code *code, unsigned value)
{
	code->bytes[code->at++] = value;
}

static void put_32(struct x86_code *code, uint32_t value)
{
	x86_bytes(code, &value, sizeof(value));
}

static unsigned high_bit(int gpr)
{
	return gpr >= 8;
}

/** No immediate may follow a RIP-relative form. */
static void put_operand(struct x86_code *code, int reg, struct address_form form, bool long_displacement)
{
	unsigned field = (reg & 7) << 3, index = form.index == GPR_NONE ? RM_SIB : form.index & 7;
	unsigned scaled = (form.index == GPR_NONE ? 0 : __builtin_ctz(form.scale)) << 6 | index << 3;
	if (form.rip_relative) {
		put_8(code, field | RM_RELATIVE);
		int64_t distance = (int64_t)(form.displacement - (x86_here(code) + sizeof(uint32_t)));
		assert(distance == (int32_t)distance);
		put_32(code, distance);
		return;
	}
	assert(form.is_32_bit || form.displacement == (int32_t)form.displacement);
	bool is_short =
		form.displacement == (int8_t)form.displacement && !long_displacement && form.base != GPR_NONE;
	unsigned mod = form.base == GPR_NONE ? MOD_NO_DISPLACEMENT : is_short ? MOD_8 : MOD_32;
	unsigned base = form.base == GPR_NONE ? RM_RELATIVE : form.base & 7;
	bool needs_sib = form.base == GPR_NONE || form.index != GPR_NONE || base == RM_SIB;
	put_8(code, mod | field | (needs_sib ? RM_SIB : base));
	if (needs_sib)
		put_8(code, scaled | base);
	if (is_short)
		put_8(code, form.displacement);
	else
		put_32(code, form.displacement);
}

static void put_opcode(struct x86_code *code, unsigned rex, unsigned opcode)
{
	if (rex)
		put_8(code, REX | rex);
	if (opcode & ESCAPE)
		put_8(code, ESCAPE >> 8);
	put_8(code, opcode);
}

static void put_memory_insn(struct x86_code *code, unsigned wide, unsigned opcode, int reg,
                            struct address_form form)
{
	if (form.segment != SEGMENT_NONE)
		put_8(code, form.segment == SEGMENT_FS ? 0x64 : 0x65);
	if (form.is_32_bit)
		put_8(code, 0x67);
	put_opcode(code, wide | high_bit(reg) << 2 | high_bit(form.index) << 1 | high_bit(form.base), opcode);
	put_operand(code, reg, form, false);
}

static void put_register_insn(struct x86_code *code, unsigned wide, unsigned opcode, int reg, int rm)
{
	put_opcode(code, wide | high_bit(reg) << 2 | high_bit(rm), opcode);
	put_8(code, MOD_REGISTER | (reg & 7) << 3 | (rm & 7));
}

void x86_constant(struct x86_code *code, int into, uint64_t value)
{
	put_opcode(code, REX_W | high_bit(into), 0xb8 | (into & 7));
	x86_bytes(code, &value, sizeof(value));
}

static struct address_form within_reach(struct x86_code *code, int scratch, struct address_form form)
{
	if (form.rip_relative ? x86_reaches(code, form.displacement)
	                      : form.displacement == (int32_t)form.displacement || form.is_32_bit)
		return form;
	x86_constant(code, scratch, form.displacement);
	return (struct address_form){
		.base = scratch, .index = GPR_NONE, .scale = 1, .segment = form.segment
	};
}

void x86_load(struct x86_code *code, int into, struct address_form from)
{
	put_memory_insn(code, REX_W, 0x8b, into, within_reach(code, into, from));
}

void x86_address(struct x86_code *code, int into, struct address_form form)
{
	form.segment = SEGMENT_NONE;
	put_memory_insn(code, REX_W, 0x8d, into, within_reach(code, into, form));
}

void x86_load_32(struct x86_code *code, int into, struct address_form from)
{
	put_memory_insn(code, 0, 0x8b, into, from);
}

void x86_load_byte(struct x86_code *code, int into, struct address_form from)
{
	put_memory_insn(code, 0, ESCAPE | 0xb6, into, from);
}

void x86_store(struct x86_code *code, struct address_form into, int from)
{
	put_memory_insn(code, REX_W, 0x89, from, into);
}

void x86_store_byte(struct x86_code *code, struct address_form into, uint8_t value)
{
	put_memory_insn(code, 0, 0xc6, 0, into);
	put_8(code, value);
}

void x86_prefetch_for_store(struct x86_code *code, struct address_form line)
{
	put_memory_insn(code, 0, ESCAPE | 0x0d, 1, line);
}

void x86_store_32(struct x86_code *code, struct address_form into, uint32_t value)
{
	put_memory_insn(code, 0, 0xc7, 0, into);
	put_32(code, value);
}

void x86_store_small(struct x86_code *code, struct address_form into, int32_t value)
{
	put_memory_insn(code, REX_W, 0xc7, 0, into);
	put_32(code, value);
}

void x86_compute(struct x86_code *code, enum x86_operation operation, int gpr, struct address_form with)
{
	put_memory_insn(code, REX_W, operation << 3 | 3, gpr, with);
}

void x86_compute_with_register(struct x86_code *code, enum x86_operation operation, int gpr, int with)
{
	put_register_insn(code, REX_W, operation << 3 | 3, gpr, with);
}

static void put_constant(struct x86_code *code, int32_t value)
{
	(value == (int8_t)value ? put_8 : put_32)(code, value);
}

void x86_compute_with_constant(struct x86_code *code, enum x86_operation operation, int gpr, int32_t value)
{
	put_register_insn(code, REX_W, value == (int8_t)value ? 0x83 : 0x81, operation, gpr);
	put_constant(code, value);
}

void x86_compute_in_memory(struct x86_code *code, enum x86_operation operation, struct address_form at,
                           int32_t value)
{
	put_memory_insn(code, REX_W, value == (int8_t)value ? 0x83 : 0x81, operation, at);
	put_constant(code, value);
}

void x86_multiply(struct x86_code *code, int gpr, struct address_form by)
{
	put_memory_insn(code, REX_W, ESCAPE | 0xaf, gpr, by);
}

void x86_shift_right(struct x86_code *code, int gpr, unsigned bits)
{
	put_register_insn(code, REX_W, 0xc1, 5, gpr);
	put_8(code, bits);
}

void x86_move(struct x86_code *code, int into, int from)
{
	put_register_insn(code, REX_W, 0x8b, into, from);
}

void x86_prefetch(struct x86_code *code, struct address_form line)
{
	put_memory_insn(code, 0, ESCAPE | 0x18, 1, line);
}

void x86_call_through(struct x86_code *code, int gpr)
{
	put_register_insn(code, 0, 0xff, 2, gpr);
}

void x86_return(struct x86_code *code)
{
	put_8(code, 0xc3);
}

void x86_store_wide(struct x86_code *code, struct address_form into, struct wide_register from)
{
	enum { MOVUPS = 0x11, MOVQ_MMX = 0x7f, KMOV = 0x91, MAP_0F = 1, NO_SOURCE = 0x78 };
	unsigned number = from.number,
		 length = from.bytes / 32; // 0, 1 and 2 mean 128, 256 and 512 bits
	unsigned extensions = (!(number & 8) << 7) | 1 << 6 | !high_bit(into.base) << 5;
	if (from.kind == WIDE_MMX || (from.kind == WIDE_VECTOR && number < 16 && !length)) {
		put_memory_insn(code, 0, ESCAPE | (from.kind == WIDE_MMX ? MOVQ_MMX : MOVUPS), (int)number,
		                into);
		return;
	}
	if (from.kind == WIDE_OPMASK)
		x86_bytes(code,
		          (uint8_t[]){ 0xc4, extensions | MAP_0F, (from.bytes > 2) << 7 | NO_SOURCE, KMOV },
		          4);
	else if (number < 16 && length == 1)
		x86_bytes(code, (uint8_t[]){ 0xc4, extensions | MAP_0F, NO_SOURCE | 4, MOVUPS }, 4);
	else
		x86_bytes(code,
		          (uint8_t[]){ 0x62, extensions | !(number & 16) << 4 | MAP_0F, NO_SOURCE | 4,
		                       length << 5 | 8, MOVUPS },
		          5);
	put_operand(code, (int)number, into, true); // EVEX would scale a short displacement
}

void x86_low_16(struct x86_code *code, int into, int from)
{
	put_register_insn(code, 0, ESCAPE | 0xb7, into, from);
}

void x86_not(struct x86_code *code, int gpr)
{
	put_register_insn(code, REX_W, 0xf7, 2, gpr);
}

void x86_test(struct x86_code *code, int gpr, uint32_t mask)
{
	put_register_insn(code, 0, 0xf7, 0, gpr);
	put_32(code, mask);
}

void x86_push_small(struct x86_code *code, int32_t value)
{
	put_8(code, 0x68);
	put_32(code, value);
}

void x86_jump_through(struct x86_code *code, struct address_form slot)
{
	put_memory_insn(code, 0, 0xff, 4, slot);
}

void x86_jump_far(struct x86_code *code, ph_addr target)
{
	x86_bytes(code, "\xff\x25\0\0\0\0", 6);
	x86_bytes(code, &target, sizeof(target));
}

static uint32_t put_displacement(struct x86_code *code, ph_addr target)
{
	put_32(code, target - (x86_here(code) + sizeof(uint32_t)));
	return code->at - sizeof(uint32_t);
}

uint32_t x86_jump(struct x86_code *code, int condition, ph_addr target)
{
	put_opcode(code, 0, condition == CONDITION_ALWAYS ? 0xe9 : ESCAPE | 0x80 | condition);
	return put_displacement(code, target);
}

uint32_t x86_push_relative(struct x86_code *code)
{
	x86_bytes(code, "\xff\x35", 2);
	return put_displacement(code, 0);
}

static bool is_in_one_fetch(uint32_t displacement_at)
{
	return displacement_at % FETCH_BYTES <= FETCH_BYTES - sizeof(uint32_t);
}

void x86_align_jump(struct x86_code *code, int condition)
{
	while (!is_in_one_fetch(code->at + (condition == CONDITION_ALWAYS ? 1 : 2)))
		put_8(code, 0x90);
}

void x86_align_loop(struct x86_code *code, size_t bytes)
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
	size_t offset = code->at % LINE_BYTES;
	if ((offset + bytes - 1) / LINE_BYTES == (bytes - 1) / LINE_BYTES)
		return;
	for (size_t left = LINE_BYTES - offset, length; left; left -= length) {
		length = ph_min(left, LONGEST_NOP);
		x86_bytes(code, nops[length - 1], length);
	}
}

bool x86_patch(const struct x86_code *code, uint32_t displacement_at, ph_addr target, bool is_live)
{
	assert(displacement_at + sizeof(uint32_t) <= code->at);
	int64_t distance = (int64_t)(target - (code->address + displacement_at + sizeof(uint32_t)));
	if (distance != (int32_t)distance || (is_live && !is_in_one_fetch(displacement_at)))
		return false;
	typedef uint32_t __attribute__((aligned(1), may_alias)) unaligned_32;
	*(volatile unaligned_32 *)(code->bytes + displacement_at) = distance;
	return true;
}

static uint32_t put_short_jump(struct x86_code *code, unsigned opcode)
{
	put_8(code, opcode);
	put_8(code, 0);
	return code->at - 1;
}

uint32_t x86_skip_if_rcx_zero(struct x86_code *code)
{
	return put_short_jump(code, 0xe3);
}

uint32_t x86_skip(struct x86_code *code)
{
	return put_short_jump(code, 0xeb);
}

void x86_land(struct x86_code *code, uint32_t displacement_at)
{
	uint32_t distance = code->at - displacement_at - 1;
	assert(distance <= INT8_MAX);
	code->bytes[displacement_at] = distance;
}
