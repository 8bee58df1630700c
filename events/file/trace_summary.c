#include "events/file/trace_summary.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "events/file/trace_format.h"

static const char MARK[] = "SUMS";
enum { MARK_BYTES = sizeof(MARK) - 1, FOOTER_BYTES = TRACE_SUMMARY_FOOTER_BYTES, MOST_BYTES = 64 << 20 };

void trace_summary_pack(byte_buffer *out, const byte_buffer *summary)
{
	ZSTD_CCtx *compressor = summary->count <= MOST_BYTES ? ZSTD_createCCtx() : NULL;
	if (!compressor)
		return;
	size_t room = ZSTD_compressBound(summary->count);
	vec_reserve(out, out->count + room + FOOTER_BYTES);
	uint8_t *at = out->items + out->count;
	ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
	size_t size = ZSTD_compress2(compressor, at, room, summary->items, summary->count);
	ZSTD_freeCCtx(compressor);
	if (ZSTD_isError(size))
		return;
	store_u32(at + size, size);
	memcpy(at + size + sizeof(uint32_t), MARK, MARK_BYTES);
	out->count += size + FOOTER_BYTES;
}

static byte_buffer read_frame(int fd, off_t file_size)
{
	uint8_t footer[FOOTER_BYTES];
	byte_buffer frame = { 0 };
	if (pread(fd, footer, sizeof(footer), file_size - FOOTER_BYTES) != sizeof(footer) ||
	    memcmp(footer + sizeof(uint32_t), MARK, MARK_BYTES) != 0 || load_u32(footer) > MOST_BYTES)
		return frame;
	ssize_t size = load_u32(footer);
	if (pread(fd, vec_reserve(&frame, size), size, file_size - FOOTER_BYTES - size) == size)
		frame.count = size;
	return frame;
}

byte_buffer trace_summary_read(const char *path)
{
	struct stat status;
	byte_buffer summary = { 0 };
	// Opening a pipe would use up its writer.
	int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd < 0)
		return summary;
	byte_buffer frame = read_frame(fd, status.st_size);
	close(fd);
	size_t room = frame.count ? ZSTD_getFrameContentSize(frame.items, frame.count) : SIZE_MAX;
	if (room <= MOST_BYTES &&
	    ZSTD_decompress(vec_reserve(&summary, room), room, frame.items, frame.count) == room)
		summary.count = room;
	vec_free(&frame);
	return summary;
}
