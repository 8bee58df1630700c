#include "cli/commands.h"
#include "cli/shared_options.h"
#include "core/sizes.h"
#include "core/text.h"
#include "source/moved_sources.h"

const struct command *const commands[] = {
	&command_trace,
	&command_vars,
	&command_report,
	&command_tui,
	&command_export,
	&command_whatif,
	&command_patch,
	&command_kernel,
	&command_balance,
	&command_play,
	NULL,
};

struct ph_error *parse_count(const char *option, const char *value, unsigned most, unsigned *ret)
{
	uint64_t count;
	if (!sizes_parse(value, most, &count, 1) || !count)
		return ph_error_new("%s needs a whole number from 1 to %u, not \"%s\"", option, most, value);
	*ret = count;
	return NULL;
}

static bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);
	for (const char *at = words; *at; at += strcspn(at, " "), at += *at == ' ')
		if (strcspn(at, " ") == length && strncmp(at, word, length) == 0)
			return true;
	return false;
}

static bool takes_shared(const struct command *command, const struct option_row *row)
{
	return has_word(command->shared, row->name) || has_word("help h version", row->name);
}

void command_options(const struct command *command, option_rows *ret)
{
	for (const struct option_row *row = command->rows; row && row->name; row++)
		if (row->help)
			vec_push(ret, *row);
	for (const struct option_row *row = shared_options; row->name; row++) {
		if (!row->help || !takes_shared(command, row))
			continue;
		struct option_row *copy = vec_push(ret, *row);
		for (size_t at = 0; at < ARRAY_LENGTH(command->rewordings); at++)
			if (strcmp(command->rewordings[at].option ?: "", row->name) == 0)
				copy->help = command->rewordings[at].help;
	}
}

/** `*value_ret` is the rest of `word`, or NULL if there is none. */
static const struct option_row *find_row(const struct option_row *rows, char *word, char **value_ret)
{
	size_t length = strcspn(word, "=");
	*value_ret = word[length] ? word + length + 1 : NULL;
	for (const struct option_row *row = rows; row && row->name; row++)
		if (strlen(row->name) == length && strncmp(row->name, word, length) == 0)
			return row;
	for (const struct option_row *row = rows; row && row->name; row++)
		if (row->may_be_joined && starts_with(word, row->name)) {
			*value_ret = word + strlen(row->name);
			return row;
		}
	return NULL;
}

static struct ph_error *misplaced_option(const struct command *command, const char *word, char *name)
{
	char *value;
	const struct option_row *row = find_row(shared_options, name, &value);
	for (size_t at = 0; !row && commands[at]; at++)
		if ((row = find_row(commands[at]->rows, name, &value)) && row->may_be_joined)
			row = NULL;
	if (row)
		return ph_error_new("-%s does not apply to %s", row->name, command->name ?: "tracing");
	if (command->name)
		return ph_error_hint(ph_error_new("unknown option %s", word),
		                     "phtrace %s -help lists the options", command->name);
	return ph_error_hint(ph_error_new("unknown option %s", word),
	                     "phtrace -help lists the options; the program's own go after -- PROG");
}

/** Takes NULL. */
static bool is_number(const char *word)
{
	char *end = NULL;
	if (word && *word)
		(void)strtod(word, &end);
	return end && !*end;
}

/** Moves `*word` on to the option's value, if that is a word of its own. */
static struct ph_error *parse_option(char ***word, struct options *options)
{
	char *name = **word + 1 + ((**word)[1] == '-'), *value, *fields = options->own;
	const struct option_row *row = find_row(options->command->rows, name, &value);
	if (!row) {
		fields = (char *)options;
		row = find_row(shared_options, name, &value);
		if (!row || !takes_shared(options->command, row))
			return misplaced_option(options->command, **word, name);
	}
	if (value && !row->value)
		return ph_error_new("-%s takes no value", row->name);
	if (row->may_lack_number && !value && !is_number((*word)[1]))
		return row->set(options, NULL);
	if (row->value && !value && (*word)[1] && strcmp((*word)[1], "--") != 0)
		value = *++*word;
	if (row->value && (!value || !(*value || row->may_be_empty)))
		return ph_error_new("-%s needs a value: -%s %s", row->name, row->name, row->value);
	if (row->set)
		return row->set(options, value);
	if (row->value)
		*(const char **)(fields + row->field) = value;
	else
		*(bool *)(fields + row->field) = true;
	return NULL;
}

const struct command *command_named(const char *word)
{
	for (size_t at = 0; word && commands[at]; at++)
		if (commands[at]->name && strcmp(word, commands[at]->name) == 0)
			return commands[at];
	return &command_trace;
}

struct ph_error *options_parse(int argc, char **argv, struct options *ret)
{
	const struct command *command = command_named(argc > 1 ? argv[1] : NULL);
	*ret = (struct options){ .command = command,
		                 .own = ph_calloc(1, command->own_size + 1),
		                 .operands = ph_calloc(argc + 1, sizeof(char *)),
		                 .thresholds = thresholds_default() };
	bool options_ended = false;
	for (char **word = argv + 1 + (command->name != NULL); argc && *word; word++) {
		struct ph_error *err = NULL;
		if (!options_ended && strcmp(*word, "--") == 0) {
			options_ended = true;
		} else if (!options_ended && (*word)[0] == '-' && (*word)[1]) {
			err = parse_option(&word, ret);
		} else if (!options_ended && !command->name) {
			// Requiring the dashes keeps every word free to name a command.
			err = ph_error_hint(
				ph_error_new("unknown command \"%s\"", *word),
				"a command comes before any option, and phtrace -help lists them; "
				"to run a program: phtrace -- %s",
				*word);
		} else {
			ret->operands[ret->operand_count++] = *word;
			ret->operands_before_dashes += !options_ended;
		}
		if (err)
			return err;
	}
	return NULL;
}

void options_free(struct options *options)
{
	if (options->command->free_own)
		options->command->free_own(options->own);
	free(options->own);
	vec_free(&options->variables);
	free(options->operands);
	moved_sources_forget();
}
