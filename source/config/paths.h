// source/config/paths.h: paths and searches for files. The strings are kept; see `keep`.
#pragma once

#include "source/ir/unit.h"

/** Without links. A path that leads nowhere stays as it is. */
const char *path_resolved(const char *path);
const char *parent_of(const char *path);
/** `name` itself if it is absolute. */
const char *path_in(const char *folder, const char *name);
bool paths_are_one_file(const char *a, const char *b);
/** The regular files FOLDER/PATTERNname, of which only `pattern` has wildcards. The caller frees the list. */
string_list files_matching(const char *folder, const char *pattern, const char *name);
/** The folder for -I that gives a header which was not found; or NULL. */
const char *find_header_folder(const struct unit_request *request, const char *name);
/** Whether an #include in the file `includer` would find one of the project's. */
bool is_own_header(const struct unit_request *request, const char *includer, const char *name);
