// tracer/playback/allocations.h: what the recorder makes of malloc and its kin. Their insides are not traced.
// A call's allocations are listed instead, so that playback can repeat them (rank/allocator.c).
#pragma once

#include "tracer/playback/recorder.h"

/** For a function that allocates or releases. */
void strand_allocate(struct strand *strand, const struct library_function *function,
                     const struct library_call_record *call);
