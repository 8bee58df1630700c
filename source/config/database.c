#include "source/config/database.h"

#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/utf8.h"
#include "core/words.h"
#include "source/config/paths.h"
#include "source/text_file.h"

enum { LEVELS_ABOVE = 4 };

typedef VEC(struct compile_command) command_list;

static void add_words(struct compile_command *command, const char *text, bool may_open_files);

static void add_word(struct compile_command *command, const char *word, bool may_open_files)
{
	size_t size;
	char *text = *word == '@' && may_open_files
	                     ? text_file_read(path_in(command->directory, word + 1), &size)
	                     : NULL;
	command->is_partial |= *word == '@' && !text;
	if (text)
		add_words(command, text, false);
	else
		vec_push(&command->options, keep(ph_strdup(word)));
	free(text);
}

static void add_words(struct compile_command *command, const char *text, bool may_open_files)
{
	owned_words words = words_split(text, "'\"");
	vec_each(word, &words)
		add_word(command, *word, may_open_files);
	words_free(&words);
}

static const char *field(const json_t *entry, const char *name)
{
	return json_string_value(json_object_get(entry, name)) ?: "";
}

static void add_entry(const json_t *entry, const char *folder, const char *path, command_list *commands)
{
	struct compile_command command = { .directory = path_in(folder, field(entry, "directory")) };
	if (!paths_are_one_file(path_in(command.directory, field(entry, "file")), path))
		return;
	const json_t *arguments = json_object_get(entry, "arguments");
	for (size_t at = 0; at < json_array_size(arguments); at++)
		add_word(&command, json_string_value(json_array_get(arguments, at)) ?: "", true);
	if (!arguments)
		add_words(&command, field(entry, "command"), true);
	if (!command.options.count)
		return;
	vec_remove(&command.options, 0);
	vec_push(commands, command);
}

static void read_database(const char *file, const char *path, command_list *commands)
{
	char mark[3];
	struct stat status;
	FILE *in = stat(file, &status) == 0 && S_ISREG(status.st_mode) ? fopen(file, "re") : NULL;
	if (!in)
		return;
	fseek(in, (long)utf8_mark_size(mark, fread(mark, 1, sizeof(mark), in)), SEEK_SET);
	json_t *entries = json_loadf(in, 0, NULL);
	for (size_t at = 0; at < json_array_size(entries); at++)
		add_entry(json_array_get(entries, at), parent_of(file), path, commands);
	json_decref(entries);
	fclose(in);
}

static command_list commands_near(const char *folder, const char *path)
{
	static const char *const below[] = { "", "*build*/", "*build*/*/" };
	command_list commands = { 0 };
	for (unsigned level = 0; !commands.count && level <= LEVELS_ABOVE;
	     level++, folder = parent_of(folder))
		for (size_t depth = 0; !commands.count && depth < ARRAY_LENGTH(below); depth++) {
			string_list files = files_matching(folder, below[depth], "compile_commands.json");
			vec_each(file, &files)
				read_database(*file, path, &commands);
			vec_free(&files);
		}
	return commands;
}

/** "-D", "N" and "-DN" are one option. */
static string_list joined_options(const struct compile_command *command)
{
	string_list joined = { 0 };
	vec_each(option, &command->options)
		if (joined.count && is_listed(vec_last(&joined), " -D -U "))
			vec_last(&joined) = keep_format("%s%s", vec_last(&joined), *option);
		else
			vec_push(&joined, *option);
	return joined;
}

static bool is_macro_option(const char *option)
{
	return strncmp(option, "-D", 2) == 0 || strncmp(option, "-U", 2) == 0;
}

static size_t count_macros_missing(string_list *from, const string_list *other, bool removes)
{
	size_t missing = 0;
	for (size_t at = from->count; at-- > 0;) {
		bool is_missing = is_macro_option(from->items[at]);
		vec_each(option, other)
			is_missing &= strcmp(*option, from->items[at]) != 0;
		missing += is_missing;
		if (is_missing && removes)
			vec_remove(from, at);
	}
	return missing;
}

static void keep_shared_macros(struct compile_command *into, const struct compile_command *command)
{
	string_list other = joined_options(command);
	into->is_partial |= count_macros_missing(&other, &into->options, false) +
	                            count_macros_missing(&into->options, &other, true) >
	                    0;
	vec_free(&other);
}

bool database_find(const char *path, const char *directory, struct compile_command *ret)
{
	command_list commands = commands_near(directory, path);
	if (!commands.count)
		commands = commands_near(parent_of(path), path);
	bool ran_there = false, found = false;
	vec_each(command, &commands)
		ran_there |= paths_are_one_file(command->directory, directory);
	vec_each(command, &commands) {
		if (ran_there && !paths_are_one_file(command->directory, directory))
			continue;
		if (!found)
			*ret = (struct compile_command){ command->directory, joined_options(command),
				                         command->is_partial };
		keep_shared_macros(ret, command);
		found = true;
	}
	vec_each(command, &commands)
		vec_free(&command->options);
	vec_free(&commands);
	return found;
}
