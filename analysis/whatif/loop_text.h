// analysis/whatif/loop_text.h: a loop's source file, if it still is the one that was traced, and the
// little that what-ifs need from it. This only scans C, C++ and Fortran; where in doubt it says nothing.
#pragma once

#include "analysis/verdicts/findings.h"

struct source_text {
	char *bytes;               // ends with a zero
	VEC(uint32_t) line_starts; // and the file's size
};

/** False unless it is a regular file of a plausible size, there or where -source-dir says. */
bool source_text_read(const char *path, struct source_text *ret);
/** False also if the file has changed since the run. */
bool source_text_of_loop(const struct loop_finding *loop, struct source_text *ret);
void source_text_free(struct source_text *text);

struct text_span {
	const char *begin, *end;
};

static inline uint32_t source_text_lines(const struct source_text *text)
{
	return text->line_starts.count ? text->line_starts.count - 1 : 0;
}

/** From line `first` to `last`, as far as there are any. */
struct text_span source_text_span(const struct source_text *text, uint32_t first, uint32_t last);
/** The last line of the statement that goes on in `line`. */
uint32_t source_text_statement_end(const struct source_text *text, uint32_t line);
/** Whether the first identifier of `name` is there, outside comments. */
bool span_mentions(struct text_span span, const char *name);
bool span_has_names(struct text_span span);
bool span_has_call(struct text_span span);

struct loop_header {
	char *counter;                 // or NULL if the header was not understood; the caller frees it
	struct text_span start, bound; // the counter's first value, and the test
	int step;                      // 1 or -1; else 0
	bool start_is_number;
	int32_t first;
};

struct loop_header loop_header_scan(const struct source_text *text, const struct loop_finding *loop);

/** Without blanks. Both are NULL unless a line has just one assignment, and it has no choice of what to read.
 */
struct assignment {
	char *target, *value; // the second begins with the first if the operator has that in it, as += does
};

struct assignment assignment_scan(const struct source_text *text, uint32_t line);
bool assignment_reads(const struct assignment *assignment, const char *element);
void assignment_free(struct assignment *assignment);
