// Two regions conflict if the product of their polyhedra has an integer point where the bytes overlap and the
// groups differ.
#include <isl/constraint.h>

#include "opencl-shim/analyser/conflicts.h"
#include "opencl-shim/analyser/polyhedra.h"

enum { MOST_OPERATIONS = 150000 };

struct side {
	const struct launch_region *region;
	struct linear_system system;
	int64_t shift;
	unsigned first_column; // in the product
};

/** Adds that `constant + sign * (rows[0] - rows[1])` is at least 0. */
static isl_basic_set *require(const struct side sides[2], isl_basic_set *set, wide constant, int sign,
                              const struct linear_row *const rows[2])
{
	isl_constraint *constraint = isl_constraint_alloc_inequality(isl_basic_set_get_local_space(set));
	for (int which = 0; which < 2; which++, sign = -sign) {
		constant += sign * rows[which]->constant;
		for (unsigned at = 0; at < sides[which].system.variables; at++)
			constraint = isl_constraint_set_coefficient_val(
				constraint, isl_dim_set, (int)(sides[which].first_column + at),
				polyhedra_number(sign * rows[which]->factors[at]));
	}
	return isl_basic_set_add_constraint(
		set, isl_constraint_set_constant_val(constraint, polyhedra_number(constant)));
}

static isl_basic_set *overlapping(const struct side sides[2])
{
	const struct linear_row *addresses[] = { &sides[0].system.address, &sides[1].system.address };
	wide apart = (wide)sides[0].shift - sides[1].shift;
	isl_basic_set *set =
		isl_basic_set_flat_product(polyhedron_of(&sides[0].system), polyhedron_of(&sides[1].system));
	set = require(sides, set, apart + sides[0].region->size - 1, 1, addresses);
	return require(sides, set, sides[1].region->size - 1 - apart, -1, addresses);
}

static struct launch_conflict conflict_at(const struct side sides[2], isl_point *point)
{
	struct launch_conflict conflict = { .certain = true };
	wide addresses[2];
	for (int which = 0; which < 2; which++) {
		const struct side *side = &sides[which];
		conflict.sites[which] = side->region->site;
		conflict.certain &= side->region->certain;
		addresses[which] = (wide)side->system.address.constant + side->shift;
		for (unsigned at = 0; at < side->system.variables; at++) {
			isl_val *found = isl_point_get_coordinate_val(point, isl_dim_set,
			                                              (int)(side->first_column + at));
			int64_t value = isl_val_get_num_si(found);
			isl_val_free(found);
			addresses[which] += (wide)value * side->system.address.factors[at];
			if (at < DIMENSIONS)
				conflict.groups[which][at] = value;
		}
	}
	wide byte = ph_max(addresses[0], addresses[1]) - sides[0].shift;
	conflict.byte = (int64_t)ph_max(ph_min(byte, LAUNCH_MOST), -LAUNCH_MOST);
	return conflict;
}

/** Looks for a point where one group's id is below the other's in this dimension. */
static isl_bool try_order(const struct side sides[2], isl_basic_set *set, unsigned dimension, int sign,
                          struct launch *launch)
{
	struct linear_row id = { 0 };
	id.factors[dimension] = 1;
	isl_point *point = isl_basic_set_sample_point(require(sides, isl_basic_set_copy(set), -1, -sign,
	                                                      (const struct linear_row *[]){ &id, &id }));
	isl_bool is_found = isl_bool_not(isl_point_is_void(point));
	if (is_found == isl_bool_true) {
		polyhedra_allow(MOST_OPERATIONS); // reading the point must not fail
		conflict_add(launch, conflict_at(sides, point));
	}
	isl_point_free(point);
	return is_found;
}

bool conflict_by_solving(struct launch *launch, const struct launch_region *writer,
                         const struct launch_region *other, unsigned effort)
{
	struct side sides[] = { { .region = writer }, { other, .first_column = writer->variables } };
	for (struct side *side = sides; side < sides + 2; side++) {
		side->shift = region_argument(launch, side->region)->memory.offset;
		region_unpack(side->region, NULL, &side->system);
	}
	polyhedra_allow((unsigned long)MOST_OPERATIONS * effort);
	isl_basic_set *set = overlapping(sides);
	isl_bool is_found = isl_bool_false;
	for (unsigned at = 0; at < DIMENSIONS && is_found == isl_bool_false; at++) {
		const struct linear_system *first = &sides[0].system, *second = &sides[1].system;
		if (first->low[at] < second->high[at])
			is_found = try_order(sides, set, at, 1, launch);
		if (is_found == isl_bool_false && writer != other && second->low[at] < first->high[at])
			is_found = try_order(sides, set, at, -1, launch);
	}
	isl_basic_set_free(set);
	return is_found != isl_bool_error && !polyhedra_gave_up();
}
