// The start, test and step of a loop, from its sides.
#include "source/nests/writer.h"

/** `divisor` times the variable is at least `sum`, or at most that. */
struct bound {
	struct polynomial sum;
	int64_t divisor;
};

typedef VEC(struct bound) bound_list;

static bound_list bounds_of_level(const struct level *level, bool are_lower)
{
	bound_list bounds = { 0 };
	vec_each(side, &level->sides) {
		int64_t factor = coefficient_of(side, level->symbol);
		struct polynomial rest = substituted(*side, level->symbol, polynomial_number(0));
		if (factor && (factor > 0) == are_lower)
			vec_push(&bounds, (struct bound){ scaled(rest, are_lower ? -1 : 1), llabs(factor) });
	}
	keep(bounds.items);
	return bounds;
}

struct scope scope_within(struct scope scope, struct item *loop)
{
	scope.route.loops[scope.route.count++] = loop;
	scope.sides = sides_joined(scope.sides, loop->level.sides);
	if (level_is_unsigned(&loop->level))
		scope.sides = sides_with(scope.sides, polynomial_symbol(loop->level.symbol));
	return scope;
}

/** From the level's origin, where the outer loops' steps leave that known. */
static struct polynomial offset_of(const struct scope *scope, const struct level *level,
                                   struct polynomial value)
{
	value = polynomial_subtract(value, level->origin);
	for (unsigned at = scope->route.count; at--;) {
		const struct level *outer = &scope->route.loops[at]->level;
		if (outer->stride % level->stride == 0)
			value = substituted(value, outer->symbol, outer->origin);
	}
	return value;
}

/** The first value of the level's that the bound allows. */
static const char *start_text(const struct scope *scope, const struct level *level, struct bound bound)
{
	int64_t offset, sign = level->is_down ? -1 : 1, stride = level->stride;
	if (stride == 1)
		return quotient_text(scope, bound.sum, bound.divisor, !level->is_down);
	if (bound.divisor == 1 && polynomial_is_number(offset_of(scope, level, bound.sum), &offset))
		return sum_text(scope, plus(bound.sum, sign * ((stride - sign * offset % stride) % stride)));
	const char *steps =
		quotient_text(scope, polynomial_subtract(bound.sum, scaled(level->origin, bound.divisor)),
	                      bound.divisor * stride, !level->is_down);
	return polynomial_is_zero(level->origin)
	               ? keep_format("%lld * %s", (long long)stride, steps)
	               : keep_format("%s + %lld * %s", sum_text(scope, level->origin), (long long)stride,
	                             steps);
}

static const char *first_text(struct scope scope, const struct level *level)
{
	bound_list bounds = bounds_of_level(level, !level->is_down);
	polynomial_list sums = { 0 };
	string_list texts = { 0 };
	int64_t offset;
	vec_each(bound, &bounds) {
		sums = sides_with(sums, bound->sum);
		if (bound->divisor > 1 ||
		    (level->stride > 1 &&
		     !polynomial_is_number(offset_of(&scope, level, bound->sum), &offset)))
			sums = sides_with(sides_with(sums, level->origin), polynomial_number(-1));
	}
	scope.has_casts = sums_need_casts(&scope, sums);
	vec_each(bound, &bounds)
		vec_push(&texts, start_text(&scope, level, *bound));
	keep(texts.items);
	return extreme_among(scope.nest, &texts, !level->is_down);
}

/** Whether `<` or `>` reads better than `<=` or `>=`. */
static bool is_exclusive(const struct level *level, const bound_list *bounds)
{
	bool is = level->is_down;
	vec_each(bound, bounds) {
		int64_t number = coefficient_of(&bound->sum, 0);
		if (bound->divisor > 1)
			return false;
		is = level->is_down ? is && number == 1 : is || number;
	}
	return is;
}

static void find_end(struct scope scope, struct item *loop, unsigned margin, struct header_parts *parts)
{
	const struct level *level = &loop->level;
	bound_list bounds = bounds_of_level(level, level->is_down);
	struct polynomial value = polynomial_symbol(level->symbol);
	polynomial_list sums = sides_with((polynomial_list){ 0 }, value);
	string_list texts = { 0 };
	int sign = level->is_down ? -1 : 1;
	bool is_strict = !scope.nest->is_fortran && is_exclusive(level, &bounds);
	vec_each(bound, &bounds) {
		bound->sum = plus(bound->sum,
		                  sign * (is_strict - (int64_t)margin * level->stride * bound->divisor));
		sums = sides_with(sums, bound->sum);
	}
	scope.route.loops[scope.route.count++] = loop;
	scope.has_casts = sums_need_casts(&scope, sums);
	vec_each(bound, &bounds)
		vec_push(&texts, quotient_text(&scope, bound->sum, bound->divisor, level->is_down));
	parts->end = extreme_among(scope.nest, &texts, level->is_down);
	parts->test = keep_format("%s %c%s %s", sum_text(&scope, value), level->is_down ? '>' : '<',
	                          is_strict ? "" : "=", parts->end);
	parts->is_canonical = !scope.has_casts || !level_is_unsigned(level);
	vec_free(&texts);
}

static const char *step_of(const struct level *level)
{
	const struct counted *counted = level->loop->counted;
	const char *name = level_variable(level), *sign = level->is_down ? "-" : "+";
	if (!counted->step)
		return keep_format("%lld", (long long)(level->is_down ? -level->stride : level->stride));
	if (!level->variable && level->is_down == counted->header.counts_down &&
	    level->stride == counted->stride)
		return counted->step;
	return level->stride > 1 ? keep_format("%s %s= %lld", name, sign, (long long)level->stride)
	       : strchr("+-", *counted->step) ? keep_format("%s%s%s", sign, sign, name)
	                                      : keep_format("%s%s%s", name, sign, sign);
}

/** Whether the sum is at least `least`, or else is the start that the program has. */
static bool is_at_least(const struct scope *scope, const struct level *level, struct bound bound,
                        int64_t least)
{
	const struct counted *counted = level->loop->counted;
	return (least <= 0 && polynomials_are_equal(&bound.sum, &counted->start)) ||
	       sides_imply(scope->nest, scope->sides, plus(bound.sum, -least * bound.divisor));
}

static bool never_wraps(const struct scope *scope, const struct level *level, int64_t least_start,
                        int64_t least_end)
{
	bound_list lower = bounds_of_level(level, true), upper = bounds_of_level(level, false);
	bool does = false;
	vec_each(bound, &lower)
		does |= is_at_least(scope, level, *bound, level->is_down ? least_end : least_start);
	vec_each(bound, &upper)
		does &= !level->is_down || is_at_least(scope, level, *bound, least_start);
	return does;
}

/** `for (i = n; i-- > 0;)` */
static struct header_parts down_to_zero(struct scope scope, const struct item *loop)
{
	struct item shifted = *loop;
	struct header_parts parts = { .step = "" };
	bound_list lower = bounds_of_level(&loop->level, true);
	shifted.body.count = 0;
	item_substitute(&shifted, loop->level.symbol, plus(polynomial_symbol(loop->level.symbol), -1));
	parts.start = first_text(scope, &shifted.level);
	if (lower.count == 1 && lower.items[0].divisor == 1)
		parts.test = keep_format("%s-- > %s", level_variable(&loop->level),
		                         sum_text(&scope, lower.items[0].sum));
	return parts;
}

struct header_parts header_parts_of(struct scope scope, struct item *loop, unsigned margin)
{
	const struct level *level = &loop->level;
	struct header_parts parts = { first_text(scope, level), .step = step_of(level) };
	find_end(scope, loop, margin, &parts);
	if (!level_is_unsigned(level) || never_wraps(&scope, level, 0, level->stride))
		return parts;
	bool may_test_first = level->is_down && level->stride == 1 && level->copies < 2 &&
	                      never_wraps(&scope, level, -1, 0);
	parts = may_test_first ? down_to_zero(scope, loop) : (struct header_parts){ 0 };
	parts.refusal =
		parts.test ? NULL
			   : keep_format("the unsigned counter %s might wrap below 0", level_variable(level));
	return parts;
}

static bool is_outside(const struct item *item, const void *loop)
{
	return item->kind == ITEM_STATEMENT && !part_is_within(item->part, loop);
}

static bool has_atom_of(const struct loop_nest *nest, const struct level *level,
                        const struct counted *counted)
{
	bool has = false;
	vec_each(atom, &nest->atoms)
		vec_each(side, &level->sides)
			has |= side_has(side, atom->symbol) && (side_has(&counted->start, atom->symbol) ||
			                                        side_has(&counted->end, atom->symbol));
	return has;
}

static bool is_in_route(const struct route *route, const struct part *loop)
{
	for (unsigned at = 0; at < route->count; at++)
		if (route->loops[at]->level.axes >> loop->counted->axis & 1 &&
		    !route->loops[at]->level.strips)
			return true;
	return false;
}

/** That each loop around it has an iteration, from the outermost on. */
static polynomial_list sides_to_reach(const struct scope *scope, const struct part *loop)
{
	const struct part *path[MOST_NEST_DEPTH];
	symbol_id symbols[MOST_NEST_DEPTH];
	polynomial_list around = { 0 }, needed = { 0 };
	for (unsigned at = 0, count = part_path(loop, path); at < count; at++) {
		symbols[at] = path[at]->counted->symbol;
		around = sides_joined(around, level_of(path[at]).sides);
		if (!is_in_route(&scope->route, path[at]))
			needed = sides_joined(
				needed, sides_pruned(scope->nest,
			                             sides_projected(scope->nest, around, symbols, at + 1),
			                             sides_joined(scope->sides, needed)));
	}
	return needed;
}

polynomial_list sides_before_bounds(const struct scope *scope, const struct item *loop)
{
	polynomial_list needed = { 0 };
	vec_each(each, &scope->nest->loops)
		if ((*each)->counted->is_risky && has_atom_of(scope->nest, &loop->level, (*each)->counted) &&
		    !item_find(&loop->body, is_outside, (*each)->loop))
			needed = sides_joined(needed, sides_to_reach(scope, *each));
	return needed;
}
