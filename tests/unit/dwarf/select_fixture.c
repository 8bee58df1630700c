#include "tests/unit/dwarf/select_fixture.h"

#include <unistd.h>

#define FIXTURES "tests/unit/dwarf/select_fixtures/"

struct module *c_fixture, *cpp_fixture;

static const struct build {
	const char *c_compiler, *cpp_compiler, *level;
} builds[] = {
	{ "gcc", "g++", "-O0" },
	{ "gcc", "g++", "-O2" },
	{ "clang", "clang++", "-O0" },
	{ "clang", "clang++", "-O2" },
};

static struct module *compile(const char *compiler, const char *level, const char *sources,
                              const char *output)
{
	char *command = ph_format("%s -g %s %s -o '%s'", compiler, level, sources, output);
	struct module *module = NULL;
	struct ph_error *err =
		system(command) ? ph_error_new("failed, or not run from the repository's root: %s", command)
				: module_open(output, &module);
	if (err)
		ph_error_print(err, stderr);
	ph_error_free(err);
	free(command);
	return module;
}

static void discard(struct module *module, char *path)
{
	if (module)
		module_close(module);
	unlink(path);
	free(path);
}

static int run_on_build(const struct build *build, const char *folder, const struct CMUnitTest *tests,
                        size_t count)
{
	char *c_path = ph_format("%s/shapes", folder), *cpp_path = ph_format("%s/classes", folder);
	c_fixture =
		compile(build->c_compiler, build->level, FIXTURES "shapes.c " FIXTURES "second.c", c_path);
	cpp_fixture =
		compile(build->cpp_compiler, build->level, "-std=c++17 " FIXTURES "classes.cpp", cpp_path);
	print_message("%s %s\n", build->c_compiler, build->level);
	int failures = c_fixture && cpp_fixture
	                       ? _cmocka_run_group_tests(build->c_compiler, tests, count, NULL, NULL)
	                       : 1;
	discard(c_fixture, c_path);
	discard(cpp_fixture, cpp_path);
	return failures;
}

int run_on_each_build(const struct CMUnitTest *tests, size_t count)
{
	const char *temporary = getenv("TMPDIR");
	char *folder = ph_format("%s/phtrace-fixtures-XXXXXX", temporary ? temporary : "/tmp");
	bool has_folder = mkdtemp(folder);
	int failures = !has_folder;
	for (size_t i = 0; has_folder && i < ARRAY_LENGTH(builds); i++)
		failures += run_on_build(&builds[i], folder, tests, count);
	rmdir(folder);
	free(folder);
	return failures;
}

selectors must_resolve(struct module *module, const char *expression)
{
	selectors found = { 0 };
	struct ph_error *err = selector_resolve(expression, &module, 1, &found);
	if (err)
		ph_error_print(err, stderr);
	ph_error_free(err);
	assert_true(found.count > 0);
	return found;
}
