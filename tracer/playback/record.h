// tracer/playback/record.h: -fragments. Runs a program twice: traced, for what each fragment reads and
// writes, and then muted and at full speed, for how long each takes. docs/playback.md explains it.
#pragma once

#include "tracer/tracer.h"

struct fragment_summary {
	size_t calls, threads;
	double call_seconds, other_seconds;
	bool is_playable;
};

/** In place of trace_run, for a launched program. The packets of TOPIC_FRAGMENTS come just before the end. */
struct ph_error *fragments_record(const char *names, const struct trace_request *request,
                                  struct event_sink *sink, struct trace_outcome *outcome,
                                  struct fragment_summary *summary);
