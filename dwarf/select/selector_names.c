#include "dwarf/select/selector_names.h"

#include <ctype.h>
#include <limits.h>

/** Lower is better. A variable that the user did not write comes after all these. */
enum fit {
	FIT_GLOBAL,
	FIT_IN_FUNCTION,
	FIT_GLOBAL_ABBREVIATED,
	FIT_IN_FUNCTION_ABBREVIATED,
	FIT_COUNT,
	FIT_NONE = INT_MAX
};

struct search {
	const struct name_query *query; // NULL: all that the user wrote
	int best;
	variable_copies *found;
};

static const char *without_leading_dots(const char *path)
{
	while (strncmp(path, "./", 2) == 0 || strncmp(path, "../", 3) == 0)
		path = strchr(path, '/') + 1;
	return path;
}

/** Units and users name one file by longer and shorter paths. */
static bool same_file(const char *a, const char *b)
{
	if (!a || !b)
		return a == b;
	a = without_leading_dots(a);
	b = without_leading_dots(b);
	const char *longer = strlen(a) > strlen(b) ? a : b, *shorter = longer == a ? b : a;
	const char *tail = longer + strlen(longer) - strlen(shorter);
	return strcmp(tail, shorter) == 0 && (tail == longer || tail[-1] == '/');
}

static bool is_users(const struct variable *variable)
{
	return !variable->in_system_header && !variable->is_artificial;
}

static bool fits_place(const struct name_query *query, const struct variable *variable)
{
	if (query->line)
		return query->line == variable->place.line && same_file(query->file, variable->place.file);
	return !query->file || same_file(query->file, variable->place.file) ||
	       same_file(query->file, variable->unit);
}

static enum fit fit_of_name(const struct name_query *query, const struct variable *variable)
{
	const char *function = variable->place.function;
	if (!function && strcmp(variable->name, query->path) == 0)
		return FIT_GLOBAL;
	if (query->only_global)
		return FIT_NONE;
	if (!function)
		return source_name_matches(variable->name, query->path) ? FIT_GLOBAL_ABBREVIATED : FIT_NONE;
	if (strcmp(qualified_name_last(variable->name), query->name) != 0)
		return FIT_NONE;
	if (query->scope && strcmp(function, query->scope) == 0)
		return FIT_IN_FUNCTION;
	return !query->scope || source_name_matches(function, query->scope) ? FIT_IN_FUNCTION_ABBREVIATED
	                                                                    : FIT_NONE;
}

static char *in_lower_case(const char *text)
{
	char *lower = ph_strdup(text);
	for (char *at = lower; at && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return lower;
}

static enum fit fit_in_any_case(const struct name_query *query, const struct variable *variable)
{
	struct name_query lower = *query;
	lower.path = in_lower_case(query->path);
	lower.scope = in_lower_case(query->scope);
	lower.name = lower.path + (query->name - query->path);
	enum fit fit = fit_of_name(&lower, variable);
	free(lower.path);
	free(lower.scope);
	return fit;
}

static int fit_of(const struct name_query *query, const struct variable *variable)
{
	if (!variable->name || !*variable->name || !variable->type)
		return FIT_NONE;
	if (!query)
		return is_users(variable) ? FIT_GLOBAL : FIT_NONE;
	enum fit fit = variable->is_fortran ? fit_in_any_case(query, variable) : fit_of_name(query, variable);
	if (fit == FIT_NONE || !fits_place(query, variable))
		return FIT_NONE;
	if (is_users(variable))
		return fit;
	return query->scope ? (int)fit + FIT_COUNT : FIT_NONE;
}

static void consider(struct search *search, const struct variable *variable, const struct function *function)
{
	int fit = fit_of(search->query, variable);
	if (fit == FIT_NONE || fit > search->best)
		return;
	if (fit < search->best)
		search->found->count = 0;
	search->best = fit;
	vec_push(search->found,
	         (struct variable_copy){ variable, function, qualified_name_last(variable->name) });
}

static bool consider_static(void *search, const struct variable *variable)
{
	consider(search, variable, NULL);
	return true;
}

static bool consider_locals(void *search, const struct function *function)
{
	const struct variable *const *locals;
	size_t count = function_locals(function, &locals);
	for (size_t i = 0; i < count; i++)
		consider(search, locals[i], function);
	return true;
}

/** Reading every function's locals is most of the cost of a search. */
static bool local_could_fit(const struct search *search)
{
	const struct name_query *query = search->query;
	return !query || (!query->only_global &&
	                  search->best >= (query->scope ? FIT_IN_FUNCTION : FIT_IN_FUNCTION_ABBREVIATED));
}

void variables_find(const struct name_query *query, struct module *const *modules, size_t module_count,
                    variable_copies *ret)
{
	struct search search = { query, FIT_NONE, ret };
	for (size_t i = 0; i < module_count; i++)
		module_each_static(modules[i], consider_static, &search);
	for (size_t i = 0; i < module_count && local_could_fit(&search); i++)
		module_each_function(modules[i], consider_locals, &search);
}

void variables_filter(const struct name_query *query, const struct variable_copy *from, size_t count,
                      variable_copies *ret)
{
	struct search search = { query, FIT_NONE, ret };
	for (size_t i = 0; i < count; i++)
		consider(&search, from[i].variable, from[i].function);
}

/** The innermost function, class or namespace around it, without template arguments. */
static size_t variable_owner(const struct variable_copy *copy, const char **ret)
{
	const char *function = copy->variable->place.function;
	*ret = function ? qualified_name_last(function) : "";
	for (const char *at = copy->variable->name; !function && at != copy->name;
	     at = qualified_name_next(at))
		*ret = at;
	return identifier_length(*ret);
}

int variables_compare_owners(const struct variable_copy *a, const struct variable_copy *b)
{
	int order = strcmp(a->name, b->name);
	if (order)
		return order;
	const char *owner_a, *owner_b;
	size_t length_a = variable_owner(a, &owner_a), length_b = variable_owner(b, &owner_b);
	if (length_a != length_b)
		return length_a < length_b ? -1 : 1;
	return strncmp(owner_a, owner_b, length_a);
}

// The owner tells apart the functions that one use of a macro defines.
bool variables_same_declaration(const struct variable_copy *a, const struct variable_copy *b)
{
	const struct source_place *place_a = &a->variable->place, *place_b = &b->variable->place;
	return place_a->line == place_b->line && strcmp(a->variable->name, b->variable->name) == 0 &&
	       same_file(place_a->file, place_b->file) && variables_compare_owners(a, b) == 0;
}

/** From the end, so that longer and shorter paths of one file come together. */
static int compare_files(const char *a, const char *b)
{
	a = a ? without_leading_dots(a) : "";
	b = b ? without_leading_dots(b) : "";
	size_t left_a = strlen(a), left_b = strlen(b);
	for (; left_a && left_b; left_a--, left_b--)
		if (a[left_a - 1] != b[left_b - 1])
			return a[left_a - 1] - b[left_b - 1];
	return (left_a > 0) - (left_b > 0);
}

static int compare_copies(const void *left, const void *right)
{
	const struct variable_copy *copy_a = left, *copy_b = right;
	const struct variable *a = copy_a->variable, *b = copy_b->variable;
	int order = variables_compare_owners(copy_a, copy_b);
	if (!order && a->place.line != b->place.line)
		order = a->place.line < b->place.line ? -1 : 1;
	if (!order)
		order = strcmp(a->name, b->name);
	return order ? order : compare_files(a->place.file, b->place.file);
}

void variables_list(struct module *const *modules, size_t module_count, variable_copies *ret)
{
	variables_find(NULL, modules, module_count, ret);
	vec_sort(ret, compare_copies);
}

size_t variables_next_declaration(const variable_copies *list, size_t index)
{
	size_t next = index + 1;
	while (next < list->count && variables_same_declaration(&list->items[index], &list->items[next]))
		next++;
	return next;
}
