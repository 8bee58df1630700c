// opencl-shim/host/analyser.h: runs phtrace-analyser over a log of launches, and turns its answers into
// events.
#pragma once

#include <sys/types.h>

#include "events/launch_log.h"

struct analyser_settings {
	unsigned effort;          // 0 is 1
	bool is_strict;           // a launch that cannot be analysed is an error
	const char *group, *item; // or NULL; "X,Y,Z"
	int listener;             // or 0; a socket on which it answers the shim's questions
};

struct analyser {
	pid_t pid; // 0 once it has ended
	int log;   // the caller's
	int control;
	int wait_status;
	bool has_begun;
	struct record_stream answers;
};

/** It follows the log as that grows, at a low priority. Call analyser_close even if this fails. */
struct ph_error *analyser_start(int log, const struct analyser_settings *settings, struct analyser *ret);
/** Passes on the answers so far. */
struct ph_error *analyser_forward(struct analyser *analyser, struct event_sink *sink);
/**
 * Says that the log is complete, and passes on the rest. With `may_hurry`, which needs SIGINT, SIGTERM and
 * SIGHUP blocked, one of these or a long wait leaves the remaining launches unanalysed.
 */
struct ph_error *analyser_finish(struct analyser *analyser, struct event_sink *sink, bool may_hurry);
void analyser_close(struct analyser *analyser);
