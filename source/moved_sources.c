#include "source/moved_sources.h"

#include <errno.h>
#include <sys/stat.h>

#include "core/vec.h"

struct move {
	char *from; // NULL if it may be any folder
	char *to;   // neither ends with a slash, so the root is ""
};

static VEC(struct move) moves;

static bool has_type(const char *path, mode_t type)
{
	struct stat status;
	return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

static char *without_last_slashes(const char *path, size_t length)
{
	while (length && path[length - 1] == '/')
		length--;
	return ph_format("%.*s", (int)length, path);
}

struct ph_error *moved_sources_add(const char *text)
{
	const char *equals = has_type(text, S_IFDIR) ? NULL : strchr(text, '=');
	const char *given = equals ? equals + 1 : text;
	char *to = realpath(given, NULL);
	struct ph_error *err = NULL;
	if (to && has_type(to, S_IFDIR))
		vec_push(&moves, (struct move){ equals ? without_last_slashes(text, equals - text) : NULL,
		                                without_last_slashes(to, strlen(to)) });
	else
		err = ph_error_hint(ph_error_os(to ? ENOTDIR : errno, "cannot use -source-dir %s", given),
		                    "name the folder that the sources are in now, or give OLD=NEW");
	free(to);
	return err;
}

void moved_sources_forget(void)
{
	vec_each(move, &moves) {
		free(move->from);
		free(move->to);
	}
	vec_free(&moves);
}

bool moved_sources_are_given(void)
{
	return moves.count;
}

/** What follows the first `length` bytes of `folder` in `path`, or NULL if it lies elsewhere. */
static const char *path_below(const char *path, const char *folder, size_t length)
{
	if (strncmp(path, folder, length) == 0 && (path[length] == '/' || (length && !path[length])))
		return path + length + (path[length] == '/');
	return NULL;
}

static char *file_in(const char *folder, const char *name)
{
	char *path = name ? ph_format("%s/%s", folder, name) : NULL;
	if (path && has_type(path, S_IFREG))
		return path;
	free(path);
	return NULL;
}

static char *find_by_prefix(const char *path)
{
	char *found = NULL;
	vec_each(move, &moves)
		if (!found && move->from)
			found = file_in(move->to, strcmp(move->from, ".") == 0 && *path != '/'
			                                  ? path
			                                  : path_below(path, move->from, strlen(move->from)));
	return found;
}

static char *find_by_ending(const char *path)
{
	char *found = NULL;
	for (; !found && *(path += strspn(path, "/")); path += strcspn(path, "/"))
		vec_each(move, &moves)
			if (!found && !move->from && !path_below(path, "..", 2) && !path_below(path, ".", 1))
				found = file_in(move->to, path);
	return found;
}

char *moved_source(const char *path)
{
	if (!path || !moves.count)
		return NULL;
	char *found = find_by_prefix(path);
	// A header of the system or of a library is still in its place, and may share a name with the user's.
	return found || (*path == '/' && has_type(path, S_IFREG)) ? found : find_by_ending(path);
}

char *moved_folder(const char *folder, const char *path, const char *moved)
{
	size_t from = strlen(path), to = strlen(moved), old_root = from, new_root = to;
	for (; from && to && path[from - 1] == moved[to - 1]; from--, to--)
		if (path[from - 1] == '/') {
			old_root = from - 1;
			new_root = to - 1;
		}
	if (!from && to && moved[to - 1] == '/') { // all of a relative path is there
		old_root = 0;
		new_root = to - 1;
	}
	const char *below = folder && old_root ? path_below(folder, path, old_root) : NULL;
	char *found = below && *below ? ph_format("%.*s/%s", (int)new_root, moved, below) : NULL;
	if (found && has_type(found, S_IFDIR))
		return found;
	free(found);
	return ph_format("%.*s", (int)ph_max(new_root, 1), moved);
}
