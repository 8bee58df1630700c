// analysis/whatif/subscripts.h: an element's subscripts as the source writes them, from its object's type.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct catalog;

enum { SUBSCRIPTS_MAX_RANK = 8 };

/** The dimension that runs along the memory comes first. The last one's length does not matter. */
struct subscript_form {
	unsigned rank; // at least 1
	bool is_fortran;
	int64_t lower[SUBSCRIPTS_MAX_RANK];
	uint64_t length[SUBSCRIPTS_MAX_RANK];
};

/** Where the run's objects of that name do not tell, it is a C array with rows of `row_length`, if any. */
struct subscript_form subscript_form_of(const struct catalog *run, const char *name, uint64_t row_length);
/** "a[1][8][7]" or "a(8,9,2)". The caller frees it. */
char *subscripted_name(const char *name, const struct subscript_form *form, uint64_t index);
