// dwarf/elf/bytes.h: bounds-checked reading of a file's bytes. A read past the end gives zeros and marks
// the cursor as failed, so a parser checks once, after a whole record.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct bytes {
	const uint8_t *data;
	uint64_t size;
};

struct cursor {
	struct bytes bytes;
	uint64_t at;
	bool failed;
};

static inline struct cursor cursor_at(struct bytes bytes, uint64_t offset)
{
	bool outside = offset > bytes.size;
	return (struct cursor){ bytes, outside ? bytes.size : offset, outside };
}

static inline uint64_t cursor_left(const struct cursor *cursor)
{
	return cursor->bytes.size - cursor->at;
}

static inline struct bytes cursor_take(struct cursor *cursor, uint64_t size)
{
	if (size > cursor_left(cursor) || !cursor->bytes.data) {
		cursor->at = cursor->bytes.size;
		cursor->failed = true;
		return (struct bytes){ 0 };
	}
	cursor->at += size;
	return (struct bytes){ cursor->bytes.data + cursor->at - size, size };
}

/** `size` is at most 8. The host is little-endian, like the file. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned size)
{
	uint64_t value = 0;
	struct bytes taken = cursor_take(cursor, size);
	if (taken.data)
		memcpy(&value, taken.data, size);
	return value;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
	return bits == 0 || bits >= 64 ? (int64_t)value : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned size)
{
	return sign_extend(cursor_unsigned(cursor, size), size * 8);
}

static inline uint64_t cursor_leb128(struct cursor *cursor, unsigned *bits_ret)
{
	uint64_t value = 0;
	uint64_t byte = 0x80;
	for (*bits_ret = 0; byte & 0x80;) {
		byte = cursor_unsigned(cursor, 1);
		if (*bits_ret < 64) {
			value |= (byte & 0x7f) << *bits_ret;
			*bits_ret += 7;
		}
	}
	return value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
	unsigned bits;
	return cursor_leb128(cursor, &bits);
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
	unsigned bits;
	uint64_t value = cursor_leb128(cursor, &bits);
	return sign_extend(value, bits);
}

/** A length as ULEB128, then that many bytes. */
static inline struct bytes cursor_block(struct cursor *cursor)
{
	return cursor_take(cursor, cursor_uleb(cursor));
}

/** "" if the string is not terminated. */
static inline const char *cursor_string(struct cursor *cursor)
{
	size_t left = cursor_left(cursor);
	size_t length = left ? strnlen((const char *)cursor->bytes.data + cursor->at, left) : 0;
	struct bytes taken = cursor_take(cursor, length + 1);
	return taken.data ? (const char *)taken.data : "";
}
