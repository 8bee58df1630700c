// tracer/playback/counter_code.h: writes a struct play_counter. The jump to it covers the header's first
// instructions, so it runs those too. It changes no flag, and nothing on the stack.
#pragma once

#include "disasm/flow/routine.h"
#include "events/playback.h"
#include "tracer/program/address_space.h"

enum { COUNTER_JUMP_BYTES = 5 };

/** Leaves no code if those instructions cannot be moved. */
void counter_write(const struct address_space *space, const struct placed_image *placed,
                   const struct routine *routine, uint32_t header, size_t number, struct play_counter *ret);
