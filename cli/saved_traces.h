// cli/saved_traces.h: plays saved traces back, with their loops' source read again where that is asked for.
#pragma once

#include "cli/options.h"
#include "events/event.h"

enum trace_use {
	TRACES_TO_SHOW,
	TRACES_TO_EDIT,    // no fact that an older release read is passed on
	TRACES_IN_OUTLINE, // accesses and edits may be left out
};

/** As trace_read_all. */
struct ph_error *saved_traces_read(const struct options *options, char *const *paths, size_t count,
                                   enum trace_use use, struct event_sink *sink);
