// tests/unit/events/scratch_trace.h: a trace file in a temporary folder, for the tests of core/ and report/.
#pragma once

#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "events/file/trace_file.h"
#include "events/file/trace_format.h"
#include "tests/unit/events/stream.h"

/** A cmocka fixture: the state is the path of a file that does not exist yet. */
static inline int scratch_set_up(void **state)
{
	char *folder = ph_format("%s/phtrace-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	*state = mkdtemp(folder) ? ph_format("%s/run.pht", folder) : NULL;
	free(folder);
	return *state ? 0 : -1;
}

static inline int scratch_tear_down(void **state)
{
	char *path = *state;
	unlink(path);
	*strrchr(path, '/') = 0;
	rmdir(path);
	free(path);
	return 0;
}

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_set_up, scratch_tear_down)

static inline struct trace_writer *open_writer(const char *path)
{
	struct trace_writer *writer = NULL;
	assert_null(trace_writer_open(path, &writer));
	return writer;
}

static inline void write_file(const char *path, const void *bytes, size_t size)
{
	unlink(path); // some file systems answer a truncation with a slow flush
	FILE *file = fopen(path, "wb");
	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
}

/** Returns the size, which must be under `room`. */
static inline size_t read_file(const char *path, void *bytes, size_t room)
{
	FILE *file = fopen(path, "rb");
	assert_non_null(file);
	size_t size = fread(bytes, 1, room, file);
	fclose(file);
	assert_true(size < room);
	return size;
}

/** A file of one sound chunk, whatever is in it. */
static inline void write_chunk_file(const char *path, const void *chunk, size_t size)
{
	size_t before = TRACE_HEADER_BYTES + sizeof(uint32_t), room = ZSTD_compressBound(size);
	uint8_t *file = ph_calloc(before + room, 1);
	ZSTD_CCtx *compressor = ZSTD_createCCtx();
	ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
	size_t frame_size = ZSTD_compress2(compressor, file + before, room, chunk, size);
	store_u32(mempcpy(file, TRACE_MAGIC, TRACE_MAGIC_BYTES), 1);
	store_u32(file + TRACE_HEADER_BYTES, frame_size);
	write_file(path, file, before + frame_size);
	ZSTD_freeCCtx(compressor);
	free(file);
}
