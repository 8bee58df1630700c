#include "events/launch_log.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { READ_BYTES = 65536, MOST_FILE_BYTES = 64 << 20 };

uint64_t blob_id(const void *bytes, size_t size)
{
	uint64_t hash = 0xcbf29ce484222325U;
	for (size_t at = 0; at < size; at++) {
		hash = (hash ^ ((const uint8_t *)bytes)[at]) * 0x9e3779b97f4a7c15U;
		hash ^= hash >> 29;
	}
	return hash ?: 1;
}

void append_bytes(byte_buffer *out, const void *bytes, size_t size)
{
	vec_reserve(out, out->count + size);
	if (size)
		memcpy(out->items + out->count, bytes, size);
	out->count += size;
}

void append_format(byte_buffer *out, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = ph_vformat(format, arguments);
	va_end(arguments);
	append_bytes(out, text, strlen(text));
	free(text);
}

void append_blob(byte_buffer *out, const void *bytes, size_t size)
{
	append_number(out, size);
	append_bytes(out, bytes, size);
}

struct blob get_blob(struct byte_reader *in)
{
	uint64_t size = get_number(in);
	if (size > (uint64_t)(in->end - in->at))
		size = reader_fail(in);
	in->at += size;
	return (struct blob){ in->at - size, size };
}

int record_write(int fd, unsigned kind, const byte_buffer *body)
{
	byte_buffer record = { 0 };
	append_number(&record, kind);
	append_blob(&record, body->items, body->count);
	ssize_t wrote;
	do
		wrote = write(fd, record.items, record.count);
	while (wrote < 0 && errno == EINTR);
	int cause = wrote < 0 ? errno : (size_t)wrote < record.count ? ENOSPC : 0;
	vec_free(&record);
	return cause;
}

static bool read_more(struct record_stream *stream)
{
	byte_buffer *buffer = &stream->buffer;
	vec_reserve(buffer, buffer->count + READ_BYTES);
	memmove(buffer->items, buffer->items + stream->used, buffer->count -= stream->used);
	stream->used = 0;
	ssize_t got = pread(stream->fd, buffer->items + buffer->count, buffer->capacity - buffer->count,
	                    stream->offset);
	buffer->count += ph_max(got, 0);
	stream->offset += ph_max(got, 0);
	return got > 0;
}

bool record_next(struct record_stream *stream, uint64_t *kind_ret, struct blob *body_ret)
{
	do {
		if (stream->used == stream->buffer.count)
			continue;
		struct byte_reader in = { stream->buffer.items + stream->used,
			                  stream->buffer.items + stream->buffer.count, false };
		*kind_ret = get_number(&in);
		*body_ret = get_blob(&in);
		if (!in.bad) {
			stream->used = in.at - stream->buffer.items;
			return true;
		}
	} while (read_more(stream));
	return false;
}

static void append_headers(byte_buffer *out, const header_list *headers)
{
	vec_each(header, headers) {
		append_string(out, header->name);
		append_blob(out, header->text.bytes, header->text.size);
	}
}

// The fields that older logs lack come as the text of a header with no name.
void unit_encode(const struct program_unit *unit, byte_buffer *out)
{
	byte_buffer rest = { 0 };
	append_string(&rest, unit->link_options);
	append_string(&rest, unit->macros);
	append_number(&rest, unit->has_snapshot);
	append_headers(&rest, &unit->files);
	append_blob(out, unit->source.bytes, unit->source.size);
	append_string(out, unit->name);
	append_string(out, unit->options);
	append_string(out, unit->directory);
	append_number(out, unit->headers.count + 1);
	append_headers(out, &unit->headers);
	append_string(out, NULL);
	append_blob(out, rest.items, rest.count);
	vec_free(&rest);
}

static bool decode_rest(struct byte_reader in, struct program_unit *unit)
{
	unit->link_options = get_string(&in);
	unit->macros = get_string(&in);
	unit->has_snapshot = get_up_to(&in, 1);
	while (in.at < in.end) {
		const char *path = get_string(&in) ?: "";
		vec_push(&unit->files, (struct unit_header){ path, get_blob(&in) });
	}
	return !in.bad;
}

void unit_decode(struct byte_reader *in, struct program_unit *ret)
{
	*ret = (struct program_unit){ .source = get_blob(in) };
	ret->name = get_string(in);
	ret->options = get_string(in) ?: "";
	ret->directory = get_string(in);
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		const char *name = get_string(in);
		struct blob text = get_blob(in);
		if (name)
			vec_push(&ret->headers, (struct unit_header){ name, text });
		else if (!decode_rest(blob_reader(text), ret))
			reader_fail(in);
	}
}

struct blob without_byte_order_mark(struct blob text)
{
	bool is_marked = text.size >= 3 && memcmp(text.bytes, "\xef\xbb\xbf", 3) == 0;
	return is_marked ? (struct blob){ text.bytes + 3, text.size - 3 } : text;
}

void unit_free(struct program_unit *unit)
{
	vec_free(&unit->headers);
	vec_free(&unit->files);
}

void request_encode(const struct launch_request *request, byte_buffer *out)
{
	append_number(out, request->program);
	append_number(out, request->globals);
	append_string(out, request->kernel);
	shape_encode(&request->shape, out);
	append_number(out, request->arguments.count);
	vec_each(argument, &request->arguments) {
		append_string(out, argument->name);
		append_string(out, argument->text);
		append_blob(out, argument->value.bytes, argument->value.size);
		append_number(out, argument->is_memory);
		if (argument->is_memory)
			memory_encode(&argument->memory, out);
	}
}

void request_decode(struct byte_reader *in, struct launch_request *ret)
{
	*ret = (struct launch_request){ .program = get_number(in) };
	ret->globals = get_number(in);
	ret->kernel = get_string(in) ?: "";
	shape_decode(in, &ret->shape);
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct request_argument *argument = vec_push(&ret->arguments, (struct request_argument){ 0 });
		argument->name = get_string(in);
		argument->text = get_string(in);
		argument->value = get_blob(in);
		if ((argument->is_memory = get_up_to(in, 1)))
			memory_decode(in, &argument->memory);
	}
}

int read_whole_file(const char *path, byte_buffer *out)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return errno;
	ssize_t got;
	do {
		vec_reserve(out, out->count + READ_BYTES);
		got = read(fd, out->items + out->count, READ_BYTES);
		out->count += ph_max(got, 0);
	} while ((got > 0 && out->count <= MOST_FILE_BYTES) || (got < 0 && errno == EINTR));
	int cause = got < 0 ? errno : got ? EFBIG : 0;
	close(fd);
	return cause;
}
