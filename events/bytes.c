#include "events/bytes.h"

#include <math.h>

void append_number(byte_buffer *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		vec_push(out, value | 0x80);
	vec_push(out, value);
}

void append_signed(byte_buffer *out, int64_t value)
{
	append_number(out, zigzag(value));
}

void append_real(byte_buffer *out, double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof(bits));
	append_number(out, bits);
}

void append_string(byte_buffer *out, const char *text)
{
	size_t length = text ? strnlen(text, BYTES_MAX_STRING - 1) : 0;
	append_number(out, text ? length + 1 : 0);
	if (!text)
		return;
	vec_reserve(out, out->count + length);
	memcpy(out->items + out->count, text, length);
	out->count += length;
	vec_push(out, 0);
}

void append_place(byte_buffer *out, const struct source_place *place)
{
	append_string(out, place->function);
	append_string(out, place->file);
	append_number(out, place->line);
}

double get_real(struct byte_reader *in)
{
	uint64_t bits = get_number(in);
	double value;
	memcpy(&value, &bits, sizeof(value));
	return isfinite(value) ? value : (double)reader_fail(in);
}

const char *get_string(struct byte_reader *in)
{
	size_t size = get_up_to(in, BYTES_MAX_STRING);
	const char *text = (const char *)in->at;
	if (!size)
		return NULL;
	if (size > (size_t)(in->end - in->at) || strnlen(text, size) != size - 1) {
		reader_fail(in);
		return NULL;
	}
	in->at += size;
	return text;
}

void get_place(struct byte_reader *in, struct source_place *place)
{
	place->function = get_string(in);
	place->file = get_string(in);
	place->line = get_u32(in);
}
