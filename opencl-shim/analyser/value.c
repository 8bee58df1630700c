#include "opencl-shim/analyser/value.h"

enum { MOST_WINDOWS = 3, WIDEST_REMAINDER = 16 };

struct interval width_range(unsigned width, bool is_signed)
{
	wide count = (wide)1 << width;
	return is_signed ? (struct interval){ -count / 2, count / 2 - 1 } : (struct interval){ 0, count - 1 };
}

wide wrap(wide number, unsigned width, bool is_signed)
{
	unsigned __int128 top = (unsigned __int128)number << (128 - width);
	return is_signed ? (wide)top >> (128 - width) : (wide)(top >> (128 - width));
}

void builder_begin(struct value_builder *builder, struct value_context context)
{
	builder->context = context;
	builder->count = 0;
}

static struct form opaque_form(struct value_context context, struct taint taint, struct interval range)
{
	taint.varies |= context.scope;
	taint.doubts = taint.doubts ?: DOUBT_BUDGET;
	return form_variable(context.algebra, (struct variable){ range, .taint = taint });
}

static struct interval hull(struct interval a, struct interval b)
{
	return (struct interval){ ph_min(a.low, b.low), ph_max(a.high, b.high) };
}

static void collapse(struct value_builder *builder, struct alternative all)
{
	struct taint taint = taint_join(all.when->taint, form_taint(all.form));
	for (const struct alternative *one = builder->items; one < builder->items + builder->count; one++) {
		taint = taint_join(taint, taint_join(one->when->taint, form_taint(one->form)));
		all.when = condition_or(builder->context.algebra, all.when, one->when);
		all.range = hull(all.range, one->range);
	}
	all.form = opaque_form(builder->context, taint, all.range);
	builder->items[0] = all;
	builder->count = 1;
}

void builder_add(struct value_builder *builder, struct condition *when, struct form form,
                 struct interval range)
{
	struct interval span = form_span(form);
	range = (struct interval){ ph_max(range.low, span.low), ph_min(range.high, span.high) };
	if (when == never || range.low > range.high)
		return;
	if (range.low == range.high) {
		range.low = range.high = wrap(range.low, builder->context.width, builder->context.width > 1);
		form = form_constant(range.low);
	}
	for (struct alternative *known = builder->items; known < builder->items + builder->count; known++)
		if (form_equal(known->form, form)) {
			known->when = condition_or(builder->context.algebra, known->when, when);
			known->range = hull(known->range, range);
			return;
		}
	if (builder->count == MOST_ALTERNATIVES)
		collapse(builder, (struct alternative){ form, range, when });
	else
		builder->items[builder->count++] = (struct alternative){ form, range, when };
}

void builder_add_constant(struct value_builder *builder, struct condition *when, wide constant)
{
	builder_add(builder, when, form_constant(constant), (struct interval){ constant, constant });
}

void builder_add_opaque(struct value_builder *builder, struct condition *when, struct taint taint,
                        const struct interval *range)
{
	struct value_context context = builder->context;
	if (context.width == 1) {
		struct condition *holds = condition_of(
			context.algebra, opaque_form(context, taint, (struct interval){ -1, 0 }));
		builder_add_constant(builder, condition_and(context.algebra, when, holds), 1);
		builder_add_constant(builder, condition_without(context.algebra, when, holds), 0);
		return;
	}
	struct interval bounds = range && range->high - range->low < (wide)1 << context.width
	                                 ? *range
	                                 : width_range(context.width, true);
	builder_add(builder, when, opaque_form(context, taint, bounds), bounds);
}

void builder_add_value(struct value_builder *builder, struct condition *when, struct value value)
{
	value_each(one, value)
		builder_add(builder, condition_and(builder->context.algebra, when, one->when), one->form,
		            one->range);
}

struct value builder_save(struct value_builder *builder)
{
	size_t size = builder->count * sizeof(*builder->items);
	return (struct value){ memcpy(algebra_allocate(builder->context.algebra, size), builder->items, size),
		               builder->count };
}

struct value builder_finish(struct value_builder *builder)
{
	if (!builder->count) // then it is never used
		builder_add_constant(builder, always, 0);
	if (builder->count == 1)
		builder->items->when = always;
	return builder_save(builder);
}

struct value value_of_form(struct value_context context, struct form form)
{
	if (!form.sum)
		form.constant = wrap(form.constant, context.width, context.width > 1);
	struct alternative *only = algebra_allocate(context.algebra, sizeof(*only));
	*only = (struct alternative){ form, form_span(form), always };
	return (struct value){ only, 1 };
}

struct value value_constant(struct value_context context, wide constant)
{
	return value_of_form(context, form_constant(constant));
}

struct value value_opaque(struct value_context context, struct taint taint)
{
	struct value_builder builder;
	builder_begin(&builder, context);
	builder_add_opaque(&builder, always, taint, NULL);
	return builder_finish(&builder);
}

struct value value_completed(struct value_context context, struct value value)
{
	if (value.count > 1 || (value.count && value.items->when == always))
		return value;
	struct value_builder builder;
	builder_begin(&builder, context);
	builder_add_value(&builder, always, value);
	return builder_finish(&builder);
}

/** Adds the part of `one` that lies in `range` once `shift` is taken off. Returns where that is. */
static struct condition *add_window(struct value_builder *builder, const struct alternative *one,
                                    struct interval range, wide shift)
{
	struct algebra *algebra = builder->context.algebra;
	struct form form = form_plus(one->form, -shift);
	struct interval own = { one->range.low - shift, one->range.high - shift };
	struct condition *when = one->when;
	if (own.low < range.low)
		when = condition_and(algebra, when, condition_of(algebra, form_plus(form, -range.low)));
	if (own.high > range.high)
		when = condition_without(algebra, when,
		                         condition_of(algebra, form_plus(form, -range.high - 1)));
	builder_add(builder, when, form,
	            (struct interval){ ph_max(own.low, range.low), ph_min(own.high, range.high) });
	return when;
}

static void add_in_range(struct value_builder *builder, const struct alternative *one, unsigned width,
                         bool is_signed)
{
	struct algebra *algebra = builder->context.algebra;
	struct interval range = width_range(width, is_signed);
	wide modulus = (wide)1 << width, first = (one->range.low - range.low) >> width,
	     last = (one->range.high - range.low) >> width;
	struct taint taint = form_taint(one->form);
	struct form form;
	if (first == last || (!taint.doubts && last - first < MOST_WINDOWS)) {
		for (wide window = first; window <= last; window++)
			add_window(builder, one, range, window * modulus);
	} else if (taint.doubts) {
		builder_add_opaque(builder, one->when, taint, &range);
	} else if (width <= WIDEST_REMAINDER &&
	           form_divide(algebra, form_plus(one->form, -range.low), modulus, &form) &&
	           form_combine(algebra, one->form, 1, form, -modulus, &form)) {
		builder_add(builder, one->when, form, range);
	} else {
		// The part that does not wrap is all that there is, once a loop's end is known.
		struct condition *rest =
			condition_without(algebra, one->when, add_window(builder, one, range, 0));
		builder_add_opaque(builder, rest, taint, &range);
	}
}

struct value value_in_range(struct value_context context, struct value value, bool is_signed)
{
	struct interval range = width_range(context.width, is_signed);
	bool is_inside = true;
	value_each(one, value)
		is_inside &= one->range.low >= range.low && one->range.high <= range.high;
	if (is_inside)
		return value;
	struct value_builder builder;
	// With one more bit, the builder leaves unsigned constants as they are.
	builder_begin(&builder, (struct value_context){ context.algebra, context.width + 1, context.scope });
	value_each(one, value)
		add_in_range(&builder, one, context.width, is_signed);
	return builder_finish(&builder);
}

struct condition *value_equals(struct value_context context, struct value value, wide constant)
{
	struct algebra *algebra = context.algebra;
	struct condition *result = never;
	bool is_signed = context.width > 1;
	constant = wrap(constant, context.width, is_signed);
	value = value_in_range(context, value, is_signed);
	value_each(one, value) {
		if (constant < one->range.low || constant > one->range.high)
			continue;
		struct condition *is_equal =
			condition_without(algebra, condition_of(algebra, form_plus(one->form, -constant)),
		                          condition_of(algebra, form_plus(one->form, -constant - 1)));
		result = condition_or(algebra, result, condition_and(algebra, one->when, is_equal));
	}
	return result;
}
