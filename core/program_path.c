#include "core/program_path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/memory.h"

static int why_not_runnable(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0)
		return errno;
	if (S_ISDIR(status.st_mode))
		return EISDIR;
	return access(path, X_OK) == 0 ? 0 : errno;
}

static struct ph_error *search_path(const char *name, char **path_ret)
{
	const char *folders = getenv("PATH");
	int cause = ENOENT;
	for (const char *at = folders ? folders : "/usr/local/bin:/usr/bin:/bin";; at++) {
		int length = (int)strcspn(at, ":");
		*path_ret = length ? ph_format("%.*s/%s", length, at, name) : ph_format("./%s", name);
		int problem = why_not_runnable(*path_ret);
		if (!problem)
			return NULL;
		free(*path_ret);
		cause = problem == EACCES ? problem : cause;
		if (!*(at += length))
			break;
	}
	*path_ret = NULL;
	struct ph_error *err = ph_error_os(cause, "cannot run %s", name);
	return why_not_runnable(name) ? err
	                              : ph_error_hint(err, "this folder is not in PATH; try ./%s", name);
}

struct ph_error *find_program(const char *name, char **path_ret)
{
	if (!strchr(name, '/'))
		return search_path(name, path_ret);
	int cause = why_not_runnable(name);
	*path_ret = cause ? NULL : ph_strdup(name);
	return cause ? ph_error_os(cause, "cannot run %s", name) : NULL;
}
