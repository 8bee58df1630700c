// tracer/playback/named_loops.h: finds the loops that -fragments names as SRC:LINE.
#pragma once

#include "tracer/probes/fragment_loops.h"

bool names_loop(const char *name);
/** Adds each machine loop that runs it to `loops->named`. Refuses a line that has none. */
struct ph_error *named_loop_find(struct address_space *space, const char *name, struct fragment_loops *loops);
