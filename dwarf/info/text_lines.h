// dwarf/info/text_lines.h: undoes #line and byte-order marks, so that places are those of the text that the
// compiler read. See debug_info_read_sources_with.
#pragma once

#include "dwarf/info/source_file.h"

struct file_line {
	const struct source_file *file;
	uint32_t line, column;
};

/** What one unit's files say. */
struct text_lines {
	const struct unit *unit;
	bool has_changes;
};

bool text_lines_are_wanted(void);
/** `file` may be NULL. */
void text_lines_add(struct text_lines *lines, const struct source_file *file);
/** The line is 0 if several have that number. */
struct file_line text_lines_find(const struct text_lines *lines, struct file_line compiled);
