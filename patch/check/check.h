// patch/check/check.h: what the files of `phtrace patch` share.
#pragma once

#include <time.h>

#include "core/subprocess.h"

// patch_copy.c
/** `path` and `folder` are absolute and without links. Gives the rest of the path, from its slash; or NULL.
 */
const char *path_in_folder(const char *path, const char *folder);
/** Copies a folder so that building in the copy leaves it alone. `scratch` is left out, if it lies inside. */
struct ph_error *copy_project(const char *from, const char *to, const char *scratch);
void remove_tree(const char *path);

// patch_files.c
struct output_file {
	char *path; // within the copy
	uint64_t digest;
};

typedef VEC(struct output_file) output_files;

/** Waits for a time that no file so far is stamped with. */
struct timespec file_clock_tick(void);
/** Those under `root` that have changed since then. Free `ret` either way. */
struct ph_error *list_output_files(char *root, struct timespec since, output_files *ret);
/** As compare_outputs, for whole files. */
struct ph_error *compare_files(const output_files *originals, size_t count, const output_files *patched,
                               size_t *unsteady_ret);
void output_files_free(output_files *files);

// patch_compare.c
extern const char DIFFERENCE_HINT[];
/** Lines in which the original's own runs differ, as timings do, are counted instead of compared. */
struct ph_error *compare_outputs(const byte_buffer *originals, size_t count, const byte_buffer *patched,
                                 size_t *unsteady_ret);
