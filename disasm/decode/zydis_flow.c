// Control flow of the instructions that Capstone is not trusted with.
#include "disasm/decode/zydis_reader.h"

enum { LINUX_32_BIT_SYSCALL = 0x80 };

static bool is_eip_relative(const struct zydis_insn *from)
{
	const ZydisDecodedInstruction *info = &from->info;
	return info->address_width == 32 && (info->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
	       info->raw.modrm.mod == 0 && info->raw.modrm.rm == 5 && info->raw.disp.size;
}

// Intel processors ignore the prefix on a branch, but AMD's cut the target to 16 bits.
static bool is_16_bit(const struct zydis_insn *from)
{
	bool widened = (from->info.attributes & ZYDIS_ATTRIB_HAS_REX) && from->info.raw.rex.W;
	return !widened && zydis_has_prefix(from, PREFIX_OPERAND_SIZE);
}

static enum flow branch_flow(const struct zydis_insn *from)
{
	bool is_direct = from->info.raw.imm[0].is_relative;
	switch (from->info.mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
	case ZYDIS_MNEMONIC_RET:
		return FLOW_RETURN;
	case ZYDIS_MNEMONIC_XBEGIN:
		return FLOW_TRANSACTION;
	case ZYDIS_MNEMONIC_LOOP:
	case ZYDIS_MNEMONIC_LOOPE:
	case ZYDIS_MNEMONIC_LOOPNE:
	case ZYDIS_MNEMONIC_JRCXZ:
	case ZYDIS_MNEMONIC_JECXZ:
		return FLOW_COUNT_BRANCH;
	default:
		return is_direct ? FLOW_BRANCH : FLOW_NEXT;
	}
}

static enum flow system_flow(const struct zydis_insn *from)
{
	switch (from->info.mnemonic) {
	case ZYDIS_MNEMONIC_SYSCALL:
		return FLOW_SYSCALL;
	case ZYDIS_MNEMONIC_INT:
		return from->info.raw.imm[0].value.u == LINUX_32_BIT_SYSCALL ? FLOW_FOREIGN : FLOW_TRAP;
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
		return FLOW_TRAP;
	case ZYDIS_MNEMONIC_SYSENTER:
	case ZYDIS_MNEMONIC_SYSEXIT:
	case ZYDIS_MNEMONIC_SYSRET:
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_UIRET:
	case ZYDIS_MNEMONIC_RSM:
		return FLOW_FOREIGN;
	default:
		return FLOW_NEXT;
	}
}

enum flow zydis_flow(const struct zydis_insn *from)
{
	if (is_eip_relative(from) || from->info.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
		return FLOW_FOREIGN;
	enum flow flow = branch_flow(from);
	if (flow == FLOW_NEXT)
		return system_flow(from);
	return is_16_bit(from) ? FLOW_FOREIGN : flow;
}

void zydis_read_flow(const struct zydis_insn *from, struct insn *insn)
{
	const ZydisDecodedInstruction *info = &from->info;
	insn->flow = zydis_flow(from);
	if (insn->flow != FLOW_FOREIGN && info->raw.imm[0].is_relative)
		insn->target = insn->address + insn->length + info->raw.imm[0].value.u;
	if (insn->flow == FLOW_BRANCH)
		insn->condition = info->opcode & 0xf;
	if (insn->flow == FLOW_RETURN)
		insn->return_pop = info->raw.imm[0].value.u;
	bool is_indirect = insn->flow == FLOW_INDIRECT_JUMP || insn->flow == FLOW_INDIRECT_CALL;
	if (is_indirect && from->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER)
		insn->target_gpr = zydis_gpr(from->operands[0].reg.value);
}
