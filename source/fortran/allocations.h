// source/fortran/allocations.h: what an ALLOCATE statement names, for arrays that the optimiser has left
// without a location.
#pragma once

#include "core/vec.h"

struct allocation_text {
	uint32_t line, last_line;
	VEC(char *) names; // of its objects in order; "" for a component
};

/** False if no ALLOCATE statement is alone on that line. Free `ret` either way. */
bool fortran_allocation_at(const char *path, uint32_t line, struct allocation_text *ret);
void allocation_text_free(struct allocation_text *text);
