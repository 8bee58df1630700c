// tracer/program/own_modules.h: finds a program's own code: the executable, and its libraries that have
// debug information and are not the system's.
#pragma once

#include "dwarf/elf/module.h"
#include "tracer/process/procfs.h"

typedef VEC(struct module *) own_modules;

bool module_is_own(struct module *module, const char *path, bool is_executable);
/** Opens the very file that is mapped, even if it has since been replaced or lies in a container. */
struct ph_error *open_mapped_module(pid_t tid, const struct mapping *mapping, bool is_executable,
                                    struct module **ret);
struct ph_error *no_debug_info_error(const char *program);

/** Both fail if nothing has debug information. */
struct ph_error *own_modules_of_file(const char *path, own_modules *ret);
struct ph_error *own_modules_of_process(pid_t pid, own_modules *ret);
void own_modules_close(own_modules *modules);
bool path_is_system_library(const char *path);
/** True for a library that comes with a compiler, wherever it is installed. */
bool path_is_runtime(const char *path);
