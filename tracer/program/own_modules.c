#include "tracer/program/own_modules.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "tracer/program/address_space.h"

bool path_is_system_library(const char *path)
{
	static const char *const system_folders[] = { "/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/" };
	for (size_t at = 0; at < ARRAY_LENGTH(system_folders); at++)
		if (starts_with(path, system_folders[at]))
			return true;
	return false;
}

bool path_is_runtime(const char *path)
{
	static const char *const names[] = { "libc",      "libm",        "libmvec",     "libpthread",
		                             "libdl",     "librt",       "libresolv",   "ld",
		                             "libgcc_s",  "libstdc++",   "libc++",      "libc++abi",
		                             "libunwind", "libgfortran", "libquadmath", "libgomp",
		                             "libomp" };
	const char *name = basename(path);
	size_t length = strcspn(name, ".-");
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++)
		if (strncmp(name, names[at], length) == 0 && !names[at][length])
			return !name[length] || name[length] == '.' || path_is_system_library(path);
	return false;
}

bool module_is_own(struct module *module, const char *path, bool is_executable)
{
	return (is_executable || !path_is_system_library(path)) && module_has_debug_info(module);
}

struct ph_error *open_mapped_module(pid_t tid, const struct mapping *mapping, bool is_executable,
                                    struct module **ret)
{
	char *paths[] = {
		ph_strdup(mapping->path),
		ph_format("/proc/%d/root%s", tid, mapping->path),
		is_executable ? ph_format("/proc/%d/exe", tid)
			      : ph_format("/proc/%d/map_files/%lx-%lx", tid, mapping->begin, mapping->end),
	};
	const char *found = NULL, *readable = NULL;
	for (size_t at = 0; !found && at < ARRAY_LENGTH(paths); at++) {
		struct stat status;
		if (stat(paths[at], &status) != 0)
			continue;
		// Overlay file systems may show another inode here than in the maps.
		found = status.st_ino == mapping->inode ? paths[at] : NULL;
		readable = at > 0 ? paths[at] : NULL;
	}
	struct ph_error *err = found || readable ? module_open(found ? found : readable, ret)
	                                         : ph_error_new("cannot read %s", mapping->path);
	for (size_t at = 0; at < ARRAY_LENGTH(paths); at++)
		free(paths[at]);
	return err;
}

static struct ph_error *missing_debug_info(const char *path)
{
	struct module *module = NULL;
	ph_error_free(module_open(path, &module));
	struct ph_error *err =
		module && !module_has_debug_info(module) ? module_missing_debug_info(module) : NULL;
	module_close(module);
	return err;
}

static struct ph_error *stripped_error(const char *program)
{
	return ph_error_hint(ph_error_new("%s has no debug information", program),
	                     "build it with -g and do not strip it, or install its debug package");
}

struct ph_error *no_debug_info_error(const char *program)
{
	struct ph_error *err = missing_debug_info(program) ?: stripped_error(program);
	char *advice = ph_strdup(err->hint);
	ph_error_hint(err, "%s; if it only starts or loads the code that you want, add -f or -pending",
	              advice);
	free(advice);
	return err;
}

struct ph_error *own_modules_of_file(const char *path, own_modules *ret)
{
	struct module *module;
	struct ph_error *err = module_open(path, &module);
	if (err)
		return err;
	if (module_has_debug_info(module)) {
		vec_push(ret, module);
		return NULL;
	}
	err = module_missing_debug_info(module);
	module_close(module);
	return err ?: stripped_error(path);
}

struct ph_error *own_modules_of_process(pid_t pid, own_modules *ret)
{
	struct program program = { 0 };
	struct address_space space;
	struct ph_error *err = address_space_open(&program, pid, &space);
	if (!err)
		err = address_space_require_debug_info(&space);
	vec_each(image, &program.images)
		if (!err && (*image)->own) {
			vec_push(ret, (*image)->module);
			(*image)->module = NULL;
		}
	address_space_close(&space);
	program_close(&program);
	return err;
}

void own_modules_close(own_modules *modules)
{
	vec_each(module, modules)
		module_close(*module);
	vec_free(modules);
}
