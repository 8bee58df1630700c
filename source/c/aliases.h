// source/c/aliases.h: lets the program's own files see the real compiler's macros, while the system's headers
// see libclang's, which they need in order to parse. libclang gets a copy of each own file in which such a
// macro has another name of the same length, so that all offsets hold.
#pragma once

#include <clang-c/Index.h>

#include "source/ir/unit.h"

struct aliased_files {
	VEC(struct CXUnsavedFile) copies;
	VEC(struct text) originals; // one for each copy
	string_list examined;
};

/** The name that the copies have for the macro; or NULL if they keep it. */
const char *alias_of(const char *macro);
/** Adds the -D options for aliases that no build gives. */
void aliases_define(string_list *options, bool is_cxx);
/** True if the file is new and needs a copy. `path` has no links. */
bool aliases_add_file(struct aliased_files *files, const char *path);
/** NULL if the file has no copy. */
const struct text *aliases_original(const struct aliased_files *files, const char *path);
