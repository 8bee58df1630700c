// opencl-shim/host/session.h: what surrounds a host: the shim in its environment, the log that the shim
// writes, and the analyser that follows the log.
#pragma once

#include "opencl-shim/host/analyser.h"

struct split_settings {
	unsigned devices; // or 0, to split nothing
	unsigned flags;   // of enum split_flag
};

struct shim_session {
	struct event_sink sink; // first; passes the run's events on, with the launches before EVENT_END
	struct event_sink *next;
	char *log_path;
	int log;
	struct analyser analyser;
	struct ph_error *error;
};

/** Changes this process's environment, for the host to inherit. Call shim_session_close even if this fails.
 */
struct ph_error *shim_session_open(const struct split_settings *split, struct event_sink *next,
                                   struct shim_session *ret);
/** Passes on the launches that have been analysed so far. */
void shim_session_poll(struct shim_session *session);
void shim_session_close(struct shim_session *session);
