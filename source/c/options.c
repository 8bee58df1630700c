// Turns a compiler's options into libclang's.
#include <glob.h>
#include <sys/stat.h>

#include "core/text.h"
#include "source/c/cursors.h"
#include "source/config/macro_names.h"
#include "source/config/paths.h"

static const char INSTALLED_HEADERS[] = "/usr/include/";

const char *last_option(const string_list *options, const char *prefix)
{
	const char *last = NULL;
	vec_each(option, options)
		last = starts_with(*option, prefix) ? *option + strlen(prefix) : last;
	return last;
}

/** libclang would wait for a pipe's writer, and read a device without end. */
static bool is_special_file(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

// Only what decides the meaning of the text: the rest may be gcc's own, or write files or load plug-ins.
static bool is_meaningful(const char *option)
{
	static const char *const prefixes[] = { "-I",         "-std=",        "-march=",  "-isystem",
		                                "-iquote",    "-include",     "-imacros", "-idirafter",
		                                "--sysroot=", "-fpack-struct" };
	for (size_t at = 0; at < ARRAY_LENGTH(prefixes); at++)
		if (starts_with(option, prefixes[at]))
			return !starts_with(option, "-include-pch") &&
			       !is_special_file(option + strlen(prefixes[at]));
	if (starts_with(option, "-m"))
		return is_listed(option + strlen(starts_with(option, "-mno-") ? "-mno-" : "-m"),
		                 " sse3 ssse3 sse4 sse4.1 sse4.2 sse4a avx avx2 avxvnni avx512f avx512vl "
		                 "avx512bw avx512dq "
		                 "avx512cd avx512vbmi avx512vbmi2 avx512ifma avx512vnni avx512bf16 "
		                 "avx512fp16 avx512bitalg "
		                 "avx512vpopcntdq fma fma4 xop bmi bmi2 popcnt lzcnt f16c aes pclmul sha ");
	return is_listed(
		option,
		" -xc -xc++ -ansi -pthread -funsigned-char -fsigned-char -fno-signed-char -fms-extensions "
		"-ffast-math -fwrapv -fshort-enums -fshort-wchar -fno-exceptions -fno-rtti "
		"-fcoroutines ");
}

static void add_macro(string_list *options, char verb, const char *definition)
{
	const char *name = macro_name_of(definition);
	vec_push(options, keep_format("-%c%s%s", verb, alias_of(name) ?: name, definition + strlen(name)));
}

static void add_option(string_list *options, const char *option)
{
	if (starts_with(option, "-D") || starts_with(option, "-U"))
		add_macro(options, option[1], option + 2);
	else if (is_meaningful(option))
		vec_push(options, option);
	else if (strcmp(option, "-fopenmp") == 0) // with it, libclang would hide the constructs' statements
		vec_push(options, "-D_OPENMP=201511");
}

static void add_optimisation(string_list *options, const char *level)
{
	if (!level || strcmp(level, "0") == 0)
		return;
	add_macro(options, 'D', "__OPTIMIZE__");
	if (is_listed(level, " s z "))
		add_macro(options, 'D', "__OPTIMIZE_SIZE__");
	if (strcmp(level, "fast") == 0)
		vec_push(options, "-ffast-math");
}

static void add_flags(string_list *options, const string_list *flags)
{
	for (size_t at = 0; at < flags->count; at++) {
		const char *flag = flags->items[at];
		bool has_value =
			at + 1 < flags->count &&
			is_listed(flag, " -I -D -U -x -include -imacros -isystem -iquote -idirafter ");
		add_option(options, has_value ? keep_format("%s%s", flag, flags->items[++at]) : flag);
	}
	add_optimisation(options, last_option(flags, "-O"));
}

bool options_say_cxx(const string_list *options, const char *path)
{
	const char *language = last_option(options, "-x"), *extension = strrchr(path, '.');
	return language ? strcmp(language, "c++") == 0 : !extension || !is_listed(extension, " .c .h .i ");
}

// libclang comes without omp.h and quadmath.h. gcc's omp.h names deallocators, which clang rejects.
static void add_gcc_headers(string_list *options)
{
	glob_t found;
	if (glob("/usr/lib/gcc/x86_64*/*/include/omp.h", 0, NULL, &found) == 0)
		vec_push(options, keep_format("-idirafter%s", parent_of(found.gl_pathv[0])));
	vec_push(options, "-D__malloc__(...)=__malloc__");
	globfree(&found);
}

string_list options_for(const struct unit_request *request)
{
	string_list options = { 0 };
	vec_push(&options, "-Wno-everything");
	vec_push(&options, "-ferror-limit=100");
	vec_push(&options, "-fno-spell-checking");
	// As built-ins they would have no bodies to follow.
	static const char *const casts[] = { "move",     "move_if_noexcept", "forward",
		                             "as_const", "addressof",        "__addressof" };
	for (size_t at = 0; at < ARRAY_LENGTH(casts); at++)
		vec_push(&options, keep_format("-fno-builtin-std-%s", casts[at]));
	add_flags(&options, &request->flags);
	aliases_define(&options, options_say_cxx(&options, request->path));
	// Code that was compiled in from an installed header, as stb's is, counts as the program's own.
	vec_each(folder, &request->headers)
		if (starts_with(*folder, INSTALLED_HEADERS))
			vec_push(&options, keep_format("--no-system-header-prefix=%s/",
			                               *folder + strlen(INSTALLED_HEADERS)));
	vec_push(&options, keep_format("-idirafter%s", parent_of(request->path)));
	add_gcc_headers(&options);
	return options;
}
