// events/file/trace_format.h: what the trace writer and reader share. docs/internals/trace-format.md is the
// specification. Saved files depend on every number here: add, but never renumber.
#pragma once

#include <endian.h>
#include <string.h>

#include "events/bytes.h"

#define TRACE_MAGIC "\x89PHT\r\n\x1a\n"
/** An empty skippable frame of zstd. After a chunk's frame, it says that an outline needs nothing of that. */
#define TRACE_DETAIL_MARK "\x50\x2a\x4d\x18\0\0\0\0"

enum {
	TRACE_VERSION = 2,
	TRACE_MAGIC_BYTES = 8,
	TRACE_DETAIL_MARK_BYTES = 8,
	TRACE_HEADER_BYTES = TRACE_MAGIC_BYTES + 4,
	TRACE_MAX_CHUNK_BYTES = 8 << 20, // before compression
	TRACE_MAX_FRAME_BYTES = 9 << 20, // after it
	TRACE_MAX_STRING_BYTES = BYTES_MAX_STRING,
	TRACE_MAX_BATCH = 1 << 14, // accesses in one record, or offsets listed in one run
	// Some runs can only be analysed access by access, so a few bytes must not stand for endless work.
	TRACE_MAX_RUN_ACCESSES_IN_CHUNK = 1 << 26,
	TRACE_MAX_SITES = 1 << 24,
	TRACE_MAX_OBJECTS = 1 << 18,
	TRACE_MAX_INSTANCES = 1 << 24,
	TRACE_PREDICTIONS = 1024,
	VARINT_MAX_BYTES = 10,
};

#define TRACE_MAX_SIZE (UINT64_C(1) << 48)           // of an instance or an element
#define TRACE_MAX_BYTES_ACCESSED (UINT64_C(1) << 61) // so that counts fit a signed 64-bit number

enum record_kind {
	RECORD_START = 1,
	RECORD_SITE = 2,
	RECORD_OBJECT = 3,
	RECORD_BIRTH = 4,
	RECORD_DEATH = 5,
	RECORD_THREAD = 6,
	RECORD_ACCESSES = 7,
	RECORD_RANGE = 8,
	RECORD_RUN = 9,
	RECORD_WARNING = 10,
	RECORD_END = 11,
	RECORD_RESIZE = 12,
	RECORD_EDIT = 13,
	RECORD_PACKET = 14,
	RECORD_COUNT = 15,
};

/** Each site's last access in this chunk; the next is stored as a difference. All zeros at first. */
struct predictions {
	struct access last[TRACE_PREDICTIONS];
};

static inline struct access *prediction_for(struct predictions *predictions, uint32_t site)
{
	return &predictions->last[site % TRACE_PREDICTIONS];
}

static inline void store_u32(uint8_t *at, uint32_t value)
{
	value = htole32(value);
	memcpy(at, &value, sizeof(value));
}

static inline uint32_t load_u32(const uint8_t *at)
{
	uint32_t value;
	memcpy(&value, at, sizeof(value));
	return le32toh(value);
}
