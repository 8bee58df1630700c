// source/facts/study.h: the accesses of one loop's iteration, with those of the callees that can be
// followed. paths.c says what each one touches, values.c turns its subscripts into polynomials, overlap.c
// compares them.
#pragma once

#include "events/loop_source.h"
#include "source/facts/polynomial.h"
#include "source/ir/header.h"
#include "source/ir/unit.h"

enum { MOST_STEPS = 8, MOST_ADDENDS = 4, MOST_PAIRS = 20000 /* of touches, to compare */ };

/** The loop's own function, or a call that is followed. */
struct frame {
	struct function *function;
	struct node *call;    // or NULL
	struct frame *caller; // or NULL
	bool is_recursive;    // so its parameters may hold anything
	unsigned depth;
	VEC(struct frame *) callees;
	struct u64_map values; // by node
};

struct expression {
	struct node *node; // or NULL
	struct frame *frame;
};

struct addend {
	struct expression value; // of a pointer: how far it has moved since the loop began
	bool is_negated;
};

enum step_kind { STEP_FIELD, STEP_INDEX, STEP_OWNED, STEP_POINTER };

struct step {
	enum step_kind kind;
	const struct node *member; // of a field
	bool is_unknown;
	unsigned addend_count;
	struct addend addends[MOST_ADDENDS]; // of the subscript
};

enum root {
	ROOT_UNKNOWN,
	ROOT_OUTER, // a variable that outlives the iteration
	ROOT_LOCAL, // the iteration's own storage, or a callee's
};

/** The way from a variable to an object. */
struct path {
	enum root root;
	struct expression mention; // of the variable, if there is one
	bool is_blurred;           // it may be any part of the last step's object or array
	unsigned count;
	struct step steps[MOST_STEPS];
};

struct touch {
	struct path path;
	struct expression at; // the object, or the argument that points to it
	struct node *site;    // where in the flow of the loop's function it happens
	bool is_write;
	bool is_by_argument; // a function that is not followed may do it
	struct type type;
	enum reduction fold;
	struct polynomial *subscripts; // one for each step
};

enum symbol_kind {
	SYMBOL_INVARIANT = 1,
	SYMBOL_DRIVER = 2, // the counter, or a linear variable
	SYMBOL_INNER = 4,  // an inner loop's counter
};

struct symbol {
	enum symbol_kind kind;
	const char *key;
	struct polynomial low, high; // in earlier symbols; both are reached
	struct polynomial step;      // of a driver; never 0
};

typedef VEC(struct touch *) touch_list;
typedef VEC(struct polynomial) polynomial_list;

struct study {
	struct node *loop;
	struct header header; // with no counter if anything else may change it
	struct frame own;
	touch_list touches, writes;
	VEC(struct symbol) symbols;
	struct u64_map facts; // by touch
	size_t visits;
	node_list hiding_sites; // the calls that may write more than `writes` lists
	bool callee_throws;
	const char *flaw; // or NULL; an obstacle that was met on the way
};

/** Collects the touches and their subscripts. */
void study_loop(struct study *study);

static inline struct variable *path_variable(const struct path *path)
{
	return path->mention.node ? path->mention.node->variable : NULL;
}

// paths.c
/** NULL if the call cannot be followed, or need not be because it repeats a recursive one. */
struct frame *frame_of_call(struct frame *caller, struct node *call);
/** The one expression that gives a variable its value there. A pointer may have moved since. */
struct expression definition_of(struct study *study, struct expression use, bool *has_moved);
/** What a followed call gives, if it has one return statement. */
struct expression result_of(struct expression call);
struct path path_of_object(struct study *study, struct expression object);
struct path path_of_target(struct study *study, struct expression pointer);
void path_blur(struct path *path);
/** The number of steps up to and with the last through a pointer. */
unsigned path_depth(const struct path *path);
/** Whether their fields let them overlap, if the pointers on the way are the same. */
bool paths_may_meet(const struct path *a, const struct path *b);
bool path_is_written(const struct study *study, const struct path *path);

// values.c
struct polynomial value_of(struct study *study, struct expression expression);
struct polynomial subscript_of(struct study *study, const struct path *path, unsigned step);
/** The kinds of symbols in it, or all kinds if it is unknown. */
unsigned symbol_kinds(const struct study *study, struct polynomial value);
bool is_invariant(const struct study *study, struct polynomial value);
/** Whether the variable moves by an invariant amount, once in each iteration. */
bool is_linear(struct study *study, const struct variable *variable, struct stepping *ret);
/** Adds what cannot be negative while the loops around it run. */
void add_facts(struct study *study, struct expression place, polynomial_list *facts);

// overlap.c
enum overlap_kind { OVERLAP_NONE, OVERLAP_SHIFTED, OVERLAP_UNKNOWN };

struct overlap {
	enum overlap_kind kind; // between different iterations
	int64_t distance;       // by which the second comes later
	bool may_alias;         // the answer holds only if two pointers that differ in name point apart
};

/** For touches whose paths may meet. */
struct overlap overlap_of(struct study *study, const struct touch *write, const struct touch *other);
/** Whether it reaches the same elements in each iteration. */
bool touch_repeats(const struct study *study, const struct touch *touch);
/** Whether it divides the counter so that neighbouring iterations reach one element, as b[i / 2] does. */
bool touch_meets_neighbour(struct study *study, const struct touch *touch);
/** Whether it is one object, the same in each iteration. */
bool touch_is_fixed(const struct study *study, const struct touch *touch);
/** Whether a fixed write sets all that the other touches. */
bool touch_covers(const struct touch *write, const struct touch *other);

// reach.c
/** For touches whose paths do not meet. */
bool touches_may_alias(const struct touch *a, const struct touch *b);
/** Whether code that the study does not follow could use it. */
bool variable_is_exposed(const struct study *study, const struct variable *variable);
/** With `is_scratch`, the loop's own uses of it do not count. */
bool variable_is_read_later(const struct study *study, const struct variable *variable, bool is_scratch);

// state.c
/** A read that gets what an earlier iteration wrote, or NULL. `related` is all that may meet a write. */
const struct touch *read_of_state(const struct study *study, const touch_list *writes,
                                  const touch_list *related);

// roles.c
/** As `struct written` has it. */
const char *touch_name(const struct touch *touch);
/** The line of the loop's own text. */
uint32_t touch_line(const struct touch *touch);
/** Whether anything but the bounds of inner loops decides if it happens. */
bool is_guarded(const struct study *study, struct expression at);
void describe_writes(struct study *study, struct loop_source *source);

// obstacles.c
void describe_obstacles(struct study *study, struct loop_source *source);
