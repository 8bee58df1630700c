// report/text/launch_phrases.h: the small parts of a launch's wording. The caller frees each `char *`.
#pragma once

#include "analysis/kernels/findings.h"

/** Replaces `*text`, which may be NULL, by itself, `separator` if it was not NULL, and the rest. */
__attribute__((format(printf, 3, 4))) void phrase_add(char **text, const char *separator, const char *format,
                                                      ...);
/** As in "32x8" or "1,0". */
char *phrase_ids(const uint64_t ids[DIMENSIONS], unsigned dimensions, const char *separator);
char *phrase_bytes(int64_t bytes);
/** As in "elements 1-8, 18-25", or in bytes where elements are touched in part; at most `most` ranges. */
char *phrase_ranges(const range_list *ranges, int64_t element_size, size_t most);
/** As in "01111111.1", with "?" for what only may be accessed. NULL if it would be long or hide something. */
char *phrase_pattern(const struct launch_argument *argument, const range_list *all, const range_list *sure);
char *phrase_place(const struct launch_site *site);

const char *argument_kind_name(enum argument_kind kind);
/** "array", "variable" or "unused". */
const char *argument_role(const struct launch_argument *argument);

struct flag_name {
	unsigned flag;
	const char *id, *words;
};
// Each ends with an empty row.
extern const struct flag_name doubt_names[], geometry_names[];
/** NULL if no flag is set. */
char *phrase_flags(const struct flag_name *names, unsigned flags, const char *separator);
