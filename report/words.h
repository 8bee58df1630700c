// report/words.h: phrases that the text report, the page and the terminal view all use.
// The caller frees each. They may hold any bytes.
#pragma once

#include "analysis/findings.h"
#include "analysis/verdicts/findings.h"
#include "events/figures.h"

/** "util.c:12", with as many folders as tell the file from the run's others; NULL if nothing is known. */
char *short_place_words(const file_findings *files, const struct source_place *place);
/** "could save 25% of the run", and on how many cores. */
char *gain_words(const struct hint *hint);
/** "a, b, c": its costliest objects, each name once. */
char *function_objects_words(const struct function_finding *function, size_t most);
/** "inlined into f" or "called by f". */
char *caller_words(const struct caller *caller);

/** As in "heap". */
const char *medium_name(enum medium medium);
/** As figure_share, for estimates. */
struct figure figure_part(double part, double whole);
