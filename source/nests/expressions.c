// Affine values as expressions of C or Fortran.
#include "source/nests/writer.h"

const char *level_variable(const struct level *level)
{
	return level->variable ?: level->loop->counted->name;
}

const char *level_type(const struct loop_nest *nest, const struct level *level)
{
	const struct variable *counter = level->loop->counted->header.counter;
	const char *spelling = counter->type_spelling ?: "auto";
	bool is_wide = counter->type.size > sizeof(int);
	if (nest->is_fortran)
		return is_wide ? "integer(8)" : "integer";
	if (!counter->type.is_signed && !level_is_unsigned(level))
		return "long";
	if (!strstr(spelling, "auto") && !strpbrk(spelling, ":(") && counter->declaration)
		return spelling;
	return counter->type.is_signed ? is_wide ? "long" : "int" : is_wide ? "unsigned long" : "unsigned";
}

struct operand {
	const char *text;
	bool may_be_signed, may_be_unsigned;
	unsigned rank; // the inner variables come last, and atoms after them
};

static struct operand operand_of(const struct scope *scope, symbol_id symbol)
{
	for (unsigned at = scope->route.count; at--;) {
		const struct level *level = &scope->route.loops[at]->level;
		if (level->symbol == symbol)
			return (struct operand){ level_variable(level), !level_is_unsigned(level),
				                 level_is_unsigned(level), at };
	}
	const struct atom *atom = atom_of(scope->nest, symbol);
	return (struct operand){ atom->text, !atom->is_natural, atom->is_unsigned, MOST_LEVELS };
}

bool sums_need_casts(const struct scope *scope, polynomial_list sums)
{
	bool has_unsigned = false, has_other = false;
	vec_each(sum, &sums)
		each_term(term, *sum) {
			struct operand operand = term->factors[0] ? operand_of(scope, term->factors[0])
			                                          : (struct operand){ 0 };
			has_unsigned |= operand.may_be_unsigned;
			has_other |= operand.may_be_signed || term->coefficient < 0;
		}
	return has_unsigned && has_other && !scope->nest->is_fortran;
}

static const char *with_term(const char *sum, int64_t coefficient, const char *operand)
{
	const char *sign = coefficient < 0 ? *sum ? " - " : "-" : *sum ? " + " : "";
	long long size = llabs(coefficient);
	return !operand    ? keep_format("%s%s%lld", sum, sign, size)
	       : size == 1 ? keep_format("%s%s%s", sum, sign, operand)
	                   : keep_format("%s%s%lld * %s", sum, sign, size, operand);
}

static const char *with_terms(const struct scope *scope, const char *text, const struct polynomial *sum,
                              int sign)
{
	for (unsigned rank = 0; rank <= MOST_LEVELS; rank++)
		each_term(term, *sum) {
			if (!term->factors[0] || sign * term->coefficient < 0)
				continue;
			struct operand operand = operand_of(scope, term->factors[0]);
			if (operand.rank == rank)
				text = with_term(text, term->coefficient,
				                 scope->has_casts && operand.may_be_unsigned
				                         ? keep_format("(long)%s", operand.text)
				                         : operand.text);
		}
	return text;
}

const char *sum_text(const struct scope *scope, struct polynomial sum)
{
	const char *text = with_terms(scope, "", &sum, 1);
	int64_t number = coefficient_of(&sum, 0);
	if (!*text && number > 0)
		return with_terms(scope, with_term(text, number, NULL), &sum, -1);
	text = with_terms(scope, text, &sum, -1);
	return number || !*text ? with_term(text, number, NULL) : text;
}

// Both languages round a quotient towards 0.
const char *quotient_text(const struct scope *scope, struct polynomial dividend, int64_t divisor, bool is_up)
{
	int64_t number;
	dividend = plus(dividend, is_up ? divisor - 1 : 0);
	if (polynomial_is_number(dividend, &number))
		return keep_format(number < 0 ? "(%lld)" : "%lld",
		                   (long long)((number - (number < 0) * (divisor - 1)) / divisor));
	const char *text = sum_text(scope, dividend);
	long long by = divisor;
	if (divisor == 1)
		return text;
	if (sides_imply(scope->nest, scope->sides, dividend))
		return keep_format(dividend.count > 1 ? "((%s) / %lld)" : "(%s / %lld)", text, by);
	return scope->nest->is_fortran
	               ? keep_format("((%s - modulo(%s, %lld)) / %lld)", text, text, by, by)
	               : keep_format("((%s - (%s < 0 ? %lld : 0)) / %lld)", text, text, by - 1, by);
}

const char *extreme_among(const struct loop_nest *nest, const string_list *values, bool is_greater)
{
	const char *text = values->items[0];
	for (size_t at = 1; at < values->count; at++)
		text = nest->is_fortran ? keep_format("%s, %s", text, values->items[at])
		                        : keep_format("(%s %c %s ? %s : %s)", text, is_greater ? '>' : '<',
		                                      values->items[at], text, values->items[at]);
	return nest->is_fortran && values->count > 1 ? keep_format("%s(%s)", is_greater ? "max" : "min", text)
	                                             : text;
}

const char *extreme_text(struct loop_nest *nest, struct polynomial a, struct polynomial b, bool is_greater)
{
	const struct polynomial sums[] = { a, b };
	const char *texts[ARRAY_LENGTH(sums)];
	for (size_t at = 0; at < ARRAY_LENGTH(sums); at++) {
		bool is_fixed = !sums[at].is_unknown;
		each_term(term, sums[at]) {
			const struct atom *atom = atom_of(nest, term->factors[0]);
			is_fixed &= !term->factors[0] || (atom && !atom->is_unsigned);
		}
		if (!is_fixed)
			return NULL;
		texts[at] = sum_text(&(struct scope){ .nest = nest }, sums[at]);
	}
	return extreme_among(nest, &(string_list){ texts, ARRAY_LENGTH(texts), 0 }, is_greater);
}

/** With no subtraction on either side. */
static const char *comparison_text(struct scope scope, struct polynomial side)
{
	struct polynomial sums[2] = { 0 }; // the lesser first
	bool is_strict = coefficient_of(&side, 0) == -1;
	side = plus(side, is_strict);
	each_term(term, side) {
		struct polynomial *sum = &sums[term->coefficient > 0];
		*sum = polynomial_add(*sum, scaled(term->factors[0] ? polynomial_symbol(term->factors[0])
		                                                    : polynomial_number(1),
		                                   llabs(term->coefficient)));
	}
	int64_t number;
	bool is_turned = polynomial_is_number(sums[0], &number);
	scope.has_casts = sums_need_casts(&scope, (polynomial_list){ sums, ARRAY_LENGTH(sums), 0 });
	return keep_format("%s %c%s %s", sum_text(&scope, sums[is_turned]), is_turned ? '>' : '<',
	                   is_strict ? "" : "=", sum_text(&scope, sums[!is_turned]));
}

const char *condition_text(struct scope scope, polynomial_list sides)
{
	const char *text = "";
	vec_each(side, &sides)
		text = keep_format("%s%s%s", text,
		                   !*text                   ? ""
		                   : scope.nest->is_fortran ? " .and. "
		                                            : " && ",
		                   comparison_text(scope, *side));
	return text;
}
