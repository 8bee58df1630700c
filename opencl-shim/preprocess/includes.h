// opencl-shim/preprocess/includes.h: a unit's headers as they were when the host built it. The host may
// change or remove them at once.
#pragma once

#include "events/launch_log.h"

/** Encodes the unit with a snapshot of every file that it may include. */
void includes_encode_unit(const struct program_unit *unit, byte_buffer *out);
/** Appends the unit's source with its headers in place. False if that would not be what the host built. */
bool includes_expand(const struct program_unit *unit, byte_buffer *out);
