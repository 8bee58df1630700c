// source/facts/sets.h: conditions on polynomials as isl's sets. Each product of symbols is a parameter.
// Two touches are compared in two iterations, so the second one's moving symbols are primed.
// As in isl, a function takes over the sets that it is given, and NULL stands for a failure.
#pragma once

#include <isl/set.h>

#include "source/facts/study.h"

/** How far a set may stray from the truth, where that is not affine. */
enum precision {
	PRECISION_COVER, // it holds all solutions
	PRECISION_SURE,  // it holds only solutions
	PRECISION_ROWS,  // only those in which a flattened subscript stays within its row
	PRECISION_PLAIN, // only those that need no particular value of an invariant
};

/** Starts a question. False once the study has asked too many. */
bool sets_afford(struct study *study);
/** From now on, all this process's questions share so many of isl's operations. Then each one fails. */
void sets_ration(unsigned long operations);
bool sets_are_spent(void);
unsigned long sets_ration_left(void);
struct polynomial primed(const struct study *study, struct polynomial value);
/** Whether each moving symbol stands alone in its term. */
bool is_affine(const struct study *study, struct polynomial value);

isl_set *set_everything(void);
isl_set *set_nothing(void);
/** Everything, if the value is unknown. */
isl_set *set_at_least_zero(const struct study *study, struct polynomial value);
isl_set *set_zero(const struct study *study, struct polynomial value, enum precision precision);
/** Ties the quotients in it to their dividends. */
isl_set *set_defining(const struct study *study, struct polynomial value);
/** Where there are values of the moving symbols, or only the primed ones, that it holds. */
isl_set *set_without_moving(const struct study *study, isl_set *set, bool only_primed);
/** False for a failure. Neither takes its sets. */
bool set_is_empty(isl_set *set);
bool set_is_inhabited(isl_set *set);
/** The least of `primed(symbol) - symbol`, or of its negation; 0 if there is none. Does not take the set. */
uint64_t set_least_gap(isl_set *set, symbol_id symbol, bool is_negated);

/** Where some values of these symbols, if they need not be whole, make it hold. */
isl_set *set_without(isl_set *set, const symbol_id *symbols, size_t count);
/** Adds values that are nowhere negative in the set: the sides of a convex hull. */
void set_add_sides(isl_set *set, polynomial_list *sides);

/** The variable whose value on entry is that parameter of the set, or NULL. */
const struct variable *set_variable(const struct study *study, isl_set *set, unsigned position);

// overlap.c
/** The invariants with which two touches may meet in different iterations. NULL unless the text says just
 * when. */
isl_set *sizes_that_meet(struct study *study, const struct touch *write, const struct touch *other);

// contexts.c
/** The iterations in which a context is reached; more than those unless it is exact. */
isl_set *context_set(struct study *study, struct context *context, bool is_primed);
