#include "source/config/paths.h"

#include <glob.h>
#include <libgen.h>
#include <sys/stat.h>

#include "core/text.h"

enum { HEADER_LEVELS = 5 };

const char *path_resolved(const char *path)
{
	char *resolved = realpath(path, NULL);
	return resolved ? keep(resolved) : path;
}

const char *parent_of(const char *path)
{
	return dirname(keep(ph_strdup(path)));
}

const char *path_in(const char *folder, const char *name)
{
	return keep_format("%s%s%s", *name == '/' ? "" : folder, *name == '/' ? "" : "/", name);
}

bool paths_are_one_file(const char *a, const char *b)
{
	struct stat one, other;
	return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
	       one.st_ino == other.st_ino;
}

static bool is_regular(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const char *without_wildcards(const char *text)
{
	char *plain = keep(ph_calloc(2 * strlen(text) + 1, 1));
	for (char *at = plain; *text; *at++ = *text++)
		if (strchr("*?[\\", *text))
			*at++ = '\\';
	return plain;
}

string_list files_matching(const char *folder, const char *pattern, const char *name)
{
	string_list files = { 0 };
	glob_t found;
	if (glob(keep_format("%s/%s%s", without_wildcards(folder), pattern, without_wildcards(name)), 0, NULL,
	         &found) != 0)
		return files;
	for (size_t at = 0; at < found.gl_pathc; at++)
		if (is_regular(found.gl_pathv[at]))
			vec_push(&files, keep(ph_strdup(found.gl_pathv[at])));
	globfree(&found);
	return files;
}

/** NULL unless all of them are one file. Frees the list. */
static const char *only_folder(string_list *files, const char *name)
{
	const char *path = files->items[0];
	bool is_only = true;
	vec_each(file, files)
		is_only &= paths_are_one_file(*file, path);
	vec_free(files);
	return is_only ? keep_format("%.*s", (int)(strlen(path) - strlen(name)), path) : NULL;
}

static string_list nearest_files(const char *folder, const char *name)
{
	static const char *const below[] = { "", "*/", "*/*/" };
	string_list files = { 0 };
	for (unsigned level = 0; !files.count && level < HEADER_LEVELS && strchr(folder + 1, '/');
	     level++, folder = parent_of(folder))
		for (size_t depth = 0; !files.count && depth < ARRAY_LENGTH(below) - (level > 1); depth++)
			files = files_matching(folder, below[depth], name);
	return files;
}

const char *find_header_folder(const struct unit_request *request, const char *name)
{
	string_list files = { 0 };
	vec_each(folder, &request->headers)
		if (*name != '/' && is_regular(path_in(*folder, name)))
			vec_push(&files, path_in(*folder, name));
	// As Eigen/Dense, given Eigen/src/Core.
	const char *top = keep_format("/%.*s/", (int)strcspn(name, "/"), name);
	for (size_t at = 0; !files.count && strchr(name, '/') && at < request->headers.count; at++) {
		const char *folder = keep_format("%s/", request->headers.items[at]),
			   *within = strstr(folder, top);
		const char *path =
			within ? keep_format("%.*s/%s", (int)(within - folder), folder, name) : NULL;
		if (path && is_regular(path))
			vec_push(&files, path);
	}
	if (!files.count)
		files = nearest_files(parent_of(request->path), name);
	if (!files.count)
		files = nearest_files(request->directory, name);
	return files.count ? only_folder(&files, name) : NULL;
}

bool is_own_header(const struct unit_request *request, const char *includer, const char *name)
{
	const char *folder = parent_of(includer);
	for (size_t at = 0; !is_regular(path_in(folder, name)) && at < request->flags.count; at++) {
		const char *flag = request->flags.items[at]; // a folder may also be a word of its own
		folder = path_in(request->directory, flag + (starts_with(flag, "-I") ? 2 : 0));
	}
	if (!is_regular(path_in(folder, name)))
		folder = find_header_folder(request, name);
	return folder && !starts_with(folder, "/usr/include");
}
