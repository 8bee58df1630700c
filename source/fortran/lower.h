// source/fortran/lower.h: turns a procedure's statements into the nodes of source/ir.
//
// A procedure has two instances. In its own, whose loops are studied, a dummy argument is a variable that
// overlaps no other and that a clause can name. In the one that calls lead to, it is a pointer parameter.
// An array's last subscript is its outermost, and subscripts keep their values. An array operand becomes a
// loop over its elements.
#pragma once

#include "source/fortran/syntax.h"
#include "source/ir/nodes.h"

struct fortran_unit {
	struct unit unit;         // first
	struct u64_map variables; // by entity
	struct u64_map shapes;    // see shape_of
	struct u64_map callees;   // by scope
	struct u64_map layouts;   // by a scope's COMMON block
	unsigned depth;           // of the instances that are being built
};

/** An index name of FORALL, DO CONCURRENT or an array constructor hides a variable for a while. */
struct binding {
	const struct entity *entity;
	struct variable *variable;
};

struct construct {
	const char *closing; // the word after END
	const char *name;
	const struct statement *opening;
	struct node *outer;        // the block that it is in
	struct node *loop;         // or NULL
	struct node *otherwise;    // where the next branch goes
	struct node *fallback;     // or NULL; the default case
	struct node *exit, *cycle; // labels, or NULL
	const struct entity *counter;
	uint32_t label; // that ends a DO, or 0
	size_t binding_count;
	bool is_masked; // its assignments may leave elements out
	bool is_concurrent;
};

struct instance {
	struct function function; // first
	struct scope *procedure;
	struct instance *host; // or NULL
	bool is_callee, is_built;
	struct u64_map variables; // by entity
	struct u64_map callees;   // its internal procedures, by scope
	node_list declared_bounds;
	// While it is being built:
	const struct statement *statement;
	struct scope *scope;
	struct span span;
	struct node *block;
	VEC(struct construct) open;
	VEC(struct binding) bindings;
	struct u64_map jumps, labelled_loops; // by label
	node_list results; // the temporaries and INTENT(OUT) stores of the calls being lowered
	const struct expression *subroutine; // of the latest CALL statement
	const char *flaw;                    // or NULL; why none of it can be trusted
};

enum { MOST_RANK = 15 };

enum extent {
	EXTENT_ELEMENTS, // a loop for each dimension that ranges
	EXTENT_WHOLE,    // but none for the leading dimensions that are taken whole, if it can be helped
	EXTENT_START,    // the first part that has `spare` dimensions
	EXTENT_ORIGIN,   // of a whole array, the part whose last subscript would be 0
	EXTENT_ITSELF,   // the last name, as a pointer if it is one; its subscripts are left to the caller
};

/** How a designator is to be lowered, and what came of it. */
struct reference {
	enum extent extent;
	unsigned spare;
	bool is_target;
	const struct reference *twin; // or NULL; the same designator, whose loops it is in
	struct node *loops, *body;    // the outermost loop and the innermost's body, or NULL
	struct variable *counters[MOST_RANK];
	unsigned count;              // of the loops
	unsigned rank;               // of the designator
	const struct entity *entity; // that it ends in, or NULL if that is not known
};

/** The name of a call whose procedure may have any, as behind a generic name. */
#define ANY_CALLEE ""

#define TYPE_NONE ((struct type){ 0 })
#define TYPE_INDEX ((struct type){ .class = TYPE_INTEGER, .size = 4, .is_signed = true })
#define TYPE_LOGICAL ((struct type){ .class = TYPE_BOOL, .size = 4 })

static inline struct fortran_unit *unit_of(const struct instance *in)
{
	return (struct fortran_unit *)in->function.unit;
}

// lower_unit.c
/** Where the current statement is. */
struct node *lower_node(struct instance *in, enum node_kind kind, struct type type);
/** A value about which nothing is known but that it takes `operand`, which may be NULL. */
struct node *lower_opaque(struct instance *in, struct type type, struct node *operand);
struct node *lower_integer(struct instance *in, int64_t value);
struct node *lower_call_node(struct instance *in, enum call_kind kind, const char *name, struct type type);
struct span span_of_statement(struct fortran_unit *unit, const struct fortran_file *file,
                              const struct statement_text *source);
/** Built, unless that is under way. NULL if it cannot be followed. */
struct instance *callee_instance(struct instance *caller, struct scope *procedure);
/** "Line N `what`", so the procedure cannot be read. */
void lower_flaw(struct instance *in, const char *what);
/** The same, but it only concerns the loops around the statement, and the procedure's callers. */
void lower_unread(struct instance *in, const char *what);

// lower_variables.c
struct type type_of_value(struct value_type type);
/** Of its part with that many leading dimensions. */
struct type type_of_part(const struct entity *entity, unsigned rank);
/** Of the variable or component itself. */
struct type type_of_entity(const struct entity *entity);
struct variable *variable_of(struct instance *in, const struct entity *entity);
/** A variable whose value decides the array's bounds. */
struct variable *shape_of(struct instance *in, const struct entity *array);
/** Of an assumed-shape array. A dimension counts from 0. */
struct variable *extent_of(struct instance *in, const struct entity *dummy, unsigned dimension);
/** NULL for an alternate return. */
const struct entity *dummy_named(const struct scope *procedure, const struct expression *name);
bool is_assumed_shape(const struct entity *entity);
struct variable *synthetic_variable(struct instance *in, const char *name, struct type type);
/** `value` may be NULL. */
struct node *lower_declaration(struct instance *in, struct variable *variable, struct node *value);
struct node *lower_variable(struct instance *in, struct variable *variable);
/** The item of the declaration for a dimension, or NULL. */
const struct expression *declared_range(const struct entity *array, unsigned dimension);
/** False unless it is a constant. */
bool constant_bound(const struct entity *array, unsigned dimension, bool is_upper, int64_t *ret);

// lower_references.c
/** The variable or component that a designator ends in; NULL if that is not known. */
struct entity *last_entity(struct scope *scope, const struct expression *designator);
bool is_function_call(struct scope *scope, const struct expression *expression);
/** Whether it names something that could be assigned. */
bool is_variable(struct scope *scope, const struct expression *expression);
bool is_element(struct scope *scope, const struct expression *actual);
struct node *lower_object(struct instance *in, const struct expression *designator,
                          struct reference *reference);
struct node *lower_address(struct node *object, bool is_readonly, bool is_single);
/** Puts `statement` into the reference's loops, and gives the outermost of them all. */
struct node *lower_over(const struct reference *reference, struct node *statement);
/** Of the array that `name`, a name or component, ends in. */
struct node *lower_bound(struct instance *in, const struct expression *name, unsigned dimension,
                         bool is_upper);
/** `range` is NULL for all of the dimension. */
struct node *lower_extent(struct instance *in, const struct expression *name, unsigned dimension,
                          const struct expression *range);
/** Forgets the declared bounds whose variables the procedure changes. */
void lower_check_bounds(struct instance *in);

// lower_values.c
struct node *lower_value(struct instance *in, const struct expression *expression);
/** The same, but `target` stands for one element of itself, where the operation goes element by element. */
struct node *lower_elemental(struct instance *in, const struct expression *expression,
                             const struct expression *target, const struct reference *twin);
/** Adds each item's value to `parent`, and returns that. */
struct node *lower_items(struct instance *in, struct node *parent, const struct expression *first);
/** Of a function or a subroutine. */
bool is_intrinsic_name(const char *name);
/** Of one that has effects, or depends on more than its arguments. */
bool is_runtime_name(const char *name);

// lower_hidden.c
/** The call may lead to the procedures that have these names in `home`. */
void lower_may_run(struct instance *in, struct node *call, struct scope *home,
                   const struct expression *names);
/** The same for those of all bindings of that name. Returns `call`. */
struct node *lower_binding(struct instance *in, struct node *call, const char *binding);
/** The call that ends it, if its type or a part has a final procedure; or NULL. `entity` may be NULL. */
struct node *lower_finals(struct instance *in, const struct entity *entity);

// lower_callees.c
/** NULL unless `entity` names just one. */
struct scope *procedure_of(struct scope *scope, const struct entity *entity);
/** NULL if it is not known. `entity` is what the call names, or NULL. */
struct scope *procedure_called(struct scope *scope, const struct expression *call,
                               const struct entity *entity);
/** NULL if the argument is absent. */
const struct expression *actual_for(const struct expression *call, const struct expression *dummy,
                                    size_t position);

// lower_calls.c
struct node *lower_call(struct instance *in, const struct expression *call);
/** Adds an argument that the call may read and write. */
void lower_loosely(struct instance *in, struct node *call, const struct expression *argument);
/** The declaration of an associate name. */
struct node *lower_association(struct instance *in, struct entity *name, const struct expression *selector);

// lower_loops.c
/** It declares its counter, and has an empty body. `step` may be NULL. */
struct node *lower_index_loop(struct instance *in, struct variable *counter, struct node *first,
                              struct node *last, struct node *step);
/** NULL unless the list is an implied DO. Its items end before `*control_ret`. */
struct node *lower_implied_do(struct instance *in, const struct expression *list, bool has_own_counter,
                              const struct expression **control_ret);
void lower_do(struct instance *in, const char *control, uint32_t label);
/** Opens the loops of a FORALL or DO CONCURRENT. */
void lower_concurrent(struct instance *in, struct construct *construct, const char *brackets);
void lower_loop_end(struct instance *in, struct construct *construct);
/** Gives the obstacle to each open loop, or to those that can name `shared` unless that is NULL. */
void lower_obstacle(struct instance *in, const struct entity *shared, const char *obstacle);

// lower_actions.c
/** The items of `text` up to `end`. NULL if they are not understood, which is noted. */
const struct expression *lower_parse(struct instance *in, const char *text, const char *end);
/** Whatever the statement names may be read. */
void lower_unknown(struct instance *in, const char *what);
/** False unless it is an assignment, a call, input or output, or manages storage. */
bool lower_action(struct instance *in, const char *text);

// lower_constructs.c
struct construct *construct_open(struct instance *in, const char *closing);
/** Adds `if (test) {}`, and gives its block. A NULL test is one that is not known. */
struct node *lower_guard(struct instance *in, struct node *parent, struct node *test);
struct node *lower_goto(struct instance *in, const struct expression *label);
/** The bounds in its declarations are evaluated on entry. */
void lower_entry(struct instance *in, struct scope *scope);
void lower_statement(struct instance *in);
/** After the last statement. */
void lower_end(struct instance *in);

// lower_build.c
struct fortran_library *library_for(const struct unit_request *request);
/** Reads it at the first call. */
const struct file *file_for(struct unit *unit, const char *path);
void note_files_read(struct unit *unit, const struct fortran_library *library);
