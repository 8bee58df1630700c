// cli/saved_traces.h: plays saved traces back, with their loops' source read again where that is asked for.
#pragma once

#include "cli/options.h"
#include "events/event.h"

enum trace_use {
	TRACES_TO_EDIT = 1,    // no fact that an older release read is passed on
	TRACES_IN_OUTLINE = 2, // instances, accesses and edits may be left out
};

/** As trace_read_all. `use` is a mask of the above. */
struct ph_error *saved_traces_read(const struct options *options, char *const *paths, size_t count,
                                   unsigned use, struct event_sink *sink);
struct analysis;
/** Gives the analysis the trace's summary if it has one that suits, and then returns TRACES_IN_OUTLINE. */
unsigned saved_traces_summarise(char *const *paths, size_t count, struct analysis *analysis);
