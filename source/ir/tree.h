// source/ir/tree.h: a unit's functions, in one form for C, C++ and Fortran.
// A reference is a pointer here: binding one takes an address, and each use goes through it. Arrays decay by
// NODE_ADDRESS. Parentheses and conversions that keep the value are gone. Nothing is freed: see `keep`.
#pragma once

#include "core/text.h"
#include "events/loop.h"
#include "source/ir/types.h"

// clang-format off
/** Both lists are in clang's order. */
enum binary {
	OP_MEMBER, OP_MEMBER_ARROW, OP_MULTIPLY, OP_DIVIDE, OP_REMAINDER, OP_ADD, OP_SUBTRACT, OP_LEFT, OP_RIGHT,
	OP_SPACESHIP, OP_LESS, OP_GREATER, OP_AT_MOST, OP_AT_LEAST, OP_EQUAL, OP_UNEQUAL, OP_AND, OP_XOR, OP_OR,
	OP_ALL, OP_ANY, OP_ASSIGN, OP_FIRST_COMPOUND, OP_COMMA = OP_FIRST_COMPOUND + 10,
};
enum unary {
	OP_POST_INCREMENT, OP_POST_DECREMENT, OP_INCREMENT, OP_DECREMENT, OP_ADDRESS, OP_DEREFERENCE, OP_PLUS,
	OP_MINUS, OP_COMPLEMENT, OP_NOT, OP_REAL, OP_IMAGINARY, OP_EXTENSION,
};
// clang-format on

/** The comments list the kids. */
enum node_kind {
	NODE_BLOCK,   // any
	NODE_DECLARE, // perhaps the first value of `variable`
	NODE_IF,      // test, then, else; also ?:
	NODE_LOOP,    // see enum loop_part
	NODE_SWITCH,  // value, body
	NODE_CASE,    // statement; `value` is 1 for the default, and `name` may have the one number that it
	              // takes
	NODE_LABEL,   // statement
	NODE_TRY,     // body, handlers
	NODE_BREAK,
	NODE_CONTINUE,
	NODE_GOTO,   // to `name`; without one, the address
	NODE_RETURN, // perhaps a value
	NODE_THROW,
	NODE_VARIABLE, // with a `name` if it has another here than its own
	NODE_MEMBER,   // object; `value` tells the fields apart, and is 0 for those that share storage
	NODE_ELEMENT,  // array or container, subscript
	NODE_POINTEE,  // pointer, subscript
	NODE_ADDRESS,  // object
	NODE_INTEGER,
	NODE_LITERAL, // any other constant, spelled in `name`
	NODE_ASSIGN,  // target, value; `op` is OP_ASSIGN, or what combines the two
	NODE_BINARY,
	NODE_UNARY,
	NODE_CAST,
	NODE_CALL,  // arguments, the object's address first
	NODE_OTHER, // a value that is made from its kids
};

enum loop_part { LOOP_INIT, LOOP_TEST, LOOP_STEP, LOOP_BODY };
enum loop_kind { LOOP_FOR, LOOP_RANGE, LOOP_WHILE, LOOP_DO };

enum call_kind {
	CALL_UNKNOWN,
	CALL_VISIBLE,   // `callee` has a body
	CALL_LIBRARY,   // touches only what its arguments point to
	CALL_ALLOCATE,  // the same, and gives new memory
	CALL_CONTAINER, // the same, and a reference that it gives is to an element of its object
};

typedef VEC(struct node *) node_list;

struct text {
	const char *bytes;
	size_t size;
};

/** A unit has one for each file. */
struct file {
	const char *path; // without links
	struct text text;
	// An installed C++ header, such as Eigen's, in a build whose macros are not known. It has too many
	// options to be read under each.
	bool is_library;
};

static inline bool file_is_library(const struct file *file)
{
	return file && file->is_library;
}

struct span {
	const struct file *file; // or NULL
	unsigned begin, end;     // offsets; for what a macro made, those of the macro's use
	unsigned line, column;
};

struct node {
	enum node_kind kind;
	int op; // enum binary, unary, loop_kind or call_kind
	struct type type;
	struct span span;
	struct function *function;
	struct node *parent;
	node_list kids;
	struct variable *variable;
	struct function *callee;
	// Of a call that is not followed: keys of the unit's `targets`, for the functions that it may lead
	// to.
	VEC(uint64_t) may_run;
	const char *name;
	int64_t value;
	const char *flaw;     // why OpenMP cannot take this loop, or a loop around this call
	const char *error;    // or NULL; why this loop cannot be read, though its function can
	struct text spelling; // if it has bytes, they stand for the text of `span`
	bool is_postfix;      // an assignment that gives the old value
	bool is_owned;        // an element in its container's own heap block
	bool is_bit_field;
	bool is_packed;      // a member that may lack its type's alignment
	bool is_decay;       // the address of an array's first element
	bool is_readonly;    // an argument that the callee cannot write through
	bool is_single;      // an argument that points to one object, not into an array
	bool is_constructor; // a call with no argument for its object
	bool never_returns;  // a call that ends the program
	bool calls_library;  // a call that is not followed, and of a function that is not the program's own
	bool is_from_macro;  // a loop
	bool is_sequential;  // a range-for whose length is known only by walking it
	bool in_parentheses;
	bool is_open;        // a literal from a macro that may have had any other value than `value`
	bool throws;         // an operation of the library that reports by an exception, as at() does
	bool may_throw;      // a call of C++ code that the unit does not show
	enum reduction fold; // of an object that is named here only to be folded into
	// See flow.h.
	node_list next;
	struct node *top, *body_end, *bottom;
	unsigned seen, goal, barrier;
};

/** What has been found out once, and is kept. */
enum answer { ANSWER_UNASKED, ANSWER_NO, ANSWER_YES };

/** Whether a pointer can lead to a variable. Fortran declares that. */
enum aliasing { ALIASING_BY_USE, ALIASING_NEVER, ALIASING_ALWAYS };

#define ANY_OVERLAY "*"
/** A flaw that only threads mind. */
#define OBSTACLE_IS_PURE "its procedure is pure or elemental"

struct variable {
	const char *name;
	const char *type_spelling; // or NULL; as it was declared
	struct span span;          // of its name where it is defined
	struct type type;
	struct function *owner;   // or NULL
	struct node *declaration; // or NULL
	node_list uses;
	node_list addresses;       // see variable_addresses
	node_list sets;            // see variable_sets
	size_t sifted_uses;        // for those
	VEC(struct span) mentions; // of a static one, also in code that has no tree
	bool is_static, is_thread_local, is_reference, is_restrict;
	bool is_external;    // other units could name it
	bool is_shared;      // and they are likely to: it is declared extern or in a header
	bool is_synthetic;   // the front end made it, as for a range-for
	bool is_in_constant; // the first value of a static variable mentions it
	bool is_dummy;       // it names its caller's storage, which no other name leads to
	bool is_allocated;   // an allocatable or automatic array, which is on the heap
	enum aliasing aliasing;
	// Variables of one overlay, as of a COMMON block, may share storage unless their layouts are equal.
	const char *overlay; // or NULL
	uint64_t layout;
	const char *module;             // or NULL; Fortran's, that declares it
	bool is_private;                // to that module
	enum answer is_written_through; // a pointer
	bool is_member, is_binding;     // a static one of a class; a structured one
	bool is_allocatable;            // so that a copy of it is on the heap too
	bool is_plain_value;            // of a class, but a clause can copy it as it does a struct
	bool is_unassignable;           // it has a const or reference member
};

struct function {
	struct unit *unit;
	const char *name;
	/** Adds the statements to `body`, which is an empty block. */
	void (*build)(struct function *function);
	struct span span;
	struct variable *self; // `this`
	const char *module;    // or NULL; Fortran's, that holds it
	VEC(struct variable *) parameters;
	// Only Fortran has these.
	VEC(struct variable *) commons;
	const char *result_name;     // or NULL
	const char *fixed_interface; // or NULL; why it can take no optional argument, or hold no directive
	struct span heading;         // `span` begins with its first executable statement
	struct node *body, *entry;   // see function_body
	node_list loops, returns, labels;
	node_list calls;   // of it; see calls_in_unit
	const char *error; // the first in it, or NULL
	bool has_self, returns_reference, is_lambda, is_system, is_in_header;
	bool has_marked_folds;
	bool is_internal;       // no other unit can name it
	unsigned mention_count; // of its name, also in code that has no tree
	enum answer never_returns, has_pragmas;
	bool is_dependent; // a template's text, not an instance of it
};

/** Holds `block` until the program ends, and returns it. */
void *keep(void *block);
#define keep_new(type) ((type *)keep(ph_new(type)))
#define keep_format(...) ((const char *)keep(ph_format(__VA_ARGS__)))

/** `list` has a space before and after each word. `word` may be NULL. */
static inline bool is_listed(const char *word, const char *list)
{
	return word && is_one_of_words(word, list);
}

static inline struct node *kid(const struct node *node, size_t at)
{
	return node->kids.items[at];
}

enum use { USE_READ, USE_SET, USE_UPDATE, USE_ADDRESS, USE_PART };

/** Whether it names an object in memory. */
bool node_is_object(const struct node *node);
/** What is done with an object. */
enum use node_use(const struct node *node);
/** The outermost member or element of the same object that `node` is named for. */
struct node *node_whole_use(struct node *node);
bool node_is_within(const struct node *node, const struct node *ancestor);
/** In its test, step or body. */
bool node_is_in_iteration(const struct node *node, const struct node *loop);
/** Whether it names or declares a variable that is not static. For node_find. */
bool node_is_automatic(const struct node *node, const void *unused);
bool node_is_integer(const struct node *node, int64_t value);
bool node_is_null(const struct node *value);
bool node_is_empty(const struct node *node);
bool node_value_is_used(const struct node *node);
bool node_mentions(const struct node *node, const struct variable *variable);
bool nodes_are_equal(const struct node *a, const struct node *b);
struct node *node_without_casts(struct node *node);
/** The loop or switch that a break or continue belongs to, or NULL. */
struct node *jump_owner(const struct node *jump);
/** The first node, parents before kids, for which `matches` holds; or NULL. */
struct node *node_find(struct node *node, bool (*matches)(const struct node *node, const void *context),
                       const void *context);
/** Whether running it is sure to end the program. */
bool node_never_returns(struct node *node);

// pointers.c
/** What takes an argument of a visible call. NULL if the callee's text does not show that. */
struct variable *parameter_for(const struct node *call, const struct node *argument);
/** Whether anything may be written through a pointer. NULL gives true. */
bool variable_may_write(struct variable *pointer);
/** Whether this use may change the variable. */
bool use_may_change(struct node *use);
/** Whether the pointer may outlast the expression or call that it is in. */
bool address_is_kept(struct node *address);
/** The nodes that take its address, or that of a part. Reading a callee may add more. */
const node_list *variable_addresses(const struct variable *variable);
/** The uses that assign all of it. */
const node_list *variable_sets(const struct variable *variable);
/** Whether a pointer to it may be around when no call is using one. */
bool variable_escapes(const struct variable *variable);
