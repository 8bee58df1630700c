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
bool fortran_is_fixed_form(const char *path);
void statements_split(const char *text, size_t size, bool is_fixed_form, statement_texts *ret);
/** False if the file cannot be read. */
bool statements_read(const char *path, bool is_fixed_form, statement_texts *ret, uint64_t *digest_ret);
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
