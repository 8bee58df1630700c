#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "core/vec.h"
#include "events/file/trace_encode.h"
#include "events/file/trace_summary.h"

enum { CHUNK_TARGET_BYTES = 256 << 10, COMPRESSION_LEVEL = 1, PRIVATE_MODE = 0600 };

struct trace_writer {
	struct event_sink sink; // first, so that a sink is its writer
	char *path;
	int fd;
	uint64_t size; // that it has written
	bool created, started, ended, failed;
	ZSTD_CCtx *compressor;
	struct chunk_encoder chunk;
	bool chunk_has_records, chunk_has_outline;
	uint32_t last_thread;
	uint64_t chunk_number, run_accesses; // the latter in this chunk
	byte_buffer output;                  // what the file has yet to get
};

static struct ph_error *write_error(const char *path, int cause)
{
	return ph_error_os(cause, "cannot write the trace to %s", path);
}

/** What the program has put there is the user's, so nothing more is written. */
static struct ph_error *check_for_other_writer(const struct trace_writer *writer)
{
	struct stat status;
	if (fstat(writer->fd, &status) != 0 || !S_ISREG(status.st_mode) ||
	    (uint64_t)status.st_size == writer->size)
		return NULL;
	return ph_error_hint(
		ph_error_new("the trace is not saved, since something else has written to its file"),
		"give -o a name that the program does not use");
}

static struct ph_error *write_output(struct trace_writer *writer)
{
	struct ph_error *err = check_for_other_writer(writer);
	if (err)
		return err;
	for (size_t done = 0; done < writer->output.count;) {
		ssize_t wrote = write(writer->fd, writer->output.items + done, writer->output.count - done);
		if (wrote < 0 && errno == EINTR)
			continue;
		if (wrote <= 0)
			return write_error(writer->path, wrote ? errno : EIO);
		done += wrote;
		writer->size += wrote;
	}
	writer->output.count = 0;
	return NULL;
}

static struct ph_error *end_chunk(struct trace_writer *writer)
{
	if (!writer->chunk_has_records)
		return NULL;
	size_t room = ZSTD_compressBound(writer->chunk.size);
	vec_reserve(&writer->output,
	            writer->output.count + sizeof(uint32_t) + room + TRACE_DETAIL_MARK_BYTES);
	uint8_t *at = writer->output.items + writer->output.count;
	size_t size = ZSTD_compress2(writer->compressor, at + sizeof(uint32_t), room, writer->chunk.bytes,
	                             writer->chunk.size);
	if (ZSTD_isError(size))
		return ph_error_new("cannot compress the trace for %s: %s", writer->path,
		                    ZSTD_getErrorName(size));
	if (!writer->chunk_has_outline) {
		memcpy(at + sizeof(uint32_t) + size, TRACE_DETAIL_MARK, TRACE_DETAIL_MARK_BYTES);
		size += TRACE_DETAIL_MARK_BYTES;
	}
	store_u32(at, size);
	writer->output.count += sizeof(uint32_t) + size;
	chunk_encoder_begin(&writer->chunk, ++writer->chunk_number);
	writer->chunk_has_records = writer->chunk_has_outline = false;
	writer->run_accesses = 0;
	return writer->started ? write_output(writer) : NULL;
}

static struct ph_error *add_record(struct trace_writer *writer, const struct event *event)
{
	chunk_encoder_add(&writer->chunk, event);
	writer->chunk_has_records = true;
	if (event->kind != EVENT_THREAD) {
		writer->chunk_has_outline |= !event_is_summarised(event->kind);
	} else if (event->thread > writer->last_thread) {
		writer->chunk_has_outline = true;
		writer->last_thread = event->thread;
	}
	return writer->chunk.size >= CHUNK_TARGET_BYTES ? end_chunk(writer) : NULL;
}

static struct ph_error *add_accesses(struct trace_writer *writer, struct event_accesses rest)
{
	struct ph_error *err = NULL;
	while (rest.count && !err) {
		uint32_t count = ph_min(rest.count, TRACE_MAX_BATCH);
		err = add_record(writer,
		                 &(struct event){ EVENT_ACCESSES, .accesses = { count, rest.items } });
		rest = (struct event_accesses){ rest.count - count, rest.items + count };
	}
	return err;
}

static struct ph_error *add_whole_run(struct trace_writer *writer, const struct event *event)
{
	uint64_t accesses = event->run.iterations * event->run.column_count;
	struct ph_error *err =
		writer->run_accesses + accesses > TRACE_MAX_RUN_ACCESSES_IN_CHUNK ? end_chunk(writer) : NULL;
	writer->run_accesses += accesses;
	return err ?: add_record(writer, event);
}

static uint64_t most_iterations_in_record(const struct event_run *run)
{
	for (uint32_t i = 0; i < run->column_count; i++)
		if (run->columns[i].listed)
			return TRACE_MAX_BATCH / RUN_MAX_COLUMNS;
	return TRACE_MAX_RUN_ACCESSES_IN_CHUNK / RUN_MAX_COLUMNS;
}

static struct ph_error *add_run(struct trace_writer *writer, const struct event *event)
{
	const struct event_run *run = &event->run;
	if (!run->iterations || !run->column_count)
		return NULL;
	uint64_t most = most_iterations_in_record(run);
	if (run->iterations <= most)
		return add_whole_run(writer, event);
	struct ph_error *err = NULL;
	for (uint64_t done = 0; done < run->iterations && !err; done += most) {
		struct run_column columns[RUN_MAX_COLUMNS];
		for (uint32_t i = 0; i < run->column_count; i++)
			columns[i] = run_column_from(run->columns[i], done);
		struct event_run part = { ph_min(most, run->iterations - done), run->column_count, columns };
		err = add_whole_run(writer, &(struct event){ EVENT_RUN, .run = part });
	}
	return err;
}

static struct ph_error *take_over_file(struct trace_writer *writer)
{
	struct stat status;
	if (fstat(writer->fd, &status))
		return write_error(writer->path, errno);
	if (S_ISREG(status.st_mode)) {
		// Some file systems have no modes, and that is no reason to lose the trace.
		(void)fchmod(writer->fd, PRIVATE_MODE);
		if (ftruncate(writer->fd, 0))
			return write_error(writer->path, errno);
	}
	writer->started = true;
	return NULL;
}

static struct ph_error *add_event(struct trace_writer *writer, const struct event *event)
{
	// The start and the end get chunks of their own, so that a cut file loses as little as can be.
	switch (event->kind) {
	case EVENT_START:
		return (writer->started ? NULL : take_over_file(writer)) ?: add_record(writer, event) ?: end_chunk(writer);
	case EVENT_END:
		writer->ended = true;
		return end_chunk(writer) ?: add_record(writer, event) ?: end_chunk(writer);
	case EVENT_ACCESSES:
		return add_accesses(writer, event->accesses);
	case EVENT_RUN:
		return add_run(writer, event);
	default:
		return add_record(writer, event);
	}
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	struct trace_writer *writer = (struct trace_writer *)sink;
	if (writer->failed)
		return NULL;
	struct ph_error *err = add_event(writer, event);
	writer->failed = err != NULL;
	return err;
}

static void prepare(struct trace_writer *writer)
{
	writer->compressor = ZSTD_createCCtx();
	if (!writer->compressor)
		ph_out_of_memory();
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
	writer->chunk.bytes = ph_calloc(TRACE_MAX_CHUNK_BYTES, 1);
	chunk_encoder_begin(&writer->chunk, 0);
	vec_reserve(&writer->output, TRACE_HEADER_BYTES);
	store_u32(mempcpy(writer->output.items, TRACE_MAGIC, TRACE_MAGIC_BYTES), TRACE_VERSION);
	writer->output.count = TRACE_HEADER_BYTES;
}

struct ph_error *trace_writer_open(const char *path, struct trace_writer **ret)
{
	int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY;
	int fd = open(path, flags | O_CREAT | O_EXCL, PRIVATE_MODE);
	bool created = fd >= 0;
	if (!created && errno == EEXIST)
		fd = open(path, flags);
	if (fd < 0)
		return ph_error_hint(write_error(path, errno),
		                     "choose a file in a folder that you can write to");
	struct trace_writer *writer = ph_new(struct trace_writer);
	writer->sink.accept = accept_event;
	writer->path = ph_strdup(path);
	writer->fd = fd;
	writer->created = created;
	prepare(writer);
	*ret = writer;
	return NULL;
}

struct event_sink *trace_writer_sink(struct trace_writer *writer)
{
	return &writer->sink;
}

struct ph_error *trace_writer_add_summary(struct trace_writer *writer, const byte_buffer *summary)
{
	if (!writer->ended || writer->failed)
		return NULL;
	trace_summary_pack(&writer->output, summary);
	return write_output(writer);
}

struct ph_error *trace_writer_close(struct trace_writer *writer)
{
	if (!writer)
		return NULL;
	struct ph_error *err = writer->failed ? NULL : end_chunk(writer);
	if (close(writer->fd) && !err && !writer->failed)
		err = write_error(writer->path, errno);
	if (writer->created && !writer->started)
		unlink(writer->path);
	ZSTD_freeCCtx(writer->compressor);
	vec_free(&writer->output);
	free(writer->chunk.bytes);
	free(writer->path);
	free(writer);
	return err;
}
