// cli/run.h: one traced run: where its events go, and its report.
#pragma once

#include "analysis/analysis.h"
#include "analysis/history/timeline.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/trace_output.h"

struct run {
	struct event_sink tee; // first
	const struct options *options;
	char *program_path; // NULL if there is none
	struct analysis *analysis;
	struct outputs outputs;
	struct trace_output trace;
	struct timeline *timeline; // NULL unless it is to be saved
	bool is_long;
	struct output *json;
	struct event_sink *loop_sources; // or NULL
	struct event_sink *machine;      // or NULL
	struct progress progress;
	const struct trace_outcome *outcome; // or NULL; so far
	double reading_began;
	// A mode may change these two before it runs the program, and pass on to what was there.
	struct event_sink *sink;
	struct trace_request request;
};

/** Checks the outputs before anything runs. Call run_close even if this fails. */
struct ph_error *run_open(const struct options *options, struct run *ret);
/** Closes the trace file and, if the program started, reports. Takes over `err`, the run's own. */
struct ph_error *run_report(struct run *run, const struct trace_outcome *outcome, struct ph_error *err);
void run_close(struct run *run);

// The modes. Each runs the program in place of trace_run, and sends its events to `run->sink`.
struct ph_error *run_with_shim(struct run *run, struct trace_outcome *outcome);
struct ph_error *run_with_view(struct run *run, struct trace_outcome *outcome);
struct ph_error *run_for_fragments(struct run *run, struct trace_outcome *outcome);
bool run_wants_view(const struct options *options);
