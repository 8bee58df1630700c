// core/path.h: paths as text.
#pragma once

/** Malloc'd, with no "." and with ".." only at the start. It does not look at the file system. */
char *path_normalised(const char *path);
/** The same for `name`, which if it is relative lies in `folder`. */
char *path_within(const char *folder, const char *name);
