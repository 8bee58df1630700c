#include "source/config/alternatives.h"

#include "core/words.h"
#include "events/loop_source.h"
#include "source/config/defaults.h"
#include "source/config/evidence.h"

static const char ANY_NUMBER[] = "64";

struct free_macros free_macros_of(const struct unit *unit, const struct compilation *compilation,
                                  const string_list *confirmed_types)
{
	return (struct free_macros){ unit, compilation,
		                     names_of(unit, &compilation->request, confirmed_types) };
}

/** The first line of the branch that is in the program, or 0. */
static uint32_t compiled_line(const struct free_macros *macros, const struct conditional *conditional,
                              const struct branch *branch)
{
	const struct built_file *file = built_file_of(macros->compilation->request.build, conditional->file);
	return file ? built_line_within(file, branch->line + 1, branch->end_line - 1) : 0;
}

/** The program has code of the branch that a plain #ifdef or #ifndef of the macro has just taken. */
static bool is_shown_undefined(const struct free_macros *macros, const struct name *name)
{
	vec_each(each, &name->tested_by) {
		const struct conditional *conditional = *each;
		const token_list *test = &conditional->branches.items[0].test;
		bool is_negated = test->count == 3 && test->items[0].kind == '!';
		if (test->count != 2U + is_negated || !c_token_is(&test->items[is_negated], "defined") ||
		    !c_token_is(&vec_last(test), name->text))
			continue;
		for (size_t at = !is_negated; at < (is_negated ? 1 : conditional->branches.count); at++) {
			uint32_t line = compiled_line(macros, conditional, &conditional->branches.items[at]);
			if (line && !own_file_skips(conditional->file, line))
				return true;
		}
	}
	return false;
}

static bool is_tested_before(const struct name *name, const struct definition *definition)
{
	vec_each(conditional, &name->tested_by)
		if ((*conditional)->file->file == definition->span.file &&
		    (*conditional)->begin < definition->span.begin)
			return true;
	return false;
}

static bool is_free(const struct free_macros *macros, const struct name *name)
{
	if (!name->tested_by.count || macros->compilation->knows[macro_owner(name->text)] ||
	    unit_has_outside_macro(macros->unit, name->text))
		return false;
	vec_each(definition, &name->definitions)
		if ((*definition)->is_live && !is_tested_before(name, *definition))
			return false;
	return !is_shown_undefined(macros, name);
}

/** Only a library tests it, and the text is the library's too or does not name it. */
static bool is_library_option(const struct name *name, const struct span *span)
{
	vec_each(conditional, &name->tested_by)
		if (!file_is_library((*conditional)->file->file))
			return false;
	return file_is_library(span->file) || !name->definitions.count ||
	       !text_has_word(span_text(span), name->text);
}

static void add_value(string_list *values, const char *value)
{
	if (vec_has_text(values, value))
		return;
	vec_push(values, value);
}

static void add_numbers(struct names *names, const token_list *tokens, unsigned depth, string_list *values)
{
	vec_each(token, tokens) {
		long long number = token->kind == TOKEN_NUMBER ? strtoll(token_text(token), NULL, 0) : -1;
		if (number >= 0 && number < INT64_MAX) {
			add_value(values, keep_format("%lld", number));
			add_value(values, keep_format("%lld", number + 1));
		}
		if (token->kind == TOKEN_WORD && depth)
			vec_each(definition, &name_spelled(names, token->text, token->length)->definitions)
				if ((*definition)->is_live)
					add_numbers(names, &(*definition)->body, depth - 1, values);
	}
}

static bool compares_value(const token_list *test, const char *name)
{
	for (size_t at = 0; at < test->count; at++)
		if (c_token_is(&test->items[at], name) &&
		    !(at && c_token_is(&test->items[at - 1], "defined")))
			return true;
	return false;
}

/** Values on each side of every test of the macro. */
static void add_tested_values(struct names *names, const struct name *name, string_list *values)
{
	enum { MOST_DEPTH = 2 };
	vec_each(conditional, &name->tested_by)
		vec_each(branch, &(*conditional)->branches)
			if (compares_value(&branch->test, name->text) ||
			    !conditional_tests(*conditional, name->text)) {
				add_value(values, "1");
				add_value(values, "0");
				add_numbers(names, &branch->test, MOST_DEPTH, values);
			}
}

static string_list values_of(struct free_macros *macros, const struct name *name, struct macro_default given)
{
	static const char *const types[] = { "float", "double", "int", "unsigned", "long", "unsigned long" };
	string_list values = { 0 };
	for (size_t at = 0; given.kind == DEFAULT_TYPE && at < ARRAY_LENGTH(types); at++)
		add_value(&values, types[at]);
	if (given.kind == DEFAULT_NONE)
		add_value(&values, "1");
	if (given.kind == DEFAULT_NONE && name->is_in_code)
		add_value(&values, ANY_NUMBER);
	// Any value takes the other branch, whose own definitions may differ.
	if (given.kind == DEFAULT_INERT && given.has_company)
		add_value(&values, given.text);
	add_tested_values(&macros->names, name, &values);
	return values;
}

static uint64_t id_of(const struct name *name, const char *value)
{
	uint64_t id = loop_source_digest(name->text, strlen(name->text)) ^
	              u64_mix(loop_source_digest(value, strlen(value)));
	vec_each(conditional, &name->tested_by)
		id = u64_mix(id ^ (*conditional)->begin);
	return id;
}

static void add_setting(struct alternative *alternative, const struct name *name, const char *value,
                        const byte_buffer *matters)
{
	vec_push(&alternative->settings, (struct setting){ name->text, value, value == ANY_NUMBER });
	alternative->id = u64_mix(alternative->id ^ id_of(name, value));
	while (alternative->matters.count < matters->count)
		vec_push(&alternative->matters, 0);
	for (size_t at = 0; at < matters->count; at++)
		alternative->matters.items[at] |= matters->items[at];
}

static void add_alternatives(struct free_macros *macros, const struct name *name, const byte_buffer *matters,
                             alternative_list *list)
{
	struct macro_default given = default_of(macros->unit, &macros->names, name);
	if (given.kind == DEFAULT_INTEGER)
		add_setting(vec_push(list, (struct alternative){ .is_number = true }), name, given.text,
		            matters);
	string_list values = values_of(macros, name, given);
	vec_each(value, &values)
		if (given.kind == DEFAULT_NONE || given.has_company || strcmp(*value, given.text) != 0)
			add_setting(vec_push(list, (struct alternative){ 0 }), name, *value, matters);
	vec_free(&values);
}

/** No one macro passes `#if defined A && defined B`. */
static void add_conjunction(struct free_macros *macros, const token_list *test, const struct u64_map *matters,
                            alternative_list *list)
{
	struct alternative all = { 0 };
	bool has_and = false;
	for (size_t at = 0; at < test->count; at++) {
		const struct c_token *token = &test->items[at];
		struct name *name = name_spelled(&macros->names, token->text, token->length);
		const byte_buffer *flags = u64_map_get(matters, (uintptr_t)name);
		bool is_negated = (at && token[-1].kind == '!') ||
		                  (at > 1 && token[-2].kind == '!' && token[-1].kind == TOKEN_WORD);
		has_and |= token->kind == '&';
		if (flags && !is_negated)
			add_setting(&all, name, "1", flags);
	}
	if (has_and && all.settings.count > 1)
		vec_push(list, all);
}

static const char *find_contradiction(const struct free_macros *macros, const struct name *name)
{
	vec_each(conditional, &name->tested_by)
		vec_each(branch, &(*conditional)->branches) {
			uint32_t line = own_file_skips((*conditional)->file, branch->line + 1)
			                        ? compiled_line(macros, *conditional, branch)
			                        : 0;
			if (line && own_file_skips((*conditional)->file, line))
				return keep_format("no macros were found that compile %s:%u, as the "
				                   "program's did; give the "
				                   "compiler's options with -cflags",
				                   basename((*conditional)->file->file->path), line);
		}
	return NULL;
}

static const char *why_contradicted(const struct free_macros *macros, struct name *name)
{
	name->contradiction = name->contradiction ?: find_contradiction(macros, name) ?: "";
	return *name->contradiction ? name->contradiction : NULL;
}

alternative_list alternatives_for(struct free_macros *macros, const struct scope *scopes, size_t count)
{
	struct u64_map matters = { 0 }; // by name
	name_list found = { 0 }, reached = { 0 };
	for (size_t at = 0; at < count && macros->names.directives.conditionals.count; at++) {
		if (!at || memcmp(&scopes[at], &scopes[at - 1], sizeof(*scopes)) != 0) {
			vec_free(&reached);
			// A library's loop gets no edit until the macros are known.
			if (scopes[at].text.line != NO_SPAN && !file_is_library(scopes[at].text.file))
				reached = names_reached(&macros->names, &scopes[at]);
		}
		vec_each(name, &reached) {
			byte_buffer *flags = u64_map_get(&matters, (uintptr_t)*name);
			if (is_library_option(*name, &scopes[at].text))
				continue;
			if (!flags && is_free(macros, *name)) {
				u64_map_put(&matters, (uintptr_t)*vec_push(&found, *name),
				            flags = keep_new(byte_buffer));
				*flags = (byte_buffer){ keep(ph_calloc(count, 1)), count, count };
			}
			if (flags)
				flags->items[at] = true;
		}
	}
	alternative_list list = { 0 };
	for (int are_suspects = 1; are_suspects >= 0; are_suspects--) { // the likeliest go first
		vec_each(name, &found)
			if (!!why_contradicted(macros, *name) == are_suspects)
				add_alternatives(macros, *name, u64_map_get(&matters, (uintptr_t)*name),
				                 &list);
		vec_each(alternative, &list)
			alternative->is_suspect |= are_suspects;
	}
	vec_each(conditional, &macros->names.directives.conditionals)
		for (size_t at = 0; (*conditional)->is_live && at < (*conditional)->branches.count; at++)
			add_conjunction(macros, &(*conditional)->branches.items[at].test, &matters, &list);
	vec_free(&found);
	vec_free(&reached);
	u64_map_free(&matters, NULL);
	return list;
}

const char *why_undecidable(struct free_macros *macros, const struct span *span, bool *trusts_library)
{
	if (!macros->names.directives.conditionals.count)
		return NULL;
	name_list reached = names_reached(&macros->names, &(struct scope){ *span, *span });
	const char *why = NULL;
	vec_each(name, &reached) {
		if ((*name)->tested_by.count && is_library_option(*name, span)) {
			*trusts_library |= is_free(macros, *name);
			continue;
		}
		why = why ?: why_contradicted(macros, *name);
		if (!why && !file_is_library(span->file) && is_free(macros, *name) &&
		    default_of(macros->unit, &macros->names, *name).kind == DEFAULT_CODE)
			why = keep_format("the build may have replaced the macro %s; give the compiler's "
			                  "options with -cflags",
			                  (*name)->text);
	}
	vec_free(&reached);
	return why;
}
