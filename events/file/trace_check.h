// events/file/trace_check.h: holds a stream to the promises of events/event.h and the limits of
// events/file/trace_format.h, so that its consumers need check nothing.
#pragma once

#include "core/vec.h"
#include "events/event.h"

/** All zeros is the state before the first event. */
struct stream_check {
	VEC(uint32_t) site_sizes;
	VEC(uint64_t) element_sizes;  // by object
	VEC(uint64_t) instance_sizes; // 0 for a dead one
	VEC(uint32_t) instance_objects;
	uint64_t bytes_accessed;
	bool started, ended;
};

/** NULL if the event may come next; otherwise what is wrong with it, worded for the user. */
const char *stream_check_event(struct stream_check *check, const struct event *event);
void stream_check_deinit(struct stream_check *check);
