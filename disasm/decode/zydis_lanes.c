// Which lanes of a vector memory operand a mask or a vector of indices picks.
#include "core/memory.h"
#include "disasm/decode/zydis_reader.h"

static void set_lanes(struct mem_operand *operand, enum operand_shape shape, unsigned lanes,
                      unsigned lane_size)
{
	operand->shape = shape;
	operand->lanes = operand->mask_bits = lanes;
	operand->size = lane_size;
}

static void set_mask(struct mem_operand *operand, enum mask_kind kind, ZydisRegister mask)
{
	operand->mask_kind = kind;
	operand->mask_register = ZydisRegisterGetId(mask);
}

static void read_gather(const struct zydis_insn *from, const ZydisDecodedOperand *memory,
                        struct mem_operand *operand)
{
	const ZydisDecodedInstruction *info = &from->info;
	bool is_evex = info->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
	unsigned lane_size = (is_evex ? info->raw.evex.W : info->raw.vex.W) ? 8 : 4;
	operand->index_size = info->opcode & 1 ? 8 : 4;
	operand->index_vector = ZydisRegisterGetId(memory->mem.index);
	set_lanes(operand, SHAPE_GATHER, info->avx.vector_length / 8 / ph_max(lane_size, operand->index_size),
	          lane_size);
	if (is_evex)
		set_mask(operand, MASK_OPMASK, info->avx.mask.reg);
	else
		set_mask(operand, MASK_VECTOR_SIGNS, from->operands[2].reg.value);
}

/** 0 unless the instruction takes its mask from the signs of its second operand. */
static unsigned sign_masked_lane_size(ZydisMnemonic mnemonic)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MASKMOVQ:
	case ZYDIS_MNEMONIC_MASKMOVDQU:
	case ZYDIS_MNEMONIC_VMASKMOVDQU:
		return 1;
	case ZYDIS_MNEMONIC_VMASKMOVPS:
	case ZYDIS_MNEMONIC_VPMASKMOVD:
		return 4;
	case ZYDIS_MNEMONIC_VMASKMOVPD:
	case ZYDIS_MNEMONIC_VPMASKMOVQ:
		return 8;
	default:
		return 0;
	}
}

static void read_sign_mask(const struct zydis_insn *from, struct mem_operand *operand)
{
	unsigned lane_size = sign_masked_lane_size(from->info.mnemonic);
	if (!lane_size)
		return;
	bool is_mmx = from->info.mnemonic == ZYDIS_MNEMONIC_MASKMOVQ;
	set_lanes(operand, SHAPE_MASKED, operand->size / lane_size, lane_size);
	set_mask(operand, is_mmx ? MASK_MMX_SIGNS : MASK_VECTOR_SIGNS, from->operands[1].reg.value);
}

/** Those whose exception class, as Zydis has it, does not say so. */
static bool mixes_lanes(const ZydisDecodedInstruction *info)
{
	switch (info->mnemonic) {
	case ZYDIS_MNEMONIC_VDBPSADBW:
	case ZYDIS_MNEMONIC_VCVTNE2PS2BF16:
	case ZYDIS_MNEMONIC_VGF2P8AFFINEQB:
	case ZYDIS_MNEMONIC_VGF2P8AFFINEINVQB:
		return true;
	default:
		return info->meta.category == ZYDIS_CATEGORY_AVX512_4FMAPS ||
		       info->meta.category == ZYDIS_CATEGORY_AVX512_4VNNIW;
	}
}

// Shuffles and the like, whose lanes do not line up with the mask's, load everything and mask the result.
static bool loads_despite_mask(const ZydisDecodedInstruction *info)
{
	switch (info->meta.exception_class) {
	case ZYDIS_EXCEPTION_CLASS_E1NF:
	case ZYDIS_EXCEPTION_CLASS_E2NF:
	case ZYDIS_EXCEPTION_CLASS_E3NF:
	case ZYDIS_EXCEPTION_CLASS_E4NF:
	case ZYDIS_EXCEPTION_CLASS_E5NF:
	case ZYDIS_EXCEPTION_CLASS_E6NF:
	case ZYDIS_EXCEPTION_CLASS_E9NF:
	case ZYDIS_EXCEPTION_CLASS_E10NF:
	case ZYDIS_EXCEPTION_CLASS_E11NF:
		return true;
	default:
		return mixes_lanes(info);
	}
}

struct broadcast {
	uint8_t from_lanes, to_lanes;
};

static const struct broadcast broadcasts[ZYDIS_BROADCAST_MODE_MAX_VALUE + 1] = {
	[ZYDIS_BROADCAST_MODE_1_TO_2] = { 1, 2 },   [ZYDIS_BROADCAST_MODE_1_TO_4] = { 1, 4 },
	[ZYDIS_BROADCAST_MODE_1_TO_8] = { 1, 8 },   [ZYDIS_BROADCAST_MODE_1_TO_16] = { 1, 16 },
	[ZYDIS_BROADCAST_MODE_1_TO_32] = { 1, 32 }, [ZYDIS_BROADCAST_MODE_1_TO_64] = { 1, 64 },
	[ZYDIS_BROADCAST_MODE_2_TO_4] = { 2, 4 },   [ZYDIS_BROADCAST_MODE_2_TO_8] = { 2, 8 },
	[ZYDIS_BROADCAST_MODE_2_TO_16] = { 2, 16 }, [ZYDIS_BROADCAST_MODE_4_TO_8] = { 4, 8 },
	[ZYDIS_BROADCAST_MODE_4_TO_16] = { 4, 16 }, [ZYDIS_BROADCAST_MODE_8_TO_16] = { 8, 16 },
};

/** A dot product's mask has a bit for each result, and so for several elements in memory. */
static unsigned masked_lane_count(const struct zydis_insn *from, const ZydisDecodedOperand *memory)
{
	const ZydisDecodedOperand *result = &from->operands[0];
	bool is_mask = result->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	               ZydisRegisterGetClass(result->reg.value) == ZYDIS_REGCLASS_MASK;
	unsigned lanes =
		is_mask ? memory->element_count : ph_min(memory->element_count, result->element_count);
	return ph_max(lanes, 1);
}

static void read_opmask(const struct zydis_insn *from, const ZydisDecodedOperand *memory,
                        struct mem_operand *operand)
{
	const ZydisDecodedInstruction *info = &from->info;
	if (operand->direction == DIRECTION_READ && loads_despite_mask(info))
		return;
	if (operand->direction == DIRECTION_UPDATE) // Zydis takes the lanes that a store leaves alone as read
		operand->direction = DIRECTION_WRITE;
	struct broadcast broadcast = broadcasts[info->avx.broadcast.mode];
	unsigned lanes = broadcast.from_lanes ? broadcast.from_lanes : masked_lane_count(from, memory);
	bool is_packed = info->meta.category == ZYDIS_CATEGORY_COMPRESS ||
	                 info->meta.category == ZYDIS_CATEGORY_EXPAND;
	set_lanes(operand, is_packed ? SHAPE_PACKED : SHAPE_MASKED, lanes, operand->size / lanes);
	set_mask(operand, MASK_OPMASK, info->avx.mask.reg);
	if (broadcast.to_lanes)
		operand->mask_bits = broadcast.to_lanes;
}

void zydis_read_lanes(const struct zydis_insn *from, const ZydisDecodedOperand *memory,
                      struct mem_operand *operand)
{
	if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
		read_gather(from, memory, operand);
	else if (from->info.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX)
		read_sign_mask(from, operand);
	else if (from->info.raw.evex.aaa)
		read_opmask(from, memory, operand);
}
