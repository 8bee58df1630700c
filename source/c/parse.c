// Parses a unit with the options that it was compiled with, or with our best guess at them.
#include <clang-c/CXCompilationDatabase.h>
#include <glob.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/c/cursors.h"
#include "source/c/unit.h"

enum { DATABASE_LEVELS = 3, HEADER_LEVELS = 5, MOST_PARSES = 8 };

static const char INSTALLED_HEADERS[] = "/usr/include/";

static const char *parent_of(const char *path)
{
	return dirname(keep(ph_strdup(path)));
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Only what decides the meaning of the text: the rest may be gcc's own, or write files or load plug-ins.
static void add_meaningful(string_list *options, const string_list *given)
{
	static const char *const prefixes[] = {
		"-I",     "-D",    "-U",    "-std=",    "-O",      "-march=",    "-mavx",     "-msse",
		"-mssse", "-mfma", "-mbmi", "-isystem", "-iquote", "-idirafter", "--sysroot="
	};
	for (size_t at = 0; at < given->count; at++) {
		const char *option = given->items[at];
		if (is_listed(option, " -I -D -U -x -include -imacros -isystem -iquote -idirafter ") &&
		    at + 1 < given->count) {
			vec_push(options, option);
			vec_push(options, given->items[++at]);
			continue;
		}
		bool is_kept = is_listed(
			option, " -ansi -pthread -funsigned-char -fsigned-char -fms-extensions -ffast-math ");
		for (size_t prefix = 0; prefix < ARRAY_LENGTH(prefixes); prefix++)
			is_kept |= starts_with(option, prefixes[prefix]);
		if (is_kept)
			vec_push(options, option);
		else if (strcmp(option, "-fopenmp") ==
		         0) // with it, libclang would hide the constructs' statements
			vec_push(options, "-D_OPENMP=201511");
	}
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat one, other;
	return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
	       one.st_ino == other.st_ino;
}

static bool take_command(CXCompileCommand command, const char *path, string_list *ret)
{
	const char *directory = keep_string(clang_CompileCommand_getDirectory(command));
	const char *file = keep_string(clang_CompileCommand_getFilename(command));
	if (!is_same_file(*file == '/' ? file : keep_format("%s/%s", directory, file), path) ||
	    chdir(directory) != 0)
		return false;
	for (unsigned at = 1; at < clang_CompileCommand_getNumArgs(command); at++)
		vec_push(ret, keep_string(clang_CompileCommand_getArg(command, at)));
	return true;
}

static bool read_database(const char *folder, const char *path, string_list *ret)
{
	if (access(keep_format("%s/compile_commands.json", folder), R_OK) != 0)
		return false;
	CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(folder, NULL);
	CXCompileCommands commands =
		database ? clang_CompilationDatabase_getAllCompileCommands(database) : NULL;
	bool found = false;
	for (unsigned at = 0; !found && at < clang_CompileCommands_getSize(commands); at++)
		found = take_command(clang_CompileCommands_getCommand(commands, at), path, ret);
	clang_CompileCommands_dispose(commands);
	clang_CompilationDatabase_dispose(database);
	return found;
}

static bool find_command(const struct unit_request *request, string_list *ret)
{
	const char *folder = request->directory;
	for (unsigned level = 0; level < DATABASE_LEVELS; level++, folder = parent_of(folder))
		if (read_database(folder, request->path, ret) ||
		    read_database(keep_format("%s/build", folder), request->path, ret))
			return true;
	return false;
}

static const char *without_wildcards(const char *text)
{
	char *plain = keep(ph_calloc(2 * strlen(text) + 1, 1));
	for (char *at = plain; *text; *at++ = *text++)
		if (strchr("*?[\\", *text))
			*at++ = '\\';
	return plain;
}

// The nearest folder with that header, unless another as near has one too.
static const char *find_header(const char *folder, const char *name)
{
	static const char *const below[] = { "", "*/", "*/*/" };
	for (unsigned level = 0; level < HEADER_LEVELS && strchr(folder + 1, '/');
	     level++, folder = parent_of(folder))
		for (size_t depth = 0; depth < ARRAY_LENGTH(below) - (level > 1); depth++) {
			glob_t found;
			if (glob(keep_format("%s/%s%s", without_wildcards(folder), below[depth],
			                     without_wildcards(name)),
			         GLOB_NOSORT, NULL, &found) != 0)
				continue;
			const char *path = found.gl_pathv[0];
			path = found.gl_pathc == 1
			               ? keep_format("%.*s", (int)(strlen(path) - strlen(name)), path)
			               : NULL;
			globfree(&found);
			return path;
		}
	return NULL;
}

static bool has_option(const string_list *options, const char *prefix)
{
	vec_each(option, options)
		if (starts_with(*option, prefix))
			return true;
	return false;
}

// Counts the errors, and adds the folders of the missing headers that it finds.
static unsigned review_errors(const struct unit_request *request, CXTranslationUnit unit,
                              string_list *options)
{
	CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit);
	unsigned errors = 0;
	for (unsigned at = 0; at < clang_getNumDiagnosticsInSet(diagnostics); at++) {
		CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, at);
		errors += clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
		const char *text = keep_string(clang_getDiagnosticSpelling(diagnostic)),
			   *end = strstr(text, "' file not found");
		if (*text != '\'' || !end || end == text)
			continue;
		const char *name = keep_format("%.*s", (int)(end - text - 1), text + 1);
		const char *folder = NULL;
		vec_each(known, &request->headers)
			if (!folder && access(keep_format("%s/%s", *known, name), R_OK) == 0)
				folder = *known;
		folder = folder ?: find_header(parent_of(request->path), name);
		folder = folder ? folder : find_header(request->directory, name);
		if (folder)
			vec_push(options, keep_format("-I%s", folder));
	}
	return errors;
}

static string_list first_options(const struct unit_request *request, struct unit *unit)
{
	string_list options = { 0 }, recorded = { 0 };
	vec_push(&options, "-Wno-everything");
	vec_push(&options, "-ferror-limit=100");
	vec_push(&options, "-fno-spell-checking");
	bool is_recorded = find_command(request, &recorded);
	unit->options_are_known = is_recorded || request->flags_are_given;
	add_meaningful(&options, &recorded);
	add_meaningful(&options, &request->flags);
	vec_free(&recorded);
	// Code that was compiled in from an installed header, as stb's is, counts as the program's own.
	vec_each(folder, &request->headers)
		if (starts_with(*folder, INSTALLED_HEADERS))
			vec_push(&options, keep_format("--no-system-header-prefix=%s/",
			                               *folder + strlen(INSTALLED_HEADERS)));
	vec_push(&options, keep_format("-idirafter%s", parent_of(request->path)));
	return options;
}

// gcc's default, a newer one, and one from before `register` and throw() went.
static const char *const cxx_standards[] = { "-std=gnu++17", "-std=gnu++20", "-std=gnu++14" };
static const char *const c_guesses[] = { "-std=gnu17", "-D_GNU_SOURCE" };

static CXTranslationUnit parse_with(CXIndex index, const char *path, string_list *options, const char *guess)
{
	if (guess)
		vec_push(options, guess);
	CXTranslationUnit unit = clang_parseTranslationUnit(index, path, options->items, options->count, NULL,
	                                                    0, CXTranslationUnit_KeepGoing);
	options->count -= guess != NULL;
	return unit;
}

void unit_parse(const struct unit_request *request, struct c_unit *ret)
{
	CXIndex index = clang_createIndex(0, 0);
	if (!operators_calibrate(index)) {
		ret->unit.error =
			"this libclang does not show operators as expected; build phtrace with Debian's "
			"libclang-dev";
		return;
	}
	string_list options = first_options(request, &ret->unit);
	const char *extension = strrchr(request->path, '.');
	bool is_c = extension && is_listed(extension, " .c .h .i ") && !has_option(&options, "c++");
	size_t guesses = has_option(&options, "-std=") ? 0
	                 : is_c                        ? ARRAY_LENGTH(c_guesses)
	                                               : ARRAY_LENGTH(cxx_standards);
	unsigned fewest = 0;
	for (size_t parses = 0, guess = 0; parses < MOST_PARSES && guess < ph_max(guesses, 1); parses++) {
		size_t known = options.count;
		CXTranslationUnit unit =
			parse_with(index, request->path, &options,
		                   guesses ? (is_c ? c_guesses : cxx_standards)[guess] : NULL);
		if (!unit)
			break;
		unsigned errors = review_errors(request, unit, &options);
		bool is_better = !ret->clang || errors < fewest || !guess;
		clang_disposeTranslationUnit(is_better ? ret->clang : unit);
		ret->clang = is_better ? unit : ret->clang;
		fewest = is_better ? errors : fewest;
		if (!errors)
			break;
		guess += options.count == known;
	}
	vec_free(&options);
	if (!ret->clang)
		ret->unit.error = keep_format("clang cannot read %s; check the options given with -cflags",
		                              basename((char *)keep(ph_strdup(request->path))));
}
