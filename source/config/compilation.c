#include "source/config/compilation.h"

#include <stdio.h>
#include <unistd.h>

#include "core/text.h"
#include "core/words.h"
#include "source/c_lexer.h"
#include "source/config/database.h"
#include "source/config/paths.h"
#include "source/text_file.h"

struct version {
	unsigned major, minor, patch;
};

static void add_flag(struct compilation *compilation, const char *flag)
{
	vec_push(&compilation->request.flags, flag);
}

static struct version version_of(const char *text)
{
	char *end;
	struct version version = { .major = strtoul(text, &end, 10) };
	version.minor = *end == '.' ? strtoul(end + 1, &end, 10) : 0;
	version.patch = *end == '.' ? strtoul(end + 1, &end, 10) : 0;
	return version;
}

static void define_gnu_version(struct compilation *compilation, struct version version)
{
	add_flag(compilation, keep_format("-D__GNUC__=%u", version.major));
	add_flag(compilation, keep_format("-D__GNUC_MINOR__=%u", version.minor));
	add_flag(compilation, keep_format("-D__GNUC_PATCHLEVEL__=%u", version.patch));
	compilation->knows[MACRO_OF_COMPILER] = true;
}

/** "GNU C++17 12.2.0 -mtune=generic -O2": it has every option but those of the preprocessor. */
static void add_gnu_producer(struct compilation *compilation, const owned_words *words)
{
	const char *language = words->items[1], *year = language + strcspn(language, "0123456789");
	struct version version = version_of(words->items[2]);
	bool is_cxx = strncmp(language, "C++", 3) == 0, is_optimised = false;
	define_gnu_version(compilation, version);
	if (*language == 'C' && *year) {
		add_flag(compilation, is_cxx ? "-xc++" : "-xc");
		add_flag(compilation, keep_format("-std=gnu%s%s", is_cxx ? "++" : "",
		                                  strcasecmp(year, "2x") == 0 ? "2x" : year));
	}
	compilation->knows[MACRO_OF_TARGET] = words->count > 3;
	compilation->keeps_statements = words->count > 3 && version.major >= 8 && *language == 'C';
	for (size_t at = 3; at < words->count; at++) {
		add_flag(compilation, keep(ph_strdup(words->items[at])));
		compilation->keeps_statements &= !is_listed(words->items[at], " -g1 -gno-statement-frontiers "
		                                                              "-fno-var-tracking-assignments "
		                                                              "-fno-var-tracking ");
		is_optimised = strncmp(words->items[at], "-O", 2) == 0 ? strcmp(words->items[at], "-O0") != 0
		                                                       : is_optimised;
	}
	compilation->keeps_statements |= words->count > 3 && !is_optimised;
}

/** "Debian clang version 14.0.6", and with -grecord-command-line the whole command. */
static void add_clang_producer(struct compilation *compilation, const owned_words *words, size_t at)
{
	struct version version = version_of(words->items[at]);
	define_gnu_version(compilation, (struct version){ 4, 2, 1 });
	add_flag(compilation, "-D__clang__=1");
	add_flag(compilation, "-D__llvm__=1");
	add_flag(compilation, keep_format("-D__clang_major__=%u", version.major));
	add_flag(compilation, keep_format("-D__clang_minor__=%u", version.minor));
	add_flag(compilation, keep_format("-D__clang_patchlevel__=%u", version.patch));
	compilation->request.cxx_standard = version.major < 16 ? "-std=gnu++14" : NULL;
	while (at < words->count && *words->items[at] != '-')
		at++;
	compilation->knows[MACRO_OF_USER] = compilation->knows[MACRO_OF_TARGET] = at < words->count;
	for (; at < words->count; at++)
		add_flag(compilation, keep(ph_strdup(words->items[at])));
}

static void add_producer(struct compilation *compilation, const char *producer)
{
	owned_words words = words_split(producer, "");
	if (words.count >= 3 && strcmp(words.items[0], "GNU") == 0)
		add_gnu_producer(compilation, &words);
	for (size_t at = 2; !compilation->knows[MACRO_OF_COMPILER] && at < words.count; at++)
		if (strcmp(words.items[at - 2], "clang") == 0 && strcmp(words.items[at - 1], "version") == 0)
			add_clang_producer(compilation, &words, at);
	words_free(&words);
}

static void add_database(struct compilation *compilation)
{
	struct compile_command command;
	struct unit_request *request = &compilation->request;
	if (!database_find(request->path, request->directory, &command))
		return;
	// Its paths are relative to its own folder. Its macros may be those of another build of the file.
	bool is_this_build = !request->build->producer || !request->build->linked_at ||
	                     paths_are_one_file(command.directory, request->directory) ||
	                     request->build->has_moved;
	bool gives_macros =
		is_this_build && !compilation->knows[MACRO_OF_USER] && !request->build->macros.count;
	request->directory = command.directory;
	vec_each(option, &command.options)
		if (gives_macros || (strncmp(*option, "-D", 2) != 0 && strncmp(*option, "-U", 2) != 0))
			add_flag(compilation, *option);
	compilation->knows[MACRO_OF_USER] |= gives_macros && !command.is_partial;
	compilation->knows[MACRO_OF_TARGET] |= is_this_build;
	vec_free(&command.options);
}

static void add_macro_records(struct compilation *compilation)
{
	vec_each(record, &compilation->request.build->macros) {
		enum macro_owner owner = macro_owner(macro_name_of(*record));
		int head = (int)strcspn(*record, " ");
		if (owner != MACRO_OF_PLATFORM)
			add_flag(compilation,
			         keep_format("-D%.*s=%s", head, *record, *record + head + !!(*record)[head]));
		memset(compilation->knows, true, sizeof(compilation->knows));
	}
}

/** The folder in which `name` means a file that the debug information names; or NULL. */
static const char *folder_of_built(const struct unit_build *build, const char *name)
{
	const char *folder = NULL;
	size_t length = strlen(name);
	vec_each(file, &build->files) {
		size_t whole = strlen(file->path);
		if (whole <= length || file->path[whole - length - 1] != '/' ||
		    strcmp(file->path + whole - length, name) != 0)
			continue;
		if (folder)
			return NULL;
		folder = keep_format("%.*s", (int)(whole - length), file->path);
	}
	return folder;
}

static void add_include_folder(struct compilation *compilation, const char *includer,
                               const struct c_token *first)
{
	const char *name = keep_format("%.*s", (int)strcspn(first->text + 1, "\">\n"), first->text + 1);
	const char *folder = folder_of_built(compilation->request.build, name);
	if (!folder || starts_with(folder, "/usr/include/") ||
	    (first->kind == TOKEN_STRING && access(path_in(parent_of(includer), name), R_OK) == 0))
		return;
	// <time.h> is not the project's own lib/time.h.
	if (first->kind == '<' && access(path_in("/usr/include", name), R_OK) == 0)
		return;
	add_flag(compilation, keep_format("%s%s", first->kind == '<' ? "-I" : "-iquote", folder));
}

/** No compiler but clang records -I. The headers that it read say what those were. */
static void add_include_folders(struct compilation *compilation, const char *path)
{
	size_t size;
	char *text = text_file_read(path, &size);
	if (!text)
		return;
	struct c_lexer lexer = c_lexer_open(text, size);
	for (struct c_token token, last = { 0 }; c_lexer_next(&lexer, &token); last = token)
		if (last.kind == '#' && c_token_is(&token, "include") && c_lexer_next(&lexer, &token) &&
		    (token.kind == '<' || token.kind == TOKEN_STRING))
			add_include_folder(compilation, path, &token);
	free(text);
}

struct compilation compilation_of(const struct unit_request *given, bool are_given)
{
	struct compilation compilation = { .request = *given, .knows[MACRO_OF_PLATFORM] = true };
	struct unit_request *request = &compilation.request;
	request->flags = (string_list){ 0 };
	add_producer(&compilation, request->build->producer ?: "");
	add_database(&compilation);
	request->has_all_options = compilation.knows[MACRO_OF_TARGET] || !request->build->producer;
	add_macro_records(&compilation);
	vec_each(flag, &given->flags)
		add_flag(&compilation, *flag);
	compilation.knows[MACRO_OF_USER] |= are_given;
	vec_each(file, &request->build->files)
		add_include_folders(&compilation, file->path);
	if (chdir(request->directory) != 0) // the sources may have moved
		request->directory = path_resolved(".");
	return compilation;
}
