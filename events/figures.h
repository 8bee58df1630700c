// events/figures.h: numbers and places, worded briefly for a person.
#pragma once

#include "events/event.h"

/** Returned by value, so that `figure_count(n).text` can be an argument. */
struct figure {
	char text[48];
};

/** "1,234,567". */
struct figure figure_exact(uint64_t count);
/** Exact below 100,000, then "123k", "1.23M", "1.23G". */
struct figure figure_count(uint64_t count);
/** "1 read", "12 reads". */
struct figure figure_counted(uint64_t count, const char *one, const char *many);
/** Says "100%" only for the whole, and "<1%" rather than "0%" for a little. */
struct figure figure_share(uint64_t part, uint64_t whole);
struct figure figure_duration(uint64_t nanoseconds);
/** "file.c:12", with as much as is known; NULL if that is nothing. The caller frees it. */
char *figure_place(const struct source_place *place);
