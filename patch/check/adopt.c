#include "patch/check/adopt.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "patch/check/folders.h"

static int adopt_folder(const char *path, size_t length, const char *written)
{
	char *copy = ph_format("%s%.*s", written, (int)length, path);
	int cause = make_folders(copy);
	free(copy);
	return cause;
}

static bool is_foreign(const struct stat *status)
{
	return status->st_uid != geteuid() || status->st_gid != getegid();
}

/** With the folders that lead to it. */
static int adopt(const char *path, const struct stat *status, const char *written)
{
	if (S_ISDIR(status->st_mode))
		return adopt_folder(path, strlen(path), written);
	int cause = adopt_folder(path, basename(path) - path, written);
	if (cause || !S_ISREG(status->st_mode) || !is_foreign(status) || status->st_size > MOST_FILE_BYTES)
		return cause;
	char *copy = ph_format("%s%s", written, path);
	cause = copy_file(path, copy, status);
	free(copy);
	return cause == EEXIST ? 0 : cause;
}

static int adopt_named(const char *name, const char *written)
{
	char *path = place_of(name);
	struct stat status;
	bool is_wanted =
		path && stat(path, &status) == 0 && (S_ISDIR(status.st_mode) || access(path, W_OK) == 0);
	int cause = is_wanted ? adopt(path, &status, written) : 0;
	free(path);
	return cause;
}

// Sources that share no folder but / would have the whole system copied.
static int adopt_tree(const char *project, const char *scratch, const char *written)
{
	char *roots[] = { (char *)project, NULL };
	FTS *walk = project[1] ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL) : NULL;
	int cause = 0;
	for (FTSENT *entry; walk && !cause && (entry = fts_read(walk));)
		if (strcmp(entry->fts_path, scratch) == 0 || strcmp(entry->fts_name, ".git") == 0)
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_SL)
			cause = adopt_named(entry->fts_path, written);
		else if ((entry->fts_info == FTS_D || entry->fts_info == FTS_F) &&
		         is_foreign(entry->fts_statp))
			cause = adopt(entry->fts_path, entry->fts_statp, written);
	if (walk)
		fts_close(walk);
	return cause;
}

struct ph_error *adopt_project(const char *project, const char *const *names, const char *scratch,
                               const char *written)
{
	const char *usual[] = { project, ".", getenv("TMPDIR") ?: "/tmp", getenv("HOME") ?: "." };
	int cause = adopt_tree(project, scratch, written);
	for (size_t at = 0; !cause && at < ARRAY_LENGTH(usual); at++)
		cause = adopt_named(usual[at], written);
	for (; !cause && *names; names++)
		cause = adopt_named(*names, written);
	return cause ? ph_error_hint(
			       ph_error_os(cause, "cannot copy the files that others own in %s", project),
			       "set TMPDIR to a folder with more room")
	             : NULL;
}
