#include "patch/check/written.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int by_name(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

struct ph_error *written_list(const char *folder, struct written *ret)
{
	*ret = (struct written){ .folder = ph_strdup(folder) };
	FTS *walk = fts_open((char *[]){ ret->folder, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	if (!walk)
		return ph_error_os(errno, "cannot read %s", folder);
	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info == FTS_F)
			vec_push(&ret->paths, ph_strdup(entry->fts_path + strlen(folder)));
	fts_close(walk);
	vec_sort(&ret->paths, by_name);
	return NULL;
}

void written_free(struct written *written)
{
	path_list_free(&written->paths);
	free(written->folder);
}

static bool holds(const struct written *written, const char *path)
{
	return written->paths.count &&
	       bsearch(&path, written->paths.items, written->paths.count, sizeof(path), by_name);
}

static struct ph_error *map_file(const char *folder, const char *path, struct text *ret)
{
	char *name = ph_format("%s%s", folder, path);
	int fd = open(name, O_RDONLY | O_CLOEXEC);
	struct stat status = { 0 };
	void *bytes = fd < 0 || fstat(fd, &status) ? MAP_FAILED
	              : status.st_size             ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
	                                           : "";
	struct ph_error *err = bytes == MAP_FAILED ? ph_error_os(errno, "cannot read %s", name) : NULL;
	*ret = err ? (struct text){ "", 0 } : (struct text){ bytes, status.st_size };
	if (fd >= 0)
		close(fd);
	free(name);
	return err;
}

static void unmap(struct text text)
{
	if (text.size)
		munmap((void *)text.bytes, text.size);
}

static void leave_out(struct tally *tally, const char *name)
{
	tally->unsteady_files++;
	tally_add_example(tally, ph_format("%s, which varies", name));
}

static struct ph_error *compare_contents(const struct comparison *comparison, const char *name,
                                         const struct text *texts)
{
	if (!memchr(texts->bytes, 0, texts->size)) {
		char *where = ph_format(" in %s", name);
		struct ph_error *err = compare_texts(comparison, where, texts);
		comparison->tally->files++;
		free(where);
		return err;
	}
	size_t other = 1;
	while (other < comparison->count && texts_are_equal(texts[0], texts[other]))
		other++;
	if (other < comparison->references) {
		leave_out(comparison->tally, name);
		return NULL;
	}
	comparison->tally->files++;
	comparison->tally->has_numbers = true;
	return other < comparison->count
	               ? ph_error_new("%s's output differs in %s", comparison->subject, name)
	               : NULL;
}

/** The file that a later run wrote in place of `path`. Its name may have another date in it. */
static struct ph_error *map_twin(const struct written *first, const char *path, const struct written *later,
                                 struct text *ret)
{
	for (size_t at = 0; !holds(later, path) && at < ph_min(first->paths.count, later->paths.count); at++)
		if (strcmp(first->paths.items[at], path) == 0 && !holds(first, later->paths.items[at]))
			path = later->paths.items[at];
	return map_file(later->folder, path, ret);
}

static struct ph_error *compare_file(const struct comparison *comparison, const struct written *runs,
                                     const char *path, const char *name)
{
	for (size_t run = 0; run < comparison->count; run++) {
		if (holds(&runs[run], path))
			continue;
		if (run >= comparison->references)
			return ph_error_new("%s does not write %s", comparison->subject, name);
		leave_out(comparison->tally, name);
		return NULL;
	}
	struct text *texts = ph_calloc(comparison->count + 1, sizeof(*texts));
	struct ph_error *err = NULL;
	for (size_t run = 0; !err && run < comparison->count; run++)
		err = map_file(runs[run].folder, path, &texts[run]);
	if (!err && comparison->has_jumped)
		ph_error_free(map_twin(runs, path, &runs[comparison->count], &texts[comparison->count]));
	err = err ?: compare_contents(comparison, name, texts);
	for (size_t run = 0; run <= comparison->count; run++)
		unmap(texts[run]);
	free(texts);
	return err;
}

static const char *name_of(const char *path, const char *directory)
{
	return directory[1] && path_is_within(path, directory) ? path + strlen(directory) + 1 : path;
}

// Names may vary, as with a process id in them. So it takes more files than the reference ever wrote.
static struct ph_error *find_surplus(const struct comparison *comparison, const struct written *runs)
{
	size_t most = 0;
	for (size_t run = 0; run < comparison->references; run++)
		most = ph_max(most, runs[run].paths.count);
	for (size_t run = comparison->references; run < comparison->count; run++)
		vec_each(path, &runs[run].paths)
			if (runs[run].paths.count > most && !holds(runs, *path))
				return ph_error_new("%s also writes %s", comparison->subject, *path);
	return NULL;
}

struct ph_error *compare_written(const struct comparison *comparison, const struct written *runs,
                                 const char *directory)
{
	struct ph_error *err = NULL;
	for (size_t at = 0; !err && at < runs->paths.count; at++)
		err = compare_file(comparison, runs, runs->paths.items[at],
		                   name_of(runs->paths.items[at], directory));
	return err ?: find_surplus(comparison, runs);
}

bool written_any(const struct written *written, bool (*test)(struct text content))
{
	bool is_found = false;
	for (size_t at = 0; !is_found && at < written->paths.count; at++) {
		struct text content;
		ph_error_free(map_file(written->folder, written->paths.items[at], &content));
		is_found = test(content);
		unmap(content);
	}
	return is_found;
}

bool written_has(const char *folder, bool (*test)(struct text content))
{
	struct written written;
	ph_error_free(written_list(folder, &written));
	bool is_found = written_any(&written, test);
	written_free(&written);
	return is_found;
}

static bool is_linked(struct text file)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.bytes;
	return file.size >= sizeof(*header) && memcmp(file.bytes, ELFMAG, SELFMAG) == 0 &&
	       (header->e_type == ET_EXEC || header->e_type == ET_DYN);
}

struct ph_error *list_patched_binaries(const char *patched_folder, const char *original_folder,
                                       path_list *ret)
{
	struct written written;
	struct ph_error *err = written_list(patched_folder, &written);
	for (size_t at = 0; !err && at < written.paths.count; at++) {
		const char *path = written.paths.items[at];
		struct text patched, original;
		err = map_file(patched_folder, path, &patched);
		ph_error_free(map_file(original_folder, path, &original)); // it need not be there
		if (is_linked(patched) && !texts_are_equal(patched, original))
			vec_push(ret, ph_strdup(path));
		unmap(patched);
		unmap(original);
	}
	written_free(&written);
	return err;
}
