// source/ir/unit.h: a translation unit as a front end read it, and its text.
#pragma once

#include "core/u64_map.h"
#include "source/ir/tree.h"

typedef VEC(const char *) string_list;

struct unit_request {
	const char *path;
	const char *directory; // where the compiler ran
	string_list headers;   // folders to look in
	string_list flags;
	bool is_fortran;      // whatever its suffix
	bool flags_are_given; // even if there are none
};

struct unit {
	const char *error; // or NULL; one that may touch every function
	bool is_fortran;
	bool options_are_known;
	bool is_whole_program; // it has main, and needs nothing of another unit
	VEC(struct span) templates;
	VEC(struct function *) functions;
	VEC(struct file *) files;
};

/** Builds the tree at the first call. */
struct node *function_body(struct function *function);

/** NULL if no function of the unit lies in it. */
const struct file *unit_file(const struct unit *unit, const char *path);
bool span_holds(const struct span *outer, const struct span *inner);
/** Empty for NULL. */
struct text file_text(const struct file *file);
/** Empty if the span makes no sense. */
struct text span_text(const struct span *span);
/** On one line. */
const char *node_spelling(const struct node *node);
uint32_t node_last_line(const struct node *node);
bool text_has_word(struct text text, const char *word);
/** Finds the next line from `*at` on that starts with #, and gives the rest of it. `*at` moves to its end. */
bool text_next_directive(struct text text, size_t *at, struct text *ret);
/** Takes `word` and the blanks after it off the front, if it is there. */
bool text_take(struct text *text, const char *word);
/** Whether unknown compiler options may choose what is compiled there. */
bool span_depends_on_options(const struct unit *unit, const struct span *span);
/** Whether unknown options may bring in code there that has this word. */
bool span_may_hide_word(const struct unit *unit, const struct span *span, const char *word);
