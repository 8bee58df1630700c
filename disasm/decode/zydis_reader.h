// disasm/decode/zydis_reader.h: the parts of an instruction record that Zydis supplies. Private to disasm/.
#pragma once

#include <Zydis/Zydis.h>

#include "disasm/decode/effect.h"

enum {
	STATUS_FLAGS = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |
	               ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF,
};

struct zydis_insn {
	ZydisDecodedInstruction info;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; // the hidden ones too
};

/** The register that `reg` is a part of, or GPR_NONE. */
static inline enum gpr zydis_gpr(ZydisRegister reg)
{
	if (reg >= ZYDIS_REGISTER_RAX && reg <= ZYDIS_REGISTER_R15)
		return reg - ZYDIS_REGISTER_RAX;
	if (reg >= ZYDIS_REGISTER_EAX && reg <= ZYDIS_REGISTER_R15D)
		return reg - ZYDIS_REGISTER_EAX;
	if (reg >= ZYDIS_REGISTER_AX && reg <= ZYDIS_REGISTER_R15W)
		return reg - ZYDIS_REGISTER_AX;
	if (reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_R15B) // ah to bh come between bl and spl
		return reg - ZYDIS_REGISTER_AH;
	if (reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_BL)
		return reg - ZYDIS_REGISTER_AL;
	return GPR_NONE;
}

/** Also where Zydis holds that the prefix has no effect. */
static inline bool zydis_has_prefix(const struct zydis_insn *from, uint8_t prefix)
{
	for (size_t i = 0; i < from->info.raw.prefix_count; i++)
		if (from->info.raw.prefixes[i].value == prefix)
			return true;
	return false;
}

enum { PREFIX_OPERAND_SIZE = 0x66, PREFIX_REPNE = 0xf2, PREFIX_REP = 0xf3 };

static inline bool zydis_is_repeated(const struct zydis_insn *from)
{
	ZydisInstructionCategory category = from->info.meta.category;
	return (category == ZYDIS_CATEGORY_STRINGOP || category == ZYDIS_CATEGORY_IOSTRINGOP) &&
	       (zydis_has_prefix(from, PREFIX_REP) || zydis_has_prefix(from, PREFIX_REPNE));
}

/** `next` is the address of the following instruction. */
struct address_form zydis_address_form(const struct zydis_insn *from, const ZydisDecodedOperand *operand,
                                       uint64_t next);
/** True if the instruction touches the memory that `operand` names, other than as its implicit stack. */
bool zydis_is_access(const struct zydis_insn *from, const ZydisDecodedOperand *operand);
enum flow zydis_flow(const struct zydis_insn *from);

/** Each of these needs `address`, `bytes` and `length`, and the last needs `flow` too. */
void zydis_read_flow(const struct zydis_insn *from, struct insn *insn);
void zydis_read_operands(const struct zydis_insn *from, struct insn *insn);
void zydis_read_effects(const struct zydis_insn *from, struct insn *insn);

void zydis_read_computation(const struct zydis_insn *from, struct effect *effect);

/** Refines a plain operand if a mask or a vector of indices picks its lanes. */
void zydis_read_lanes(const struct zydis_insn *from, const ZydisDecodedOperand *memory,
                      struct mem_operand *operand);
