// core/program_path.h: the file that a command's name stands for.
#pragma once

#include "core/error.h"

/** Searches PATH as a shell does. `os_error` is ENOENT if there is no such program. */
struct ph_error *find_program(const char *name, char **path_ret);
