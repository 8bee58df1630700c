// tracer/tracer.h: runs or attaches to a program, and sends its accesses to a sink.
#pragma once

#include <sys/types.h>

#include "events/order.h"
#include "events/outcome.h"

enum engine { ENGINE_TRANSLATE, ENGINE_STEP, ENGINE_WATCH, ENGINE_COUNT };

const char *engine_name(enum engine engine);

/** What -fragments adds to a request. The program then runs as process/fixed_layout.h describes. */
struct fragment_request {
	struct recorder *recorder;
	bool input_is_file;
	int input_copy; // a file that gets what the program reads from a standard input that is not one
};

struct trace_request {
	char **command; // or NULL, to attach to `pid`
	pid_t pid;
	enum engine engine;
	bool may_fall_back;
	char **variables; // -var expressions
	size_t variable_count;
	const char *function; // or NULL
	double seconds;       // or 0
	bool follow_children;
	bool finds_loops;
	const struct fragment_request *fragments; // or NULL
	uint64_t sample_limit; // accesses of each loop's first entry to keep for events/loop_sample.h, or 0
	bool pending;          // code loaded later may bring the debug information and the names

	/** What the sink needs of the accesses' order. With NULL they all keep theirs. */
	apartness_query *apartness_of;
	void *analysis;

	void *context;
	/** The target exists, and has not yet run under the tracer. An error refuses the run. */
	struct ph_error *(*on_target)(void *context, pid_t pid);
	/** Something that the user should hear now, and not only in the report. */
	void (*on_notice)(void *context, const char *text);
	/** Called several times a second. It is told of the accesses that -fragments has seen, which are no
	 * events. */
	void (*on_progress)(void *context, double seconds, uint64_t unreported);
	/** Called before the program reads or writes a standard stream that has its bit in
	 * `terminal_streams`. */
	void (*on_terminal_use)(void *context);
	unsigned terminal_streams;
};

/** Forks, so call it with one thread. The signals that stop a trace stay blocked afterwards. */
struct ph_error *trace_run(const struct trace_request *request, struct event_sink *sink,
                           struct trace_outcome *outcome);
