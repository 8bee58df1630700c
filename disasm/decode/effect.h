// disasm/decode/effect.h: what one instruction computes from what, as far as following values round a loop
// needs. A register counts as a whole. What compilers leave unused in its upper part is not a source.
#pragma once

#include "disasm/decode/insn.h"

/** Where a value can be. The first sixteen are enum gpr. */
enum place {
	PLACE_VECTOR = GPR_COUNT,
	PLACE_MASK = PLACE_VECTOR + 32,
	PLACE_FLAGS = PLACE_MASK + 8,
	PLACE_X87, // the whole stack
	PLACE_MEMORY = 62,
	PLACE_IMMEDIATE,
	PLACE_FIRST_SLOT, // of the frame
};

#define PLACE_BIT(place) (UINT64_C(1) << (place))

enum computation {
	COMPUTE_OTHER,
	COMPUTE_COPY,    // also with a change of width
	COMPUTE_ADDRESS, // lea
	COMPUTE_ADD,
	COMPUTE_SUBTRACT, // the others from the first
	COMPUTE_MULTIPLY,
	COMPUTE_SHIFT_LEFT,
	COMPUTE_SHIFT_LANES_RIGHT, // keeping their signs
	COMPUTE_MULTIPLY_ADD,      // the last is the addend
	COMPUTE_MIN,
	COMPUTE_MAX,
	COMPUTE_AND,
	COMPUTE_OR,
	COMPUTE_XOR,
	COMPUTE_SHUFFLE, // moves lanes about
	COMPUTE_COMPARE,
	COMPUTE_SELECT, // the second if the third says so, else the first
};

/** What an instruction has to do with the floating-point environment. */
enum control { CONTROL_NONE, CONTROL_SETS_SSE, CONTROL_READS_SSE, CONTROL_SETS_X87, CONTROL_ROUNDS_X87 };

enum { EFFECT_MAX_SOURCES = 6 };

struct effect {
	enum computation computation;
	uint16_t mnemonic; // only good for telling instructions apart
	bool is_floating, is_packed;
	bool is_single_float;  // it is one of those that end in ss or sd
	bool takes_low_halves; // of the 16-byte registers that it reads
	bool is_64_bit;        // every register that it names is a whole general one
	bool moves_stack;
	bool converts;             // between integers and floating-point numbers
	uint8_t lane_bytes;        // of a packed result, if the instruction shows that; else 0
	uint8_t memory_lane_bytes; // the same for its memory operand
	uint8_t condition;         // of a cmov, as in struct insn
	uint8_t control;           // enum control
	uint8_t cycles;            // a rough cost, in quarters of a cycle
	uint8_t source_count, sources[EFFECT_MAX_SOURCES];
	uint64_t targets; // a bit for each place
	int64_t immediate;
};

void decoder_effect(struct decoder *decoder, const struct insn *insn, struct effect *ret);
