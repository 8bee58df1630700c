// events/file/trace_decode.h: turns the records of one chunk back into events.
// It checks their form only; events/file/trace_check.h checks their sense.
#pragma once

#include "events/file/trace_format.h"

struct chunk_decoder {
	struct byte_reader rest;
	uint64_t run_accesses;
	bool skips_accesses; // and edits
	struct predictions predictions;
	// What the latest event points to.
	struct access accesses[TRACE_MAX_BATCH];
	struct run_column columns[RUN_MAX_COLUMNS];
	uint64_t listed[TRACE_MAX_BATCH];
};

enum decoded { DECODED_EVENT, DECODED_ALL, DECODED_MALFORMED };

/** Returns false unless the chunk has that number. `bytes` must outlive the events. */
bool chunk_decoder_begin(struct chunk_decoder *decoder, const uint8_t *bytes, size_t size, uint64_t number);
/** Passes over records of unknown kinds, and unknown fields at the end of a record. */
enum decoded chunk_decoder_next(struct chunk_decoder *decoder, struct event *ret);
