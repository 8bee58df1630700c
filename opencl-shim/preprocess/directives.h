// opencl-shim/preprocess/directives.h: finds the directives and the names in OpenCL C. It expands and skips
// nothing.
#pragma once

#include "core/words.h"
#include "events/launch_log.h"

/** A line with its continuations joined and its comments removed. */
struct source_line {
	struct blob raw;      // as it is in the source, with its end of line
	unsigned next_number; // of the line after it
	char keyword[16];     // a directive's, or empty
	const char *text;     // what follows the keyword, or else all
};

/** All zeros but `rest` is its start. */
struct line_reader {
	struct blob rest;
	unsigned lines_read;
	VEC(char) text;
};

/** False at the end, where it frees what the reader holds. The line is valid until the next call. */
bool line_next(struct line_reader *reader, struct source_line *ret);
bool line_is(const struct source_line *line, const char *keyword);
/** The next identifier outside strings and numbers, or NULL. Moves `*text` past it. The caller frees it. */
char *name_next(const char **text);
/** The values of an option such as "-I", joined to it or not. */
owned_words option_values(const char *options, const char *option);
