// source/c_assignment.h: what a line of C or C++ assigns an allocation to, for pointers that the optimiser
// has left without a location.
#pragma once

#include "core/memory.h"

/**
 * The left side, as `m->rows[0]` for `m->rows[i] = (int *)malloc(n)`, which the caller frees. NULL unless the
 * line has just one assignment of a call's result or a `new`, and that is sure to be the allocation.
 */
char *c_allocation_target(const char *text, size_t size, uint32_t line);
