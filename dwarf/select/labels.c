#include "dwarf/select/labels.h"

#include <errno.h>

#include "core/text.h"
#include "dwarf/select/selector_cursor.h"

/** The length of `file` in `file:line`, or 0. */
static size_t site_file_length(const char *expression)
{
	size_t length = strcspn(expression, ":'");
	const char *line = expression + length + 1;
	return expression[length] == ':' && *line && !line[strspn(line, "0123456789")] ? length : 0;
}

bool is_label(const char *expression)
{
	return site_file_length(expression) || strstr(expression, "[]") || strstr(expression, "(:)") ||
	       starts_with(expression, LABEL_OF_SORT);
}

/** The caller frees the result. */
static char *replaced(const char *text, const char *old, const char *new)
{
	const char *found = strstr(text, old);
	if (!found)
		return ph_strdup(text);
	char *rest = replaced(found + strlen(old), old, new),
	     *all = ph_format("%.*s%s%s", (int)(found - text), text, new, rest);
	free(rest);
	return all;
}

/** With the first element for each of its empty brackets. The caller frees it. */
static char *with_subscripts(const char *expression)
{
	char *indexed = replaced(expression, "[]", "[0]"), *all = replaced(indexed, "(:)", "(1)");
	free(indexed);
	return all;
}

char *label_without_subscripts(const char *expression)
{
	char *bare = replaced(expression, "[0]", "[]"), *all = replaced(bare, "(1)", "(:)");
	free(bare);
	return all;
}

struct file_search {
	char *name;
	bool is_found;
};

static void compare_file(void *context, const char *path)
{
	struct file_search *search = context;
	search->is_found |= strcmp(basename(path), search->name) == 0;
}

static bool lacks_file(void *context, const struct function *function)
{
	function_each_source(function, compare_file, context);
	return !((struct file_search *)context)->is_found;
}

static struct ph_error *resolve_site(const char *expression, struct module *const *modules,
                                     size_t module_count, labels *ret)
{
	struct file_search search = { .name = ph_format("%.*s", (int)site_file_length(expression),
		                                        expression) };
	for (size_t at = 0; at < module_count && !search.is_found; at++)
		module_each_function(modules[at], lacks_file, &search);
	struct ph_error *err = NULL;
	if (search.is_found) {
		vec_push(ret, (struct label){ expression, .name = ph_strdup(expression) });
	} else {
		err = ph_error_hint(ph_error_new("the program has no source file named %s", search.name),
		                    "give an allocation site as a report does, without folders");
		err->os_error = ENOENT;
	}
	free(search.name);
	return err;
}

struct ph_error *labels_resolve(const char *expression, struct module *const *modules, size_t module_count,
                                labels *ret)
{
	if (site_file_length(expression))
		return resolve_site(expression, modules, module_count, ret);
	if (starts_with(expression, LABEL_OF_SORT)) {
		vec_push(ret, (struct label){ expression, .name = ph_strdup(expression) });
		return NULL;
	}
	char *first = with_subscripts(expression);
	selectors found = { 0 };
	struct ph_error *err = selector_resolve(first, modules, module_count, &found);
	vec_each(selector, &found)
		vec_push(ret, (struct label){ expression, label_without_subscripts(selector->name),
		                              .root = selector->root });
	selectors_free(&found);
	free(first);
	return err;
}

struct member_search {
	struct selector_syntax syntax;
	bool is_found;
};

static bool has_member(const struct variable *self, const struct function *function,
                       const struct selector_syntax *syntax)
{
	struct cursor cursor;
	struct ph_error *err =
		cursor_start(self, function, &cursor)
			?: cursor_step(&cursor, &(struct selector_step){
							STEP_ARROW, .member = (char *)syntax->root.name });
	for (size_t at = 0; !err && at < syntax->steps.count; at++)
		err = cursor_step(&cursor, &syntax->steps.items[at]);
	bool is_found = !err;
	free(cursor.selector.name);
	ph_error_free(err);
	return is_found;
}

static bool lacks_member(void *context, const struct function *function)
{
	struct member_search *search = context;
	const struct variable *const *locals;
	for (size_t at = 0, count = function_locals(function, &locals); at < count && !search->is_found;
	     at++) {
		const char *class = class_of_this(locals[at]);
		search->is_found = class && strcmp(class, search->syntax.root.scope) == 0 &&
		                   has_member(locals[at], function, &search->syntax);
	}
	return !search->is_found;
}

bool labels_resolve_loosely(const char *expression, struct module *const *modules, size_t module_count,
                            labels *ret, selectors *others_ret)
{
	char *first = with_subscripts(expression);
	struct member_search search = { .is_found = selector_resolve_shared(
						first, modules, module_count,
						is_label(expression) ? NULL : others_ret) };
	struct ph_error *err = selector_parse(first, &search.syntax);
	for (size_t at = 0; !err && search.syntax.root.scope && at < module_count && !search.is_found; at++)
		module_each_function(modules[at], lacks_member, &search);
	if (search.is_found)
		vec_push(ret, (struct label){ expression, .name = ph_strdup(expression) });
	if (!err)
		selector_syntax_free(&search.syntax);
	ph_error_free(err);
	free(first);
	return search.is_found || others_ret->count;
}

static bool leads_to(const char *whole, const char *part)
{
	return starts_with(part, whole) && strchr(".-%[(", part[strlen(whole)]);
}

bool labels_match(labels *list, const char *name, const struct variable *root)
{
	bool matches = false;
	vec_each(label, list)
		if ((!label->root || label->root == root) &&
		    (leads_to(label->name, name) ||
		     (starts_with(label->name, name) && starts_with(label->name + strlen(name), "->"))))
			matches = label->was_seen = true;
	return matches;
}

void labels_free(labels *list)
{
	vec_each(label, list)
		free(label->name);
	vec_free(list);
}
