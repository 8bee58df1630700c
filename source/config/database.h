// source/config/database.h: a unit's command in compile_commands.json.
#pragma once

#include "source/ir/unit.h"

struct compile_command {
	const char *directory;
	string_list options; // without the compiler's name
	bool is_partial;     // the file has several commands, and these are the options that they share
};

/** Looks in the compile directory and the source's folder, above them, and in build folders of those. */
bool database_find(const char *path, const char *directory, struct compile_command *ret);
