// source/facts/edit.h: finds the facts of events/loop_edit.h.
#pragma once

#include "source/facts/study.h"

/** After the writes and the shape. */
void describe_edit(struct study *study, struct loop_source *source);
/** Before the writes: makes folds of an extreme and the variables that are set with it. */
void mark_bests(struct study *study);
/** For another instance of the same template. */
void merge_edit(struct loop_source *into, const struct loop_source *other);

// The rest is private to edit*.c.

/** Keeps the first. */
static inline void edit_obstruct(struct edit_facts *facts, const char *why)
{
	facts->texts[TEXT_OBSTACLE] = facts->texts[TEXT_OBSTACLE] ?: why;
}

static inline uint32_t hazard_if(bool holds, uint32_t hazard)
{
	return holds ? hazard : 0;
}

static inline struct text_range node_range(const struct node *node)
{
	return (struct text_range){ node->span.begin, node->span.end };
}

static inline bool is_in_fortran(const struct node *node)
{
	return node->function->unit->is_fortran;
}

// edit.c
/** Whether some loop of its file declares its counter. */
bool shows_new_c(const struct node *loop);
bool is_in_template(const struct function *function);
/** How a declaration beside the loop can spell the type of `object`. */
const char *type_text(const struct node *object, const char *spelling);

// edit_text.c: a node's span may start or end inside a macro's use, so the text is taken apart here.
/** The parts of a loop's header, each on one line. NULL for one that the text does not show. */
struct header_text {
	const char *declaration; // up to the = or the range's colon
	const char *start, *bound, *step;
	const char *before_counter, *after_counter; // in the test
	const char *range;
	bool is_counter_bare;   // with no cast in the test
	size_t end, body_begin; // the second may be 0
};

struct header_text header_text_of(const struct node *loop, const struct header *header);
/** Sets the bound, and what lies around the counter. `is_first` says that the counter is on the left. */
void split_test(const char *test, const char *counter, bool is_first, struct header_text *ret);

struct split_header {
	string_list inits;              // between its commas
	const char *test, *packed_test; // the second has no spaces
};

struct split_header header_split(const struct node *loop);
/** With its final semicolon. Empty if a macro hides where it starts or ends. */
struct text_range statement_range(const struct node *statement);
/** Whether its span is an expression for it and for nothing more. */
bool is_spelled_out(const struct node *node);
/** In parentheses, unless an operator binds less tightly than all of it. */
const char *as_operand(const char *expression);

// edit_bounds.c
/** The values that an integer expression may have, with both ends. */
struct bounds {
	__int128 low, high;
};

struct bounds bounds_of_type(const struct type *type);
struct bounds bounds_of(const struct node *node);
/** The loop around `use` whose header alone changes that variable, or NULL. */
const struct node *loop_counting(const struct node *use);

// edit_counting.c
void describe_counting(const struct study *study, struct edit_facts *facts);
/** As if the loop had this header. `needs_setter` says that more than the body uses the counter. */
void describe_counting_of(const struct study *study, const struct header *header,
                          const struct header_text *text, bool needs_setter, struct edit_facts *facts);

// edit_headers.c
/** For a loop whose header has a flaw. If a fresh counter mends that, the loop loses its obstacle. */
void describe_odd_header(struct study *study, struct loop_source *source, struct edit_facts *facts);

// edit_fortran.c
/** Its counting and its place. */
void describe_fortran_loop(const struct study *study, struct edit_facts *facts);
const char *fortran_type_text(const struct node *object, const char *spelling);
/** As "real" or "real, dimension(:,:)"; NULL unless it holds numbers. */
const char *fortran_declaration(const struct variable *variable);

// edit_context.c
/** As `v[i]` in a loop that counts i up from a natural number to v.size(). */
bool element_is_in_range(const struct node *element);
/** What the loop's callees, its callers and the rest of its unit do. */
void describe_context(const struct study *study, struct edit_facts *facts);
/** The same for all of a function. */
void describe_function_context(struct function *function, struct edit_facts *facts);

// edit_objects.c
void describe_objects(struct study *study, struct edit_facts *facts);

/** Code that was not compiled may mention anything. */
bool has_conditional_text(const struct node *loop);

// bests.c
void describe_bests(struct study *study, struct edit_facts *facts);

// passed_objects.c
/** For a fold in a callee: the one argument's object that holds it, or NULL. The call is the loop's own. */
struct node *object_passed_for(struct study *study, const struct touch *write, struct node **call_ret);

// scatters.c
/** In C: a statement that is spelled out, so that a pragma can stand before it. */
bool is_bare_assignment(const struct node *assignment);
void describe_scatters(struct study *study, struct loop_source *source, struct edit_facts *facts);

// copies.c
/** Also marks the rows that they are for. */
void describe_copies(struct study *study, struct loop_source *source, struct edit_facts *facts);

// edit_folds.c
/** `touches` are all that name one fixed floating-point object. */
void describe_float_fold(struct study *study, const touch_list *touches, struct edit_object *object);
bool may_be_product(const struct node *term);
/** Sets `folding`. */
void find_folding(const struct study *study, const struct loop_source *source, struct edit_facts *facts);
