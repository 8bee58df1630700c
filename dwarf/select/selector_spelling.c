// Finds the shortest clear spelling of a variable, by trying each on the variables that it could be taken
// for.
#include "dwarf/select/selector_names.h"

struct copy_range {
	const struct variable_copy *first;
	size_t count;
};

static int compare_names(const struct variable_copy *a, const struct variable_copy *b)
{
	return strcmp(a->name, b->name);
}

static struct copy_range equal_range(const variable_copies *list, size_t index,
                                     int (*compare)(const struct variable_copy *,
                                                    const struct variable_copy *))
{
	size_t begin = index, end = index + 1;
	while (begin && compare(&list->items[begin - 1], &list->items[index]) == 0)
		begin--;
	while (end < list->count && compare(&list->items[end], &list->items[index]) == 0)
		end++;
	return (struct copy_range){ list->items + begin, end - begin };
}

static bool query_means_only(const struct name_query *query, const variable_copies *list, size_t index)
{
	// Thousands of functions may have a `self`, but a scope rules out all with another owner.
	struct copy_range rivals =
		equal_range(list, index, query->scope ? variables_compare_owners : compare_names);
	variable_copies found = { 0 };
	variables_filter(query, rivals.first, rivals.count, &found);
	bool is_exact = found.count >= variables_next_declaration(list, index) - index;
	vec_each(copy, &found)
		is_exact = is_exact && variables_same_declaration(copy, &list->items[index]);
	vec_free(&found);
	return is_exact;
}

static bool means_only(const char *spelling, const variable_copies *list, size_t index)
{
	struct selector_syntax syntax;
	struct ph_error *err = selector_parse(spelling, &syntax);
	bool is_exact = !err && !syntax.steps.count && query_means_only(&syntax.root, list, index);
	ph_error_free(err);
	selector_syntax_free(&syntax);
	return is_exact;
}

/** The length of the word that `part` begins with, or 0 if it would need quotes. */
static size_t plain_length(const char *part, bool keep_arguments)
{
	const char *next = qualified_name_next(part);
	size_t whole = next ? (size_t)(next - 2 - part) : strlen(part), length = identifier_length(part);
	bool is_operator = length == strlen("operator") && strncmp(part, "operator", length) == 0;
	if (!length || is_operator || (length < whole && part[length] != '<'))
		return 0;
	return keep_arguments ? whole : length;
}

/** As much of the end of `name` as needs no quotes, which leaves out anonymous namespaces; else its last
 * part, quoted. */
static char *typeable_name(const char *name, bool keep_arguments)
{
	char *text = NULL;
	for (const char *part = name; part; part = qualified_name_next(part)) {
		int length = (int)plain_length(part, keep_arguments);
		char *longer =
			length ? ph_format("%s%s%.*s", text ? text : "", text ? "::" : "", length, part)
			       : NULL;
		free(text);
		text = longer;
	}
	return text ? text : ph_format("'%s'", qualified_name_last(name));
}

static char *scoped_name(const struct variable_copy *copy)
{
	if (!copy->variable->place.function)
		return typeable_name(copy->variable->name, true);
	char *function = typeable_name(copy->variable->place.function, false),
	     *name = typeable_name(copy->name, true);
	char *scoped = ph_format("%s::%s", function, name);
	free(function);
	free(name);
	return scoped;
}

enum form { FORM_NAME, FORM_FILE, FORM_PATH, FORM_FILE_LINE, FORM_PATH_LINE, FORM_PATH_LINE_UNSCOPED };

static char *spell(const struct variable_copy *copy, const char *scoped, enum form form)
{
	const struct source_place *place = &copy->variable->place;
	if (form == FORM_NAME || !place->file)
		return ph_strdup(scoped);
	const char *slash = strrchr(place->file, '/');
	const char *file = slash && (form == FORM_FILE || form == FORM_FILE_LINE) ? slash + 1 : place->file;
	if (form == FORM_FILE || form == FORM_PATH || !place->line)
		return ph_format("'%s'::%s", file, scoped);
	return ph_format("'%s:%u'::%s", file, place->line,
	                 form == FORM_PATH_LINE_UNSCOPED ? copy->name : scoped);
}

char *variable_spelling(const variable_copies *list, size_t index)
{
	char *scoped = scoped_name(&list->items[index]), *spelling = NULL;
	for (enum form form = FORM_NAME; form <= FORM_PATH_LINE_UNSCOPED; form++) {
		free(spelling);
		spelling = spell(&list->items[index], scoped, form);
		if (means_only(spelling, list, index))
			break;
	}
	free(scoped);
	return spelling;
}
