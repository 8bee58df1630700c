#include "source/facts/polynomial.h"

#include <string.h>

#include "core/u64_map.h"

#define MOST_COEFFICIENT (INT64_C(1) << 48)

static void add_term(struct polynomial *sum, struct term term)
{
	unsigned at = 0;
	int order = 1;
	while (at < sum->count &&
	       (order = memcmp(term.factors, sum->terms[at].factors, sizeof(term.factors))) > 0)
		at++;
	sum->is_unknown |= term.coefficient > MOST_COEFFICIENT || term.coefficient < -MOST_COEFFICIENT;
	if (sum->is_unknown || !term.coefficient)
		return;
	if (!order) {
		term.coefficient += sum->terms[at].coefficient;
		memmove(sum->terms + at, sum->terms + at + 1, (--sum->count - at) * sizeof(term));
		add_term(sum, term);
	} else if (!(sum->is_unknown = sum->count == MOST_TERMS)) {
		memmove(sum->terms + at + 1, sum->terms + at, (sum->count++ - at) * sizeof(term));
		sum->terms[at] = term;
	}
}

struct polynomial polynomial_number(int64_t value)
{
	struct polynomial number = { 0 };
	add_term(&number, (struct term){ .coefficient = value });
	return number;
}

struct polynomial polynomial_symbol(symbol_id symbol)
{
	return (struct polynomial){ .count = 1, .terms = { { .coefficient = 1, .factors = { symbol } } } };
}

struct polynomial polynomial_add(struct polynomial a, struct polynomial b)
{
	a.is_unknown |= b.is_unknown;
	for (unsigned at = 0; at < b.count; at++)
		add_term(&a, b.terms[at]);
	return a;
}

struct polynomial polynomial_negate(struct polynomial a)
{
	for (unsigned at = 0; at < a.count; at++)
		a.terms[at].coefficient = -a.terms[at].coefficient;
	return a;
}

struct polynomial polynomial_subtract(struct polynomial a, struct polynomial b)
{
	return polynomial_add(a, polynomial_negate(b));
}

static bool multiply_terms(const struct term *a, const struct term *b, struct term *ret)
{
	unsigned in_a = 0, in_b = 0;
	for (unsigned at = 0; at < MOST_FACTORS; at++)
		ret->factors[at] =
			a->factors[in_a] >= b->factors[in_b] ? a->factors[in_a++] : b->factors[in_b++];
	return (in_a == MOST_FACTORS || !a->factors[in_a]) && (in_b == MOST_FACTORS || !b->factors[in_b]) &&
	       !__builtin_mul_overflow(a->coefficient, b->coefficient, &ret->coefficient);
}

struct polynomial polynomial_multiply(struct polynomial a, struct polynomial b)
{
	struct polynomial product = { .is_unknown = a.is_unknown || b.is_unknown };
	for (unsigned in_a = 0; in_a < a.count; in_a++)
		for (unsigned in_b = 0; in_b < b.count; in_b++) {
			struct term term;
			if (!multiply_terms(&a.terms[in_a], &b.terms[in_b], &term))
				return POLYNOMIAL_UNKNOWN;
			add_term(&product, term);
		}
	return product;
}

bool polynomial_is_number(struct polynomial a, int64_t *ret)
{
	*ret = a.count ? a.terms[0].coefficient : 0;
	return !a.is_unknown && (!a.count || (a.count == 1 && !a.terms[0].factors[0]));
}

bool polynomial_is_zero(struct polynomial a)
{
	return !a.is_unknown && !a.count;
}

static bool take_factor(struct term *term, symbol_id symbol)
{
	unsigned at = 0;
	while (at < MOST_FACTORS && term->factors[at] != symbol)
		at++;
	if (at == MOST_FACTORS)
		return false;
	for (; at < MOST_FACTORS; at++)
		term->factors[at] = at + 1 < MOST_FACTORS ? term->factors[at + 1] : 0;
	return true;
}

struct polynomial polynomial_coefficient(struct polynomial a, symbol_id symbol)
{
	struct polynomial coefficient = { .is_unknown = a.is_unknown };
	for (unsigned at = 0; at < a.count; at++) {
		if (!take_factor(&a.terms[at], symbol))
			continue;
		add_term(&coefficient, a.terms[at]);
		coefficient.is_unknown |= take_factor(&a.terms[at], symbol);
	}
	return coefficient;
}

bool polynomials_are_equal(const struct polynomial *a, const struct polynomial *b)
{
	return !a->is_unknown && !b->is_unknown && a->count == b->count &&
	       memcmp(a->terms, b->terms, a->count * sizeof(*a->terms)) == 0;
}

bool polynomials_differ_by_number(const struct polynomial *a, const struct polynomial *b)
{
	unsigned in_a = a->count && !a->terms->factors[0], in_b = b->count && !b->terms->factors[0];
	return (in_a ? a->terms->coefficient : 0) != (in_b ? b->terms->coefficient : 0) && !a->is_unknown &&
	       !b->is_unknown && a->count - in_a == b->count - in_b &&
	       memcmp(a->terms + in_a, b->terms + in_b, (a->count - in_a) * sizeof(*a->terms)) == 0;
}

uint64_t polynomial_hash(const struct polynomial *a, uint64_t seed)
{
	uint64_t hash = u64_mix(seed + 1 + a->is_unknown);
	each_term(term, *a) {
		hash = u64_mix(hash + (uint64_t)term->coefficient);
		each_factor(id, term)
			hash = u64_mix(hash ^ *id);
	}
	return hash;
}

static unsigned degree(const struct term *term)
{
	unsigned count = 0;
	each_factor(id, term)
		count++;
	return count;
}

const struct term *polynomial_leading_term(const struct polynomial *a)
{
	const struct term *leading = a->terms;
	each_term(term, *a)
		leading = degree(term) > degree(leading) ? term : leading;
	return leading;
}

static bool divide(struct term *term, const struct term *divisor)
{
	each_factor(id, divisor)
		if (!take_factor(term, *id))
			return false;
	bool is_whole = term->coefficient % divisor->coefficient == 0;
	term->coefficient /= divisor->coefficient;
	return is_whole;
}

struct polynomial polynomial_quotient(struct polynomial a, const struct term *divisor)
{
	struct polynomial quotient = { .is_unknown = a.is_unknown };
	for (unsigned at = 0; at < a.count; at++)
		if (divide(&a.terms[at], divisor))
			add_term(&quotient, a.terms[at]);
	return quotient;
}
