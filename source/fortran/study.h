// source/fortran/study.h: what one iteration of a loop, or one call of a procedure, may touch.
// touches.c lists it, calls.c adds what callees do, subscripts.c compares elements, and roles.c concludes.
#pragma once

#include "events/loop_source.h"
#include "source/facts/polynomial.h"
#include "source/fortran/syntax.h"

enum { MOST_PARTS = 12 };

/** One subscript or component on the way from a variable to what is touched. */
struct part {
	const struct entity *owner;         // the array, or the component
	const struct expression *subscript; // NULL for all of the dimension
	int dimension;                      // from 0, or -1 for a component
};

/** The values that a part takes. */
struct extent {
	struct polynomial low, high;
	bool is_dense; // it takes every one of them
	bool is_all;
};

struct touch {
	struct entity *variable;
	const struct statement *site;
	const struct expression *designator; // NULL in a callee
	bool is_write;
	bool is_sure;        // a write that sets all that it names whenever its statement runs
	bool is_by_argument; // something that the statement calls does it
	bool is_guessed;     // and that cannot be followed
	bool is_output;      // by an array argument with INTENT(OUT)
	bool is_in_callee;   // which names the variable itself
	bool is_blurred;     // it may be any part of the variable
	bool is_indirect;    // through a pointer
	enum reduction fold;
	unsigned count;
	struct part parts[MOST_PARTS];
	struct extent *extents; // within one iteration; made on demand
};

typedef VEC(struct touch *) touch_list;

/** Of a polynomial: a loop's counter, or something that the loop leaves alone. */
struct unknown {
	const struct statement *loop;
	const void *owner;
	const char *key;
};

struct study {
	struct scope *procedure;
	const struct statement *loop;  // NULL for the whole procedure
	const struct statement *site;  // being read
	const struct expression *call; // whose arguments are being read
	struct arena arena;
	touch_list touches;
	VEC(struct unknown) unknowns;
	const struct statement *unread; // the first that was not understood
	bool hides_writes;
	bool calls_unseen; // code that could use any global, or any variable of an internal procedure's host
	bool is_in_implied_do;
	unsigned depth;
	long budget; // of comparisons
};

/** What a call does besides. */
struct summary {
	bool is_understood; // false while it is being made, so also for recursion
	bool hides_writes, calls_unseen;
	struct effect *effects;
};

struct effect {
	struct entity *variable; // a dummy argument, or something that outlives the call
	bool reads, writes;
	bool sets; // all of it, in every call
	struct effect *next;
};

// touches.c
void study_collect(struct study *study);
void study_free(struct study *study);
/** NULL if it names no variable. Its subscripts are read. */
struct touch *touch_designator(struct study *study, const struct expression *designator);
struct touch *touch_copy(struct study *study, const struct touch *touch);
struct touch *touch_variable(struct study *study, struct entity *variable);
void touch_values(struct study *study, const struct expression *expression);
/** Something that cannot be followed may read or write it. */
void touch_loosely(struct study *study, const struct expression *argument, bool may_reach_beyond);
bool is_function_call(struct scope *scope, const struct expression *expression);
/** Whether it is sure not to be an array. */
bool is_single_value(struct scope *scope, const struct expression *expression);
enum value_class class_of_value(struct scope *scope, const struct expression *expression);

// calls.c
void touch_call(struct study *study, const struct expression *call, bool is_subroutine);
bool is_intrinsic_call(struct scope *scope, const struct expression *call);
/** Whether a procedure is sure to leave that dummy argument alone. */
bool dummy_is_constant(const struct entity *dummy);

// folds.c
/** The operator with which an assignment folds a value into its target. `*operand_ret` is the target's other
 * mention. */
enum reduction fold_of(const struct statement *assignment, const struct expression **operand_ret);

// subscripts.c
struct overlap {
	enum { OVERLAP_NONE, OVERLAP_SHIFTED, OVERLAP_UNKNOWN } kind; // between different iterations
	int64_t distance;                                             // by which the second comes later
};

struct overlap touches_overlap(struct study *study, struct touch *write, struct touch *other);
/** Over all the iterations of the loops that lie between it and `loop`. */
struct extent touch_extent(struct study *study, const struct touch *touch, unsigned part,
                           const struct statement *loop);
bool extent_moves_with(struct study *study, struct extent extent, const struct statement *loop);
bool touch_is_dense(struct study *study, struct touch *touch);
/** Whether it reaches the same elements in each iteration. */
bool touch_repeats(struct study *study, struct touch *touch);
/** How many elements it spans, or UINT64_MAX if that is no constant. */
uint64_t touch_width(struct study *study, struct touch *touch);
bool polynomial_is_at_least(struct polynomial a, struct polynomial b);

// coverage.c
/** The statement within `loop` that, once passed, has made the write in all inner iterations; or NULL. */
const struct statement *write_barrier(struct study *study, const struct touch *write,
                                      const struct statement *loop);
/** Whether the iteration is sure to have written all that `read` touches. */
bool read_is_covered(struct study *study, const touch_list *writes, const struct touch *read);
/** Whether every iteration sets the whole variable. */
bool is_always_set(struct study *study, const touch_list *writes);

// roles.c
/** Calls `visit` with each variable's touches, in the order of their first. */
void study_each_variable(struct study *study,
                         void (*visit)(struct study *study, const touch_list *touches,
                                       const touch_list *writes, void *context),
                         void *context);
/** Whether code that the study does not follow could use it. */
bool is_exposed(const struct study *study, const struct entity *variable);
/** Whether two variables may be the same storage. Fortran forbids that for dummy arguments that are written.
 */
bool may_share_storage(const struct touch *a, const struct touch *b);
/** What a BLOCK in the body declares. An ASSOCIATE there has itself touched what it names. */
bool is_iterations_own(const struct study *study, const struct entity *variable);
void study_describe(struct study *study, struct loop_source *source);
