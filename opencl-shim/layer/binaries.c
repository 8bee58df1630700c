// A file for each binary that a host has fetched, named by its hash and size, holds the id of its units and
// them.
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "opencl-shim/layer/shim.h"

/** NULL if the user has no place for caches. */
static char *path_for(struct blob binary)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	bool has_cache = cache && *cache == '/';
	if (!has_cache && !(home && *home == '/'))
		return NULL;
	return ph_format("%s%s/phtrace/opencl/%016" PRIx64 "-%zu", has_cache ? cache : home,
	                 has_cache ? "" : "/.cache", blob_id(binary.bytes, binary.size), binary.size);
}

static void make_folders(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
}

void binary_remember(struct blob binary, const byte_buffer *units)
{
	char *path = path_for(binary);
	if (!path)
		return;
	char *draft = ph_format("%s.XXXXXX", path);
	byte_buffer file = { 0 };
	append_number(&file, blob_id(units->items, units->count));
	append_bytes(&file, units->items, units->count);
	make_folders(path);
	int fd = mkostemp(draft, O_CLOEXEC);
	if (fd >= 0) {
		if (write(fd, file.items, file.count) != (ssize_t)file.count || rename(draft, path) != 0)
			unlink(draft);
		close(fd);
	}
	vec_free(&file);
	free(draft);
	free(path);
}

bool binary_recall(struct blob binary, byte_buffer *units_ret)
{
	char *path = path_for(binary);
	byte_buffer file = { 0 };
	bool is_found = path && read_whole_file(path, &file) == 0;
	if (is_found) {
		struct byte_reader in = blob_reader((struct blob){ file.items, file.count });
		uint64_t id = get_number(&in);
		is_found = id == blob_id(in.at, in.end - in.at);
		append_bytes(units_ret, in.at, in.end - in.at);
	}
	vec_free(&file);
	free(path);
	return is_found;
}
