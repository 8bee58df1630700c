// tracer/playback/record.h: -fragments. Runs a program twice: traced, for what each fragment reads and
// writes, and then muted and at full speed, for how long each takes. docs/internals/playback.md explains it.
#pragma once

#include "tracer/tracer.h"

struct fragment_summary {
	size_t calls, chunks, threads;
	double call_seconds, other_seconds;
	bool is_playable;
};

/** How far the timed run is. It gets the request's context. */
typedef void timing_watcher(void *context, size_t done, size_t fragments);

/** In place of trace_run, for a launched program. The packets of TOPIC_FRAGMENTS come just before the end. */
struct ph_error *fragments_record(const char *names, const struct trace_request *request,
                                  timing_watcher *watcher, struct event_sink *sink,
                                  struct trace_outcome *outcome, struct fragment_summary *summary);
