// analysis/calibration/calibration.h: measures this machine for the farm model, once, and caches the figures.
// Nothing here fails: what cannot be measured keeps its typical value.
#pragma once

#include "events/machine.h"

/** Takes some tens of milliseconds, on threads of its own. */
struct machine machine_measure(void);
/** From the cache if it has them; else measured, and cached if that is possible. */
struct machine machine_of_this_host(void);
/** Passes events on, with this machine's packet before EVENT_END. The caller frees it. */
struct event_sink *machine_sink_create(struct event_sink *next);
