// A second reading of Zydis, by other means than disasm/ uses, to check the decoder against.
#pragma once

#include "disasm/decode/insn.h"

struct comparison {
	size_t instructions, differences;
};

/** Compares the two readings of one instruction, prints any difference, and returns its length, or 0 if it is
 * invalid. */
size_t compare_with_reference(struct decoder *decoder, const uint8_t *code, size_t size,
                              struct comparison *totals);

/** cmocka's group set-up and teardown; the state is a decoder. */
int set_up_decoder(void **state);
int tear_down_decoder(void **state);
