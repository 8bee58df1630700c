// source/config/names.h: which names a piece of text may depend on, by way of declarations, macros and the
// tests of conditionals. It counts every branch, so it errs on the side of more. Where the front end lists no
// references, it also takes a word for all that is declared with that spelling.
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
	bool has_uses, is_confirmed;
	unsigned seen;
};

typedef VEC(struct name *) name_list;

struct names {
	struct directives directives;
	struct u64_map by_text;
	struct u64_map conditionals_by_file;
	VEC(struct cross_reference) references; // sorted by place
	struct u64_map by_target;               // a name without text for each
	struct name *always;                    // stands for what any code may use without naming it
	unsigned walks;
};

/** Some text, and the part of it whose callees count. */
struct scope {
	struct span text, calls;
};

/** No macro is taken to change the typedefs that `confirmed_types` has. */
struct names names_of(const struct unit *unit, const struct unit_request *request,
                      const string_list *confirmed_types);
/** Never NULL. */
struct name *name_spelled(struct names *names, const char *text, size_t length);
/** The caller frees the list. */
name_list names_reached(struct names *names, const struct scope *scope);
