// analysis/phases/backlog.h: single elements that wait for their monotone run, to be taken many at a time.
// With random or sorting accesses, any test of one step's direction mispredicts. So a backlog's steps are
// compared in vectors, and the resulting bit masks lead straight from one phase to the next. The outcome is
// that of monotone_run_add_element on each in turn.
#pragma once

#include "analysis/phases/monotone_run.h"

enum {
	BACKLOG_CAPACITY = 60, // whole vectors, and a bit for each with one to spare
	BACKLOG_PADDING = 2,   // the comparisons look this far back
	BACKLOG_MAX_ELEMENT = INT32_MAX,
};

/** All zeros is empty. Its owner keeps the count. */
struct backlog {
	uint64_t lines; // the line_bit of each entry; the caller adds them
	uint32_t elements[BACKLOG_PADDING + BACKLOG_CAPACITY];
	uint32_t tags[BACKLOG_PADDING + BACKLOG_CAPACITY]; // twice the line, plus 1 if interrupted
};

static inline void backlog_set(struct backlog *backlog, size_t at, uint64_t element, uint32_t line,
                               bool interrupted)
{
	backlog->elements[BACKLOG_PADDING + at] = element;
	backlog->tags[BACKLOG_PADDING + at] = 2 * line + interrupted;
}

void backlog_drain(struct backlog *backlog, unsigned count, struct monotone_run *monotone);
