// opencl-shim/host/process.h: runs a host untraced, with the manners of trace_run.
#pragma once

#include <sys/types.h>

#include "events/event.h"
#include "events/outcome.h"

struct host_request {
	char **command;
	void *context;
	/** The host exists, and has not yet run. An error refuses the run. */
	struct ph_error *(*on_target)(void *context, pid_t pid);
	/** Called several times a second. */
	void (*on_tick)(void *context);
};

/** Sends only EVENT_START and EVENT_END. The signals that stop a run stay blocked afterwards. */
struct ph_error *host_run(const struct host_request *request, struct event_sink *sink,
                          struct trace_outcome *outcome);
