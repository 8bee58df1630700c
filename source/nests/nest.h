// source/nests/nest.h: a nest as its text has it. docs/internals/nests.md describes the method.
//
// A *counted loop* has affine bounds and a fixed step. All else is a *statement*, which is moved whole.
// There are two sets of symbols. Those of the study count iterations, and say which accesses meet. An *axis*
// stands for a counter's value and an *atom* for a fixed part of a bound, as it is spelled; new bounds are
// made of these.
#pragma once

#include "source/facts/edit.h"
#include "source/facts/sets.h"
#include "source/fortran/statements.h"
#include "source/nest_answer.h"

enum { MOST_AXES = 32, MOST_NEST_DEPTH = 8, TAB_COLUMNS = 8, FIXED_COLUMNS = 72 };

struct atom {
	const char *text; // as an operand of + and -
	symbol_id symbol;
	bool is_unsigned; // or it is beside one that is
	bool is_natural;  // so never negative
};

/** Comments, each with its text. An empty range is a blank line. */
typedef VEC(struct text_range) remark_list;

/** What the text has around a loop or a statement. */
struct placing {
	struct text_range range; // of a statement, or of a loop's header
	remark_list before;
	remark_list after; // on its last line
};

/** In columns from the loop's own. */
struct bracing {
	bool has_braces, has_lone_brace;
	int brace_column, body_column;
};

typedef VEC(struct part *) part_list;

/** A loop that cannot move: it is in a statement, or in a function that one calls. */
struct fixed_loop {
	const struct context *context;
	const struct fixed_loop *outer; // or NULL
	const struct counter *counter;
	double trips; // of a typical entry
};

/** A counted loop or a statement. */
struct part {
	struct part *loop; // or NULL; the counted loop that it lies in
	node_list nodes;   // one for a loop; a macro or a Fortran statement may have several
	struct placing placing;
	unsigned number;          // in the order of the text
	const char *why_whole;    // or NULL; of a statement that is a loop
	struct counted *counted;  // NULL for a statement
	touch_list touches;       // of a statement, or of a loop's header
	struct context *context;  // of a statement
	bool has_unknown_effects; // the same
	bool is_definition;       // it sets scalars that can be worked out again wherever they are needed
	bool declares_counters;   // and nothing else
	VEC(struct fixed_loop *) fixed_loops; // of a statement; the outer ones first
	double traced_cycles; // or 0; what the run showed of a statement whose work the text hides
};

struct counted {
	struct header header;
	const struct counter *counter;
	unsigned axis, depth;
	symbol_id symbol; // of the axis
	const char *name;
	int64_t stride;               // positive
	struct polynomial start, end; // in axes and atoms; the last value is no further than the end
	bool is_risky;                // its bounds may fault or wrap where the program does not reach them
	bool has_continue;
	part_list body;
	// Its text:
	const char *declaration, *step; // the parts of a C header up to = and after the last semicolon
	struct bracing bracing;
	bool is_one_line, is_labelled;
	remark_list tail;          // after its last statement
	remark_list after_end;     // on the line of its closing brace
	struct text_range closing; // an END DO without a label, or empty
	size_t text_end;
};

/** An integer that the text gives by a name. Another build may give it another value. */
struct named_constant {
	struct node *node;
	const char *name;
	int64_t value;
};

struct loop_nest {
	struct study study; // of a loop that runs once, around all the parts
	struct text text;
	bool is_fortran, reassociates;
	bool is_vectorised; // by its compiler, where a loop allows
	struct source_form form;
	statement_texts fortran;
	part_list parts; // the outermost
	part_list loops; // by axis
	part_list statements;
	unsigned part_count;
	struct text_range range;
	VEC(struct atom) atoms;
	VEC(struct named_constant) constants;
	VEC(struct conflict *) conflicts;
	bool has_conflicts; // they have been looked for; until then any order passes
	VEC(struct web *) webs;
	symbol_id tile_numbers[2 * MOST_NEST_DEPTH]; // by the depth of a loop over tiles
	struct u64_map questions;                    // about conflicts, that have been asked
	double values[MOST_SYMBOLS + 1];             // of the invariants and atoms, by id
};

static inline struct node *part_node(const struct part *part)
{
	return part->nodes.items[0];
}

static inline uint32_t part_line(const struct part *part)
{
	return part_node(part)->span.line;
}

static inline const struct counted *axis_loop(const struct loop_nest *nest, unsigned axis)
{
	return nest->loops.items[axis]->counted;
}

static inline const char *range_text(const struct loop_nest *nest, struct text_range range)
{
	return keep_format("%.*s", (int)(range.end - range.begin), nest->text.bytes + range.begin);
}

static inline struct text text_of_string(const char *string)
{
	return (struct text){ string, strlen(string) };
}

// nest.c
/** Takes `followers` more loops after it, with what lies between. Returns why it cannot, or NULL. */
const char *nest_read(struct loop_nest *nest, struct node *loop, unsigned followers);
/** A counted loop if the node at `begin` can be one, and otherwise NULL with `*why_ret`. */
struct part *nest_try_loop(struct loop_nest *nest, struct part *outer, struct node *node,
                           const char **why_ret);
struct part *nest_new_statement(struct part *outer, struct node *node, struct text_range range);
/** The counted loops around it, from the outermost. */
unsigned part_path(const struct part *part, const struct part *ret[static MOST_NEST_DEPTH]);
const char *part_text(const struct loop_nest *nest, const struct part *part);
/** Whether a counted loop's header declares its counter. */
bool header_declares(const struct part *loop);
/** The line by which a run knows all its accesses, or 0 if there are several. */
uint32_t part_only_line(const struct part *statement);
bool part_is_within(const struct part *part, const struct part *loop);
bool part_holds(const struct part *part, const struct node *node);
bool part_mentions(const struct part *part, const struct variable *variable);
/** In any case of letters for Fortran. */
bool nest_has_word(const struct loop_nest *nest, struct text text, const char *word);

// read_c.c and read_fortran.c. Each returns why the text does not allow it, or NULL.
/** The texts of the header's first value and bound. */
struct header_ends {
	const char *start, *bound;
};

const char *read_c_header(struct loop_nest *nest, struct part *loop, struct header_ends *ret);
const char *read_c_body(struct loop_nest *nest, struct part *loop);
const char *read_c_parts(struct loop_nest *nest, const node_list *nodes);
const char *read_fortran_header(struct loop_nest *nest, struct part *loop, struct header_ends *ret);
const char *read_fortran_body(struct loop_nest *nest, struct part *loop);
const char *read_fortran_parts(struct loop_nest *nest, const node_list *nodes);

// columns.c
size_t line_begin_at(struct text text, size_t at);
/** Before its line end. */
size_t line_stop_at(struct text text, size_t at);
/** From 0, with tabs to every eighth. */
int column_at(struct text text, size_t at);
/** The first byte of the line that is no blank. */
size_t line_code_at(struct text text, size_t at);

// affine.c
/** From its bound to the furthest value of its counter. */
int header_margin(const struct header *header);
/** Sets its start, end and risk. */
const char *read_bounds(struct loop_nest *nest, struct part *loop, const struct header_ends *ends);
/** The number that multiplies it in an affine value; with 0, the constant. */
int64_t coefficient_of(const struct polynomial *value, symbol_id symbol);
struct polynomial scaled(struct polynomial value, int64_t factor);
struct polynomial plus(struct polynomial value, int64_t number);
/** In an affine value. */
struct polynomial substituted(struct polynomial value, symbol_id symbol, struct polynomial by);
/** Or NULL. */
const struct atom *atom_of(const struct loop_nest *nest, symbol_id symbol);
/** Starts a question for isl. */
void nest_ask(struct loop_nest *nest);

// conflicts.c
enum { MAY_FALL = 1, MAY_STAY = 2, MAY_RISE = 4 };

/** Two statements, and the pairs of their runs that must keep their order. The second run is primed. */
struct conflict {
	const struct part *first, *second;
	const struct part *carrier; // the loop that sets the two runs apart, or NULL
	isl_set *pairs;
	const char *name;
	enum dependence_kind kind;
	enum nest_doubt_kind doubt;          // if the text leaves open whether they meet
	const char *assumption;              // with that: they do not meet if this holds
	bool is_of_rows;                     // the doubt is whether one array's row pointers lead apart
	bool is_fold;                        // so their order is free, but they cannot run at once
	bool is_float_fold;                  // the same, with -reassociate
	const struct web *web;               // or NULL; it holds only while that is in its variable
	bool is_of_destination;              // or, with this, only while it is not
	uint8_t directions[MOST_NEST_DEPTH]; // of MAY_FALL and the like, by depth; 0 until it is needed
};

/** One side of a conflict. With no touch it meets everything. */
struct conflict_end {
	const struct part *statement;
	const struct touch *touch;
	struct context *context;
	bool is_write;
};

const char *find_conflicts(struct loop_nest *nest);
/** Only within an iteration of `home`, unless that is NULL. Takes over `meetings`. */
void add_meetings(struct loop_nest *nest, struct conflict like, struct conflict_end first,
                  struct conflict_end second, isl_set *meetings, const struct part *home);
/** Both ways round, for two touches of memory, which may have different names. */
void add_memory_conflicts(struct loop_nest *nest, struct conflict like, struct conflict_end a,
                          struct conflict_end b);
/** Whether they may be one place, in one iteration of `home`, by the same name. */
bool meet_in_iteration(struct loop_nest *nest, struct conflict_end a, struct conflict_end b,
                       const struct part *home);
/** False for those of a counter, or of a variable that has webs. */
bool touch_is_of_memory(const struct loop_nest *nest, const struct touch *touch);

// webs.c
/** A variable of which each iteration of `home` has its own value, and the statements that use that. */
struct web {
	const struct variable *variable; // or NULL, for a declaration of something else
	const struct part *home;         // or NULL
	part_list users;
	bool is_opaque;                  // its users may reach it by other names, and all count as writing it
	bool is_definition;              // its first user is one
	const struct touch *destination; // or NULL; an element that could hold the value all along
	const char *destination_text;
	VEC(struct nest_doubt) doubts; // of that
};

/** Before the conflicts of memory. */
const char *find_webs(struct loop_nest *nest);
/** After them: marks the definitions, and adds the conflicts of the other webs. */
void weigh_webs(struct loop_nest *nest);
/** The variables that it declares for the statements after it. */
node_list part_declarations(const struct loop_nest *nest, const struct part *statement);
/** The same, also if it is a type that it declares. */
bool part_declares(const struct loop_nest *nest, const struct part *statement);

// counters.c
bool part_runs_under(const struct part *statement, const struct variable *counter);
/** Whether that is all that it does, and they could as well be declared before the nest. */
bool part_declares_counters(const struct loop_nest *nest, const struct part *statement);

// hidden_work.c
void find_fixed_loops(struct loop_nest *nest);
/** The innermost around it, or NULL. */
const struct fixed_loop *fixed_loop_at(const struct part *statement, const struct context *context);
/** Puts it and those around it at this share of their iterations. Takes NULL. */
void fixed_loop_move(const struct fixed_loop *loop, double share, double *point);
/** Sets the fixed loops' trips and the statements' traced cycles, once the nest's own lengths are settled. */
void measure_hidden_work(struct loop_nest *nest, const struct nest_question *question,
                         const nest_sizes *sizes);

// sizes.c
enum { GUESSED_SIZE = 1000 };

#define LARGEST_SIZE 1e12

/** Gives each invariant and atom a value, and returns those that the bounds use. */
nest_sizes sizes_settle(struct loop_nest *nest, const struct nest_question *question);
/** `point` has a value for each symbol, by its id. */
double value_at(const struct loop_nest *nest, const struct polynomial *value, const double *point);
/** Of the loop with that counter, or LARGEST_SIZE if nothing bounds it. Puts the counter at its start. */
double counter_trips(const struct loop_nest *nest, const struct counter *counter, double *point);
/** A copy of `nest->values`, with each loop from `loop` outwards at this share of its iterations. */
double *point_at_share(const struct loop_nest *nest, const struct part *loop, double share);
/** How often its body runs in one entry of the nest. Takes NULL. */
double runs_of(const struct loop_nest *nest, const struct part *loop);
