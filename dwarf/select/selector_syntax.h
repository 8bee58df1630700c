// dwarf/select/selector_syntax.h: a -var expression, parsed into a variable's name and the steps from it.
#pragma once

#include "core/error.h"
#include "dwarf/select/layout_fortran.h"

/** `'file:line'::scope::name`, of which only the name is required. */
struct name_query {
	char *file;       // or NULL
	uint32_t line;    // or 0
	char *path;       // the scope and the name, as "main::arr"
	char *scope;      // a function, class or namespace; or NULL
	const char *name; // the end of `path`
	bool only_global; // it began with "::"
};

enum step_kind { STEP_MEMBER, STEP_ARROW, STEP_INDEX, STEP_SUBSCRIPTS, STEP_DEREFERENCE };

struct selector_step {
	enum step_kind kind;
	char *member; // for STEP_MEMBER and STEP_ARROW
	uint64_t index;
	struct subscripts subscripts;
};

struct selector_syntax {
	struct name_query root;
	VEC(struct selector_step) steps; // in the order that they apply
	uint64_t repeat;                 // the count after '@', or 0
	bool is_address; // it begins with '&', so a pointer or container stands for its own bytes
};

/** On failure there is nothing to free. */
struct ph_error *selector_parse(const char *expression, struct selector_syntax *ret);
void selector_syntax_free(struct selector_syntax *syntax);

/** The length of the identifier that `text` begins with, or 0. */
size_t identifier_length(const char *text);
/** Where the part after a qualified name's first "::" begins, or NULL. Those in brackets do not count. */
const char *qualified_name_next(const char *name);
const char *qualified_name_last(const char *name);
