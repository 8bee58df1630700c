// source/loop_sources.h: adds what the loops' source text shows to a run's events. See docs/source.md.
#pragma once

#include "events/event.h"

/** Whose facts are read from the source. The others pass as they are. */
enum source_reading {
	READ_LIVE_RUN,
	READ_OLD_TRACES, // those with no LOOP_PACKET_BUILD, whose reader had faults
	READ_ALL_TRACES,
};

/**
 * Passes every event on to `next`. At the end of each run it sends a LOOP_PACKET_SOURCE for each loop that
 * has a `path`. `flags` are the compiler's options as -cflags gave them, or NULL.
 */
struct event_sink *loop_sources_create(struct event_sink *next, enum source_reading reading,
                                       const char *flags);
/** `must_stop` is asked often while the source is read. Once it says so, the other loops are left unread. */
void loop_sources_stop_if(struct event_sink *sink, bool (*must_stop)(void *context), void *context);
/** Takes NULL. */
void loop_sources_destroy(struct event_sink *sink);
