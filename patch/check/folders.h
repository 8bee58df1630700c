// patch/check/folders.h: the folders that a sandbox puts overlays on, and small helpers for paths.
// Paths are absolute and have no links.
#pragma once

#include <sys/stat.h>

#include "core/error.h"
#include "core/vec.h"

// Larger files are taken for data, which is only read, and are not copied.
enum { MOST_FILE_BYTES = 64 << 20 };

typedef VEC(char *) path_list;

/**
 * The largest folders that have no mount inside, as an overlay needs. They do not overlap, and leave out what
 * the kernel makes up, such as /proc, and `left_out` if it would be one. Free the list either way.
 */
struct ph_error *list_plain_folders(const char *left_out, path_list *ret);
void path_list_free(path_list *paths);
bool path_is_within(const char *path, const char *folder);
/** What a name leads to or, if it is yet to be made, its folder; or NULL. The caller frees it. */
char *place_of(const char *name);
/** Keeps its times, so that make sees what it saw before. Returns an errno value, or 0. */
int copy_file(const char *from, const char *to, const struct stat *status);
/** As `mkdir -p`; the path may be relative. Returns an errno value, or 0. */
int make_folders(const char *path);
void remove_tree(const char *path);
