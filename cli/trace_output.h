// cli/trace_output.h: the file of -o, when that is a trace.
// A trace takes its place when the run starts, so that a phtrace that is killed leaves what it had. Each run
// writes a new file and renames it, so two runs never write into one. A lock keeps them from replacing each
// other's.
#pragma once

#include "cli/output_file.h"
#include "events/file/trace_file.h"

struct trace_output {
	struct event_sink sink; // first; it drops the events unless the file is open
	struct output *output;
	struct trace_writer *writer;
	int lock; // a descriptor, or 0
	bool has_begun;
};

struct trace_output trace_output_none(void);
/** In `pattern`, %p is `pid`, %r the MPI rank and %% a percent sign. */
struct ph_error *trace_output_open(struct trace_output *trace, struct outputs *outputs, const char *pattern,
                                   pid_t pid);
struct ph_error *trace_output_close(struct trace_output *trace);
