// dwarf/select/labels.h: a -var that is the name which a report gave to heap blocks, and no expression that
// could be followed: `rows[]`, `Class::member` or `file.c:12`. Blocks are then traced if they get that name.
#pragma once

#include "dwarf/select/selector.h"

/** With the array and a closing bracket, it names the buffer of that sort. */
#define LABEL_OF_SORT "qsort("

struct label {
	const char *expression;
	char *name;
	const struct variable *root; // or NULL for any
	bool was_seen;
};

typedef VEC(struct label) labels;

/** Whether it has the form of a site or has empty brackets, which no other -var may. */
bool is_label(const char *expression);
/** With empty brackets in place of each first element. The caller frees it. */
char *label_without_subscripts(const char *expression);
/** As selector_resolve, for such a -var. */
struct ph_error *labels_resolve(const char *expression, struct module *const *modules, size_t module_count,
                                labels *ret);
/** For one that cannot be followed. False unless it begins with a class and its member, or with a name that
 * several variables have. Those that are not heap blocks go to `others_ret`. */
bool labels_resolve_loosely(const char *expression, struct module *const *modules, size_t module_count,
                            labels *ret, selectors *others_ret);
/** Marks those that match as seen. `root` may be NULL. */
bool labels_match(labels *list, const char *name, const struct variable *root);
void labels_free(labels *list);
