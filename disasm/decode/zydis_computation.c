// Reads an instruction's sources and targets from Zydis, and what it computes from its mnemonic.
#include <string.h>

#include "core/memory.h"
#include "disasm/decode/zydis_reader.h"

enum { NO_PLACE = -1 };

enum {
	IGNORES_FIRST = 1, // its first source only fills the result's unused part
	SELF_CANCELS = 2,  // with equal sources, its result does not depend on them
	IS_BLIND = 4,      // to the width of its lanes
	KEEPS_REST = 8,    // of the register that it writes, which Zydis does not list as read
};

/** The first that fits counts. A `v` in front is dropped, and a final * stands for anything. */
static const struct mnemonic_row {
	const char *names;
	enum computation computation;
	uint8_t traits, cycles;
} rows[] = {
	{ "movhlps", COMPUTE_SHUFFLE, IGNORES_FIRST | IS_BLIND, 1 },
	{ "movlhps movhp? movlp?", COMPUTE_SHUFFLE, KEEPS_REST | IS_BLIND, 1 },
	{ "movddup movshdup movsldup pshuf* shufp* unpck* punpck* pinsr* pextr* "
	  "insert* "
	  "extract* perm* broadcast* pbroadcast* psrldq pslldq palignr align* blendp* pblendw pblendd",
	  COMPUTE_SHUFFLE, IS_BLIND, 2 },
	{ "pmovsx* pmovzx*", COMPUTE_OTHER, 0, 2 },
	{ "mov movzx movsx movsxd movd movq movap* movup* movdq* movss movsd movnt* lddqu cdqe cwde cbw "
	  "kmov*",
	  COMPUTE_COPY, IS_BLIND, 1 },
	{ "lea", COMPUTE_ADDRESS, 0, 1 },
	{ "add adc inc paddb paddw paddd paddq", COMPUTE_ADD, 0, 1 },
	{ "adds? addp? haddp? phaddd", COMPUTE_ADD, 0, 4 },
	{ "sub sbb dec psubb psubw psubd psubq", COMPUTE_SUBTRACT, SELF_CANCELS, 1 },
	{ "subs? subp?", COMPUTE_SUBTRACT, 0, 4 },
	{ "imul muls? mulp? pmull* pmuludq", COMPUTE_MULTIPLY, 0, 4 },
	{ "psraw psrad", COMPUTE_SHIFT_LANES_RIGHT, 0, 1 },
	{ "shl shlx", COMPUTE_SHIFT_LEFT, 0, 1 },
	{ "fmadd1* fmadd2* fnmadd*", COMPUTE_MULTIPLY_ADD, 0, 4 },
	{ "mins? minp? pmin*", COMPUTE_MIN, 0, 2 },
	{ "maxs? maxp? pmax*", COMPUTE_MAX, 0, 2 },
	{ "and andp? pand pand?", COMPUTE_AND, IS_BLIND, 1 },
	{ "or orp? por*", COMPUTE_OR, IS_BLIND, 1 },
	{ "xor xorp? pxor* kxor* kxnor*", COMPUTE_XOR, SELF_CANCELS | IS_BLIND, 1 },
	{ "cmp test comis? ucomis?", COMPUTE_COMPARE, 0, 1 },
	{ "pcmpeq* pcmpgt*", COMPUTE_COMPARE, SELF_CANCELS, 1 },
	{ "cmps? cmpp? pcmp? pcmpu?", COMPUTE_COMPARE, 0, 2 },
	{ "cmov* blendv* pblendvb", COMPUTE_SELECT, IS_BLIND, 2 },
	{ "sqrts?", COMPUTE_OTHER, IGNORES_FIRST, 40 },
	{ "cvtsi2s? cvtusi2s? cvtss2sd cvtsd2ss rounds? rndscales? rcpss rsqrtss", COMPUTE_OTHER,
	  IGNORES_FIRST, 4 },
	{ "div idiv sqrtp? fdiv* fsqrt", COMPUTE_OTHER, 0, 48 },
	{ "divs? divp?", COMPUTE_OTHER, 0, 24 },
	{ "fsin fcos fsincos fptan fpatan fyl2x* f2xm1 fprem* cpuid rdtsc*", COMPUTE_OTHER, 0, 240 },
	{ "gather* pgather*", COMPUTE_OTHER, IGNORES_FIRST, 32 },
	{ "", COMPUTE_OTHER, 0, 1 },
};

static bool fits(const char *pattern, const char *name)
{
	for (; *pattern && *pattern != ' ' && *pattern != '*'; pattern++, name++)
		if (!*name || (*pattern != '?' && *pattern != *name))
			return false;
	return *pattern == '*' || !*name;
}

static const struct mnemonic_row *row_of(const char *name)
{
	const struct mnemonic_row *row = rows;
	for (; *row->names && strcmp(name, "pandn") != 0; row++)
		for (const char *at = row->names; at; at = strchr(at, ' ')) {
			at += *at == ' ';
			if (fits(at, name))
				return row;
		}
	return &rows[ARRAY_LENGTH(rows) - 1];
}

static int place_of_register(ZydisRegister reg)
{
	switch (ZydisRegisterGetClass(reg)) {
	case ZYDIS_REGCLASS_XMM:
	case ZYDIS_REGCLASS_YMM:
	case ZYDIS_REGCLASS_ZMM:
		return PLACE_VECTOR + ZydisRegisterGetId(reg);
	case ZYDIS_REGCLASS_MASK:
		return reg == ZYDIS_REGISTER_K0 ? NO_PLACE : PLACE_MASK + ZydisRegisterGetId(reg);
	case ZYDIS_REGCLASS_X87:
	case ZYDIS_REGCLASS_MMX:
		return PLACE_X87;
	default:
		return zydis_gpr(reg) == GPR_RSP ? NO_PLACE : zydis_gpr(reg);
	}
}

static void add_source(struct effect *effect, int place)
{
	if (effect->source_count < EFFECT_MAX_SOURCES)
		effect->sources[effect->source_count++] = place;
}

static void drop_sources(struct effect *effect, unsigned count)
{
	effect->source_count -= count;
	memmove(effect->sources, effect->sources + count, effect->source_count);
}

static void read_operand(const struct zydis_insn *from, const ZydisDecodedOperand *operand,
                         struct effect *effect)
{
	int place = NO_PLACE;
	bool is_read = operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE);
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !operand->imm.is_relative) {
		place = PLACE_IMMEDIATE;
		effect->immediate = operand->imm.value.s;
	} else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		place = place_of_register(operand->reg.value);
		effect->moves_stack |= zydis_gpr(operand->reg.value) == GPR_RSP &&
		                       operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
		effect->is_64_bit &= ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_FLAGS ||
		                     (place != NO_PLACE &&
		                      ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_GPR64);
		is_read |= operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH;
	} else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && zydis_is_access(from, operand)) {
		place = PLACE_MEMORY;
		is_read = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
		effect->memory_lane_bytes = operand->element_count > 1 ? operand->element_size / 8 : 0;
		if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
			add_source(effect, place_of_register(operand->mem.index));
	}
	if (place == NO_PLACE)
		return;
	if (is_read || place == PLACE_IMMEDIATE)
		add_source(effect, place);
	if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
		effect->targets |= PLACE_BIT(place);
}

static void read_lanes(const struct zydis_insn *from, const struct mnemonic_row *row, const char *name,
                       struct effect *effect)
{
	const ZydisDecodedOperand *first = &from->operands[0];
	bool is_vector = first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	                 place_of_register(first->reg.value) >= PLACE_VECTOR;
	size_t length = strlen(name);
	effect->is_single_float =
		name[0] != 'p' && length > 2 && name[length - 2] == 's' && strchr("sd", name[length - 1]);
	effect->takes_low_halves =
		effect->is_single_float || (is_vector && first->size <= 128 &&
	                                    (fits("movhp?", name) || fits("unpcklpd", name) ||
	                                     fits("movlhps", name) || fits("punpcklqdq", name)));
	effect->is_floating = is_vector && name[0] != 'p' && name[0] != 'k';
	effect->is_packed = is_vector && (name[0] == 'p' || (length > 2 && name[length - 2] == 'p') ||
	                                  (fits("cvt*", name) && strchr(name, 'p')));
	if (row->traits & IS_BLIND || !effect->is_packed)
		effect->memory_lane_bytes = 0;
	else
		effect->lane_bytes = first->element_size / 8;
}

/** The digits of an FMA's name give its factors and its addend. */
static void put_addend_last(const char *name, struct effect *effect)
{
	const char *digits = strpbrk(name, "12");
	uint8_t given[3];
	if (effect->source_count != 3) {
		effect->computation = COMPUTE_OTHER;
		return;
	}
	memcpy(given, effect->sources, sizeof(given));
	for (int at = 0; at < 3; at++)
		effect->sources[at] = given[digits[at] - '1'];
}

static bool has_equal_sources(const struct effect *effect)
{
	return effect->source_count >= 2 && effect->sources[0] == effect->sources[1];
}

static void make_constant(struct effect *effect, int64_t value)
{
	drop_sources(effect, 2);
	effect->computation = effect->source_count ? COMPUTE_OTHER : COMPUTE_COPY; // sbb keeps its carry
	effect->immediate = value;
	add_source(effect, PLACE_IMMEDIATE);
}

static void refine(const struct zydis_insn *from, const struct mnemonic_row *row, const char *name,
                   struct effect *effect)
{
	ZydisMnemonic mnemonic = from->info.mnemonic;
	if (row->traits & SELF_CANCELS && has_equal_sources(effect))
		make_constant(effect, fits("pcmpeq*", name) ? -1 : 0);
	else if (mnemonic == ZYDIS_MNEMONIC_OR && effect->immediate == -1 && effect->source_count == 2)
		make_constant(effect, -1);
	else if (fits("pternlog*", name) && (uint8_t)effect->immediate == UINT8_MAX)
		drop_sources(effect, effect->source_count);
	else if (row->traits & IGNORES_FIRST && effect->source_count > 1)
		drop_sources(effect, 1);
	if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC) {
		effect->immediate = 1;
		add_source(effect, PLACE_IMMEDIATE);
	}
	if (effect->computation == COMPUTE_MULTIPLY_ADD)
		put_addend_last(name, effect);
	if (effect->computation == COMPUTE_COPY && effect->source_count != 1)
		effect->computation = effect->sources[0] >= PLACE_VECTOR ? COMPUTE_SHUFFLE : COMPUTE_OTHER;
	if (__builtin_popcountll(effect->targets & ~PLACE_BIT(PLACE_FLAGS)) > 1)
		effect->computation = COMPUTE_OTHER;
}

static bool keeps_rest(const struct zydis_insn *from, const struct mnemonic_row *row, const char *name)
{
	const ZydisDecodedOperand *to = &from->operands[0];
	bool blends = fits("movs?", name) && from->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	              place_of_register(from->operands[1].reg.value) >= PLACE_VECTOR;
	return (blends || row->traits & KEEPS_REST) && from->info.operand_count_visible == 2 &&
	       to->type == ZYDIS_OPERAND_TYPE_REGISTER && !(to->actions & ZYDIS_OPERAND_ACTION_MASK_READ);
}

static enum control control_of(ZydisMnemonic mnemonic)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_LDMXCSR:
	case ZYDIS_MNEMONIC_VLDMXCSR:
		return CONTROL_SETS_SSE;
	case ZYDIS_MNEMONIC_STMXCSR:
	case ZYDIS_MNEMONIC_VSTMXCSR:
		return CONTROL_READS_SSE;
	case ZYDIS_MNEMONIC_FLDCW:
	case ZYDIS_MNEMONIC_FLDENV:
		return CONTROL_SETS_X87;
	case ZYDIS_MNEMONIC_FIST:
	case ZYDIS_MNEMONIC_FISTP:
	case ZYDIS_MNEMONIC_FRNDINT:
		return CONTROL_ROUNDS_X87;
	default:
		return CONTROL_NONE;
	}
}

void zydis_read_computation(const struct zydis_insn *from, struct effect *effect)
{
	const char *name = ZydisMnemonicGetString(from->info.mnemonic);
	name += *name == 'v';
	static _Atomic(const struct mnemonic_row *) known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
	const struct mnemonic_row *row = known[from->info.mnemonic];
	if (!row)
		known[from->info.mnemonic] = row = row_of(name);
	*effect = (struct effect){ .computation = row->computation,
		                   .mnemonic = from->info.mnemonic,
		                   .is_64_bit = true,
		                   .converts = fits("cvt*", name) && strpbrk(name, "iq"),
		                   .control = control_of(from->info.mnemonic),
		                   .cycles = row->cycles };
	if (fits("nop", name) || fits("zeroupper", name))
		return;
	if (keeps_rest(from, row, name))
		add_source(effect, place_of_register(from->operands[0].reg.value));
	for (size_t at = 0; at < from->info.operand_count; at++)
		read_operand(from, &from->operands[at], effect);
	const ZydisAccessedFlags *flags = from->info.cpu_flags;
	if (flags && flags->tested & STATUS_FLAGS)
		add_source(effect, PLACE_FLAGS);
	if (flags && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & STATUS_FLAGS)
		effect->targets |= PLACE_BIT(PLACE_FLAGS);
	effect->condition = from->info.opcode & 0xf;
	effect->cycles += effect->targets >> PLACE_MEMORY & 1;
	read_lanes(from, row, name, effect);
	refine(from, row, name, effect);
}
