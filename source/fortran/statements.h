// source/fortran/statements.h: splits free- or fixed-form text into statements.
// Blanks mean nothing in fixed form, so both forms lose them, with comments and continuation marks.
#pragma once

#include "core/vec.h"

struct statement_text {
	// In lower case, with '' for each string. A preprocessor line begins with #, and an OpenMP one with
	// $.
	char *text;
	char *string; // or NULL; what its first string holds
	uint32_t label, line, last_line;
	uint32_t column; // in bytes from 1, after the label
	uint64_t offset;
	bool shares_line; // with an earlier statement
};

typedef VEC(struct statement_text) statement_texts;

bool fortran_is_source(const char *path);

struct source_form {
	bool is_fixed;
	bool has_debug_lines; // a D in column 1 of fixed form is a blank, and no comment
	uint32_t columns;     // that the compiler read of a fixed-form line; 0 if that is not known
};

/** By the file's suffix, and the options in the compiler's `producer` string, which may be NULL. */
struct source_form source_form_of(const char *path, const char *producer);
/** Follows one option of gfortran's, which ends at a blank. */
void source_form_apply(struct source_form *form, const char *option);
void statements_split(const char *text, size_t size, struct source_form form, statement_texts *ret);
/** False if the file cannot be read. */
bool statements_read(const char *path, struct source_form form, statement_texts *ret);
void statements_free(statement_texts *statements);

/** What follows `word`, or NULL if `text` does not begin with it. */
const char *after_word(const char *text, const char *word);
const char *after_name(const char *text);
/** What follows the bracket that `text` opens, or NULL if it opens or closes none. */
const char *after_brackets(const char *text);
/** The first of `stops` outside all brackets, or the end. */
const char *find_outside_brackets(const char *text, const char *stops);
/** What follows a leading `name:`, or else `text`. */
const char *after_construct_name(const char *text);
/** Whether it has the form `designator = value` or `designator => target`. */
bool is_assignment(const char *text);
/** What follows DO and its label, or NULL if it is no DO statement. */
const char *after_do(const char *text, uint32_t *label_ret);
