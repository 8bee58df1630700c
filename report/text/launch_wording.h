// report/text/launch_wording.h: words launches as lines of text, for every view of them.
// The text comes partly from the host and may hold any bytes; a view makes it printable and wraps it.
#pragma once

#include "analysis/kernels/findings.h"
#include "report/text/page.h"

struct launch_line {
	enum ink ink;
	unsigned indent; // columns
	char *text;
};
typedef VEC(struct launch_line) launch_lines;

/** Appends launch number `index`. The first line is its heading. `in_full` adds one group and one work-item.
 */
void word_launch(const struct launch_findings *findings, size_t index, bool in_full, launch_lines *out);
/** Appends which launches could run at once, if any; at most `most` batches. */
void word_batches(const struct launch_findings *findings, size_t most, launch_lines *out);
void launch_lines_free(launch_lines *lines);
