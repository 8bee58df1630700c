// dwarf/select/catalog.h: what can be traced in a program, as `phtrace vars` lists it.
// It reads every function's locals. All but `expression` lives until the modules are closed.
#pragma once

#include "dwarf/select/layout.h"

struct catalog_entry {
	char *expression; // what -var takes to mean this and nothing else
	const char *type_name;
	struct source_place place; // of the variable that the expression starts from
	enum storage storage;      // of that variable too, wherever it may point
	enum object_kind kind;
};

typedef VEC(struct catalog_entry) catalog_entries;

/** Fills the empty `ret` with each array and block owner outside system headers, once, by file and line. */
void catalog_build(struct module *const *modules, size_t module_count, catalog_entries *ret);
void catalog_free(catalog_entries *entries);
