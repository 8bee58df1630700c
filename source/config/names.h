// source/config/names.h: which names a piece of text may depend on, by way of declarations, macros and the
// tests of conditionals. It goes by spelling alone and counts every branch, so it errs on the side of more.
#pragma once

#include "source/config/directives.h"

struct name {
	const char *text;
	VEC(struct span) spans; // of its declarations and definitions
	VEC(struct definition *) definitions;
	VEC(struct conditional *) tested_by; // the live ones, also through other macros
	bool is_value;                       // a variable or an enumerator
	bool is_in_code;                     // outside a conditional's test, in what has been followed
	const char *contradiction; // for alternatives.c: NULL until it is sought, and empty if there is none
	// For names.c:
	VEC(struct name *) uses;
	bool has_uses;
	unsigned seen;
};

typedef VEC(struct name *) name_list;

struct names {
	struct directives directives;
	struct u64_map by_text;
	struct u64_map conditionals_by_file;
	struct name *always; // stands for what any code may use without naming it
	unsigned walks;
};

struct names names_of(const struct unit *unit);
/** Never NULL. */
struct name *name_spelled(struct names *names, const char *text, size_t length);
/** The caller frees the list. */
name_list names_reached(struct names *names, const struct span *span);
