#include "source/facts/sets.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/id.h>
#include <isl/ilp.h>
#include <isl/options.h>
#include <isl/space.h>
#include <isl/val.h>

enum {
	MOST_QUESTIONS = 1500,    // for one loop
	MOST_OPERATIONS = 200000, // of isl's, for one question
	MOST_CARRY = 2,           // rows by which a flattened subscript may reach beyond its own
};

static isl_ctx *context(void)
{
	static isl_ctx *ctx;
	if (!ctx) {
		ctx = isl_ctx_alloc();
		isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
		isl_ctx_set_max_operations(ctx, MOST_OPERATIONS);
	}
	return ctx;
}

static unsigned long ration; // or 0

void sets_ration(unsigned long operations)
{
	isl_ctx_reset_operations(context());
	isl_ctx_set_max_operations(context(), ration = ph_max(operations, 1));
}

bool sets_are_spent(void)
{
	isl_set *set = set_everything();
	bool are = !set;
	isl_set_free(set);
	return are;
}

// isl does not tell its count, but it does refuse to work under a limit that is below it.
unsigned long sets_ration_left(void)
{
	unsigned long left = 0;
	for (unsigned long step = ration / 2; step; step /= 2) {
		isl_ctx_set_max_operations(context(), ration - left - step);
		left += sets_are_spent() ? 0 : step;
	}
	isl_ctx_set_max_operations(context(), ration);
	return left;
}

bool sets_afford(struct study *study)
{
	isl_ctx_reset_error(context());
	if (!ration)
		isl_ctx_reset_operations(context());
	return study->questions++ < MOST_QUESTIONS;
}

static bool is_moving(const struct study *study, symbol_id id)
{
	return symbol_at(study, id)->kind > SYMBOL_INVARIANT;
}

struct polynomial primed(const struct study *study, struct polynomial value)
{
	struct polynomial sum = { .is_unknown = value.is_unknown };
	each_term(term, value) {
		struct polynomial product = polynomial_number(term->coefficient);
		each_factor(id, term)
			product = polynomial_multiply(
				product,
				polynomial_symbol(is_moving(study, *id) ? *id | SYMBOL_PRIMED : *id));
		sum = polynomial_add(sum, product);
	}
	return sum;
}

bool is_affine(const struct study *study, struct polynomial value)
{
	each_term(term, value)
		each_factor(id, term)
			if (term->factors[1] && is_moving(study, *id))
				return false;
	return !value.is_unknown;
}

isl_set *set_everything(void)
{
	return isl_set_universe(isl_space_set_alloc(context(), 0, 0));
}

isl_set *set_nothing(void)
{
	return isl_set_empty(isl_space_set_alloc(context(), 0, 0));
}

union product {
	symbol_id factors[MOST_FACTORS];
	void *as_key;
};

static isl_id *id_of(const struct term *term)
{
	union product product;
	memcpy(product.factors, term->factors, sizeof(product.factors));
	return isl_id_alloc(context(), "", product.as_key);
}

static isl_aff *affine_of(struct polynomial value)
{
	isl_space *space = isl_space_set_alloc(context(), 0, 0);
	each_term(term, value)
		if (term->factors[0])
			space = isl_space_add_param_id(space, id_of(term));
	isl_aff *sum = isl_aff_zero_on_domain_space(space);
	int position = 0;
	each_term(term, value) {
		isl_val *coefficient = isl_val_int_from_si(context(), term->coefficient);
		sum = term->factors[0]
		              ? isl_aff_set_coefficient_val(sum, isl_dim_param, position++, coefficient)
		              : isl_aff_set_constant_val(sum, coefficient);
	}
	return sum;
}

static isl_set *at_least(struct polynomial a, struct polynomial b)
{
	struct polynomial lack = polynomial_subtract(polynomial_subtract(b, a), polynomial_number(1));
	return lack.is_unknown ? set_everything()
	                       : isl_set_from_basic_set(isl_aff_neg_basic_set(affine_of(lack)));
}

static isl_set *between(struct polynomial value, int64_t low, int64_t high)
{
	return isl_set_intersect(at_least(value, polynomial_number(low)),
	                         at_least(polynomial_number(high), value));
}

static isl_set *quotient_set(const struct study *study, symbol_id id)
{
	const struct symbol *quotient = symbol_at(study, id);
	struct polynomial dividend =
		id & SYMBOL_PRIMED ? primed(study, quotient->dividend) : quotient->dividend;
	struct polynomial zero = { 0 };
	struct polynomial remainder = polynomial_subtract(
		dividend, polynomial_multiply(polynomial_symbol(id), polynomial_number(quotient->divisor)));
	isl_set *set = between(remainder, 0, quotient->divisor - 1);
	if (quotient->truncates)
		set = isl_set_union(isl_set_intersect(set, at_least(dividend, zero)),
		                    isl_set_intersect(between(remainder, 1 - quotient->divisor, 0),
		                                      at_least(polynomial_number(-1), dividend)));
	return isl_set_intersect(set, set_defining(study, dividend));
}

isl_set *set_defining(const struct study *study, struct polynomial value)
{
	isl_set *set = set_everything();
	each_term(term, value)
		each_factor(id, term)
			if (symbol_at(study, *id)->divisor)
				set = isl_set_intersect(set, quotient_set(study, *id));
	return set;
}

isl_set *set_at_least_zero(const struct study *study, struct polynomial value)
{
	return isl_set_intersect(at_least(value, (struct polynomial){ 0 }), set_defining(study, value));
}

/** A flattened subscript, as row * stride + column. */
struct flattening {
	struct polynomial row, stride, column;
};

static bool unflatten(const struct study *study, struct polynomial value, struct flattening *ret)
{
	each_term(term, value)
		each_factor(id, term) {
			ret->stride = polynomial_coefficient(value, *id);
			if (!term->factors[1] || !is_moving(study, *id) || !is_invariant(study, ret->stride))
				continue;
			if (polynomial_leading_term(&ret->stride)->coefficient < 0)
				ret->stride = polynomial_negate(ret->stride);
			ret->row = polynomial_quotient(value, polynomial_leading_term(&ret->stride));
			ret->column = polynomial_subtract(value, polynomial_multiply(ret->row, ret->stride));
			if (is_affine(study, ret->column))
				return true;
		}
	return false;
}

static isl_set *set_of_far_columns(const struct study *study, const struct flattening *parts)
{
	struct polynomial reach = polynomial_multiply(parts->stride, polynomial_number(MOST_CARRY + 1));
	isl_set *far = isl_set_union(at_least(parts->column, reach),
	                             at_least(polynomial_negate(reach), parts->column));
	far = isl_set_union(far, at_least((struct polynomial){ 0 }, parts->stride));
	return isl_set_intersect(far, set_defining(study, parts->column));
}

// While the column is within a few strides of 0, the row can have only a few values.
static isl_set *set_zero_by_rows(const struct study *study, const struct flattening *parts,
                                 enum precision precision)
{
	isl_set *near = set_nothing();
	int most = precision >= PRECISION_ROWS ? 0 : MOST_CARRY;
	for (int row = -most; row <= most; row++) {
		struct polynomial number = polynomial_number(row);
		struct polynomial rest =
			polynomial_add(parts->column, polynomial_multiply(number, parts->stride));
		near = isl_set_union(
			near,
			isl_set_intersect(set_zero(study, polynomial_subtract(parts->row, number), precision),
		                          set_zero(study, rest, precision)));
	}
	near = isl_set_intersect(
		near, set_at_least_zero(study, polynomial_subtract(parts->stride, polynomial_number(1))));
	return precision == PRECISION_COVER ? isl_set_union(near, set_of_far_columns(study, parts)) : near;
}

static bool has_invariant_term(const struct study *study, struct polynomial value)
{
	each_term(term, value)
		if (term->factors[0] && !is_moving(study, term->factors[0]))
			return true;
	return false;
}

isl_set *set_zero(const struct study *study, struct polynomial value, enum precision precision)
{
	struct flattening parts;
	if (!is_affine(study, value)) {
		if (!value.is_unknown && unflatten(study, value, &parts))
			return set_zero_by_rows(study, &parts, precision);
		return precision == PRECISION_COVER ? set_everything() : set_nothing();
	}
	if (precision == PRECISION_PLAIN && has_invariant_term(study, value))
		return set_nothing();
	return isl_set_intersect(isl_set_from_basic_set(isl_aff_zero_basic_set(affine_of(value))),
	                         set_defining(study, value));
}

isl_set *set_without_moving(const struct study *study, isl_set *set, bool only_primed)
{
	for (int position = isl_set_dim(set, isl_dim_param); set && position-- > 0;) {
		isl_id *id = isl_set_get_dim_id(set, isl_dim_param, position);
		union product product = { .as_key = isl_id_get_user(id) };
		bool goes = false;
		isl_id_free(id);
		each_factor(factor, &product)
			goes |= only_primed ? *factor & SYMBOL_PRIMED : is_moving(study, *factor);
		if (goes)
			set = isl_set_project_out(set, isl_dim_param, position, 1);
	}
	return set;
}

isl_set *set_without(isl_set *set, const symbol_id *symbols, size_t count)
{
	for (size_t at = 0; at < count; at++) {
		isl_id *id = id_of(&(struct term){ .factors = { symbols[at] } });
		int position = isl_set_find_dim_by_id(set, isl_dim_param, id);
		isl_id_free(id);
		if (position >= 0)
			set = isl_set_remove_dims(set, isl_dim_param, position, 1);
	}
	return set;
}

static struct polynomial polynomial_of_number(isl_val *number)
{
	struct polynomial value = number ? polynomial_number(isl_val_get_num_si(number)) : POLYNOMIAL_UNKNOWN;
	isl_val_free(number);
	return value;
}

static isl_stat add_side(isl_constraint *constraint, void *sides)
{
	struct polynomial side = polynomial_of_number(isl_constraint_get_constant_val(constraint));
	isl_space *space = isl_constraint_get_space(constraint);
	for (int position = 0; position < isl_space_dim(space, isl_dim_param); position++) {
		isl_id *id = isl_space_get_dim_id(space, isl_dim_param, position);
		union product product = { .as_key = isl_id_get_user(id) };
		struct polynomial term = polynomial_of_number(
			isl_constraint_get_coefficient_val(constraint, isl_dim_param, position));
		each_factor(factor, &product)
			term = polynomial_multiply(term, polynomial_symbol(*factor));
		side = polynomial_add(side, term);
		isl_id_free(id);
	}
	vec_push((polynomial_list *)sides, side);
	if (isl_constraint_is_equality(constraint) == isl_bool_true)
		vec_push((polynomial_list *)sides, polynomial_negate(side));
	isl_space_free(space);
	isl_constraint_free(constraint);
	return isl_stat_ok;
}

void set_add_sides(isl_set *set, polynomial_list *sides)
{
	isl_basic_set *hull = isl_set_simple_hull(isl_set_remove_divs(set));
	isl_basic_set_foreach_constraint(hull, add_side, sides);
	isl_basic_set_free(hull);
}

const struct variable *set_variable(const struct study *study, isl_set *set, unsigned position)
{
	isl_id *id = isl_set_get_dim_id(set, isl_dim_param, position);
	union product product = { .as_key = isl_id_get_user(id) };
	isl_id_free(id);
	return product.factors[0] && !product.factors[1] ? symbol_at(study, product.factors[0])->variable
	                                                 : NULL;
}

bool set_is_empty(isl_set *set)
{
	return isl_set_is_empty(set) == isl_bool_true;
}

bool set_is_inhabited(isl_set *set)
{
	return isl_set_is_empty(set) == isl_bool_false;
}

uint64_t set_least_gap(isl_set *set, symbol_id symbol, bool is_negated)
{
	struct polynomial gap =
		polynomial_subtract(polynomial_symbol(symbol | SYMBOL_PRIMED), polynomial_symbol(symbol));
	isl_aff *objective = isl_aff_align_params(affine_of(is_negated ? polynomial_negate(gap) : gap),
	                                          isl_set_get_space(set));
	isl_val *least = isl_set_min_val(set, objective);
	uint64_t value = isl_val_is_int(least) == isl_bool_true ? isl_val_get_num_si(least) : 0;
	isl_val_free(least);
	isl_aff_free(objective);
	return value;
}
