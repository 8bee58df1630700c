// report/file_kind.h: recognises the files that phtrace writes, so that it replaces no others.
// The format is not enough: a user's own JSON, CSV, HTML or SVG file is of none of these kinds.
#pragma once

#include <stdbool.h>

/** The first line of a saved diff, which patch(1) skips. */
#define DIFF_HEADING "OpenMP edits by phtrace. Apply them with patch -p1, and compile with -fopenmp.\n"

enum file_kind {
	FILE_OTHER,
	FILE_TRACE,
	FILE_PLAN,   // binary or JSON
	FILE_REPORT, // the -json of any command
	FILE_HTML,
	FILE_SVG,
	FILE_NARAVIEW,
	FILE_CHROME,
	FILE_SARIF,
	FILE_CSV,
	FILE_DIFF,
};

/** Of a regular file; FILE_OTHER if it cannot be read. */
enum file_kind file_kind_of(const char *path);
/** As in "a trace". */
const char *file_kind_name(enum file_kind kind);
