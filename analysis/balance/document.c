// From a file's bytes to JSON.
#include <brotli/decode.h>
#include <errno.h>
#include <iconv.h>
#include <sys/stat.h>

#include "analysis/balance/readers.h"
#include "core/utf8.h"
#include "events/file/trace_format.h"

enum { STEP_BYTES = 1 << 16, MOST_DOCUMENT_BYTES = 1 << 30 };

static struct ph_error *too_large(void)
{
	return ph_error_new("it holds more than %d GiB of JSON", MOST_DOCUMENT_BYTES >> 30);
}

static struct ph_error *read_bytes(const char *path, byte_buffer *bytes)
{
	struct stat status;
	if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && status.st_size > MOST_DOCUMENT_BYTES)
		return too_large();
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
	if (!file)
		return ph_error_os(errno, "cannot read %s", path);
	for (size_t got = 1; got && bytes->count <= MOST_DOCUMENT_BYTES; bytes->count += got) {
		vec_reserve(bytes, bytes->count + STEP_BYTES);
		got = fread(bytes->items + bytes->count, 1, STEP_BYTES, file);
	}
	struct ph_error *err = ferror(file) ? ph_error_os(errno, "cannot read %s", path) : NULL;
	if (file != stdin)
		fclose(file);
	return err || bytes->count <= MOST_DOCUMENT_BYTES ? err : too_large();
}

static bool begins_with(const byte_buffer *bytes, const char *prefix)
{
	return bytes->count >= strlen(prefix) && memcmp(bytes->items, prefix, strlen(prefix)) == 0;
}

static json_t *parse_utf16(const byte_buffer *bytes, json_error_t *fault)
{
	size_t left = bytes->count, room = 2 * left;
	char *from = (char *)bytes->items, *text = ph_calloc(room, 1), *to = text;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter != -1) {
		iconv(converter, &from, &left, &to, &room); // what it cannot convert is missed by the parser
		iconv_close(converter);
	}
	json_t *root = json_loadb(text, to - text, JSON_REJECT_DUPLICATES, fault);
	free(text);
	return root;
}

static json_t *parse(const byte_buffer *bytes, json_error_t *fault)
{
	if (begins_with(bytes, "\xff\xfe") || begins_with(bytes, "\xfe\xff"))
		return parse_utf16(bytes, fault);
	size_t mark = utf8_mark_size((const char *)bytes->items, bytes->count);
	return json_loadb((const char *)bytes->items + mark, bytes->count - mark, JSON_REJECT_DUPLICATES,
	                  fault);
}

static BrotliDecoderResult decompress(const byte_buffer *bytes, byte_buffer *plain)
{
	BrotliDecoderState *state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
	if (!state)
		ph_out_of_memory();
	const uint8_t *from = bytes->items;
	size_t left = bytes->count;
	BrotliDecoderResult result;
	do {
		vec_reserve(plain, plain->count + STEP_BYTES);
		size_t room = STEP_BYTES;
		uint8_t *to = plain->items + plain->count;
		result = BrotliDecoderDecompressStream(state, &left, &from, &room, &to, NULL);
		plain->count = to - plain->items;
	} while (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT && plain->count <= MOST_DOCUMENT_BYTES);
	BrotliDecoderDestroyInstance(state);
	return result == BROTLI_DECODER_RESULT_SUCCESS && left ? BROTLI_DECODER_RESULT_ERROR : result;
}

static bool looks_like_text(const byte_buffer *bytes)
{
	for (size_t at = 0; at < ph_min(bytes->count, 64); at++)
		if (bytes->items[at] < '\t' || (bytes->items[at] > '\r' && bytes->items[at] < ' '))
			return begins_with(bytes, "\xff\xfe") || begins_with(bytes, "\xfe\xff");
	return true;
}

static struct ph_error *parse_error(const byte_buffer *bytes, const json_error_t *fault)
{
	if (!bytes->count)
		return ph_error_new("it is empty");
	if (begins_with(bytes, TRACE_MAGIC))
		return ph_error_new("a trace must be given as a file, not through a pipe");
	if (!looks_like_text(bytes))
		return ph_error_hint(ph_error_new("it is not a trace, JSON or a whole Brotli stream"),
		                     "unpack any other kind of compression first");
	return ph_error_new("invalid JSON at line %d, column %d: %s", fault->line, fault->column,
	                    fault->text);
}

/** Brotli has no signature, so it is what is left to try. */
static struct ph_error *parse_plain_or_compressed(const byte_buffer *bytes, json_t **ret)
{
	json_error_t fault;
	if ((*ret = parse(bytes, &fault)))
		return NULL;
	byte_buffer plain = { 0 };
	BrotliDecoderResult result = decompress(bytes, &plain);
	struct ph_error *err = NULL;
	if (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT)
		err = too_large();
	else if (result != BROTLI_DECODER_RESULT_SUCCESS)
		err = parse_error(bytes, &fault);
	else if (!(*ret = parse(&plain, &fault)))
		err = parse_error(&plain, &fault);
	vec_free(&plain);
	return err;
}

struct ph_error *document_load(const char *path, json_t **ret)
{
	byte_buffer bytes = { 0 };
	*ret = NULL;
	struct ph_error *err = read_bytes(path, &bytes) ?: parse_plain_or_compressed(&bytes, ret);
	vec_free(&bytes);
	return err;
}
