// patch/check/folders.h: the folders that a sandbox puts overlays on, and small helpers for paths.
// Paths are absolute and have no links.
#pragma once

#include "core/error.h"
#include "core/vec.h"

typedef VEC(char *) path_list;

/**
 * The largest folders that have no mount inside, as an overlay needs. They do not overlap, and leave out what
 * the kernel makes up, such as /proc. Free the list either way.
 */
struct ph_error *list_plain_folders(path_list *ret);
void path_list_free(path_list *paths);
bool path_is_within(const char *path, const char *folder);
/** As `mkdir -p`; the path may be relative. Returns an errno value, or 0. */
int make_folders(const char *path);
void remove_tree(const char *path);
