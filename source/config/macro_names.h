// source/config/macro_names.h: who defines a macro, by its name.
#pragma once

#include "core/memory.h"

enum macro_owner {
	MACRO_OF_USER,     // -D may define it
	MACRO_OF_COMPILER, // it says which compiler that is: __GNUC__, __clang__
	MACRO_OF_TARGET,   // an option such as -O2 or -mavx2 defines it
	MACRO_OF_PLATFORM, // every compiler for x86-64 Linux has it alike, or none does
};

enum macro_owner macro_owner(const char *name);
/** The name that a definition begins with, as in "N=3", "N 3" or "F(x) x". */
const char *macro_name_of(const char *definition);
