// patch/check/fields.h: splits a line of a program's output into numbers, words and signs.
#pragma once

#include "core/vec.h"

struct text {
	const char *bytes;
	size_t size;
};

enum field_kind {
	FIELD_SIGN,    // one character of punctuation
	FIELD_CAPTION, // a word that goes with a timing, such as "elapsed"
	FIELD_WORD,
	FIELD_CODE, // letters and digits, such as a digest
	FIELD_INTEGER,
	FIELD_REAL,
};

struct field {
	enum field_kind kind;
	struct text text;         // with its unit, if that is one of time
	double value, last_digit; // of a number; the second is what a 1 in its last place is worth
	double seconds_each;      // if a caption or unit says that the number is a time; else 0
};

typedef VEC(struct field) field_list;

static inline struct text text_of(const byte_buffer *buffer)
{
	return (struct text){ (const char *)buffer->items, buffer->count };
}

static inline bool texts_are_equal(struct text a, struct text b)
{
	return a.size == b.size && (!a.size || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline bool field_is_number(const struct field *field)
{
	return field->kind == FIELD_INTEGER || field->kind == FIELD_REAL;
}

/** Replaces what `fields` holds. White space only parts them. */
void split_fields(struct text line, field_list *fields);
