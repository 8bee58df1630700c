// What any instruction does to registers, flags and the stack pointer. Capstone's lists of these have
// gaps, and a gap here would let a translator overwrite something live.
#include "disasm/decode/zydis_reader.h"

enum { ALL_GPRS = (1 << GPR_COUNT) - 1 };

/** The kernel, a hypervisor, an enclave or a signal handler may look at anything. */
static bool shows_all_state(const struct zydis_insn *from, enum flow flow)
{
	switch (from->info.meta.category) {
	case ZYDIS_CATEGORY_VTX:
	case ZYDIS_CATEGORY_SGX:
	case ZYDIS_CATEGORY_PCONFIG:
	case ZYDIS_CATEGORY_PADLOCK:
	case ZYDIS_CATEGORY_IO:
	case ZYDIS_CATEGORY_IOSTRINGOP:
		return true;
	case ZYDIS_CATEGORY_SYSTEM:
		return from->info.mnemonic != ZYDIS_MNEMONIC_RDTSC &&
		       from->info.mnemonic != ZYDIS_MNEMONIC_RDTSCP;
	default:
		return flow == FLOW_SYSCALL || flow == FLOW_TRAP || flow == FLOW_FOREIGN ||
		       (from->info.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) ||
		       from->info.meta.isa_ext == ZYDIS_ISA_EXT_MONITORX;
	}
}

static uint16_t gpr_bit(ZydisRegister reg)
{
	enum gpr gpr = zydis_gpr(reg);
	return gpr == GPR_NONE ? 0 : 1U << gpr;
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister reg)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == reg;
}

static bool is_frame_address(const ZydisDecodedOperand *operand)
{
	return (operand->mem.base == ZYDIS_REGISTER_RSP || operand->mem.base == ZYDIS_REGISTER_RBP) &&
	       operand->mem.index == ZYDIS_REGISTER_NONE;
}

/** For an instruction that names a part of rsp as a destination. */
static enum stack_change stack_change_of(const struct zydis_insn *from)
{
	const ZydisDecodedOperand *source = &from->operands[1];
	if (!is_register(&from->operands[0], ZYDIS_REGISTER_RSP))
		return STACK_LOADED;
	switch (from->info.mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		return source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? STACK_BY_CONSTANT : STACK_BY_REGISTER;
	case ZYDIS_MNEMONIC_AND:
		return source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? STACK_ALIGNED : STACK_LOADED;
	case ZYDIS_MNEMONIC_LEA:
		return is_frame_address(source) ? STACK_BY_CONSTANT : STACK_LOADED;
	case ZYDIS_MNEMONIC_MOV:
		return is_register(source, ZYDIS_REGISTER_RBP) ? STACK_BY_CONSTANT : STACK_LOADED;
	default:
		return STACK_LOADED;
	}
}

static void note_register(const struct zydis_insn *from, const ZydisDecodedOperand *operand,
                          struct insn *insn)
{
	uint16_t bit = gpr_bit(operand->reg.value);
	insn->gprs_used |= bit;
	insn->uses_gs |= operand->reg.value == ZYDIS_REGISTER_GS;
	if (bit == 1U << GPR_RSP && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
	    operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN)
		insn->stack_change = stack_change_of(from);
}

static void note_memory(const struct zydis_insn *from, const ZydisDecodedOperand *operand, struct insn *insn)
{
	insn->gprs_used |= gpr_bit(operand->mem.base) | gpr_bit(operand->mem.index);
	insn->uses_gs |= operand->mem.segment == ZYDIS_REGISTER_GS;
	insn->synchronises |= from->info.mnemonic == ZYDIS_MNEMONIC_XCHG;
	if (operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP)
		insn->rip_displacement_at = from->info.raw.disp.offset;
}

/** A count of zero leaves every flag as it was. */
static bool may_shift_by_zero(const struct zydis_insn *from)
{
	const ZydisDecodedInstruction *info = &from->info;
	if (info->meta.category != ZYDIS_CATEGORY_SHIFT && info->meta.category != ZYDIS_CATEGORY_ROTATE)
		return false;
	const ZydisDecodedOperand *count = &from->operands[info->operand_count_visible - 1];
	return count->type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
	       !(count->imm.value.u & (info->operand_width == 64 ? 63 : 31));
}

static void read_flags(const struct zydis_insn *from, struct insn *insn)
{
	const ZydisAccessedFlags *flags = from->info.cpu_flags;
	if (!flags)
		return;
	ZydisAccessedFlagsMask written = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
	insn->reads_flags = flags->tested & STATUS_FLAGS;
	insn->kills_flags = (written & STATUS_FLAGS) == STATUS_FLAGS && !may_shift_by_zero(from) &&
	                    !zydis_is_repeated(from);
}

static void read_immediate(const struct zydis_insn *from, const ZydisDecodedOperand *source,
                           struct insn *insn)
{
	if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		insn->immediate = source->imm.value.u & (UINT64_MAX >> (64 - from->info.operand_width));
}

static void read_move(const struct zydis_insn *from, struct insn *insn)
{
	const ZydisDecodedOperand *to = &from->operands[0], *source = &from->operands[1];
	read_immediate(from, source, insn);
	if (is_register(source, ZYDIS_REGISTER_RSP) && to->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	    !is_register(to, ZYDIS_REGISTER_RBP)) {
		insn->takes_address = true;
		insn->address_taken = (struct address_form){ .base = GPR_RSP, .index = GPR_NONE, .scale = 1 };
	}
}

static void read_by_mnemonic(const struct zydis_insn *from, struct insn *insn)
{
	switch (from->info.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		read_move(from, insn);
		break;
	case ZYDIS_MNEMONIC_PUSH:
		insn->pushes = true;
		read_immediate(from, &from->operands[0], insn);
		break;
	case ZYDIS_MNEMONIC_LEA:
		insn->takes_address = true;
		insn->address_taken =
			zydis_address_form(from, &from->operands[1], insn->address + insn->length);
		break;
	case ZYDIS_MNEMONIC_PUSHF:
	case ZYDIS_MNEMONIC_PUSHFQ:
		insn->pushes_flags = insn->reads_flags = true;
		break;
	case ZYDIS_MNEMONIC_RDGSBASE:
	case ZYDIS_MNEMONIC_WRGSBASE:
	case ZYDIS_MNEMONIC_SWAPGS:
	case ZYDIS_MNEMONIC_LGS:
		insn->uses_gs = true;
		break;
	case ZYDIS_MNEMONIC_MFENCE:
	case ZYDIS_MNEMONIC_PAUSE:
		insn->synchronises = true;
		break;
	default:
		break;
	}
}

void zydis_read_effects(const struct zydis_insn *from, struct insn *insn)
{
	insn->synchronises = from->info.attributes & ZYDIS_ATTRIB_HAS_LOCK;
	for (size_t i = 0; i < from->info.operand_count; i++) {
		const ZydisDecodedOperand *operand = &from->operands[i];
		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
			note_register(from, operand, insn);
		else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
			note_memory(from, operand, insn);
	}
	read_flags(from, insn);
	read_by_mnemonic(from, insn);
	if (shows_all_state(from, insn->flow)) {
		insn->gprs_used = ALL_GPRS;
		insn->reads_flags = true;
		insn->kills_flags = false;
	}
}
