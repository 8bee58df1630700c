// analysis/history/timeline.h: a sink that keeps each object's indices against time, in bounded memory.
// Time counts the accesses of all objects, in the order of the stream; a range or an edit counts its
// elements. A strided column costs O(1). Where there is too much to keep, each site is sampled by itself, so
// rare operations stay visible. One thread at a time. excerpt.h turns a part of it into a plot.
#pragma once

#include <stdatomic.h>

#include "analysis/history/excerpt.h"

struct timeline_options {
	bool keeps_recent;           // also keep the recent past finely, down to each access
	size_t detail;               // strokes for each site and object; a power of two, or 0 for the default
	bool is_saved;               // the stream has no accesses, but the packets of timeline_send
	struct window_bounds window; // keep only this, and so more of it; all zeros keeps all
};

/** When an object was accessed; half-open, and all zeros if never. */
struct time_span {
	uint64_t begin, end;
};

struct timeline;

struct timeline *timeline_create(const struct timeline_options *options);
/** The sink never returns an error. */
struct event_sink *timeline_sink(struct timeline *timeline);
/** Reads a saved trace. `cancel` may be NULL; setting it ends this with an error. */
struct ph_error *timeline_read(const char *path, const struct timeline_options *options,
                               const atomic_bool *cancel, struct timeline **ret);
/** Sends what it has as packets, so that a long trace need not be played again. */
struct ph_error *timeline_send(const struct timeline *timeline, struct event_sink *sink);
/** A frozen copy, which takes no events. Its strings are the original's. */
struct timeline *timeline_copy(const struct timeline *timeline);
/** Takes NULL. */
void timeline_destroy(struct timeline *timeline);

uint64_t timeline_now(const struct timeline *timeline);
// `object` is a finding's `about`, and stands for all ids that are the same object to the user.
struct time_span timeline_span(const struct timeline *timeline, const struct event_object *object);
/** Calls `visit` for each site that touched it. A vector access counts once. */
void timeline_each_site(const struct timeline *timeline, const struct event_object *object,
                        void (*visit)(void *context, const struct trail_kind *kind, uint64_t accesses),
                        void *context);
/** The finest that is kept from `begin` to `end`. Its strings are the timeline's. Free it with excerpt_free.
 */
struct excerpt timeline_excerpt(const struct timeline *timeline, const struct event_object *object,
                                uint64_t begin, uint64_t end);
