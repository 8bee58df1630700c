// Copies a project for `phtrace patch -check`. Nothing in the copy may lead back to the user's files.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "patch/check/check.h"

enum { MOST_FILES = 200000, MOST_GIGABYTES = 2, OPEN_FOLDERS = 16 };

struct copier {
	const char *from, *to, *scratch;
	uint64_t files, bytes;
};

const char *path_in_folder(const char *path, const char *folder)
{
	size_t length = folder[1] ? strlen(folder) : 0;
	return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/') ? path + length
	                                                                                    : NULL;
}

static bool has_entry(const char *folder, const char *name)
{
	char *path = ph_format("%s/%s", folder, name);
	bool exists = access(path, F_OK) == 0;
	free(path);
	return exists;
}

// What CMake generates names the original folder, and would build there.
static bool is_left_out(const char *folder, const char *name)
{
	static const char *const generated[] = { "CMakeCache.txt", "CMakeFiles", "Makefile", "build.ninja" };
	for (size_t at = 0; at < ARRAY_LENGTH(generated); at++)
		if (strcmp(name, generated[at]) == 0)
			return has_entry(folder, "CMakeFiles");
	return strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(name, ".git") == 0;
}

// Its times are kept, so that make sees what it saw before.
static struct ph_error *copy_file(const char *from, const char *to, const struct stat *status)
{
	int in = open(from, O_RDONLY | O_CLOEXEC);
	if (in < 0)
		return errno == EACCES ? NULL : ph_error_os(errno, "cannot read %s", from);
	int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status->st_mode & 0777) | S_IWUSR);
	ssize_t sent = out < 0 ? -1 : 1;
	while (sent > 0)
		sent = sendfile(out, in, NULL, INT_MAX);
	struct ph_error *err =
		sent < 0 || futimens(out, (struct timespec[]){ status->st_atim, status->st_mtim }) != 0
			? ph_error_hint(ph_error_os(errno, "cannot copy %s to %s", from, to),
	                                "set TMPDIR to a folder with more room")
			: NULL;
	close(in);
	if (out >= 0)
		close(out);
	return err;
}

// One that dangles may be where the build puts something, so it is left out.
static struct ph_error *copy_link(const struct copier *copier, const char *from, const char *to)
{
	char *target = realpath(from, NULL);
	const char *inside = target ? path_in_folder(target, copier->from) : NULL;
	char *moved = inside ? ph_format("%s%s", copier->to, inside) : ph_strdup(target);
	struct ph_error *err =
		moved && symlink(moved, to) != 0 ? ph_error_os(errno, "cannot make %s", to) : NULL;
	free(target);
	free(moved);
	return err;
}

static struct ph_error *copy_entry(struct copier *copier, const char *from, const char *to);

static struct ph_error *copy_folder(struct copier *copier, const char *from, const char *to)
{
	if (mkdir(to, 0700) != 0)
		return ph_error_os(errno, "cannot make %s", to);
	DIR *folder = opendir(from);
	if (!folder)
		return errno == EACCES ? NULL : ph_error_os(errno, "cannot read %s", from);
	struct ph_error *err = NULL;
	for (const struct dirent *entry; !err && (entry = readdir(folder));) {
		char *source = ph_format("%s/%s", from, entry->d_name),
		     *target = ph_format("%s/%s", to, entry->d_name);
		if (!is_left_out(from, entry->d_name) && strcmp(source, copier->scratch) != 0)
			err = copy_entry(copier, source, target);
		free(source);
		free(target);
	}
	closedir(folder);
	return err;
}

static struct ph_error *copy_entry(struct copier *copier, const char *from, const char *to)
{
	struct stat status;
	if (lstat(from, &status) != 0)
		return errno == ENOENT ? NULL : ph_error_os(errno, "cannot read %s", from);
	copier->bytes += status.st_size;
	if (++copier->files > MOST_FILES || copier->bytes > (uint64_t)MOST_GIGABYTES << 30)
		return ph_error_hint(ph_error_new("%s is too large to copy: it has over %d files or %d GB",
		                                  copier->from, MOST_FILES, MOST_GIGABYTES),
		                     "give the program's sources a folder of their own, and build there");
	if (S_ISDIR(status.st_mode))
		return copy_folder(copier, from, to);
	if (S_ISLNK(status.st_mode))
		return copy_link(copier, from, to);
	return S_ISREG(status.st_mode) ? copy_file(from, to, &status) : NULL;
}

struct ph_error *copy_project(const char *from, const char *to, const char *scratch)
{
	if (!from[1])
		return ph_error_hint(
			ph_error_new("the sources share no folder but /, which is too large to copy"),
			"give the program's sources a folder of their own, and build there");
	return copy_entry(&(struct copier){ .from = from, .to = to, .scratch = scratch }, from, to);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status;
	(void)kind;
	(void)walk;
	remove(path);
	return 0;
}

void remove_tree(const char *path)
{
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
