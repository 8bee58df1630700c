// dwarf/frames/operation.h: decodes one operation of a DWARF expression, also those that cannot be evaluated.
#pragma once

#include "dwarf/elf/bytes.h"

/**
 * Families are folded: every literal and constant comes as DW_OP_constu, every register as DW_OP_regx
 * or DW_OP_bregx, and GNU forms as the standard ones that replaced them.
 */
struct dwarf_op {
	uint8_t code;
	uint64_t first, second;
	struct bytes block; // for DW_OP_implicit_value
};

/** False at the end, and, with `cursor->failed` set, for an operation that is unknown or cut short. */
bool operation_next(struct cursor *cursor, struct dwarf_op *ret);
