#include "patch/check/mirror.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "patch/check/folders.h"

// Each run copies it all again. An entry counts as a block.
enum { MOST_PROJECT_BYTES = 1 << 30, MOST_OTHER_BYTES = 128 << 20, ENTRY_BYTES = 4096 };

struct mirror {
	const struct mirror_request *request;
	path_list wanted; // names, and links that were met
	int64_t room;
};

static int add_link(const struct mirror *mirror, const char *path, const char *copy)
{
	char text[PATH_MAX] = "";
	bool is_link = readlink(path, text, sizeof(text) - 1) > 0;
	char *target = is_link ? ph_format("%s%s", *text == '/' ? mirror->request->tree : "", text)
	                       : ph_strdup(path);
	int cause = symlink(target, copy) ? errno : 0;
	free(target);
	return cause;
}

static int for_each_entry(struct mirror *mirror, const char *path,
                          int (*visit)(struct mirror *, const char *))
{
	DIR *folder = opendir(*path ? path : "/");
	int cause = 0;
	for (const struct dirent *entry; folder && !cause && (entry = readdir(folder));) {
		char *inner = ph_format("%s/%s", path, entry->d_name);
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			cause = visit(mirror, inner);
		free(inner);
	}
	if (folder)
		closedir(folder);
	return cause;
}

static int add_stand_in(struct mirror *mirror, const char *path)
{
	char *copy = ph_format("%s%s", mirror->request->copy, path);
	int cause = add_link(mirror, path, copy);
	free(copy);
	return cause;
}

/** Makes the copy of a folder a real one, of stand-ins. Its parent must be one already. The root is "". */
static int open_folder(struct mirror *mirror, const char *path)
{
	char *copy = ph_format("%s%s", mirror->request->copy, path);
	unlink(copy);
	int cause = mkdir(copy, 0755) ? errno : for_each_entry(mirror, path, add_stand_in);
	free(copy);
	return cause == EEXIST ? 0 : cause;
}

static int open_parents(struct mirror *mirror, const char *path)
{
	int cause = 0;
	for (const char *slash = path; !cause && slash; slash = strchr(slash + 1, '/')) {
		char *parent = ph_format("%.*s", (int)(slash - path), path);
		cause = open_folder(mirror, parent);
		free(parent);
	}
	return cause;
}

static int replace_file(struct mirror *mirror, const char *path, const struct stat *status)
{
	char *copy = ph_format("%s%s", mirror->request->copy, path);
	unlink(copy);
	mirror->room -= status->st_size;
	int cause = copy_file(path, copy, status);
	free(copy);
	return cause;
}

static bool is_copied(const struct mirror *mirror, const char *path)
{
	char *copy = ph_format("%s%s", mirror->request->copy, path);
	struct stat status;
	bool is_there = lstat(copy, &status) == 0 && S_ISREG(status.st_mode);
	free(copy);
	return is_there;
}

static bool is_left_out(const struct mirror *mirror, const char *path)
{
	return path_is_within(path, mirror->request->scratch) || strcmp(basename(path), ".git") == 0 ||
	       path_is_within(path, "/proc") || path_is_within(path, "/sys") || strcmp(path, "/dev") == 0;
}

/** Its parent's copy must be a real folder, or this would write through a stand-in. */
static int copy_entry(struct mirror *mirror, const char *path)
{
	struct stat status;
	if (is_left_out(mirror, path) || (mirror->room -= ENTRY_BYTES) < 0 || lstat(path, &status) != 0)
		return 0;
	if (S_ISLNK(status.st_mode))
		vec_push(&mirror->wanted, ph_strdup(path));
	if (S_ISDIR(status.st_mode))
		return open_folder(mirror, path) ?: for_each_entry(mirror, path, copy_entry);
	return S_ISREG(status.st_mode) && status.st_size <= MOST_FILE_BYTES && !is_copied(mirror, path)
	               ? replace_file(mirror, path, &status)
	               : 0;
}

static int copy_place(struct mirror *mirror, const char *path)
{
	return is_left_out(mirror, path) || !path[1] ? 0 : open_parents(mirror, path) ?: copy_entry(mirror, path);
}

// Of the folder for a file that is yet to be made, such as /tmp, nothing is copied.
static int copy_wanted(struct mirror *mirror, const char *name)
{
	char *path = place_of(name);
	int cause = 0;
	if (path && !path_is_within(path, mirror->request->project) && !is_left_out(mirror, path) &&
	    access(path, W_OK) == 0) {
		char *inner = ph_format("%s/", path[1] ? path : "");
		cause = access(name, F_OK) == 0 ? copy_place(mirror, path) : open_parents(mirror, inner);
		free(inner);
	}
	free(path);
	return cause;
}

struct ph_error *mirror_make(const struct mirror_request *request)
{
	struct mirror mirror = { request, .room = MOST_PROJECT_BYTES };
	for (const char *const *name = request->names; *name; name++)
		vec_push(&mirror.wanted, ph_strdup(*name));
	int cause = copy_place(&mirror, request->project);
	bool fits = mirror.room >= 0 && request->project[1];
	mirror.room = MOST_OTHER_BYTES;
	for (size_t at = 0; fits && !cause && at < mirror.wanted.count; at++)
		cause = copy_wanted(&mirror, mirror.wanted.items[at]);
	path_list_free(&mirror.wanted);
	if (cause)
		return ph_error_hint(ph_error_os(cause, "cannot copy %s", request->project),
		                     "set TMPDIR to a folder with more room");
	return fits ? NULL
	            : ph_error_hint(ph_error_new("%s is too large to copy, and namespaces are denied here",
	                                         request->project),
	                            "give the project a folder of at most 1 GB, or allow them as "
	                            "docs/check.md says");
}
