// source/facts/study.h: the accesses of one loop's iteration, with those of the callees that can be
// followed. paths.c says what each one touches, values.c turns its subscripts into polynomials, contexts.c
// says when it runs, overlap.c and coverage.c compare them, and roles.c concludes.
#pragma once

#include "core/arena.h"
#include "events/loop_source.h"
#include "source/facts/polynomial.h"
#include "source/ir/header.h"
#include "source/ir/unit.h"

enum { LARGEST_FRAMES = 1 << 20 /* bytes on a thread's stack */ };
enum { MOST_STEPS = 8, MOST_ADDENDS = 4, MOST_SYMBOLS = 4000 };

/** The loop's own function, or a call that is followed. */
struct frame {
	struct function *function;
	struct node *call;    // or NULL
	struct frame *caller; // or NULL
	bool is_recursive;    // so its parameters may hold anything
	// No text shows that `call`, or one further out, leads here, nor with which arguments. So only what
	// it does to variables that it names is studied, and the rest is left to that call's own row.
	bool is_hidden;
	bool is_unbound; // it is the outermost such, so the arguments of `call` are not its own
	bool has_labels; // in the part of it that is studied
	unsigned depth;
	struct u64_map callees, values, contexts, counters; // by node
	struct u64_map changes;                             // by variable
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
	uint64_t length;           // of the array that is indexed, or 0
	int64_t first;             // its least subscript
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

/** A loop or a test that decides whether a place runs. */
struct context {
	struct context *outer;
	struct expression at; // the loop or the test; it has no node if the condition is not known
	unsigned depth;
	bool is_loop, is_negated;
	bool is_outside;    // it is around the studied loop
	bool is_left_early; // a loop
	bool is_guarded;    // it, or an outer one in the iteration, is a test
	bool has_labels;    // so the order of the text may not be that of the run
	// Once its set has been made:
	symbol_id counter;
	bool is_exact;
	bool repeats; // it goes the same way in each iteration of the studied loop
	struct isl_set *sets[2];
};

struct touch {
	struct path path;
	struct expression at; // the object, or the argument that points to it
	struct node *site;    // where in the flow of the loop's function it happens
	struct context *context;
	unsigned time; // in the order of one pass through the text
	bool is_write;
	bool is_by_argument; // a function that is not followed may do it
	struct type type;
	enum reduction fold;
	struct polynomial *subscripts; // one for each step
	unsigned row;                  // in `written`, from 1; 0 if it meets none
};

typedef VEC(struct touch *) touch_list;
typedef VEC(struct polynomial) polynomial_list;

enum symbol_kind {
	SYMBOL_INVARIANT = 1,
	SYMBOL_DRIVER = 2, // the number of the studied loop's iteration, from 0
	SYMBOL_INNER = 4,  // that of an inner loop
};

enum { SYMBOL_PRIMED = 0x8000 }; // in a symbol_id; see sets.h

struct counter {
	const struct variable *variable; // or NULL
	symbol_id symbol;                // or 0
	struct polynomial value;
	polynomial_list limits; // none is negative
	bool starts_at_zero;    // the symbol counts iterations; otherwise it is the value itself
	bool is_exact;          // the limits are all that there are
	bool repeats;           // and they are the same in each iteration of the studied loop
};

struct symbol {
	unsigned kind;                   // enum symbol_kind; a quotient has all those of its dividend
	const struct variable *variable; // or NULL; it is the value of this when the loop begins
	struct node *use; // or NULL; in the loop's own function, an expression that has this value
	const struct counter *counter; // or NULL; of an inner loop
	struct polynomial dividend;
	int64_t divisor; // above 1 for a quotient, and otherwise 0
	bool truncates;  // towards 0, rather than down
};

struct variable_touches {
	touch_list all, writes;
	touch_list unlike_writes; // the first with each likeness_key
};

/** A variable that each iteration moves by the same amount. */
struct linear {
	struct polynomial step;
	VEC(struct stepping) steppings;
};

struct unfollowed {
	struct expression at;
	struct context *context;
};

struct study {
	struct node *loop;
	struct arena bulk;    // the touches and values, which no fact points to
	struct header header; // with no counter if anything else may change it
	struct frame own;
	touch_list touches, writes;
	struct u64_map by_variable;     // see touches_of
	struct context *body, *context; // the second is where the visit is
	VEC(struct context *) loops;    // it, and those in it
	VEC(struct symbol) symbols;
	symbol_id driver, any_subscripts[MOST_STEPS];
	struct u64_map named_symbols, linears, overlaps, coverings, companies; // what has been worked out
	struct u64_map earlier_writes, covered_reads, write_likenesses;
	struct u64_map hidden_functions; // that have been visited
	bool is_hurried;                 // it follows far fewer calls
	size_t most_touches;             // or 0; a study that lists more is cut short, and of no use
	size_t visits[2];                // of callees' nodes, by `is_hidden`
	unsigned time, questions;
	VEC(struct unfollowed)
	unfollowed; // calls, and callees' stores, that may write more than `writes` lists
	VEC(struct expression)
	sized_arrays;           // declarations of variable length; in the end, those that a test bounds
	node_list hiding_sites; // where in the loop's function each of those happens
	bool follows_library;   // into an installed header, other than the standard library's
	const char *flaw;       // or NULL; an obstacle that was met on the way
};

/** Collects the touches and their subscripts. */
void study_loop(struct study *study);
/** Whether it has visited as much of the callees as it may. */
bool study_is_full(const struct study *study, bool is_hidden);

/** Those whose paths begin with it. NULL gives those that could not be followed. */
const struct variable_touches *touches_of(const struct study *study, const struct variable *variable);

static inline struct expression kid_of(struct expression parent, size_t at)
{
	return (struct expression){ kid(parent.node, at), parent.frame };
}

static inline const struct symbol *symbol_at(const struct study *study, symbol_id id)
{
	return &study->symbols.items[(id & ~SYMBOL_PRIMED) - 1];
}

static inline struct variable *path_variable(const struct path *path)
{
	return path->mention.node ? path->mention.node->variable : NULL;
}

// paths.c
/** NULL if the call cannot be followed, or need not be because it repeats a recursive one. */
struct frame *frame_of_call(struct frame *caller, struct node *call);
/** For one of the call's `may_run`. NULL if its text cannot be read. */
struct frame *frame_of_hidden(struct frame *caller, struct node *call, struct function *callee);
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

// out_parameters.c
/** Whether each call that the function leads to passes it the address of a local variable there. */
bool is_out_parameter(struct function *function, size_t argument);

// values.c
struct polynomial value_of(struct study *study, struct expression expression);
struct polynomial subscript_of(struct study *study, const struct path *path, unsigned step);
/** The kinds of symbols in it, or all kinds if it is unknown. */
unsigned symbol_kinds(const struct study *study, struct polynomial value);
bool is_invariant(const struct study *study, struct polynomial value);
/** Whether it goes through the same values in each iteration. */
bool value_repeats(const struct study *study, struct polynomial value);
/** For an unsigned expression: whether it is sure to be the number that its polynomial gives. */
bool value_cannot_wrap(struct node *node, struct polynomial value);
struct polynomial value_on_entry(struct study *study, const struct variable *variable);
struct polynomial value_of_step(struct study *study, const struct stepping *step, struct frame *frame);
/** 0 if there are too many. */
symbol_id symbol_add(struct study *study, struct symbol symbol);

// counters.c
const struct counter *counter_of(struct study *study, struct expression loop);
/** NULL unless it is linear. */
const struct linear *linear_of(struct study *study, const struct variable *variable);
/** `at` is a use of the variable, or a stepping of it. */
struct polynomial value_of_linear(struct study *study, const struct variable *variable, struct expression at);

// contexts.c
struct context *context_new(struct context *outer, struct context context);
enum binary opposite_comparison(enum binary op);
struct context *context_in_common(struct context *a, struct context *b);
/** Whether the text says just when it is reached, given that `limit` is. That may be NULL. */
bool context_is_exact(struct study *study, struct context *context, const struct context *limit);
/** Whether it is reached in the same way in each iteration. */
bool context_repeats(struct study *study, struct context *context);
/** Whether anything but the bounds of inner loops decides if it happens. */
bool is_guarded(struct expression at);

// switches.c
/** A condition, in the language's words, under which no iteration gets there; or NULL. */
const char *switch_of(struct study *study, const struct context *context);

// overlap.c
enum overlap_kind {
	OVERLAP_NONE,
	OVERLAP_SHIFTED, // the text shows that they meet, in a loop that is long enough and if their tests
	                 // pass
	OVERLAP_UNKNOWN,
};

struct overlap {
	enum overlap_kind kind; // between different iterations
	int64_t distance;       // by which the second comes later
	bool may_alias;         // the answer holds only if two pointers that differ in name point apart
};

/** For touches whose paths may meet. */
struct overlap overlap_of(struct study *study, const struct touch *write, const struct touch *other);
/** The same without a look at the elements, so it is mostly unknown. */
struct overlap overlap_at_a_glance(struct study *study, const struct touch *write, const struct touch *other);
/** Whether their subscripts could show a fixed distance. */
bool touches_may_shift(struct study *study, const struct touch *write, const struct touch *other);
/** Whether it reaches the same elements in each iteration. */
bool touch_repeats(const struct study *study, const struct touch *touch);
/** Whether it is one object, the same in each iteration. */
bool touch_is_fixed(const struct study *study, const struct touch *touch);
/** Whether a fixed write sets all that the other touches. */
bool touch_covers(const struct touch *write, const struct touch *other);

/**
 * Whether one of the two, in some iteration, may meet the other of an earlier iteration in which the inner
 * loop's `column` was more than `reach` further on.
 */
bool may_meet_ahead(struct study *study, const struct touch *a, const struct touch *b, symbol_id column,
                    int64_t reach);
/** From the row of one touch to that of another. */
struct crossing {
	struct polynomial from, to;
	bool goes_down;
	bool is_later; // by an iteration or more; otherwise it may also be in the same one
};

bool may_cross_rows(struct study *study, const struct touch *first, const struct touch *second,
                    const struct crossing *crossing);
/** Not even within one iteration. */
bool touches_never_meet(struct study *study, const struct touch *a, const struct touch *b);
/** The same, where a glance at their constants tells. */
bool touches_are_apart(const struct study *study, const struct touch *a, const struct touch *b);
/** Whether no two iterations give it one value. */
bool subscript_tells_iteration(const struct study *study, struct polynomial subscript);
/** From there on the two paths no longer say which part is meant. */
unsigned comparable_steps(const struct path *a, const struct path *b);
/** Equal for pairs whose subscripts and contexts give the same sets. */
uint64_t question_key(const struct study *study, const struct touch *a, const struct touch *b);

// coverage.c
/** Whether the iteration is sure to have written all that `read` touches. */
bool read_is_covered(struct study *study, const touch_list *writes, const struct touch *read);

// storage.c
/** Equal for touches that are alike in all that decides which others they may meet. */
uint64_t likeness_key(const struct touch *touch);

// reach.c
/** By EQUIVALENCE, or two layouts of a COMMON block. Either may be NULL. */
bool are_overlaid(const struct variable *a, const struct variable *b);
/** For touches whose paths do not meet. */
bool touches_may_alias(const struct study *study, const struct touch *a, const struct touch *b);
/** Whether code that the study does not follow could use it. */
bool variable_is_exposed(const struct study *study, const struct variable *variable);
/** With `is_scratch`, the loop's own uses of it do not count. */
bool variable_is_read_later(const struct study *study, const struct variable *variable, bool is_scratch);

// holders.c
/** Those in the program's own text. */
const node_list *calls_in_unit(const struct function *callee);

// kin.c
/** For `kin` of the site that sets `target`. The lines stay within `limit`, which may be NULL. */
struct line_range lines_of_kin(struct node *target, const struct node *limit);

// state.c
/** A read that gets what an earlier iteration wrote, or NULL. `related` is all that may meet a write. */
const struct touch *read_of_state(const struct study *study, const touch_list *writes,
                                  const touch_list *related);

// names.c
/** As `struct written` has it. */
const char *touch_name(const struct touch *touch);
/** With the qualifiers that it is written with. */
const char *name_of_root(const struct path *path);
/** The line of the loop's own text. */
uint32_t touch_line(const struct touch *touch);
unsigned path_count_steps(const struct path *path, enum step_kind kind);
/** Whether it stays within the variable that it begins with. */
bool path_is_declared(const struct path *path);
/** The fields at its start that keep a part of a declared struct apart from the others. */
unsigned path_leading_fields(const struct path *path);

// storage.c
/** Gives `source` a row for each thing that the loop writes, and the sites that only a run can vouch for. */
void describe_writes(struct study *study, struct loop_source *source);

// lengths.c
void describe_lengths(struct study *study, struct loop_source *source);
bool has_variable_length(const struct node *declaration);
/** Sets `stack_test`. It comes before the edit's facts. */
void describe_sized_arrays(struct study *study, struct loop_source *source);

// obstacles.c
/** For node_find: whether it is a jump out of the loop. */
bool leaves_loop(const struct node *node, const void *loop);
// Each gives NULL if there is none. The second holds for any edit, whatever the loop's header is.
const char *start_obstacle(struct study *study);
/** NULL if working out `start` again, while the loop runs, gives the same. */
const char *why_start_varies(struct study *study, struct node *start);
const char *obstacle_to_threads(const struct study *study);
void describe_obstacles(struct study *study, struct loop_source *source);
