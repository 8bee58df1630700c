#include "source/fortran/preprocess.h"

#include <ctype.h>

#include "core/line_directives.h"
#include "core/subprocess.h"
#include "core/utf8.h"

enum { MOST_SECONDS = 10 }; // for an #include of a pipe, or macros that double each other

/** Follows the line markers of the output. */
struct follower {
	struct preprocessor *preprocessor;
	struct arena *arena;
	size_t file; // in the preprocessor's; SIZE_MAX for the compiler's own lines
	uint32_t line;
	uint32_t depth, own_line; // of #include; and the line of the outermost
	VEC(char) text;
	VEC(uint32_t) lines; // for each line of `text`, the one of the file itself
};

void preprocessor_add_option(struct preprocessor *preprocessor, struct arena *arena, const char *option,
                             const char *value)
{
	preprocessor->is_asked_for |= strcmp(option, "-cpp") == 0;
	if (*option == '-' && option[1] && strchr("DUI", option[1]) && (option[2] || *value) &&
	    *(option[2] ? option + 2 : value) != '@') // gfortran would read more options from that file
		vec_push(&preprocessor->options,
		         arena_take_text(arena, ph_format("%s%s", option, option[2] ? "" : value)));
	else if (strcmp(option, "-fopenmp") == 0)
		vec_push(&preprocessor->options, "-fopenmp");
}

struct file_read *preprocessor_note_file(struct preprocessor *preprocessor, struct arena *arena,
                                         const char *path)
{
	path = arena_take_text(arena, realpath(path, NULL) ?: ph_strdup(path));
	vec_each(file, &preprocessor->files)
		if (strcmp(file->path, path) == 0)
			return file;
	return vec_push(&preprocessor->files, (struct file_read){ .path = path });
}

static bool mentions_macro(const struct preprocessor *preprocessor, const char *text)
{
	bool found = false;
	vec_each(option, &preprocessor->options) {
		char *name = ph_format("%.*s", (int)strcspn(*option + 2, "=("), *option + 2);
		found |= after_word(*option, "-D") && strstr(text, name);
		free(name);
	}
	return found;
}

// gfortran does not record -cpp, but a file with directives is of no use without it.
bool preprocessor_applies(const struct preprocessor *preprocessor, const char *path, const char *text)
{
	const char *suffix = strrchr(path, '.') ?: "";
	bool is_run = preprocessor->is_asked_for || after_word(suffix, ".F") || strcmp(suffix, ".fpp") == 0;
	return text[utf8_mark_size(text, strlen(text))] == '#' || strstr(text, "\n#") ||
	       (is_run && (mentions_macro(preprocessor, text) || strstr(text, "/*") || strstr(text, "__")));
}

/** `# 7 "a.F" 2`: 1 enters an included file and 2 returns from one. */
static void follow_marker(struct follower *follower, const char *marker)
{
	char *at, *path = ph_calloc(strlen(marker) + 1, 1), *end = path;
	uint32_t line = strtoul(marker + 1, &at, 10);
	for (at += strspn(at, " "), at += *at == '"'; *at && *at != '"'; at++)
		*end++ = *(at += *at == '\\' && at[1]);
	long flag = *at ? strtol(at + 1, NULL, 10) : 0;
	if (flag == 1 && !follower->depth++)
		follower->own_line = follower->line;
	follower->depth -= flag == 2 && follower->depth;
	follower->line = line;
	follower->file = SIZE_MAX;
	if (*path != '<') {
		struct file_read *file =
			preprocessor_note_file(follower->preprocessor, follower->arena, path);
		file->is_preprocessed = true;
		follower->file = file - follower->preprocessor->files.items;
	}
	free(path);
}

static void follow_line(struct follower *follower, const char *line)
{
	const char *macro = after_word(line, "#define ");
	if (follower->file == SIZE_MAX) {
		if (macro)
			vec_push(&follower->preprocessor->outside_macros,
			         arena_take_text(follower->arena,
			                         ph_format("%.*s", (int)strcspn(macro, " ("), macro)));
		return;
	}
	byte_buffer *flags = &follower->preprocessor->files.items[follower->file].gave_text;
	bool has_text = line[strspn(line, " \t\r")];
	while (has_text && flags->count <= follower->line && follower->line < UINT32_C(1) << 24)
		vec_push(flags, false);
	if (has_text && follower->line < flags->count)
		flags->items[follower->line] = true;
	for (const char *at = *line == '#' ? "" : line; *at; at++)
		vec_push(&follower->text, *at);
	vec_push(&follower->text, '\n');
	vec_push(&follower->lines, follower->depth ? follower->own_line : follower->line);
	follower->line++;
}

/** A statement keeps its column, unless a macro before it has made the line longer than it is in the file. */
static void place_statements(const struct follower *follower, const char *text, statement_texts *statements)
{
	VEC(size_t) starts = { 0 };
	vec_push(&starts, utf8_mark_size(text, strlen(text)));
	for (const char *at = text; (at = strchr(at, '\n')); at++)
		vec_push(&starts, at + 1 - text);
	vec_each(statement, statements) {
		statement->line = ph_min(ph_max(follower->lines.items[statement->line - 1], 1), starts.count);
		statement->last_line =
			ph_max(follower->lines.items[statement->last_line - 1], statement->line);
		size_t start = starts.items[statement->line - 1];
		statement->column = ph_min(statement->column, strcspn(text + start, "\n") + 1);
		statement->offset = start + statement->column - 1;
		statement->shares_line =
			statement != statements->items && statement[-1].last_line == statement->line;
	}
	vec_free(&starts);
}

static void read_output(struct follower *follower, char *output, const char *text, struct source_form form,
                        statement_texts *ret)
{
	for (char *line; output && *output && (line = strsep(&output, "\n"));)
		if (after_word(line, "# ") && isdigit((unsigned char)line[2]))
			follow_marker(follower, line);
		else
			follow_line(follower, line);
	if (follower->lines.count) {
		statements_split(follower->text.items, follower->text.count, form, ret);
		place_statements(follower, text, ret);
	}
	vec_free(&follower->text);
	vec_free(&follower->lines);
}

static char *why_failed(const char *errors)
{
	const char *error = strstr(errors, "Error: ");
	error = error ? error + strlen("Error: ") : errors;
	return ph_format("gfortran cannot preprocess it (%.*s); give the compiler's options with -cflags",
	                 (int)strcspn(error, "\n"), error);
}

/** NULL if it has none. The markers of the output must count the lines as they stand. */
static char *without_line_directives(const char *path, const char *text)
{
	line_directive_list directives = line_directives_in(text, strlen(text));
	char *copy = directives.count
	                     ? ph_format("# 1 \"%s\"\n%s", path, text + utf8_mark_size(text, strlen(text)))
	                     : NULL,
	     *at = copy;
	uint32_t line = 0;
	vec_each(directive, &directives) {
		for (; line + 1 < directive->line; line++)
			at = strchr(at, '\n') + 1;
		memset(at, ' ', strcspn(at, "\n"));
	}
	vec_free(&directives);
	return copy;
}

const char *preprocess(struct preprocessor *preprocessor, struct arena *arena, const char *path,
                       const char *text, struct source_form form, statement_texts *ret)
{
	// Past its first error, a header that includes itself twice would be read 2^200 times.
	static const char *const first[] = { "gfortran",       "-E", "-dD", "-w", "-Wfatal-errors",
		                             "-xf95-cpp-input" };
	text_list command = { 0 };
	for (size_t at = 0; at < ARRAY_LENGTH(first); at++)
		vec_push(&command, first[at]);
	vec_each(option, &preprocessor->options)
		vec_push(&command, *option);
	const char *input = arena_take_text(arena, without_line_directives(path, text));
	if (input)
		vec_push(&command,
		         arena_take_text(arena, ph_format("-I%.*s.", (int)(basename(path) - path), path)));
	vec_push(&command, input ? "-" : path);
	vec_push(&command, NULL);
	struct subprocess_result result;
	struct ph_error *err = subprocess_run(&(struct subprocess){ .command = command.items,
	                                                            .input = input,
	                                                            .input_size = input ? strlen(input) : 0,
	                                                            .seconds = MOST_SECONDS },
	                                      &result);
	char *why = err ? ph_format("it needs the preprocessor, but phtrace %s", err->message)
	            : result.timed_out
	                    ? ph_format("gfortran's preprocessor took more than %d seconds", MOST_SECONDS)
	            : result.wait_status ? why_failed((char *)result.errors.items)
	                                 : NULL;
	if (!result.timed_out)
		read_output(&(struct follower){ preprocessor, arena, .file = SIZE_MAX },
		            (char *)result.output.items, text, form, ret);
	ph_error_free(err);
	subprocess_result_free(&result);
	vec_free(&command);
	return arena_take_text(arena, why);
}

void preprocessor_free(struct preprocessor *preprocessor)
{
	vec_each(file, &preprocessor->files)
		vec_free(&file->gave_text);
	vec_free(&preprocessor->files);
	vec_free(&preprocessor->options);
	vec_free(&preprocessor->outside_macros);
}
