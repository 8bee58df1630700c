#include "core/path.h"

#include "core/memory.h"
#include "core/text.h"

char *path_normalised(const char *path)
{
	char *result = ph_calloc(strlen(path) + 2, 1);
	size_t root = *path == '/';
	size_t fixed = root; // what ".." cannot remove
	size_t used = root;
	result[0] = '/';
	for (size_t length; *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");
		bool is_parent = length == 2 && starts_with(path, "..");
		if (is_parent && used > fixed) {
			while (used > fixed && result[--used] != '/')
				;
		} else if (!(is_parent && root) && !(length == 1 && *path == '.')) {
			if (used > root)
				result[used++] = '/';
			memcpy(result + used, path, length);
			used += length;
			fixed = is_parent ? used : fixed;
		}
	}
	result[used] = '\0';
	return result;
}

char *path_within(const char *folder, const char *name)
{
	char *joined = *name == '/' || !*folder ? ph_strdup(name) : ph_format("%s/%s", folder, name);
	char *path = path_normalised(joined);
	free(joined);
	return path;
}
