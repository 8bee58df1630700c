#include "opencl-shim/preprocess/tested_macros.h"

#include "core/text.h"
#include "core/u64_map.h"
#include "opencl-shim/preprocess/directives.h"

struct macro {
	char *name;
	bool is_given;      // by an option
	bool is_asked;      // a condition may depend on it
	owned_words bodies; // of its definitions
};

struct survey {
	struct u64_map macros;
	VEC(struct macro *) asked;
	owned_words tests; // such as "__has_builtin(x)"
	bool has_hidden_test;
};

/** Takes over `name`. */
static struct macro *macro_named(struct survey *survey, char *name)
{
	uint64_t id = blob_id(name, strlen(name));
	struct macro *macro = u64_map_get(&survey->macros, id);
	if (macro)
		free(name);
	else
		u64_map_put(&survey->macros, id,
		            macro = ph_memdup(&(struct macro){ .name = name }, sizeof(*macro)));
	return macro;
}

static void macro_destroy(void *value)
{
	struct macro *macro = value;
	words_free(&macro->bodies);
	free(macro->name);
	free(macro);
}

static bool is_the_same_everywhere(const char *name)
{
	static const char *const names[] = { "defined",      "_Pragma",      "__VA_ARGS__",  "__VA_OPT__",
		                             "__FILE__",     "__LINE__",     "__COUNTER__",  "__DATE__",
		                             "__TIME__",     "__func__",     "__FUNCTION__", "__inline__",
		                             "__restrict__", "__volatile__", "__asm__" };
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++)
		if (strcmp(name, names[at]) == 0)
			return true;
	return starts_with(name, "__has_include");
}

static void ask(struct survey *survey, char *name)
{
	struct macro *macro = macro_named(survey, name);
	if (!macro->is_asked && !is_the_same_everywhere(macro->name))
		vec_push(&survey->asked, macro);
	macro->is_asked = true;
}

static bool is_called(const char *after_name)
{
	return after_name[strspn(after_name, " \t")] == '(';
}

bool macro_is_feature_test(const char *name)
{
	return (starts_with(name, "__has_") || starts_with(name, "__is_")) && !is_the_same_everywhere(name);
}

static void ask_all(struct survey *survey, const char *text, bool is_condition)
{
	for (char *name; (name = name_next(&text)); ask(survey, name)) {
		char *subject = macro_is_feature_test(name) && is_called(text) ? name_next(&text) : NULL;
		survey->has_hidden_test |= subject && !is_condition;
		if (subject)
			vec_push(&survey->tests, ph_format("%s(%s)", name, subject));
		free(subject);
	}
}

/** Code may use the value of one such as __OPENCL_C_VERSION__. */
static void ask_reserved(struct survey *survey, const char *text)
{
	for (char *name; (name = name_next(&text));)
		if (starts_with(name, "__") && strcmp(name + strlen(name) - 2, "__") == 0 && !is_called(text))
			ask(survey, name);
		else
			free(name);
}

/** NULL if it names nothing. */
static struct macro *add_definition(struct survey *survey, const char *text)
{
	char *name = name_next(&text);
	struct macro *macro = name ? macro_named(survey, name) : NULL;
	if (macro)
		vec_push(&macro->bodies, ph_strdup(text));
	ask_reserved(survey, text);
	return macro;
}

static void survey_text(struct survey *survey, struct blob text)
{
	struct line_reader reader = { .rest = text };
	for (struct source_line line; line_next(&reader, &line);)
		if (starts_with(line.keyword, "if") || starts_with(line.keyword, "elif"))
			ask_all(survey, line.text, true);
		else if (line_is(&line, "define"))
			add_definition(survey, line.text);
		else if (!*line.keyword)
			ask_reserved(survey, line.text);
}

static void survey_options(struct survey *survey, const char *options, const char *option)
{
	owned_words given = option_values(options, option);
	vec_each(definition, &given) {
		struct macro *macro = add_definition(survey, *definition);
		if (macro)
			macro->is_given = true;
	}
	words_free(&given);
}

static void survey_unit(struct survey *survey, const struct program_unit *unit)
{
	survey_text(survey, unit->source);
	vec_each(header, &unit->headers)
		survey_text(survey, header->text);
	vec_each(file, &unit->files)
		survey_text(survey, file->text);
	for (size_t at = 0; at < survey->asked.count; at++)
		vec_each(body, &survey->asked.items[at]->bodies)
			ask_all(survey, *body, false);
}

struct tested_macros tested_macros_of(const struct program_unit *unit)
{
	struct survey survey = { 0 };
	survey_options(&survey, unit->options, "-D");
	survey_options(&survey, unit->options, "-U");
	survey_unit(&survey, unit);
	struct tested_macros tested = { .features = survey.tests, .has_hidden_test = survey.has_hidden_test };
	vec_each(macro, &survey.asked) {
		if ((*macro)->is_given)
			continue;
		vec_push(&tested.names, ph_strdup((*macro)->name));
		if (!(*macro)->bodies.count)
			vec_push(&tested.foreign, ph_strdup((*macro)->name));
	}
	u64_map_free(&survey.macros, macro_destroy);
	vec_free(&survey.asked);
	return tested;
}

void tested_macros_free(struct tested_macros *tested)
{
	words_free(&tested->names);
	words_free(&tested->foreign);
	words_free(&tested->features);
}
