// opencl-shim/analyser/algebra.h: linear forms over integer variables, and conditions on them.
// A variable is an id, a loop's counter, a quotient of others, or opaque: something of which only bounds are
// known. Everything is accurate for the true values of the opaque ones, so what holds for some of their
// values is possible, and what holds for all is certain. Equal sums, and conditions of equal structure, are
// one object. All of them live until algebra_reset.
#pragma once

#include <setjmp.h>

#include "core/u64_map.h"
#include "events/launch.h"

/** The group ids are variables 0 to 2, and the local ids 3 to 5. */
enum { ID_COUNT = 2 * DIMENSIONS, ALL_IDS = (1 << ID_COUNT) - 1, MOST_TERMS = 12 };

/** Where something comes from. The masks have a bit for each id, and above those one for each loop. */
struct taint {
	uint64_t varies;        // the loops in whose iterations it may differ
	uint64_t to_concretise; // making these constant would make it so
	uint64_t missing;       // parameters with no value, modulo 64
	unsigned doubts;        // not 0 if it has an opaque variable
};

struct form {
	const struct sum *sum; // NULL for a constant
	wide constant;
};

struct variable {
	struct interval bounds; // they never change
	struct taint taint;
	struct form dividend; // of a quotient, which is rounded down
	wide divisor;         // or 0
};

struct term {
	uint32_t variable;
	wide factor;
};

struct sum {
	struct interval span;
	struct taint taint;
	unsigned count;
	const struct sum *next; // with the same hash
	struct term terms[];    // by variable
};

/** Says that its form is at least 0. */
struct atom {
	struct form form;
	uint32_t id;
	const struct atom *next;
};

/** A node of a binary decision diagram. The oldest atom is at the top, so a choice precedes what it chooses.
 */
struct condition {
	const struct atom *atom; // NULL for `always` and `never`
	struct condition *no, *yes;
	uint32_t id, visit;
	struct condition *rewritten; // in that visit
	struct taint taint;
};

extern struct condition *const always, *const never;

struct algebra {
	VEC(struct variable) variables;
	struct u64_map sums, atoms, quotients, conditions, results;
	VEC(char *) chunks;
	size_t chunks_used, bytes_used;
	uint32_t atom_count, condition_count, visit;
	int64_t steps, most_steps;
	jmp_buf out_of_steps;
};

static inline void algebra_spend(struct algebra *algebra, int64_t steps)
{
	if ((algebra->steps += steps) > algebra->most_steps)
		longjmp(algebra->out_of_steps, 1);
}

static inline struct taint taint_join(struct taint a, struct taint b)
{
	return (struct taint){ a.varies | b.varies, a.to_concretise | b.to_concretise, a.missing | b.missing,
		               a.doubts | b.doubts };
}

/** Whether no constant would help. */
static inline bool taint_is_lasting(struct taint taint)
{
	return taint.doubts & ~DOUBT_BUDGET;
}

static inline struct form form_constant(wide constant)
{
	return (struct form){ NULL, constant };
}

static inline struct form form_plus(struct form form, wide constant)
{
	return (struct form){ form.sum, form.constant + constant };
}

static inline bool form_equal(struct form a, struct form b)
{
	return a.sum == b.sum && a.constant == b.constant;
}

static inline struct taint form_taint(struct form form)
{
	return form.sum ? form.sum->taint : (struct taint){ 0 };
}

static inline struct interval form_span(struct form form)
{
	struct interval span = form.sum ? form.sum->span : (struct interval){ 0, 0 };
	return (struct interval){ span.low + form.constant, span.high + form.constant };
}

void algebra_reset(struct algebra *algebra);
void algebra_free(struct algebra *algebra);
/** Not cleared. At most 4 KiB. */
void *algebra_allocate(struct algebra *algebra, size_t size);

/** With equal bounds it is a constant, though it still takes a number. */
struct form form_variable(struct algebra *algebra, struct variable variable);
/** `a * x + b * y`. False if that has too many terms, or too large ones. */
bool form_combine(struct algebra *algebra, struct form x, wide a, struct form y, wide b, struct form *ret);
wide form_factor(struct form form, uint32_t variable);
/** Rounds down. `divisor` is positive. */
bool form_divide(struct algebra *algebra, struct form form, wide divisor, struct form *ret);
/** The sum of these terms. */
bool form_of_terms(struct algebra *algebra, const struct term *terms, unsigned count, struct form *ret);

/** That `form` is at least 0. */
struct condition *condition_of(struct algebra *algebra, struct form form);
/** A new one, of which nothing is known. */
struct condition *condition_opaque(struct algebra *algebra, struct taint taint);
struct condition *condition_not(struct algebra *algebra, struct condition *condition);
struct condition *condition_and(struct algebra *algebra, struct condition *a, struct condition *b);
struct condition *condition_or(struct algebra *algebra, struct condition *a, struct condition *b);
struct condition *condition_without(struct algebra *algebra, struct condition *a, struct condition *b);

enum quantifier { FOR_SOME, FOR_ALL };

struct rewriting {
	/** What stands for the atom, or NULL to quantify it away. */
	struct condition *(*replace)(struct algebra *algebra, const struct atom *atom, const void *context);
	const void *context;
	enum quantifier quantifier;
};
struct condition *condition_rewrite(struct algebra *algebra, struct condition *condition,
                                    const struct rewriting *rewriting);
/** Those of its atoms that have the variable. Returns their number, which may exceed `most`. */
size_t condition_atoms(struct algebra *algebra, struct condition *condition, uint32_t variable,
                       const struct atom **ret, size_t most);
