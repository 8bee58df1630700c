// events/bytes.h: the trace file's numbers and strings, for records and for the packets inside them.
#pragma once

#include "core/vec.h"
#include "events/event.h"

enum { BYTES_MAX_STRING = 1 << 20 };

static inline uint64_t zigzag(uint64_t value)
{
	return value << 1 ^ -(value >> 63);
}

static inline uint64_t unzigzag(uint64_t code)
{
	return code >> 1 ^ -(code & 1);
}

void append_number(byte_buffer *out, uint64_t value);
void append_signed(byte_buffer *out, int64_t value);
void append_real(byte_buffer *out, double value);
/** `text` may be NULL. One that is too long is cut. */
void append_string(byte_buffer *out, const char *text);
void append_place(byte_buffer *out, const struct source_place *place);

/** Reading past the end, or anything malformed, sets `bad` and gives zeros. */
struct byte_reader {
	const uint8_t *at, *end;
	bool bad;
};

static inline struct byte_reader packet_reader(const struct event_packet *packet)
{
	const uint8_t *bytes = packet->size ? packet->bytes : (const uint8_t *)""; // not NULL
	return (struct byte_reader){ .at = bytes, .end = bytes + packet->size };
}

static inline uint64_t reader_fail(struct byte_reader *in)
{
	in->bad = true;
	in->at = in->end;
	return 0;
}

static inline uint64_t get_number(struct byte_reader *in)
{
	if (ph_likely(in->at < in->end && *in->at < 0x80))
		return *in->at++;
	uint64_t value = 0;
	for (unsigned shift = 0; in->at < in->end; shift += 7) {
		uint8_t byte = *in->at++;
		if (ph_unlikely(shift == 63 && byte > 1))
			break;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	return reader_fail(in);
}

static inline uint64_t get_up_to(struct byte_reader *in, uint64_t most)
{
	uint64_t value = get_number(in);
	return value <= most ? value : reader_fail(in);
}

static inline uint32_t get_u32(struct byte_reader *in)
{
	return get_up_to(in, UINT32_MAX);
}

static inline int64_t get_signed(struct byte_reader *in)
{
	return (int64_t)unzigzag(get_number(in));
}

/** Always finite. */
double get_real(struct byte_reader *in);
/** Points into the reader's bytes, or is NULL. */
const char *get_string(struct byte_reader *in);
void get_place(struct byte_reader *in, struct source_place *place);
