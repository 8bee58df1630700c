// source/fortran/large_locals.h: the local arrays that gfortran keeps in static storage, and that -fopenmp
// would move to the stack in such numbers that it may overflow.
#pragma once

#include "core/vec.h"

struct large_local {
	char *name;
	uint64_t offset;           // of its declaration, which a SAVE statement can follow
	uint32_t last_line;        // of that statement
	const char *why_not_saved; // or NULL
};

typedef VEC(struct large_local) large_locals;

/** `producer` and `directory` are the compiler's, or NULL. False if the file cannot be read. */
bool large_locals_find(const char *path, const char *producer, const char *directory, large_locals *ret);
void large_locals_free(large_locals *locals);
