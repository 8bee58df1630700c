// Shares an instruction between the two libraries. Zydis finds its length and its effects on registers.
// Capstone reads the control flow and memory operands of ordinary forms, and Zydis those of the rest.
#include <string.h>

#include "core/memory.h"
#include "disasm/decode/capstone_reader.h"
#include "disasm/decode/zydis_reader.h"

struct decoder {
	ZydisDecoder zydis;
	struct capstone_reader *capstone;
};

struct ph_error *decoder_create(struct decoder **ret)
{
	struct decoder decoder;
	// Linux no longer enables MPX, so its instructions run as the no-ops that they overlay.
	if (ZYAN_FAILED(ZydisDecoderInit(&decoder.zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64)) ||
	    ZYAN_FAILED(ZydisDecoderEnableMode(&decoder.zydis, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE)))
		return ph_error_new("cannot start Zydis for x86-64");
	struct ph_error *err = capstone_reader_create(&decoder.capstone);
	if (!err)
		*ret = ph_memdup(&decoder, sizeof(decoder));
	return err;
}

void decoder_destroy(struct decoder *decoder)
{
	if (!decoder)
		return;
	capstone_reader_destroy(decoder->capstone);
	free(decoder);
}

static bool is_ordinary_extension(ZydisISAExt extension)
{
	switch (extension) {
	case ZYDIS_ISA_EXT_BASE:
	case ZYDIS_ISA_EXT_LONGMODE:
	case ZYDIS_ISA_EXT_X87:
	case ZYDIS_ISA_EXT_MMX:
	case ZYDIS_ISA_EXT_SSE:
	case ZYDIS_ISA_EXT_SSE2:
	case ZYDIS_ISA_EXT_SSE3:
	case ZYDIS_ISA_EXT_SSSE3:
	case ZYDIS_ISA_EXT_SSE4:
	case ZYDIS_ISA_EXT_AVX:
	case ZYDIS_ISA_EXT_AVX2:
	case ZYDIS_ISA_EXT_FMA:
	case ZYDIS_ISA_EXT_BMI1:
	case ZYDIS_ISA_EXT_BMI2:
		return true;
	default:
		return false;
	}
}

/** Where prefixes compete, or one is redundant, Capstone may pick the wrong size or instruction. */
static bool has_odd_prefixes(const ZydisDecodedInstruction *info)
{
	bool has_narrow_rex = (info->attributes & ZYDIS_ATTRIB_HAS_REX) && !info->raw.rex.W;
	return info->raw.prefix_count > 1 + has_narrow_rex || info->address_width != 64 ||
	       (info->raw.prefix_count && info->raw.prefixes[0].type == ZYDIS_PREFIX_TYPE_IGNORED);
}

static bool is_ordinary_flow(enum flow flow)
{
	return flow == FLOW_JUMP || flow == FLOW_BRANCH || flow == FLOW_CALL || flow == FLOW_RETURN ||
	       flow == FLOW_INDIRECT_JUMP || flow == FLOW_INDIRECT_CALL;
}

/** Those whose address or extent depends on more than the operand says, and those that Capstone sizes
 * wrongly. */
static bool has_special_operand(const ZydisDecodedInstruction *info)
{
	switch (info->mnemonic) {
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_BT:
	case ZYDIS_MNEMONIC_BTS:
	case ZYDIS_MNEMONIC_BTR:
	case ZYDIS_MNEMONIC_BTC:
	case ZYDIS_MNEMONIC_FLDENV:
	case ZYDIS_MNEMONIC_FNSTENV:
	case ZYDIS_MNEMONIC_VMASKMOVPS:
	case ZYDIS_MNEMONIC_VMASKMOVPD:
	case ZYDIS_MNEMONIC_VPMASKMOVD:
	case ZYDIS_MNEMONIC_VPMASKMOVQ:
		return true;
	default:
		return info->meta.category == ZYDIS_CATEGORY_SYSTEM ||
		       info->meta.category == ZYDIS_CATEGORY_SEGOP;
	}
}

static bool has_ordinary_access(const struct zydis_insn *from)
{
	enum { LARGEST_VECTOR_BITS = 256 }; // anything larger is saved processor state
	for (size_t i = 0; i < from->info.operand_count_visible; i++)
		if (zydis_is_access(from, &from->operands[i]))
			return from->operands[i].size <= LARGEST_VECTOR_BITS &&
			       !has_special_operand(&from->info);
	return false;
}

/** Also false where there is neither a branch nor an access to read. */
static bool suits_capstone(const struct zydis_insn *from)
{
	if (!is_ordinary_extension(from->info.meta.isa_ext) || has_odd_prefixes(&from->info))
		return false;
	enum flow flow = zydis_flow(from);
	return flow == FLOW_NEXT ? has_ordinary_access(from) : is_ordinary_flow(flow);
}

// Zydis accepts some instructions of Knights Corner, which no x86-64 processor does.
static bool is_x86_64(const ZydisDecodedInstruction *info)
{
	ZydisISAExt extension = info->meta.isa_ext;
	return extension != ZYDIS_ISA_EXT_KNC && extension != ZYDIS_ISA_EXT_KNCE &&
	       extension != ZYDIS_ISA_EXT_KNCV;
}

// With 32-bit addresses and REX.B, Zydis 4.0 takes the SIB form that has no base for r13d with no
// displacement.
static void repair_baseless_form(struct zydis_insn *decoded)
{
	const ZydisDecodedInstruction *info = &decoded->info;
	if (!(info->attributes & ZYDIS_ATTRIB_HAS_SIB) || info->raw.modrm.mod != 0 || info->raw.sib.base != 5)
		return;
	for (size_t i = 0; i < info->operand_count_visible; i++) {
		ZydisDecodedOperand *operand = &decoded->operands[i];
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			operand->mem.base = ZYDIS_REGISTER_NONE;
			operand->mem.disp.value = info->raw.disp.value;
		}
	}
}

static bool decode_with_zydis(const ZydisDecoder *zydis, const uint8_t *code, size_t size,
                              struct zydis_insn *ret)
{
	ZydisDecoderContext context;
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(zydis, &context, code, size, &ret->info)) ||
	    !is_x86_64(&ret->info) ||
	    ZYAN_FAILED(ZydisDecoderDecodeOperands(zydis, &context, &ret->info, ret->operands,
	                                           ret->info.operand_count)))
		return false;
	repair_baseless_form(ret);
	return true;
}

static void put_reads_first(struct insn *insn)
{
	if (insn->operand_count < 2 || insn->operands[0].direction == DIRECTION_READ)
		return;
	struct mem_operand written = insn->operands[0];
	insn->operands[0] = insn->operands[1];
	insn->operands[1] = written;
}

bool decoder_decode(struct decoder *decoder, const uint8_t *code, size_t size, ph_addr address,
                    struct insn *ret)
{
	struct zydis_insn decoded;
	if (!decode_with_zydis(&decoder->zydis, code, size, &decoded))
		return false;
	*ret = (struct insn){ .address = address, .length = decoded.info.length, .target_gpr = GPR_NONE };
	memcpy(ret->bytes, code, ret->length);
	if (!suits_capstone(&decoded) || !capstone_read(decoder->capstone, ret)) {
		zydis_read_flow(&decoded, ret);
		zydis_read_operands(&decoded, ret);
		put_reads_first(ret);
	}
	zydis_read_effects(&decoded, ret);
	return true;
}

void decoder_effect(struct decoder *decoder, const struct insn *insn, struct effect *ret)
{
	struct zydis_insn decoded;
	*ret = (struct effect){ 0 };
	if (decode_with_zydis(&decoder->zydis, insn->bytes, insn->length, &decoded))
		zydis_read_computation(&decoded, ret);
}
