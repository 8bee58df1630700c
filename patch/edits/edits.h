// patch/edits/edits.h: the changes that take more than one line of pragma.
#pragma once

#include "analysis/verdicts/findings.h"
#include "patch/edits/diff.h"

// Each fills `ret` and returns NULL, or says why the text does not allow it.
const char *edit_fortran(const struct loop_finding *loop, const byte_buffer *text, struct insertion *ret);
const char *edit_filter(const struct loop_finding *loop, const byte_buffer *text, struct insertion *ret);

static inline size_t line_start(const byte_buffer *text, size_t at)
{
	while (at && text->items[at - 1] != '\n')
		at--;
	return at;
}

/** After its newline, if it has one. */
static inline size_t line_end(const byte_buffer *text, size_t at)
{
	const uint8_t *newline = memchr(text->items + at, '\n', text->count - at);
	return newline ? (size_t)(newline + 1 - text->items) : text->count;
}

static inline const char *newline_of(const byte_buffer *text, size_t at)
{
	size_t end = line_end(text, at);
	return end >= 2 && memcmp(text->items + end - 2, "\r\n", 2) == 0 ? "\r\n" : "\n";
}

/** Past the bytes that are in `set`. */
static inline size_t skip_all(const byte_buffer *text, size_t at, const char *set)
{
	while (at < text->count && text->items[at] && strchr(set, text->items[at]))
		at++;
	return at;
}
