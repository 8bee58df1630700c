// source/loop_sources.h: adds what the loops' source text shows to a live run's events.
#pragma once

#include "events/event.h"

/**
 * Passes every event on to `next`. Before EVENT_END it also sends a LOOP_PACKET_SOURCE for each loop that has
 * a `path`. `flags` are more compiler options for reading the source, or NULL.
 */
struct event_sink *loop_sources_create(struct event_sink *next, const char *flags);
/** Takes NULL. */
void loop_sources_destroy(struct event_sink *sink);
