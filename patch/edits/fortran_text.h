// patch/edits/fortran_text.h: takes Fortran statements apart as they are written, and lays new ones out.
#pragma once

#include <stdio.h>

#include "patch/edits/edits.h"
#include "source/fortran/statements.h"

struct layout {
	struct source_form form;
	const char *indent; // of a statement; in fixed form, with its first six columns
	const char *newline;
};

static inline struct source_form fortran_form_of(const struct loop_finding *loop)
{
	return source_form_of(loop->about.path, edit_setting_producer(loop->edits.setting, loop->about.path));
}

/** That of the line at `offset`. The caller frees `indent`. */
struct layout layout_at(const byte_buffer *text, size_t offset, struct source_form form);
/** Each of these three writes whole lines, and continues what is too long for one. */
void layout_statement(const struct layout *layout, const char *statement, FILE *out);
void layout_directive(const struct layout *layout, const char *directive, FILE *out);
void layout_comment(const struct layout *layout, const char *comment, FILE *out);
/** A statement or directive, to stand before the one at `offset`. `comment` may be NULL. */
struct insertion lines_before(const byte_buffer *text, size_t offset, struct source_form form,
                              const char *comment, const char *line);

/** Whether only blanks come before it on its line, so that it has no label either. */
bool opens_its_line(const byte_buffer *text, size_t offset);
/** On one line and without comments; NULL if it shares a line or holds a string. The caller frees it. */
char *joined_statement(const byte_buffer *text, struct text_range range, struct source_form form);
/** Past `designator` if that comes at `at`, whatever its blanks and case; otherwise NULL. */
const char *after_designator(const char *statement, const char *at, const char *designator);
/** What follows `if (test)`; or the whole statement, if it does not begin so. */
const char *after_logical_if(const char *statement);
/** The next of `operators` outside brackets that has an operand before it, or the end. */
const char *next_operator(const char *start, const char *operators);
