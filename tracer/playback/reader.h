// tracer/playback/reader.h: feeds a thread's records to its strand, in a pass of its own.
#pragma once

#include "tracer/objects/traced.h"

/** The records from `record` up to `end` have been found to make sense. */
void fragments_read(struct traced_thread *thread, const uint64_t *record, const uint64_t *end);
