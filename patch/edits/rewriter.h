// patch/edits/rewriter.h: writes the lines that replace a loop, in the style of its file.
// Code that shares the loop's first or last line moves to a line of its own.
#pragma once

#include "patch/edits/edits.h"

struct change {
	struct text_range range;
	const char *text;
};

struct rewriter {
	const struct edit_site *site;
	const struct edit_facts *facts;
	size_t start, end;  // of the whole lines that are replaced
	size_t comment_end; // of what may follow the loop on its last line
	const char *indent, *unit, *newline;
	bool has_lone_braces;       // an opening brace has a line of its own
	bool is_outdented;          // `indent` is that of the if or for whose body the loop is
	unsigned depth;             // of the next line, from the loop's own
	VEC(struct change) changes; // made in all that is copied
	string_list names, texts;   // the first does not own its strings
	FILE *out;
	char *lines;
	size_t size;
};

/** Says why the text does not allow it, or returns NULL; rewriter_finish must then follow. */
const char *rewriter_begin(struct rewriter *rewriter, const struct edit_site *site);
struct insertion rewriter_finish(struct rewriter *rewriter);
/** The same for a caller that writes whole lines to `out` itself. */
const char *rewriter_open(struct rewriter *rewriter, const struct edit_site *site);
/** The same for any whole lines. */
void rewriter_open_lines(struct rewriter *rewriter, const struct edit_site *site, size_t start, size_t end);
struct insertion rewriter_close(struct rewriter *rewriter);

/** The text lasts until the rewriter is finished. */
__attribute__((format(printf, 2, 3))) const char *rewriter_format(struct rewriter *rewriter,
                                                                  const char *format, ...);
/** Made from `base` and `suffix`, and used nowhere else in the file. */
const char *rewriter_name(struct rewriter *rewriter, const char *base, const char *suffix);
/** Keeps later rewrites from using the names so far, as they are in the scope around the loop. */
void rewriter_keep_names(struct rewriter *rewriter);
void rewriter_change(struct rewriter *rewriter, struct text_range range, const char *text);
const char *rewriter_text(struct rewriter *rewriter, struct text_range range);
/** The end of the line if no more code follows on it, and otherwise `at`. */
size_t rewriter_after_comment(const struct rewriter *rewriter, size_t at);

/** Each text may be NULL, or several lines with newlines between them. */
struct wrapping {
	const char *directive, *header;  // one of them, to stand before the statements
	const char *prologue, *epilogue; // within the braces
	const char *after;
	bool needs_braces;     // even for one statement
	bool is_one_statement; // whatever its text looks like
	bool closes_body;      // the loop's, to which the caller has given an opening brace
};

/** Makes the changes that turn some statements into one, under a directive or a header. */
void rewriter_wrap(struct rewriter *rewriter, struct text_range range, const struct wrapping *wrapping);
/** A line end, and the indentation of the line that holds `at`. */
const char *rewriter_line_break(struct rewriter *rewriter, size_t at);

__attribute__((format(printf, 2, 3))) void put_line(struct rewriter *rewriter, const char *format, ...);
/** A line that is one deeper. */
__attribute__((format(printf, 2, 3))) void put_inner_line(struct rewriter *rewriter, const char *format, ...);
void put_comment(struct rewriter *rewriter, const char *sentence);
/** After the current line's text, or with `is_bare` as a statement of its own. */
void open_block(struct rewriter *rewriter, bool is_bare);
/** The first line of a rewrite that must be one statement. */
void open_block_around(struct rewriter *rewriter);
/**
 * After a block has been opened: takes its depth back if the loop is long, so that the diff shows only what
 * is new. The caller restores it before close_block.
 */
bool rewriter_keep_indentation(struct rewriter *rewriter);
void close_block(struct rewriter *rewriter);
/** The loop as it is, but for the changes. */
void put_loop(struct rewriter *rewriter);
/** Only its header, for put_body. */
void put_header(struct rewriter *rewriter);
/** After a new header on the current line. `prologue` is a statement to come first, or is empty. */
void put_body(struct rewriter *rewriter, const char *prologue);
