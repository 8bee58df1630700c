#include <errno.h>
#include <zstd.h>

#include "events/file/trace_check.h"
#include "events/file/trace_decode.h"
#include "events/file/trace_file.h"

static const char cut_short[] = "the file is cut short";

struct reader {
	const char *path;
	FILE *file;
	struct event_sink *sink;
	const char *fault; // why the rest of the file is of no use
	ZSTD_DCtx *decompressor;
	struct stream_check check;
	struct chunk_decoder decoder;
	byte_buffer frame, chunk; // only their room counts
};

static struct ph_error *read_error(const char *path)
{
	return ph_error_os(errno, "cannot read the trace %s", path);
}

static struct ph_error *read_header(struct reader *reader)
{
	uint8_t header[TRACE_HEADER_BYTES];
	size_t got = fread(header, 1, sizeof(header), reader->file);
	if (ferror(reader->file))
		return read_error(reader->path);
	if (got < TRACE_MAGIC_BYTES || memcmp(header, TRACE_MAGIC, TRACE_MAGIC_BYTES) != 0)
		return ph_error_hint(
			ph_error_new("%s is %s", reader->path, got ? "not a phtrace trace" : "empty"),
			"make one with: phtrace -o FILE -- PROG");
	uint32_t version = got == sizeof(header) ? load_u32(header + TRACE_MAGIC_BYTES) : TRACE_VERSION;
	if (version <= TRACE_VERSION)
		return NULL;
	struct ph_error *err = ph_error_new("%s is a trace of version %u, and this phtrace reads up to %d",
	                                    reader->path, version, TRACE_VERSION);
	err->os_error = ENOTSUP; // so that no caller takes it for another kind of file
	return ph_error_hint(err, "open it with a newer phtrace");
}

static bool has_checksum(const uint8_t *frame, size_t size)
{
	enum { DESCRIPTOR_AT = 4, CHECKSUM_FLAG = 4 }; // RFC 8878, section 3.1.1.1.1
	return size > DESCRIPTOR_AT && load_u32(frame) == ZSTD_MAGICNUMBER &&
	       frame[DESCRIPTOR_AT] & CHECKSUM_FLAG;
}

static bool has_only_detail(const uint8_t *frame, size_t size)
{
	return size > TRACE_DETAIL_MARK_BYTES &&
	       !memcmp(frame + size - TRACE_DETAIL_MARK_BYTES, TRACE_DETAIL_MARK, TRACE_DETAIL_MARK_BYTES);
}

/** Returns the fault, if any. A chunk that is passed over leaves the decoder at the end of the last. */
static const char *load_chunk(struct reader *reader, uint64_t number)
{
	uint8_t prefix[sizeof(uint32_t)];
	if (fread(prefix, sizeof(prefix), 1, reader->file) != 1)
		return cut_short;
	size_t frame_size = load_u32(prefix);
	if (frame_size > TRACE_MAX_FRAME_BYTES)
		return "a chunk has an impossible size";
	uint8_t *frame = vec_reserve(&reader->frame, frame_size);
	if (fread(frame, 1, frame_size, reader->file) != frame_size)
		return cut_short;
	if (reader->decoder.skips_accesses && has_only_detail(frame, frame_size))
		return NULL;
	// An unknown size, and an error, are huge numbers.
	size_t room = ph_min(ZSTD_getFrameContentSize(frame, frame_size), TRACE_MAX_CHUNK_BYTES);
	uint8_t *chunk = vec_reserve(&reader->chunk, room);
	size_t size = ZSTD_decompressDCtx(reader->decompressor, chunk, room, frame, frame_size);
	if (ZSTD_isError(size) || !has_checksum(frame, frame_size))
		return "a chunk is damaged";
	return chunk_decoder_begin(&reader->decoder, chunk, size, number) ? NULL : "a chunk is missing";
}

static struct ph_error *play_chunk(struct reader *reader)
{
	struct ph_error *err = NULL;
	while (!err && !reader->check.ended) {
		struct event event;
		enum decoded decoded = chunk_decoder_next(&reader->decoder, &event);
		if (decoded == DECODED_ALL)
			break;
		reader->fault = decoded == DECODED_EVENT ? stream_check_event(&reader->check, &event)
		                                         : "a record is malformed";
		if (reader->fault)
			break;
		err = reader->sink->accept(reader->sink, &event);
	}
	return err;
}

static struct ph_error *warn_of_fault(const struct reader *reader)
{
	char *text =
		ph_format("%s: %s; only what comes before that is reported", reader->path, reader->fault);
	struct ph_error *err = reader->sink->accept(
		reader->sink, &(struct event){ EVENT_WARNING, .warning = { text, true } });
	free(text);
	return err;
}

static struct ph_error *play(struct reader *reader)
{
	struct ph_error *err = read_header(reader);
	for (uint64_t number = 0; !err && !reader->fault && !reader->check.ended; number++) {
		reader->fault = load_chunk(reader, number);
		if (ferror(reader->file))
			return read_error(reader->path);
		if (!reader->fault)
			err = play_chunk(reader);
	}
	return err || !reader->fault ? err : warn_of_fault(reader);
}

static struct ph_error *read_file(const char *path, bool skips_accesses, struct event_sink *sink)
{
	FILE *file = fopen(path, "rbe");
	if (!file)
		return read_error(path);
	struct reader *reader = ph_new(struct reader);
	reader->path = path;
	reader->file = file;
	reader->sink = sink;
	reader->decoder.skips_accesses = skips_accesses;
	reader->decompressor = ZSTD_createDCtx();
	if (!reader->decompressor)
		ph_out_of_memory();
	struct ph_error *err = play(reader);
	ZSTD_freeDCtx(reader->decompressor);
	stream_check_deinit(&reader->check);
	vec_free(&reader->frame);
	vec_free(&reader->chunk);
	free(reader);
	fclose(file);
	return err;
}

struct ph_error *trace_read(const char *path, struct event_sink *sink)
{
	return read_file(path, false, sink);
}

struct ph_error *trace_read_outline(const char *path, struct event_sink *sink)
{
	return read_file(path, true, sink);
}
