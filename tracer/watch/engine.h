// tracer/watch/engine.h: the watch engine in the front: which elements get the debug registers, and what a
// hit was. The processor says only that an element was touched, after the fact; the direction comes from
// decoding the instruction before the one at which the thread stopped.
#pragma once

#include "tracer/reader/reader.h"

/** Refuses what the debug registers cannot cover. */
struct ph_error *watch_choose(struct traced_process *process, struct reply *reply);
void watch_on_hit(struct traced_thread *thread, const struct message *message);
