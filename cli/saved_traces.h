// cli/saved_traces.h: plays saved traces back, with their loops' source read again where that is asked for.
#pragma once

#include "cli/options.h"
#include "events/event.h"

/** As trace_read_all. With `will_edit`, no fact that an older release read is passed on. */
struct ph_error *saved_traces_read(const struct options *options, char *const *paths, size_t count,
                                   bool will_edit, struct event_sink *sink);
