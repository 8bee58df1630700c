// source/moved_sources.h: finds source files that are no longer where they were compiled, as -source-dir
// says. The folders are the whole process's, like a search path: set before any thread starts, and only read
// later.
#pragma once

#include <stdbool.h>

#include "core/error.h"

/** `text` is the folder that the sources are in now, or OLD=NEW. */
struct ph_error *moved_sources_add(const char *text);
void moved_sources_forget(void);
bool moved_sources_are_given(void);

/**
 * The file's absolute path now, which the caller frees. NULL if it has not moved or is not found. Of a plain
 * folder's files, that with the longest ending of `path` is taken. `path` may be NULL.
 */
char *moved_source(const char *path);
/** Where `folder` is now, given that the file `path` went to `moved`; or else the top of what moved. */
char *moved_folder(const char *folder, const char *path, const char *moved);
