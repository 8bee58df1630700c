#include "disasm/decode/capstone_access.h"

enum { X87_FIRST_OPCODE = 0xd8, X87_LAST_OPCODE = 0xdf };

static enum direction x87_direction(unsigned id)
{
	switch (id) {
	case X86_INS_FST:
	case X86_INS_FSTP:
	case X86_INS_FIST:
	case X86_INS_FISTP:
	case X86_INS_FISTTP:
	case X86_INS_FBSTP:
	case X86_INS_FNSTCW:
	case X86_INS_FNSTSW:
	case X86_INS_FNSTENV:
	case X86_INS_FNSAVE:
		return DIRECTION_WRITE;
	default:
		return DIRECTION_READ;
	}
}

static enum direction first_operand_direction(unsigned id)
{
	switch (id) {
	case X86_INS_CMP:
	case X86_INS_TEST:
	case X86_INS_BT:
	case X86_INS_PUSH:
	case X86_INS_CALL:
	case X86_INS_JMP:
	case X86_INS_MUL:
	case X86_INS_IMUL:
	case X86_INS_DIV:
	case X86_INS_IDIV:
	case X86_INS_LDMXCSR:
	case X86_INS_VLDMXCSR:
		return DIRECTION_READ;
	case X86_INS_ADD:
	case X86_INS_ADC:
	case X86_INS_SUB:
	case X86_INS_SBB:
	case X86_INS_AND:
	case X86_INS_OR:
	case X86_INS_XOR:
	case X86_INS_INC:
	case X86_INS_DEC:
	case X86_INS_NEG:
	case X86_INS_NOT:
	case X86_INS_SHL:
	case X86_INS_SAL:
	case X86_INS_SHR:
	case X86_INS_SAR:
	case X86_INS_ROL:
	case X86_INS_ROR:
	case X86_INS_RCL:
	case X86_INS_RCR:
	case X86_INS_SHLD:
	case X86_INS_SHRD:
	case X86_INS_BTS:
	case X86_INS_BTR:
	case X86_INS_BTC:
	case X86_INS_XADD:
	case X86_INS_CMPXCHG:
	case X86_INS_CMPXCHG8B:
	case X86_INS_CMPXCHG16B:
		return DIRECTION_UPDATE;
	default:
		return DIRECTION_WRITE;
	}
}

enum direction capstone_direction(const cs_insn *from, size_t position)
{
	uint8_t opcode = from->detail->x86.opcode[0];
	if (from->id == X86_INS_XCHG)
		return DIRECTION_UPDATE;
	if (position > 0)
		return DIRECTION_READ;
	if (opcode >= X87_FIRST_OPCODE && opcode <= X87_LAST_OPCODE)
		return x87_direction(from->id);
	return first_operand_direction(from->id);
}

uint16_t capstone_access_size(const cs_insn *from, size_t position)
{
	uint16_t size = from->detail->x86.operands[position].size;
	switch (from->id) {
	case X86_INS_FNSTSW:
		return 2;
	case X86_INS_COMISS:
	case X86_INS_VCOMISS:
		return 4;
	case X86_INS_COMISD:
	case X86_INS_VCOMISD:
		return 8;
	case X86_INS_PUNPCKLBW:
	case X86_INS_PUNPCKLWD:
	case X86_INS_PUNPCKLDQ:
		return size == 8 ? 4 : size; // the MMX forms load only the half that they use
	default:
		return size;
	}
}
