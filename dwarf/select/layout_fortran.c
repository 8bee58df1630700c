#include "dwarf/select/layout_fortran.h"

// Of gfortran's descriptor: what is added to the subscripts, each times its stride.
enum { ORIGIN_AT = 8 };

const struct type *fortran_array_of(const struct type *owner)
{
	if (!owner || !owner->is_fortran || owner->kind != TYPE_POINTER)
		return NULL;
	if (owner->is_descriptor)
		return owner;
	return owner->is_reference && type_target(owner)->kind == TYPE_ARRAY ? type_target(owner) : NULL;
}

/** Of a descriptor that is not in memory gfortran keeps no bounds, but the origin gives a vector's lower one.
 */
static bool bounds_by_origin(const struct type *array, const struct value_place *place,
                             struct array_bounds *ret)
{
	uint64_t origin, size = type_target(array)->size;
	if (!array->is_descriptor || array->is_polymorphic || place->in_memory || type_rank(array) != 1 ||
	    !size || !value_place_read(place, ORIGIN_AT, &origin, sizeof(origin)))
		return false;
	*ret = (struct array_bounds){ 1, { { .lower = (int64_t)-origin, .stride = (int64_t)size } } };
	return true;
}

bool fortran_shape(const struct type *array, const struct value_place *place, uint64_t block_bytes,
                   struct run_shape *ret)
{
	struct array_bounds bounds;
	*ret = (struct run_shape){ 0 };
	if (!type_bounds_at(array, place, &bounds)) {
		if (!block_bytes || !bounds_by_origin(array, place, &bounds))
			return false;
		bounds.of[0].length = block_bytes / bounds.of[0].stride;
	}
	uint64_t bytes = bounds.of[0].stride, declared = shape_of_block(type_target(array)).element->size;
	if (array->is_polymorphic || !declared ? bytes < declared : bytes != declared)
		return false;
	for (unsigned at = 0; at < bounds.rank; at++)
		if ((uint64_t)bounds.of[at].stride != bytes ||
		    __builtin_mul_overflow(bytes, bounds.of[at].length, &bytes))
			return false;
	if (!bytes || (block_bytes && bytes != block_bytes))
		return false;
	*ret = (struct run_shape){ bounds, bytes };
	return true;
}

bool fortran_element_offset(const struct type *array, const struct value_place *place,
                            const struct subscripts *subscripts, int64_t *ret)
{
	struct array_bounds bounds;
	bool is_open = !array->is_descriptor; // an assumed size
	if (!type_bounds_at(array, place, &bounds) &&
	    !(is_open = array->is_allocatable && bounds_by_origin(array, place, &bounds)))
		return false;
	uint64_t offset = 0;
	for (unsigned at = 0; at < bounds.rank && at < subscripts->count; at++) {
		uint64_t index = (uint64_t)subscripts->of[at] - (uint64_t)bounds.of[at].lower;
		bool has_end = bounds.of[at].length || !is_open || at + 1 < bounds.rank;
		if (index > INT32_MAX * (uint64_t)UINT16_MAX || (has_end && index >= bounds.of[at].length))
			return false;
		offset += index * (uint64_t)bounds.of[at].stride;
	}
	*ret = (int64_t)offset;
	return bounds.rank == subscripts->count;
}
