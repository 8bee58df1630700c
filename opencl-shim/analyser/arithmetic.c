// Operations on values. What is not linear becomes opaque, and says which ids or loops would make it linear.
#include "opencl-shim/analyser/value.h"

enum { MOST_MASK_EDGES = 6, ASSUMED_ITERATIONS = 64 };

/** One alternative of each operand. */
struct step {
	struct value_builder *out;
	struct algebra *algebra;
	const struct node *node;
	struct condition *when;
	struct alternative a, b, c;
};

static bool is_constant(const struct alternative *one)
{
	return !one->form.sum;
}

static struct alternative constant(wide number)
{
	return (struct alternative){ form_constant(number), { number, number }, always };
}

static struct taint taint_of(const struct step *step)
{
	return taint_join(form_taint(step->a.form),
	                  taint_join(form_taint(step->b.form), form_taint(step->c.form)));
}

static void give_up(const struct step *step, const struct interval *range)
{
	builder_add_opaque(step->out, step->when, taint_of(step), range);
}

/** With `culprit` constant, the operation would be linear. */
static void give_up_on(const struct step *step, const struct alternative *culprit,
                       const struct interval *range)
{
	struct taint taint = taint_of(step);
	if (!taint.doubts)
		taint.to_concretise = form_taint(culprit->form).to_concretise;
	builder_add_opaque(step->out, step->when, taint, range);
}

static double concretising_cost(const struct algebra *algebra, const struct alternative *one)
{
	double cost = 1;
	for (uint64_t left = form_taint(one->form).to_concretise; left; left &= left - 1) {
		unsigned bit = __builtin_ctzll(left);
		cost *= bit < ID_COUNT ? (double)algebra->variables.items[bit].bounds.high + 1
		                       : ASSUMED_ITERATIONS;
	}
	return cost;
}

static void give_up_on_either(const struct step *step, const struct interval *range)
{
	bool first_is_cheaper =
		concretising_cost(step->algebra, &step->a) < concretising_cost(step->algebra, &step->b);
	give_up_on(step, first_is_cheaper ? &step->a : &step->b, range);
}

static bool multiply_ranges(struct interval a, struct interval b, struct interval *ret)
{
	const wide most = (wide)1 << 100;
	*ret = (struct interval){ most, -most };
	for (int corner = 0; corner < 4; corner++) {
		wide product;
		if (__builtin_mul_overflow(corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low,
		                           &product) ||
		    product > most || product < -most)
			return false;
		*ret = (struct interval){ ph_min(ret->low, product), ph_max(ret->high, product) };
	}
	return true;
}

/** `a * x + b * y`. */
static bool combine(struct algebra *algebra, struct alternative x, wide a, struct alternative y, wide b,
                    struct alternative *ret)
{
	struct interval first, second;
	if (!multiply_ranges(x.range, (struct interval){ a, a }, &first) ||
	    !multiply_ranges(y.range, (struct interval){ b, b }, &second))
		return false;
	ret->range = (struct interval){ first.low + second.low, first.high + second.high };
	return form_combine(algebra, x.form, a, y.form, b, &ret->form);
}

static void add_combination(const struct step *step, struct alternative x, wide a, struct alternative y,
                            wide b)
{
	struct alternative sum;
	if (combine(step->algebra, x, a, y, b, &sum))
		builder_add(step->out, step->when, sum.form, sum.range);
	else
		give_up(step, NULL);
}

static void multiply(const struct step *step)
{
	struct interval range;
	if (is_constant(&step->b))
		add_combination(step, step->a, step->b.form.constant, constant(0), 0);
	else
		give_up_on_either(step,
		                  multiply_ranges(step->a.range, step->b.range, &range) ? &range : NULL);
}

/** Rounding down. Of an opaque dividend only the bounds are kept. */
static bool divide_down(const struct step *step, struct alternative dividend, wide divisor,
                        bool wants_remainder, struct alternative *ret)
{
	struct alternative quotient = { .range = { floor_divide(dividend.range.low, divisor),
		                                   floor_divide(dividend.range.high, divisor) } };
	if (quotient.range.low == quotient.range.high)
		return combine(step->algebra, dividend, wants_remainder, constant(quotient.range.low),
		               wants_remainder ? -divisor : 1, ret);
	*ret = quotient;
	if (wants_remainder)
		ret->range = (struct interval){ 0, divisor - 1 };
	if (form_taint(dividend.form).doubts ||
	    !form_divide(step->algebra, dividend.form, divisor, &ret->form))
		return false;
	return !wants_remainder ||
	       form_combine(step->algebra, dividend.form, 1, ret->form, -divisor, &ret->form);
}

static void add_division(const struct step *step, struct alternative dividend, wide divisor, int sign)
{
	struct alternative result = { .range = width_range(step->node->width, true) };
	if (divide_down(step, dividend, divisor, step->node->op == OP_REMAINDER, &result))
		add_combination(step, result, sign, constant(0), 0);
	else
		give_up(step, sign > 0 ? &result.range
		                       : &(struct interval){ -result.range.high, -result.range.low });
}

/** C rounds towards zero, so each sign of the dividend is an alternative. */
static void divide_by_constant(const struct step *step, wide divisor)
{
	int flip = divisor < 0 && step->node->op == OP_DIVIDE ? -1 : 1;
	struct interval range = step->a.range;
	struct condition *is_positive = range.low >= 0   ? always
	                                : range.high < 0 ? never
	                                                 : condition_of(step->algebra, step->a.form);
	for (int sign = 1; sign >= -1; sign -= 2) {
		struct step part = *step;
		part.when = (sign > 0 ? condition_and : condition_without)(step->algebra, step->when,
		                                                           is_positive);
		struct alternative magnitude;
		if (part.when == never)
			continue;
		if (!combine(step->algebra, step->a, sign, constant(0), 0, &magnitude)) {
			give_up(&part, NULL);
			continue;
		}
		magnitude.range.low = ph_max(magnitude.range.low, 0);
		add_division(&part, magnitude, wide_abs(divisor), sign * flip);
	}
}

static void divide(const struct step *step)
{
	struct interval a = step->a.range, b = step->b.range;
	if (is_constant(&step->b) && b.low) {
		divide_by_constant(step, b.low);
		return;
	}
	bool is_bounded = a.low >= 0 && b.low >= 0 && b.high > 0;
	wide most = step->node->op == OP_REMAINDER ? ph_min(a.high, b.high - 1) : a.high / ph_max(b.low, 1);
	give_up_on(step, &step->b, is_bounded ? &(struct interval){ 0, most } : NULL);
}

static void shift(const struct step *step)
{
	struct interval a = step->a.range, amount = step->b.range, range;
	bool is_left = step->node->op == OP_SHIFT_LEFT;
	if (amount.low < 0 || amount.high >= step->node->width) {
		give_up_on(step, &step->b, NULL);
		return;
	}
	struct interval factor = { (wide)1 << amount.low, (wide)1 << amount.high };
	if (is_constant(&step->b) && is_left)
		add_combination(step, step->a, factor.low, constant(0), 0);
	else if (is_constant(&step->b))
		add_division(step, step->a, factor.low, 1);
	else if (is_left)
		give_up_on(step, &step->b, multiply_ranges(a, factor, &range) ? &range : NULL);
	else
		give_up_on(step, &step->b, &(struct interval){ ph_min(a.low, 0), ph_max(a.high, 0) });
}

/** Each run of ones in the mask is the difference of two remainders. */
static bool mask_bits(const struct step *step, wide mask, struct alternative *ret)
{
	*ret = mask < 0 ? step->a : constant(0);
	unsigned edges = 0;
	for (unsigned bit = 1; bit < step->node->width; bit++) {
		int change = (int)(mask >> (bit - 1) & 1) - (int)(mask >> bit & 1);
		struct alternative low_bits;
		if (change && (++edges > MOST_MASK_EDGES ||
		               !divide_down(step, step->a, (wide)1 << bit, true, &low_bits) ||
		               !combine(step->algebra, *ret, 1, low_bits, change, ret)))
			return false;
	}
	return true;
}

/** The bounds of a bitwise result, if an operand's sign allows any. */
static bool bitwise_range(const struct step *step, struct interval *ret)
{
	struct interval a = step->a.range, b = step->b.range;
	wide sign_bit = (wide)1 << (step->node->width - 1), ones = 0;
	bool a_is_plain = a.low >= 0 && a.high < sign_bit, b_is_plain = b.low >= 0 && b.high < sign_bit;
	if (step->node->op == OP_AND) {
		*ret = (struct interval){ 0, ph_min(a_is_plain ? a.high : sign_bit,
			                            b_is_plain ? b.high : sign_bit) };
		return a_is_plain || b_is_plain;
	}
	while (a_is_plain && b_is_plain && ones < ph_max(a.high, b.high))
		ones = 2 * ones + 1;
	*ret = (struct interval){ 0, ones };
	return a_is_plain && b_is_plain;
}

/** Whether `low` fits below the lowest bit that `high` can have. */
static bool bits_are_apart(const struct alternative *high, const struct alternative *low)
{
	wide bits = high->form.constant;
	for (unsigned at = 0; high->form.sum && at < high->form.sum->count; at++)
		bits |= high->form.sum->terms[at].factor;
	return low->range.low >= 0 && low->range.high < (bits & -bits);
}

static void combine_bits(const struct step *step)
{
	enum op op = step->node->op;
	struct interval range;
	bool is_bounded = bitwise_range(step, &range);
	struct alternative common = constant(0), sum;
	bool is_linear = bits_are_apart(&step->a, &step->b) || bits_are_apart(&step->b, &step->a) ||
	                 (is_constant(&step->b) && mask_bits(step, step->b.form.constant, &common));
	// a | b is a + b - (a & b), and a ^ b is a + b - 2 (a & b).
	if (is_linear && op != OP_AND)
		is_linear = combine(step->algebra, step->a, 1, step->b, 1, &sum) &&
		            combine(step->algebra, sum, 1, common, op == OP_OR ? -1 : -2, &common);
	if (is_linear)
		builder_add(step->out, step->when, common.form, is_bounded ? range : common.range);
	else if (is_constant(&step->b))
		give_up(step, is_bounded ? &range : NULL);
	else
		give_up_on_either(step, is_bounded ? &range : NULL);
}

static struct condition *at_least(struct algebra *algebra, struct alternative one, wide bound)
{
	return one.range.low >= bound   ? always
	       : one.range.high < bound ? never
	                                : condition_of(algebra, form_plus(one.form, -bound));
}

static void compare(const struct step *step)
{
	struct algebra *algebra = step->algebra;
	struct alternative excess;
	if (!combine(algebra, step->b, 1, step->a, -1, &excess)) {
		give_up(step, NULL);
		return;
	}
	struct condition *holds = at_least(algebra, excess, 1);
	if (step->node->op == OP_EQUAL)
		holds = condition_without(algebra, at_least(algebra, excess, 0), holds);
	builder_add_constant(step->out, condition_and(algebra, step->when, holds), 1);
	builder_add_constant(step->out, condition_without(algebra, step->when, holds), 0);
}

static void apply_to_forms(struct step step)
{
	enum op op = step.node->op;
	bool commutes = op == OP_MULTIPLY || (op >= OP_AND && op <= OP_XOR);
	if (commutes && is_constant(&step.a)) {
		struct alternative first = step.a;
		step.a = step.b;
		step.b = first;
	}
	if (commutes && is_constant(&step.b))
		step.b = constant(wrap(step.b.form.constant, step.node->width, true));
	if (op == OP_ADD || op == OP_SUBTRACT)
		add_combination(&step, step.a, 1, step.b, op == OP_ADD ? 1 : -1);
	else if (op == OP_MULTIPLY)
		multiply(&step);
	else if (op == OP_DIVIDE || op == OP_REMAINDER)
		divide(&step);
	else if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT)
		shift(&step);
	else if (op <= OP_XOR)
		combine_bits(&step);
	else if (op <= OP_LESS)
		compare(&step);
	else
		give_up(&step, op >= OP_LEADING_ZEROS && op <= OP_COUNT_ONES
		                       ? &(struct interval){ 0, step.node->width }
		                       : NULL);
}

static void apply_to_alternatives(const struct step *step, unsigned width)
{
	algebra_spend(step->algebra, 1);
	if (!is_constant(&step->a) || !is_constant(&step->b) || !is_constant(&step->c)) {
		apply_to_forms(*step);
		return;
	}
	bool is_signed = step->node->is_signed;
	wide result, numbers[] = { wrap(step->a.form.constant, width, is_signed),
		                   wrap(step->b.form.constant, width, is_signed),
		                   wrap(step->c.form.constant, width, is_signed) };
	if (fold(step->node, numbers, width, &result))
		builder_add_constant(step->out, step->when, wrap(result, step->node->width, true));
	else
		builder_add_opaque(step->out, step->when, (struct taint){ .doubts = DOUBT_DEVICE }, NULL);
}

static bool needs_range(enum op op, unsigned operand)
{
	return op == OP_DIVIDE || op == OP_REMAINDER || op == OP_SHIFT_RIGHT || op == OP_EQUAL ||
	       op == OP_LESS || (op == OP_SHIFT_LEFT && operand);
}

struct value value_apply(struct value_context context, const struct node *node, const struct value *operands,
                         const unsigned *widths, unsigned count)
{
	struct algebra *algebra = context.algebra;
	struct alternative zero = constant(0);
	struct value in[3];
	for (unsigned at = 0; at < ARRAY_LENGTH(in); at++) {
		in[at] = at < count ? operands[at] : (struct value){ &zero, 1 };
		if (at < count && needs_range(node->op, at))
			in[at] = value_in_range((struct value_context){ algebra, widths[at], context.scope },
			                        in[at], node->is_signed || node->op == OP_EQUAL);
	}
	struct value_builder builder;
	builder_begin(&builder, context);
	value_each(a, in[0])
		value_each(b, in[1])
			value_each(c, in[2]) {
				struct condition *when = condition_and(
					algebra, condition_and(algebra, a->when, b->when), c->when);
				if (when != never)
					apply_to_alternatives(
						&(struct step){ &builder, algebra, node, when, *a, *b, *c },
						widths[0]);
			}
	return builder_finish(&builder);
}
