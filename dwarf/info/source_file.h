// dwarf/info/source_file.h: one record and one spelling for each source file, whichever compiler and DWARF
// version named it, and whether it is the system's code or the user's.
#pragma once

#include "core/path.h"
#include "dwarf/info/debug.h"

struct source_file {
	const char *name; // for display
	const char *path; // normalised, and absolute where the unit's folder is
	bool is_system;
	struct source_file *same_hash;
};

/** `folder` is the line table's for the file: absolute, relative to the unit's, or "". */
const struct source_file *source_file_named(const struct unit *unit, const char *folder, const char *name);
const struct source_file *source_file_of_unit(const struct unit *unit);

/**
 * True for the files of the C and C++ standard libraries, the compiler and the OS. Other libraries'
 * headers may hold a program's real work, and count as its own wherever they are installed.
 */
bool path_is_system(const char *normalised);
