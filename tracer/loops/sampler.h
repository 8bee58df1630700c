// tracer/loops/sampler.h: writes the samples of events/loop_sample.h, from one thread at a time.
#pragma once

#include "tracer/loops/tracker.h"

/** `limit` is that of -sample, for each loop's first entry. */
struct sampler *sampler_create(struct survey *survey, uint64_t limit);
/** Takes NULL. */
void sampler_destroy(struct sampler *sampler);
void sampler_flush(struct sampler *sampler);
void sampler_forget_storage(struct sampler *sampler, ph_addr address);
void sampler_forget_thread(struct tracker *tracker);

/** The top level is new, or `goes_on` in another part. This sets `is_sampled`, which the rest need. */
void sampler_enter(struct tracker *tracker, bool goes_on);
void sampler_iterate(struct tracker *tracker);
void sampler_leave(struct tracker *tracker);
void sampler_access(struct tracker *tracker, const struct timed_access *touch, enum direction direction);
