// disasm/decode/capstone_access.h: the direction and size of a memory operand. Private to disasm/.
// Capstone's own `access` field calls a seventh of all stores reads, so it is never used.
#pragma once

#include <capstone/capstone.h>

#include "events/event.h"

/** `position` is the operand's, in Intel order. The instruction must be one that touches it. */
enum direction capstone_direction(const cs_insn *from, size_t position);
uint16_t capstone_access_size(const cs_insn *from, size_t position);
