// Subscripts as polynomials in the loops' counters, and whether two touches can meet in different iterations.
#include "source/fortran/study.h"

enum { MAX_SUBSTITUTIONS = 6, MOST_UNKNOWNS = 4000 };

static struct polynomial unknown_for(struct study *study, struct unknown wanted)
{
	vec_each(known, &study->unknowns)
		if (known->loop == wanted.loop && known->owner == wanted.owner &&
		    strcmp(known->key, wanted.key) == 0)
			return polynomial_symbol(known - study->unknowns.items + 1);
	if (study->unknowns.count == MOST_UNKNOWNS)
		return POLYNOMIAL_UNKNOWN;
	vec_push(&study->unknowns, wanted);
	return polynomial_symbol(study->unknowns.count);
}

static struct polynomial counter_of(struct study *study, const struct statement *loop)
{
	return unknown_for(study, (struct unknown){ loop, NULL, "" });
}

static struct polynomial coefficient_of(struct study *study, struct polynomial value,
                                        const struct statement *loop)
{
	struct polynomial counter = counter_of(study, loop);
	return counter.is_unknown ? counter : polynomial_coefficient(value, counter.terms[0].factors[0]);
}

/** How many touches may write it; `*ret` is one of them. */
static size_t count_writes(struct study *study, const struct entity *variable, const struct touch **ret)
{
	bool may_be_reached = variable->traits &
	                      (TRAIT_POINTER | TRAIT_TARGET | TRAIT_ENTANGLED | TRAIT_COMMON | TRAIT_UNSEEN);
	size_t count = 0;
	study->budget -= (long)study->touches.count / 64;
	vec_each(each, &study->touches) {
		const struct touch *touch = *each;
		if (touch->is_write && (touch->variable == variable ||
		                        (may_be_reached && (touch->is_indirect || touch->is_in_callee ||
		                                            touch->variable->traits & TRAIT_ENTANGLED)))) {
			*ret = touch;
			count += touch->variable == variable ? 1 : 2;
		}
	}
	return count + (study->calls_unseen && study->hides_writes && is_exposed(study, variable) ? 2 : 0);
}

static const struct statement *loop_counted_by(const struct study *study, const struct statement *site,
                                               const char *name)
{
	for (const struct statement *loop = site->loop; loop; loop = loop == study->loop ? NULL : loop->loop)
		if (loop->targets && strcmp(loop->targets->name, name) == 0 &&
		    scope_find(loop->scope, name) == scope_find(site->scope, name))
			return loop;
	return NULL;
}

static bool is_steady(struct study *study, const struct statement *site, const struct expression *expression)
{
	const struct touch *write;
	if (!expression)
		return true;
	if (expression->kind == EXPRESSION_NAME)
		return !loop_counted_by(study, site, expression->name) &&
		       !count_writes(study, scope_find(site->scope, expression->name), &write);
	if (is_function_call(site->scope, expression) && !is_intrinsic_call(site->scope, expression))
		return false;
	each_item(item, expression->items)
		if (!is_steady(study, site, item))
			return false;
	return is_steady(study, site, expression->left) && is_steady(study, site, expression->right) &&
	       is_steady(study, site, expression->stride);
}

static struct polynomial value_at(struct study *study, const struct statement *site,
                                  const struct expression *expression, unsigned depth);

/** Through its one assignment, if that has run in the same iteration of each loop around it. */
static struct polynomial value_by_definition(struct study *study, const struct statement *site,
                                             const struct entity *variable, unsigned depth)
{
	const struct touch *write = NULL;
	if (depth == MAX_SUBSTITUTIONS || count_writes(study, variable, &write) != 1 ||
	    write->site->kind != STATEMENT_ASSIGN || !write->is_sure || write->is_by_argument ||
	    write->site == site || !statement_is_within(site, write->site->loop))
		return POLYNOMIAL_UNKNOWN;
	statement_list barrier = { (const struct statement *[]){ write->site }, 1, 1 };
	return flow_reaches(write->site->loop, site, &barrier)
	               ? POLYNOMIAL_UNKNOWN
	               : value_at(study, write->site, write->site->values, depth + 1);
}

static struct polynomial value_at(struct study *study, const struct statement *site,
                                  const struct expression *expression, unsigned depth)
{
	int64_t number;
	expression = expression_without_brackets(expression);
	if (--study->budget < 0)
		return POLYNOMIAL_UNKNOWN;
	if (constant_value(site->scope, expression, &number))
		return polynomial_number(number);
	if (expression->kind == EXPRESSION_OPERATOR && is_among(expression->name, " + - * ")) {
		struct polynomial left = expression->left ? value_at(study, site, expression->left, depth)
		                                          : polynomial_number(0);
		struct polynomial right = value_at(study, site, expression->right, depth);
		return (*expression->name == '+'   ? polynomial_add
		        : *expression->name == '-' ? polynomial_subtract
		                                   : polynomial_multiply)(left, right);
	}
	if (class_of_value(site->scope, expression) != CLASS_INTEGER ||
	    !is_single_value(site->scope, expression))
		return POLYNOMIAL_UNKNOWN;
	const struct entity *variable =
		expression->kind == EXPRESSION_NAME ? scope_find(site->scope, expression->name) : NULL;
	const struct statement *loop = variable ? loop_counted_by(study, site, variable->name) : NULL;
	if (loop)
		return counter_of(study, loop);
	if (!is_steady(study, site, expression))
		return variable ? value_by_definition(study, site, variable, depth) : POLYNOMIAL_UNKNOWN;
	const char *key =
		name_between(&study->arena, expression->text, expression->text + expression->length);
	return unknown_for(study,
	                   (struct unknown){ NULL, variable ? (const void *)variable : site->scope, key });
}

/** A declared bound keeps the value that it had on entry. */
static bool keeps_value(const struct entity *array, const struct expression *bound)
{
	int64_t number;
	if (!bound || constant_value(array->scope, bound, &number))
		return true;
	if (bound->kind == EXPRESSION_NAME)
		return dummy_is_constant(scope_find(array->scope, bound->name));
	return bound->kind == EXPRESSION_OPERATOR && keeps_value(array, bound->left) &&
	       keeps_value(array, bound->right);
}

static struct polynomial declared_bound(struct study *study, const struct touch *touch,
                                        const struct part *part, bool is_upper)
{
	const struct entity *array = part->owner;
	const struct expression *bound = array->bounds;
	int64_t number;
	for (int at = 0; bound && at < part->dimension; at++)
		bound = bound->next;
	if (bound && bound->kind != EXPRESSION_RANGE && !is_upper)
		return polynomial_number(1);
	bound = bound && bound->kind == EXPRESSION_RANGE ? (is_upper ? bound->right : bound->left) : bound;
	if (constant_value(array->scope, bound, &number))
		return polynomial_number(number);
	if (bound && array->scope == touch->site->scope && keeps_value(array, bound))
		return value_at(study, touch->site, bound, 0);
	if (array != touch->variable) // each element may have a component of another size
		return POLYNOMIAL_UNKNOWN;
	return unknown_for(study,
	                   (struct unknown){ NULL, array,
	                                     arena_take_text(&study->arena,
	                                                     ph_format("%d%d", part->dimension, is_upper)) });
}

static struct extent extent_at_site(struct study *study, const struct touch *touch, const struct part *part)
{
	const struct expression *subscript = part->subscript;
	if (part->dimension < 0) {
		struct polynomial place = polynomial_number((intptr_t)part->owner);
		return (struct extent){ place, place, true, false };
	}
	if (subscript && subscript->kind != EXPRESSION_RANGE) {
		struct polynomial value = value_at(study, touch->site, subscript, 0);
		return (struct extent){ value, value, true, false };
	}
	const struct expression *low = subscript ? subscript->left : NULL,
				*high = subscript ? subscript->right : NULL;
	int64_t stride = 1;
	if (subscript && subscript->stride &&
	    !(constant_value(touch->site->scope, subscript->stride, &stride) && stride > 0))
		return (struct extent){ POLYNOMIAL_UNKNOWN, POLYNOMIAL_UNKNOWN, false, false };
	return (struct extent){
		low ? value_at(study, touch->site, low, 0) : declared_bound(study, touch, part, false),
		high ? value_at(study, touch->site, high, 0) : declared_bound(study, touch, part, true),
		stride == 1, stride == 1 && !low && !high
	};
}

/** The most or least that it is in any iteration of the loop. */
static struct polynomial extreme(struct study *study, struct polynomial value, const struct statement *loop,
                                 bool wants_most)
{
	struct polynomial factor = coefficient_of(study, value, loop);
	int64_t number, step;
	if (polynomial_is_zero(factor))
		return value;
	if (!polynomial_is_number(factor, &number) || !loop_step(loop, &step))
		return POLYNOMIAL_UNKNOWN;
	struct polynomial end =
		value_at(study, loop,
	                 ((number > 0) == (step > 0)) == wants_most ? loop->values->next : loop->values, 0);
	return polynomial_add(value,
	                      polynomial_multiply(factor, polynomial_subtract(end, counter_of(study, loop))));
}

static struct extent widen(struct study *study, struct extent extent, const struct statement *loop)
{
	int64_t factor = 0, step = 0;
	bool moves = !polynomial_is_zero(coefficient_of(study, extent.low, loop)) ||
	             !polynomial_is_zero(coefficient_of(study, extent.high, loop));
	if (moves)
		extent.is_dense &= polynomial_is_zero(polynomial_subtract(extent.low, extent.high)) &&
		                   polynomial_is_number(coefficient_of(study, extent.low, loop), &factor) &&
		                   llabs(factor) == 1 && loop_step(loop, &step) && llabs(step) == 1;
	extent.low = extreme(study, extent.low, loop, false);
	extent.high = extreme(study, extent.high, loop, true);
	return extent;
}

struct extent touch_extent(struct study *study, const struct touch *touch, unsigned part,
                           const struct statement *loop)
{
	struct extent extent = extent_at_site(study, touch, &touch->parts[part]);
	for (const struct statement *inner = touch->site->loop; inner != loop; inner = inner->loop)
		extent = widen(study, extent, inner);
	const struct part *step = &touch->parts[part];
	if (touch->is_write && extent.is_dense && !extent.is_all && step->dimension >= 0 &&
	    (unsigned)step->dimension < step->owner->rank)
		extent.is_all =
			polynomial_is_at_least(declared_bound(study, touch, step, false), extent.low) &&
			polynomial_is_at_least(extent.high, declared_bound(study, touch, step, true));
	return extent;
}

bool extent_moves_with(struct study *study, struct extent extent, const struct statement *loop)
{
	return !extent.is_all && (!polynomial_is_zero(coefficient_of(study, extent.low, loop)) ||
	                          !polynomial_is_zero(coefficient_of(study, extent.high, loop)));
}

static const struct extent *extents_of(struct study *study, struct touch *touch)
{
	if (touch->extents)
		return touch->extents;
	touch->extents = arena_alloc(&study->arena, (touch->count + 1) * sizeof(*touch->extents));
	for (unsigned part = 0; part < touch->count; part++)
		touch->extents[part] = touch_extent(study, touch, part, study->loop);
	return touch->extents;
}

bool polynomial_is_at_least(struct polynomial a, struct polynomial b)
{
	int64_t difference;
	return polynomial_is_number(polynomial_subtract(a, b), &difference) && difference >= 0;
}

static bool is_above(struct polynomial a, struct polynomial b)
{
	return polynomial_is_at_least(a, polynomial_add(b, polynomial_number(1)));
}

static bool lies_below(struct study *study, const struct extent *a, const struct extent *b)
{
	return is_above(extreme(study, b->low, study->loop, false),
	                extreme(study, a->high, study->loop, true));
}

static struct overlap compare_extents(struct study *study, const struct extent *a, const struct extent *b)
{
	const struct overlap none = { OVERLAP_NONE, 0 }, unknown = { OVERLAP_UNKNOWN, 0 };
	if (lies_below(study, a, b) || lies_below(study, b, a))
		return none;
	struct polynomial factor = coefficient_of(study, a->low, study->loop),
			  ends[] = { a->high, b->low, b->high };
	for (size_t at = 0; at < ARRAY_LENGTH(ends); at++)
		if (!polynomial_is_zero(
			    polynomial_subtract(factor, coefficient_of(study, ends[at], study->loop))))
			return unknown;
	int64_t step = 1, number, gap, stride;
	bool has_step = loop_step(study->loop, &step), is_number = polynomial_is_number(factor, &number);
	if (is_number && !number)
		return unknown;
	// Each iteration keeps to a window that is no wider than the stride, as in a((i - 1) * n + j).
	struct polynomial window = polynomial_multiply(is_number ? polynomial_number(llabs(number)) : factor,
	                                               polynomial_number(has_step ? llabs(step) : 1));
	if (is_above(window, polynomial_subtract(a->high, b->low)) &&
	    is_above(window, polynomial_subtract(b->high, a->low)))
		return none;
	if (!has_step || !is_number || __builtin_mul_overflow(number, step, &stride) ||
	    !polynomial_is_number(polynomial_subtract(a->low, b->low), &gap) ||
	    !polynomial_is_at_least(a->low, a->high) || !polynomial_is_at_least(b->low, b->high) ||
	    gap == INT64_MIN)
		return unknown;
	return gap % stride ? none : (struct overlap){ OVERLAP_SHIFTED, gap / stride };
}

struct overlap touches_overlap(struct study *study, struct touch *write, struct touch *other)
{
	struct overlap found = { OVERLAP_UNKNOWN, 0 };
	bool is_sure = !write->is_by_argument && !other->is_by_argument;
	if (--study->budget < 0)
		return found;
	const struct extent *a = extents_of(study, write), *b = extents_of(study, other);
	for (unsigned part = 0;
	     part < write->count && part < other->count && !write->is_blurred && !other->is_blurred; part++) {
		struct overlap overlap = compare_extents(study, &a[part], &b[part]);
		if (overlap.kind == OVERLAP_NONE)
			return overlap;
		if (overlap.kind == OVERLAP_SHIFTED) {
			is_sure &= !found.distance || found.distance == overlap.distance;
			found = overlap;
		} else {
			is_sure &= !extent_moves_with(study, a[part], study->loop) &&
			           polynomial_is_at_least(a[part].high, b[part].high) &&
			           polynomial_is_at_least(b[part].low, a[part].low);
		}
	}
	return is_sure ? found : (struct overlap){ OVERLAP_UNKNOWN, 0 };
}

bool touch_repeats(struct study *study, struct touch *touch)
{
	const struct extent *extents = extents_of(study, touch);
	for (unsigned part = 0; part < touch->count; part++)
		if (extent_moves_with(study, extents[part], study->loop))
			return false;
	return !touch->is_blurred;
}

bool touch_is_dense(struct study *study, struct touch *touch)
{
	const struct extent *extents = extents_of(study, touch);
	for (unsigned part = 0; part < touch->count; part++)
		if (!extents[part].is_dense)
			return false;
	return true;
}

uint64_t touch_width(struct study *study, struct touch *touch)
{
	const struct extent *extents = extents_of(study, touch);
	uint64_t width = 1;
	for (unsigned part = 0; part < touch->count; part++) {
		int64_t span;
		if (!polynomial_is_number(polynomial_subtract(extents[part].high, extents[part].low),
		                          &span) ||
		    __builtin_mul_overflow(width, span + 1, &width))
			return UINT64_MAX;
	}
	return width;
}
