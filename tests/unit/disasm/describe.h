// The parts of a decoded instruction as short text, so that a test's row fits on a line.
#pragma once

#include "disasm/decode/insn.h"

struct description {
	char text[200];
};

typedef void describer(const struct insn *insn, struct description *out);

/** Direction and size, address, then any shape, lanes, mask and indices: "r8 rdi gather 4 v2 v4:4*8". */
describer describe_operands;
describer describe_flow, describe_effects;
