// The files that a run of `phtrace patch -check` wrote in its copy of the project, which are output too.
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "events/loop_source.h"
#include "patch/check/check.h"

static bool is_before(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

// Files are stamped by the coarse clock or by the fine one, which is up to a tick ahead.
struct timespec file_clock_tick(void)
{
	struct timespec tick, now;
	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	nanosleep(&(struct timespec){ .tv_nsec = 3 * tick.tv_nsec }, NULL);
	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	return now;
}

static struct ph_error *digest_file(const char *path, size_t size, uint64_t *ret)
{
	int fd = size ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	void *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	struct ph_error *err =
		size && bytes == MAP_FAILED ? ph_error_os(errno, "cannot read %s", path) : NULL;
	*ret = bytes == MAP_FAILED ? 0 : loop_source_digest(bytes, size);
	if (bytes != MAP_FAILED)
		munmap(bytes, size);
	if (fd >= 0)
		close(fd);
	return err;
}

static int by_path(const void *left, const void *right)
{
	return strcmp(((const struct output_file *)left)->path, ((const struct output_file *)right)->path);
}

struct ph_error *list_output_files(char *root, struct timespec since, output_files *ret)
{
	FTS *walk = fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	if (!walk)
		return ph_error_os(errno, "cannot read %s", root);
	struct ph_error *err = NULL;
	for (const FTSENT *entry; !err && (entry = fts_read(walk));) {
		if (entry->fts_info != FTS_F || is_before(entry->fts_statp->st_ctim, since))
			continue;
		struct output_file *file = vec_push(
			ret, (struct output_file){ .path = ph_strdup(entry->fts_path + strlen(root) + 1) });
		err = digest_file(entry->fts_path, entry->fts_statp->st_size, &file->digest);
	}
	fts_close(walk);
	vec_sort(ret, by_path);
	return err;
}

static bool holds(const output_files *files, const struct output_file *file)
{
	const struct output_file *found =
		files->count ? bsearch(file, files->items, files->count, sizeof(*file), by_path) : NULL;
	return found && found->digest == file->digest;
}

struct ph_error *compare_files(const output_files *originals, size_t count, const output_files *patched,
                               size_t *unsteady_ret)
{
	*unsteady_ret = 0;
	vec_each(file, originals) {
		bool is_steady = true;
		for (size_t run = 1; run < count; run++)
			is_steady &= holds(&originals[run], file);
		*unsteady_ret += !is_steady;
		if (is_steady && !holds(patched, file))
			return ph_error_hint(
				ph_error_new("the patched program's output differs in %s", file->path), "%s",
				DIFFERENCE_HINT);
	}
	return NULL;
}

void output_files_free(output_files *files)
{
	vec_each(file, files)
		free(file->path);
	vec_free(files);
}
