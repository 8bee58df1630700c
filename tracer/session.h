// tracer/session.h: the front's side of one trace.
#pragma once

#include "tracer/process/guardian.h"
#include "tracer/reader/reader.h"
#include "tracer/shortage.h"

struct session {
	const struct trace_request *request;
	struct trace_outcome *outcome;
	struct trace trace;
	struct guardian_handle guardian;
	VEC(struct traced_process *) processes;
	struct traced_process *prepared; // read before attaching, to keep the target's pause short
	struct ph_error *error;          // the first; it ends the trace
	struct event_end end;
	struct shortage shortage;
	struct relay *relay; // to the sink
	bool released;       // nothing is traced any longer
	bool root_ended, root_stopped, has_ended_for_shortage;
};

/** Keeps `err`, unless it is NULL or not the first. */
void session_fail(struct session *session, struct ph_error *err, int status);
/** Checks that there is debug information, and that the names of the request are in it. */
struct ph_error *session_check_program(struct session *session, struct traced_process *process);
/** Acts on one message, and replies if the guardian waits for that. Closes `fd`. */
void session_handle(struct session *session, const struct message *message, int fd);
void session_end_process(struct session *session, struct traced_process *process);
