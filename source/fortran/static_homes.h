// source/fortran/static_homes.h: the declarations that a THREADPRIVATE directive must follow.
#pragma once

#include "source/fortran/statements.h"

struct static_home {
	char *path; // without links
	struct source_form form;
	uint64_t offset;    // of the statement
	uint32_t last_line; // of it
};

typedef VEC(struct static_home) static_homes;

/** A file of the program. The other two are the compiler's, or NULL. */
struct fortran_build {
	const char *path, *producer, *directory;
};

/** Adds those of a COMMON block, given between slashes, in the file and what it includes. None is added
 * twice. */
void static_homes_of_block(struct fortran_build file, const char *block, static_homes *ret);
/** Adds that of a module's variable, if the file leads to it. */
void static_homes_of_variable(struct fortran_build file, const char *module, const char *name,
                              static_homes *ret);
void static_homes_free(static_homes *homes);
