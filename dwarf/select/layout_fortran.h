// dwarf/select/layout_fortran.h: the shapes of Fortran arrays, which only the run shows.
#pragma once

#include "dwarf/select/layout.h"

struct run_shape {
	struct array_bounds bounds;
	uint64_t bytes; // 0 if the shape is not known
};

struct subscripts {
	unsigned count;
	int64_t of[BOUNDS_MAX_RANK];
};

/** The descriptor itself, or the array behind a reference; NULL for any other block owner. */
const struct type *fortran_array_of(const struct type *owner);
/**
 * False unless the bounds can be read and the array is contiguous. `block_bytes`, unless 0, is the size of a
 * block that was allocated for it, and stands in for a length that the optimiser has dropped.
 */
bool fortran_shape(const struct type *array, const struct value_place *place, uint64_t block_bytes,
                   struct run_shape *ret);
/** How far an element lies from the first. False if the bounds cannot be read, or do not hold it. */
bool fortran_element_offset(const struct type *array, const struct value_place *place,
                            const struct subscripts *subscripts, int64_t *ret);

static inline uint64_t run_shape_row_length(const struct run_shape *shape)
{
	return shape->bounds.rank > 1 ? shape->bounds.of[0].length : 0;
}
