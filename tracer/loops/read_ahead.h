// tracer/loops/read_ahead.h: takes many iterations' reads at once, where they are of an object that stays
// unchanged. The cells get the present time. That hides no dependence and moves none to another loop,
// provided that the loop has gone round since the last write, and does so again before the next.
#pragma once

#include "tracer/loops/tracker.h"

/** For the top loop's rows after the first. Returns a bit for each probe that it took. */
uint32_t read_ahead_columns(struct tracker *tracker, const struct repeats *repeats);
