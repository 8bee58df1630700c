// patch/edits/edits.h: the kinds of change to a loop. analysis/verdicts has checked their preconditions.
#pragma once

#include "analysis/verdicts/findings.h"
#include "patch/edits/diff.h"

typedef VEC(char *) string_list;

struct edit_site {
	const struct loop_finding *loop;
	const byte_buffer *text;         // of its file
	string_list *names;              // that earlier edits have declared in it
	const struct ordering *ordering; // or NULL; the one whose `rest` the loop is
	insertion_list *others;          // takes the changes that it needs elsewhere in the file
};

struct edit_maker {
	bool (*suits)(const struct loop_finding *loop);
	/** Fills `ret` and returns NULL, or says why the text does not allow it. */
	const char *(*make)(const struct edit_site *site, struct insertion *ret);
};

/** Or NULL. */
const struct edit_maker *edit_maker_of(const struct loop_finding *loop);

const char *edit_filter(const struct edit_site *site, struct insertion *ret);
const char *edit_tasks(const struct edit_site *site, struct insertion *ret);
const char *edit_fortran_tasks(const struct edit_site *site, struct insertion *ret);
const char *edit_fortran(const struct edit_site *site, struct insertion *ret);
const char *edit_rewrite(const struct edit_site *site, struct insertion *ret);
// The caller frees these two. Each is one line in the loop's language.
char *comment_for(const struct loop_finding *loop, const char *sentence);
/** NULL for a loop that is proved. */
char *assumption_comment(const struct loop_finding *loop);
/** In any case of letters. */
bool file_has_word(const byte_buffer *text, const char *word);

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
