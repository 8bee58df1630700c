// patch/edits/diff.h: a unified diff that adds lines to one file, or replaces them.
#pragma once

#include <stdio.h>

#include "events/bytes.h"

/** A line to stand right before the text at `offset`, which moves to a line of its own if it has none. */
struct insertion {
	size_t offset;
	char *line;
	char *comment; // or NULL; a line to stand before it
	// With this, `line` is any number of lines with their ends, and replaces the whole lines up to `end`.
	bool is_verbatim;
	size_t end;
};

typedef VEC(struct insertion) insertion_list;

/** The offsets must rise, and lie within the text. A verbatim insertion has its lines to itself. `name` is
 * what is left after `patch -p1`. With `keeps_numbers`, a #line follows each change. */
void diff_write(const char *name, const byte_buffer *text, const insertion_list *insertions,
                bool keeps_numbers, FILE *out);
