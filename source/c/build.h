// source/c/build.h: turns libclang's cursors into the nodes of tree.h.
#pragma once

#include "source/c/cursors.h"
#include "source/c/unit.h"
#include "source/ir/nodes.h"

/** With the place and type of `cursor`. */
struct node *node_new(struct function *function, enum node_kind kind, CXCursor cursor);
struct node *build_statement(struct function *function, CXCursor cursor);
struct node *build_expression(struct function *function, CXCursor cursor);
/** The object of a member expression. */
struct node *build_object(struct function *function, CXCursor member);
struct node *build_call(struct function *function, CXCursor cursor);
/** The name or member that a call calls, or a null cursor if its callee is computed. */
CXCursor callee_expression(CXCursor call);
/** Of an array type. Its value counts as used, even in a block. */
struct node *build_length(struct function *function, CXCursor cursor);
/** Adds the lengths in the types that `cursor` spells, but for its operand `except`, if they change anything.
 */
struct node *with_lengths(struct node *node, CXCursor cursor, CXCursor except);
/** For what may do anything with its operands. */
struct node *build_opaque(struct function *function, CXCursor cursor);
/** Marks the function if a statement stands first in a switch's or range-for's header: libclang omits it. */
void check_header(const struct node *statement, CXCursor first_shown);
/** `value` may be NULL. */
struct node *build_declaration(struct function *function, CXCursor cursor, struct node *value);
/** Gives `loop` the parts of a loop that counts through the range. */
struct node *build_range_loop(struct node *loop, const cursor_list *children);

/** A call, before its arguments are bound to references. */
struct call {
	struct node *node;
	CXCursor callee;
	const char *name;
	struct node *object; // or NULL
	node_list arguments;
};

// build_hazards.c
void note_naming(struct variable *variable, CXCursor declaration);
/** Returns `node`, which stands for the call. */
struct node *note_throwing(struct node *node, const struct call *call);

// build_hidden.c. Those that take a call say what it may run, and return it.
void offer_overrider(struct function *function, CXCursor method);
/** Its address is taken. */
void offer_by_pointer(struct function *function, CXCursor declaration);
struct node *hidden_ending(struct node *call, const struct type *type);
/** What makes, copies and ends one. */
struct node *hidden_lifetime(struct node *call, const struct type *type);
/** What a range-for calls, of a range or its iterator. */
struct node *hidden_iteration(struct node *call, const struct type *type);
/** The call that gcc's cleanup attribute asks for, or NULL. */
struct node *hidden_cleanup(const struct node *declaration, CXCursor variable);
/** For a call through a pointer. */
void hidden_operands(struct node *call, CXCursor cursor);
void hidden_callees(const struct call *call, CXCursor cursor);

/** The plain operation that a call to the C++ library amounts to, or NULL. */
struct node *library_operation(const struct call *call);
/** CALL_UNKNOWN unless the library's function is known to touch only what it is given. */
enum call_kind library_call_kind(const struct call *call);
/** Whether a method that is not const still leaves its object alone. */
bool library_only_looks(const struct call *call);
/** Without an exception or a longjmp. */
bool library_ends_program(const struct call *call);
/** It is the call of a std::function. */
bool library_calls_wrapped(const struct call *call);
bool library_is_container(CXType type);
bool library_is_bit_vector(CXType type);
