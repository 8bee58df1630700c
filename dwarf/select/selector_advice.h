// dwarf/select/selector_advice.h: the errors for a name that means nothing, or several things.
#pragma once

#include "dwarf/select/selector_names.h"

typedef VEC(const char *) name_list;

/** Its `os_error` is ENOENT. */
struct ph_error *advise_unknown_variable(const struct name_query *query, struct module *const *modules,
                                         size_t module_count);
struct ph_error *advise_ambiguous_variable(const struct name_query *query, struct module *const *modules,
                                           size_t module_count);
struct ph_error *advise_unknown_member(const char *owner, const struct type *type, const char *wanted,
                                       const name_list *members);
