#include "source/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "events/loop_source.h"
#include "source/moved_sources.h"

enum { MAX_TEXT_BYTES = 64 << 20 };

char *text_file_read(const char *path, size_t *size_ret)
{
	struct stat status;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a FIFO would wait for a writer
	if (fd < 0)
		return NULL;
	char *text = NULL;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MAX_TEXT_BYTES) {
		text = ph_calloc(status.st_size + 1, 1);
		*size_ret = status.st_size;
		if (read(fd, text, status.st_size) != status.st_size) {
			free(text);
			text = NULL;
		}
	}
	close(fd);
	return text;
}

uint64_t text_file_digest(const char *path)
{
	size_t size;
	char *text = text_file_read(path, &size);
	uint64_t digest = text ? loop_source_digest(text, size) : 0;
	free(text);
	return digest;
}

char *text_file_read_moved(const char *path, size_t *size_ret)
{
	char *moved = moved_source(path), *text = text_file_read(moved ?: path, size_ret);
	free(moved);
	return text;
}
