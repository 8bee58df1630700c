// source/facts/polynomial.h: sums of products of numbered symbols, with whole coefficients.
// All zeros is 0. What is too large to hold is unknown, and so is all that is made from it.
#pragma once

#include "core/memory.h"

enum { MOST_TERMS = 16, MOST_FACTORS = 4 };

typedef uint16_t symbol_id; // from 1

struct term {
	int64_t coefficient;
	symbol_id factors[MOST_FACTORS]; // falling, so zeros come last
};

struct polynomial {
	bool is_unknown;
	unsigned count;
	struct term terms[MOST_TERMS]; // sorted by their factors
};

// NOLINTBEGIN(bugprone-macro-parentheses): declarators
#define each_term(each, polynomial)                                                                          \
	for (const struct term *each = (polynomial).terms; each < (polynomial).terms + (polynomial).count;   \
	     each++)
#define each_factor(each, product)                                                                           \
	for (const symbol_id *each = (product)->factors; each < (product)->factors + MOST_FACTORS && *each;  \
	     each++)
// NOLINTEND(bugprone-macro-parentheses)

#define POLYNOMIAL_UNKNOWN ((struct polynomial){ .is_unknown = true })

struct polynomial polynomial_number(int64_t value);
struct polynomial polynomial_symbol(symbol_id symbol);
struct polynomial polynomial_add(struct polynomial a, struct polynomial b);
struct polynomial polynomial_subtract(struct polynomial a, struct polynomial b);
struct polynomial polynomial_multiply(struct polynomial a, struct polynomial b);
struct polynomial polynomial_negate(struct polynomial a);
bool polynomial_is_number(struct polynomial a, int64_t *ret);
bool polynomial_is_zero(struct polynomial a);
/** What multiplies `symbol`; unknown if it has a higher power. */
struct polynomial polynomial_coefficient(struct polynomial a, symbol_id symbol);
bool polynomials_are_equal(const struct polynomial *a, const struct polynomial *b);
/** By one that is not 0. */
bool polynomials_differ_by_number(const struct polynomial *a, const struct polynomial *b);
uint64_t polynomial_hash(const struct polynomial *a, uint64_t seed);
/** One with the most factors. `a` must not be 0. */
const struct term *polynomial_leading_term(const struct polynomial *a);
/** Of the terms that `divisor` divides. */
struct polynomial polynomial_quotient(struct polynomial a, const struct term *divisor);
