// events/packet_queue.h: a sink that passes packets on from a thread of its own, and drops other events.
// The queue has no limit, so it suits a next sink that would keep their content anyway.
#pragma once

#include "events/event.h"

/** `next` must never return an error. */
struct event_sink *packet_queue_create(struct event_sink *next);
/** Returns when `next` has had all the packets. */
void packet_queue_finish(struct event_sink *sink);
