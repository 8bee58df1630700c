// events/file/trace_encode.h: turns events into the records of one chunk.
#pragma once

#include "events/file/trace_format.h"

struct chunk_encoder {
	uint8_t *bytes; // TRACE_MAX_CHUNK_BYTES of them
	size_t size;
	struct predictions predictions;
};

/** Empties the chunk, and gives it its place in the file. */
void chunk_encoder_begin(struct chunk_encoder *encoder, uint64_t number);
/** The event must be within TRACE_MAX_BATCH, and the chunk less than a quarter full. */
void chunk_encoder_add(struct chunk_encoder *encoder, const struct event *event);
