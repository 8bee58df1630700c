// tracer/playback/loop_traits.h: what playback must know of a loop's machine code.
#pragma once

#include "events/playback.h"
#include "tracer/probes/fragment_loops.h"

/** `number` tells the counters of one process apart. */
struct play_function loop_describe(const struct address_space *space, const struct fragment_loop *loop,
                                   size_t number);
/** What an iteration hands the next in a register or slot, other than a counter or a fold; or NULL. */
const char *loop_carried_name(const struct fragment_loop *loop);
/** True if the code after it gets values in registers or slots that depend on all its iterations. */
bool loop_has_results(const struct fragment_loop *loop);
