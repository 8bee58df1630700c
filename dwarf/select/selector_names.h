// dwarf/select/selector_names.h: which variables a name means, and how to spell one so that it means no
// other. A declaration may have many copies: one in each clone, inlined call, instantiation or including
// unit.
#pragma once

#include "dwarf/debug_info.h"
#include "dwarf/select/selector_syntax.h"

struct variable_copy {
	const struct variable *variable;
	const struct function *function; // for a local; else NULL
	const char *name;                // the variable's, without its namespace or class
};

typedef VEC(struct variable_copy) variable_copies;

/** Fills the empty `ret` with the copies that fit `query` best. They may be of several declarations. */
void variables_find(const struct name_query *query, struct module *const *modules, size_t module_count,
                    variable_copies *ret);
/** Appends the copies among `from` that fit `query` best, to the empty `ret`. */
void variables_filter(const struct name_query *query, const struct variable_copy *from, size_t count,
                      variable_copies *ret);
/** Every variable that the user wrote. Those of one name are adjacent, and so are a declaration's copies. */
void variables_list(struct module *const *modules, size_t module_count, variable_copies *ret);

bool variables_same_declaration(const struct variable_copy *a, const struct variable_copy *b);
/** Compares by name, then by the innermost function, class or namespace, as variables_list does. */
int variables_compare_owners(const struct variable_copy *a, const struct variable_copy *b);
/** The index after the last copy of the declaration whose first is at `index`. */
size_t variables_next_declaration(const variable_copies *list, size_t index);
/** What -var takes to mean just the declaration at `index` of a variables_list. The caller frees it. */
char *variable_spelling(const variable_copies *list, size_t index);
