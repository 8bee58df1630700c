// dwarf/elf/names.h: turns the names that compilers write into those that programmers write.
// Every result is malloc'd.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "core/text.h"

/** A key for u64_map; different texts may share one. */
static inline uint64_t name_hash(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325U;
	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
	return hash;
}

/** One spelling for gcc's and clang's, without the standard library's defaulted arguments and inline
 * namespaces. */
char *name_tidy(const char *name);
char *name_without_arguments(const char *name);
/** Tidied, and without parameters or return type. NULL if `linked` is not a mangled name. */
char *name_demangle(const char *linked);
