// patch/check/written.h: the files that were written in a layer of the sandbox.
#pragma once

#include "patch/check/compare.h"
#include "patch/check/folders.h"

struct written {
	char *folder;    // that of the layer
	path_list paths; // as the commands saw them; sorted
};

/** Free `ret` either way. */
struct ph_error *written_list(const char *folder, struct written *ret);
void written_free(struct written *written);
/** Compares those of each run. A file is named relative to `directory`, if it lies there. */
struct ph_error *compare_written(const struct comparison *comparison, const struct written *runs,
                                 const char *directory);
/** Whether one of the files passes the test. */
bool written_any(const struct written *written, bool (*test)(struct text content));
/** The same for all in a layer's folder. */
bool written_has(const char *folder, bool (*test)(struct text content));
/** The programs and libraries that a patched build made, and that the unpatched one did not make the same. */
struct ph_error *list_patched_binaries(const char *patched_folder, const char *original_folder,
                                       path_list *ret);
