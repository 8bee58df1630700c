// core/line_directives.h: the `#line 7 "parse.y"` and `# 7 "parse.y"` of a source text.
#pragma once

#include <stdint.h>

#include "core/vec.h"

struct line_directive {
	uint32_t line;    // the one after it, as an editor counts
	uint32_t number;  // that the compiler gives that line
	const char *name; // or NULL; within the text, of this directive or the last that had one
	size_t name_length;
	uint32_t branch_begin, branch_end; // the lines of the #if and #else or the like around it; else 0
};

typedef VEC(struct line_directive) line_directive_list;

/** The caller frees the vector. */
line_directive_list line_directives_in(const char *text, size_t size);
