// source/config/alternatives.h: other values that the build may have given to the macros that a loop's text
// depends on. A macro is free if a conditional tests it, and nothing that is known decides it.
#pragma once

#include "source/config/compilation.h"
#include "source/config/names.h"

struct setting {
	const char *name, *value;
	bool is_open; // the facts are to hold for any number in its place
};

typedef VEC(struct setting) setting_list;

struct alternative {
	setting_list settings;
	bool is_number;  // its one setting has the text's own default, around which values are to be tried
	bool is_suspect; // the program has code that the reading skipped for the macro
	uint64_t id;     // the same in every reading that tests its macros at the same places
	byte_buffer matters; // a flag for each of the scopes
};

typedef VEC(struct alternative) alternative_list;

struct free_macros {
	const struct unit *unit;
	const struct compilation *compilation;
	struct names names;
};

enum { NO_SPAN = INT32_MAX }; // as the line of a span that is to be passed over

struct free_macros free_macros_of(const struct unit *unit, const struct compilation *compilation,
                                  const string_list *confirmed_types);
/** Those that may change the meaning of one of the scopes. */
alternative_list alternatives_for(struct free_macros *macros, const struct scope *scopes, size_t count);
/** NULL, or why no choice of values will tell what `span` meant to the compiler. */
const char *why_undecidable(struct free_macros *macros, const struct span *span, bool *trusts_library);
