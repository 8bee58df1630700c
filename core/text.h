// core/text.h: small questions about strings.
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/** True if `end` is `path`, or its last components. `path` may be NULL. */
static inline bool ends_with_path(const char *path, const char *end)
{
	size_t length = path ? strlen(path) : 0, wanted = strlen(end);
	return path && wanted <= length && !strcmp(path + length - wanted, end) &&
	       (wanted == length || path[length - wanted - 1] == '/');
}

/** `words` has each between spaces, as in " a b ". */
static inline bool is_one_of_words(const char *word, const char *words)
{
	size_t length = strlen(word);
	for (const char *found = words; length && (found = strstr(found + 1, word));)
		if (found[-1] == ' ' && found[length] == ' ')
			return true;
	return false;
}
