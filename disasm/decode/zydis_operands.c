// Memory operands of the instructions that Capstone is not trusted with.
#include "disasm/decode/zydis_reader.h"

static enum segment segment_of(const ZydisDecodedOperand *operand)
{
	if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
		return SEGMENT_NONE;
	if (operand->mem.segment == ZYDIS_REGISTER_FS)
		return SEGMENT_FS;
	return operand->mem.segment == ZYDIS_REGISTER_GS ? SEGMENT_GS : SEGMENT_NONE;
}

struct address_form zydis_address_form(const struct zydis_insn *from, const ZydisDecodedOperand *operand,
                                       uint64_t next)
{
	struct address_form form = {
		.base = zydis_gpr(operand->mem.base),
		.index = zydis_gpr(operand->mem.index),
		.scale = operand->mem.scale ? operand->mem.scale : 1,
		.segment = segment_of(operand),
		.is_32_bit = from->info.address_width == 32,
		.rip_relative =
			operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP,
		.displacement = operand->mem.disp.value,
	};
	if (form.rip_relative)
		form.displacement = (int64_t)(next + (uint64_t)form.displacement);
	return form;
}

static bool only_names_memory(const ZydisDecodedInstruction *info)
{
	switch (info->meta.category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
	case ZYDIS_CATEGORY_PREFETCH:
	case ZYDIS_CATEGORY_PREFETCHWT1:
	case ZYDIS_CATEGORY_CLFLUSHOPT:
	case ZYDIS_CATEGORY_CLWB:
	case ZYDIS_CATEGORY_CLDEMOTE:
		return true;
	case ZYDIS_CATEGORY_GATHER:
	case ZYDIS_CATEGORY_SCATTER:
		return info->meta.isa_set == ZYDIS_ISA_SET_AVX512PF_512;
	default:
		return info->mnemonic == ZYDIS_MNEMONIC_CLFLUSH || info->mnemonic == ZYDIS_MNEMONIC_INVLPG ||
		       info->mnemonic == ZYDIS_MNEMONIC_UD0 || info->mnemonic == ZYDIS_MNEMONIC_UD1;
	}
}

static bool is_implicit_stack(const struct zydis_insn *from, const ZydisDecodedOperand *operand)
{
	enum gpr base = zydis_gpr(operand->mem.base);
	return operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
	       from->info.mnemonic != ZYDIS_MNEMONIC_MOVDIR64B &&
	       (base == GPR_RSP || base == GPR_RBP || base == GPR_NONE); // no register: the shadow stack
}

bool zydis_is_access(const struct zydis_insn *from, const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
	       operand->size && operand->actions && !is_implicit_stack(from, operand) &&
	       !only_names_memory(&from->info);
}

static enum direction direction_of(const struct zydis_insn *from, const ZydisDecodedOperand *operand)
{
	ZydisInstructionCategory category = from->info.meta.category;
	if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		return DIRECTION_READ;
	// Saving state reads a few header bits, which is no use of the data there.
	if (category == ZYDIS_CATEGORY_XSAVE || category == ZYDIS_CATEGORY_XSAVEOPT)
		return DIRECTION_WRITE;
	return operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? DIRECTION_UPDATE : DIRECTION_WRITE;
}

static void refine_by_mnemonic(const struct zydis_insn *from, struct mem_operand *operand)
{
	switch (from->info.mnemonic) {
	case ZYDIS_MNEMONIC_BT:
	case ZYDIS_MNEMONIC_BTS:
	case ZYDIS_MNEMONIC_BTR:
	case ZYDIS_MNEMONIC_BTC:
		if (from->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER) {
			operand->shape = SHAPE_BIT;
			operand->extra_gpr = zydis_gpr(from->operands[1].reg.value);
		}
		break;
	case ZYDIS_MNEMONIC_XLAT:
		operand->shape = SHAPE_XLAT;
		operand->extra_gpr = GPR_RAX;
		operand->address.index = GPR_NONE;
		break;
	case ZYDIS_MNEMONIC_POP:
		if (operand->address.base == GPR_RSP) // the processor moves rsp first
			operand->address.displacement += operand->size;
		break;
	default:
		break;
	}
}

static struct mem_operand read_operand(const struct zydis_insn *from, const ZydisDecodedOperand *memory,
                                       uint64_t next)
{
	struct mem_operand operand = {
		.address = zydis_address_form(from, memory, next),
		.direction = direction_of(from, memory),
		.shape = zydis_is_repeated(from) ? SHAPE_REPEATED : SHAPE_PLAIN,
		.size = memory->size / 8,
		.lanes = 1,
		.extra_gpr = GPR_NONE,
	};
	refine_by_mnemonic(from, &operand);
	zydis_read_lanes(from, memory, &operand);
	return operand;
}

void zydis_read_operands(const struct zydis_insn *from, struct insn *insn)
{
	for (size_t i = 0; i < from->info.operand_count && insn->operand_count < INSN_MAX_OPERANDS; i++)
		if (zydis_is_access(from, &from->operands[i]))
			insn->operands[insn->operand_count++] =
				read_operand(from, &from->operands[i], insn->address + insn->length);
}
