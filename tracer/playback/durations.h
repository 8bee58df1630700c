// tracer/playback/durations.h: gives the traced run's fragments the timed run's seconds.
#pragma once

#include "tracer/playback/timed_run.h"

/**
 * Returns the seconds by id, to be freed. A call that the timed run did not make is estimated from its number
 * of accesses, and counted in `*estimated_ret`.
 */
double *durations_assign(const struct recorder *recorder, const struct timings *timings,
                         size_t *estimated_ret);
