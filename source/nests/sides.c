// The bounds of loops, as inequalities for isl to compare and project.
#include "source/nests/schedule.h"

bool sides_have(polynomial_list sides, const struct polynomial *wanted)
{
	vec_each(side, &sides)
		if (polynomials_are_equal(side, wanted))
			return true;
	return false;
}

polynomial_list sides_joined(polynomial_list a, polynomial_list b)
{
	polynomial_list all = { 0 };
	vec_each(side, &a)
		vec_push(&all, *side);
	vec_each(side, &b)
		if (!sides_have(all, side))
			vec_push(&all, *side);
	keep(all.items);
	return all;
}

polynomial_list sides_with(polynomial_list sides, struct polynomial side)
{
	return sides_joined(sides, (polynomial_list){ &side, 1, 1 });
}

bool sides_are_equal(polynomial_list a, polynomial_list b)
{
	bool are = a.count == b.count;
	vec_each(side, &a)
		are &= sides_have(b, side);
	return are;
}

polynomial_list route_sides(const struct route *route, unsigned count)
{
	polynomial_list sides = { 0 };
	for (unsigned at = 0; at < count; at++)
		sides = sides_joined(sides, route->loops[at]->level.sides);
	return sides;
}

isl_set *set_of_sides(struct loop_nest *nest, polynomial_list sides)
{
	isl_set *set = set_everything();
	vec_each(side, &sides)
		set = isl_set_intersect(set, set_at_least_zero(&nest->study, *side));
	return set;
}

bool sides_imply(struct loop_nest *nest, polynomial_list sides, struct polynomial side)
{
	nest_ask(nest);
	isl_set *others =
		isl_set_intersect(set_of_sides(nest, sides),
	                          set_at_least_zero(&nest->study, plus(polynomial_negate(side), -1)));
	vec_each(atom, &nest->atoms)
		if (atom->is_natural)
			others = isl_set_intersect(
				others, set_at_least_zero(&nest->study, polynomial_symbol(atom->symbol)));
	bool does = set_is_empty(others);
	isl_set_free(others);
	return does;
}

polynomial_list sides_pruned(struct loop_nest *nest, polynomial_list sides, polynomial_list context)
{
	polynomial_list kept = { 0 };
	for (size_t at = 0; at < sides.count; at++) {
		polynomial_list later = { sides.items + at + 1, sides.count - at - 1, 0 };
		if (!sides_imply(nest, sides_joined(sides_joined(context, kept), later), sides.items[at]))
			kept = sides_with(kept, sides.items[at]);
	}
	return kept;
}

polynomial_list sides_projected(struct loop_nest *nest, polynomial_list sides, const symbol_id *symbols,
                                size_t count)
{
	polynomial_list found = { 0 };
	nest_ask(nest);
	set_add_sides(set_without(set_of_sides(nest, sides), symbols, count), &found);
	keep(found.items);
	return found;
}

/** Those that bound the symbol from below, with a sign of 1, or from above; and none of `inner`. */
static polynomial_list ends_of(polynomial_list sides, symbol_id symbol, int sign, const symbol_id *inner,
                               unsigned count)
{
	polynomial_list ends = { 0 };
	vec_each(side, &sides) {
		bool is_end = !side->is_unknown && sign * coefficient_of(side, symbol) > 0;
		for (unsigned at = 0; at < count; at++)
			is_end &= !side_has(side, inner[at]);
		if (is_end)
			ends = sides_with(ends, *side);
	}
	return ends;
}

/** A loop with long steps starts at the first value of its own that the side allows. */
static struct polynomial tightened(const struct level *level, struct polynomial side)
{
	int64_t slack, sign = level->is_down ? -1 : 1;
	if (coefficient_of(&side, level->symbol) != sign ||
	    !polynomial_is_number(substituted(side, level->symbol, level->origin), &slack))
		return side;
	return plus(side, -((slack % level->stride + level->stride) % level->stride));
}

// Each side is tested by the innermost loop that it names, which makes the iterations exact. A projection is
// needed only where that leaves a loop with no end.
bool levels_bound(struct loop_nest *nest, struct level *levels, unsigned count, polynomial_list context)
{
	polynomial_list pool = { 0 };
	symbol_id symbols[MOST_LEVELS];
	for (unsigned at = 0; at < count; at++) {
		pool = sides_joined(pool, levels[at].sides);
		symbols[at] = levels[at].symbol;
	}
	for (unsigned at = 0; at < count; at++) {
		polynomial_list own = { 0 };
		for (int sign = 1; sign >= -1; sign -= 2) {
			polynomial_list ends =
				ends_of(pool, symbols[at], sign, symbols + at + 1, count - at - 1);
			if (!ends.count)
				ends = ends_of(sides_projected(nest, pool, symbols + at + 1, count - at - 1),
				               symbols[at], sign, NULL, 0);
			if (!(ends = ends.count > 1 ? sides_pruned(nest, ends, context) : ends).count)
				return false;
			vec_each(end, &ends)
				own = sides_with(own, tightened(&levels[at], *end));
		}
		context = sides_joined(context, levels[at].sides = own);
	}
	return true;
}
