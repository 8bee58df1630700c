// Interchange, tiling and skewing: new headers for the same statements.
#include "source/nests/schedule.h"

static bool is_variable(const struct schedule *schedule, const char *name)
{
	vec_each(variable, &schedule->variables)
		if (nest_has_word(schedule->nest, text_of_string(*variable), name))
			return true;
	return nest_has_word(schedule->nest, schedule->nest->text, name);
}

/** One that the file does not have. */
static const char *new_variable(struct schedule *schedule, const char *base, const char *suffix)
{
	const char *name = keep_format("%s_%s", base, suffix);
	for (unsigned number = 2; is_variable(schedule, name); number++)
		name = keep_format("%s_%s%u", base, suffix, number);
	return *vec_push(&schedule->variables, name);
}

struct item *binding_new(const struct part *loop, struct polynomial value)
{
	struct item *binding = keep_new(struct item);
	*binding = (struct item){ ITEM_BINDING, loop, .values = { value } };
	return binding;
}

static const char *make_band_perfect(struct schedule *schedule, struct item *const *band, unsigned count)
{
	const char *why = NULL;
	for (unsigned at = 0; at < count; at++)
		if (band[at]->level.copies > 1)
			return keep_format(
				"loop %s is unrolled, and can then move no more; make unroll the last step",
				band[at]->level.name);
	for (unsigned at = count - 1; at && !why; at--)
		why = schedule_make_perfect(schedule, band[at - 1], band[at]);
	for (unsigned at = 1; at < count && !why; at++) { // what a fusion left
		vec_each(inner, &band[at]->body)
			(*inner)->guard = sides_joined(band[at]->guard, (*inner)->guard);
		band[at]->guard = (polynomial_list){ 0 };
		band[at]->block = 0;
	}
	return why;
}

/** The number whose product with `factor` leaves 1 over the modulus, as near to 0 as can be; else 0. */
static int64_t inverse_of(int64_t factor, int64_t modulus)
{
	enum { MOST_TRIES = 64 };
	for (int64_t size = 1; size <= MOST_TRIES; size++)
		for (int64_t inverse = size; inverse >= -size; inverse -= 2 * size)
			if ((factor % modulus * inverse - 1) % modulus == 0)
				return inverse;
	return 0;
}

// A loop with long steps has moved out of the loop that gave it its start. Either that one's own steps leave
// the values as they are, or it takes the long steps over, as `j = i; j += 2` becomes `i = j % 2; i += 2`.
static bool free_origin(struct level *level, struct level *inner)
{
	int64_t factor = coefficient_of(&level->origin, inner->symbol);
	if (factor % level->stride * inner->stride % level->stride == 0) {
		level->origin = substituted(level->origin, inner->symbol, inner->origin);
		return true;
	}
	int64_t inverse = inverse_of(factor, level->stride);
	if (!inverse || inner->stride > 1 || level->strips || inner->strips)
		return false;
	struct polynomial rest = substituted(level->origin, inner->symbol, polynomial_number(0));
	inner->origin = scaled(polynomial_subtract(polynomial_symbol(level->symbol), rest), inverse);
	inner->stride = level->stride;
	level->origin = polynomial_number(0);
	level->stride = 1;
	return true;
}

static struct level *level_that_starts(const struct level *level, struct level *end)
{
	while (--end > level)
		if (side_has(&level->origin, end->symbol))
			return end;
	return NULL;
}

static const char *put_levels(struct schedule *schedule, struct item *const *band, struct level *levels,
                              unsigned count)
{
	struct route route = route_to(schedule, band[0]);
	for (struct level *level = levels, *inner; level < levels + count; level++)
		for (struct level *end = levels + count; (inner = level_that_starts(level, levels + count));
		     end = inner)
			if (inner >= end || !free_origin(level, inner))
				return keep_format(
					"loop %s starts from %s, and their steps do not fit together, "
					"so it must stay inside that loop",
					level->loop->counted->name, inner->name);
	if (!levels_bound(schedule->nest, levels, count, route_sides(&route, route.count - 1)))
		return "the new bounds could not be worked out";
	for (unsigned at = 0; at < count; at++)
		band[at]->level = levels[at];
	return NULL;
}

// Loops that keep their place need not be perfectly nested.
const char *schedule_permute(struct schedule *schedule, struct route route, struct item *const *wanted,
                             unsigned count)
{
	struct item *const *band = route.loops + route.count - count;
	struct level levels[MOST_LEVELS];
	for (; count && *band == *wanted; count--)
		band++, wanted++;
	while (count && band[count - 1] == wanted[count - 1])
		count--;
	schedule->is_changed |= count;
	const char *why = count ? make_band_perfect(schedule, band, count) : NULL;
	for (unsigned at = 0; at < count; at++)
		levels[at] = wanted[at]->level;
	return why || !count ? why : put_levels(schedule, band, levels, count);
}

/** Where the variable starts in the whole nest, if one side says that; else 0. */
static struct polynomial first_value(struct loop_nest *nest, const struct route *route, unsigned depth)
{
	const struct level *level = &route->loops[depth]->level;
	struct polynomial value = polynomial_symbol(level->symbol), first = polynomial_number(0);
	symbol_id outer[MOST_LEVELS];
	unsigned count = 0;
	for (unsigned at = 0; at < depth; at++)
		outer[at] = route->loops[at]->level.symbol;
	polynomial_list sides = sides_projected(nest, route_sides(route, depth + 1), outer, depth);
	int sign = level->is_down ? -1 : 1;
	vec_each(side, &sides)
		if (coefficient_of(side, level->symbol) == sign && !count++)
			first = polynomial_subtract(value, scaled(*side, sign));
	return count == 1 ? first : polynomial_number(0);
}

/** Gives the loop the sides of a tile, and returns the header over its tiles. */
static struct level strip(struct schedule *schedule, struct level *level, uint32_t size,
                          struct polynomial first, bool keeps_origin)
{
	struct level tiles = *level;
	tiles.symbol = symbol_add(&schedule->nest->study, (struct symbol){ .kind = SYMBOL_INNER });
	tiles.name = schedule_name(schedule, keep_format("%s_tile", level->name), level->loop);
	tiles.variable = new_variable(schedule, level->loop->counted->name, "tile");
	tiles.strips = level->strips ?: level->symbol;
	tiles.stride = level->stride * size;
	tiles.origin = keeps_origin ? level->origin : first;
	tiles.sides = (polynomial_list){ 0 };
	if (level_is_unsigned(&tiles)) // a projection may begin below 0
		tiles.sides = sides_with(tiles.sides,
		                         polynomial_subtract(polynomial_symbol(tiles.symbol), tiles.origin));
	tiles.has_remarks = false;
	struct polynomial lead =
		scaled(polynomial_subtract(polynomial_symbol(level->symbol), polynomial_symbol(tiles.symbol)),
	               level->is_down ? -1 : 1);
	polynomial_list sides = sides_with((polynomial_list){ 0 }, lead);
	level->sides = sides_joined(sides_with(sides, plus(polynomial_negate(lead), tiles.stride - 1)),
	                            level->sides);
	return tiles;
}

static unsigned depth_below(const struct item *item)
{
	unsigned depth = 0;
	vec_each(inner, &item->body)
		depth = ph_max(depth, depth_below(*inner));
	return depth + (item->kind == ITEM_LOOP);
}

/** Moves a loop into a new one like it, which takes its place. */
static struct item *wrap(struct item *loop)
{
	struct item *inner = keep(ph_memdup(loop, sizeof(*loop)));
	*loop = (struct item){ ITEM_LOOP, loop->part, .guard = loop->guard, .block = loop->block,
		               .has_before = loop->has_before };
	vec_push(&loop->body, inner);
	inner->guard = (polynomial_list){ 0 };
	inner->block = inner->has_before = 0;
	return inner;
}

const char *schedule_tile(struct schedule *schedule, struct route route, const uint32_t *sizes,
                          unsigned count)
{
	unsigned top = route.count - count;
	struct item *band[MOST_LEVELS] = { route.loops[top] };
	struct level levels[MOST_LEVELS];
	if (top + depth_below(band[0]) + count > MOST_LEVELS ||
	    schedule->nest->study.symbols.count + count > MOST_SYMBOLS)
		return keep_format("the tiled loops would nest over %d deep", MOST_LEVELS);
	const char *why = make_band_perfect(schedule, route.loops + top, count);
	if (why)
		return why;
	for (unsigned at = 0; at < count; at++) {
		levels[count + at] = route.loops[top + at]->level;
		if (levels[count + at].stride > INT32_MAX / 2 / sizes[at])
			return "the tiles are too large";
		bool keeps_origin = levels[count + at].stride > 1;
		for (unsigned outer = 0; outer < at; outer++)
			keeps_origin &= !side_has(&levels[count + at].origin, levels[count + outer].symbol);
		levels[at] = strip(schedule, &levels[count + at], sizes[at],
		                   first_value(schedule->nest, &route, top + at), keeps_origin);
	}
	for (unsigned at = 1; at < 2 * count; at++)
		band[at] = at <= count ? wrap(band[at - 1]) : route.loops[top + at - count];
	return put_levels(schedule, band, levels, 2 * count);
}

const char *schedule_skew(struct schedule *schedule, struct item *outer, struct item *inner, uint32_t factor)
{
	struct level *level = &inner->level;
	if (level->stride > 1 || outer->level.stride > 1 || level->copies > 1 || outer->level.copies > 1)
		return "only loops that step by 1 can be skewed";
	struct polynomial own = polynomial_symbol(level->symbol);
	struct polynomial shift = scaled(polynomial_symbol(outer->level.symbol),
	                                 level->is_down == outer->level.is_down ? factor : -(int64_t)factor);
	if (!level->variable) {
		vec_insert(&inner->body, 0, binding_new(level->loop, own));
		level->variable = new_variable(schedule, level->loop->counted->name, "skew");
	}
	level->is_skewed = true;
	item_substitute(inner, level->symbol, polynomial_subtract(own, shift));
	return NULL;
}
