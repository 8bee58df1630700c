// events/nest.h: an EVENT_NEST or EVENT_WIDE_RUN, for a consumer that takes only runs and accesses.
#pragma once

#include "events/event.h"

// These send what it stands for, row by row.
struct ph_error *nest_unroll(struct event_sink *sink, const struct event_nest *nest);
struct ph_error *wide_run_unroll(struct event_sink *sink, const struct event_run *run);
