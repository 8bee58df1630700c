// source/c/copies.h: edited copies of the program's own files, which libclang reads in their place. An edit
// moves no byte, so all offsets hold.
// The own files must see the real compiler's macros, while the system's headers need libclang's. So in a
// copy, each such macro has another name: its alias.
#pragma once

#include <clang-c/Index.h>

#include "source/ir/unit.h"

struct file_copies {
	VEC(struct CXUnsavedFile) copies;
	VEC(struct text) originals; // one for each copy
};

/** The name that the copies have for the macro; or NULL if they keep it. */
const char *alias_of(const char *macro);
/** Adds the -D options for aliases that no build gives. */
void aliases_define(string_list *options, bool is_cxx);
/** Also for the headers beside it. True if one is new, and has macros with aliases. `path` has no links. */
bool copies_add_aliases(struct file_copies *files, const char *path);
/**
 * g++ takes `double (*rows)[n] = (double (*)[n])p`, while to clang each mention of `n` makes another type.
 * This declares the variable whose name is at `offset` with `auto`. False if its text is not of that kind.
 */
bool copies_deduce_type(struct file_copies *files, const char *path, size_t offset);
/** NULL if the file has no copy. */
const struct text *copies_original(const struct file_copies *files, const char *path);
