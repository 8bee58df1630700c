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

/** The plain operation that a call to the C++ library amounts to, or NULL. */
struct node *library_operation(const struct call *call);
/** CALL_UNKNOWN unless the library's function is known to touch only what it is given. */
enum call_kind library_call_kind(const struct call *call);
/** Whether a method that is not const still leaves its object alone. */
bool library_only_looks(const struct call *call);
/** Without an exception or a longjmp. */
bool library_ends_program(const struct call *call);
bool library_is_container(CXType type);
bool library_is_bit_vector(CXType type);
