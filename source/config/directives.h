// source/config/directives.h: the conditionals and macro definitions in the text of a unit's own files, in
// the branches that were read and in those that were not.
#pragma once

#include "source/c_lexer.h"
#include "source/ir/unit.h"

typedef VEC(struct c_token) token_list;

struct branch {
	token_list test; // empty for #else; `#ifndef X` is ! defined X. `defined` has lost its brackets
	uint32_t line, end_line; // of its directive, and of the next one of the conditional
};

/** From #if to #endif. Include guards are none. */
struct conditional {
	const struct own_file *file;
	struct conditional *parent;
	VEC(struct branch) branches;
	unsigned begin, end; // offsets
	bool is_live;        // its first line is not skipped
	string_list headers; // that it includes; NULL for one that a macro names
};

/** A #define or #undef. */
struct definition {
	const char *name;
	struct span span;
	struct conditional *parent;
	token_list body;
	bool is_live, is_undef, has_parameters;
};

struct directives {
	VEC(struct conditional *) conditionals;
	VEC(struct definition *) definitions;
};

struct directives directives_of(const struct unit *unit);
const char *token_text(const struct c_token *token);
bool conditional_tests(const struct conditional *conditional, const char *name);
/** It stops at `most`. */
size_t count_lines_of_tokens(struct text text, size_t most);
