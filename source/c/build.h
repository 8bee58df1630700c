// source/c/build.h: turns libclang's cursors into the nodes of tree.h.
#pragma once

#include "source/c/cursors.h"
#include "source/c/unit.h"

/** With the place and type of `cursor`. */
struct node *node_new(struct function *function, enum node_kind kind, CXCursor cursor);
/** With the place and type of `model`. Either kid may be NULL. */
struct node *node_like(const struct node *model, enum node_kind kind, struct node *first,
                       struct node *second);
/** Returns `parent`. */
struct node *node_add(struct node *parent, struct node *child);
struct node *make_integer(const struct node *model, int64_t value);
struct node *make_variable(const struct node *model, struct variable *variable);
struct node *make_address(struct node *object);
/** `subscript` may be NULL. */
struct node *make_pointee(const struct node *model, struct node *pointer, struct node *subscript);
struct node *make_binary(const struct node *model, enum binary op, struct node *left, struct node *right);
struct node *make_assignment(const struct node *model, enum binary op, struct node *target,
                             struct node *value);
/** A member that the library's classes have in effect, such as their size. */
struct node *make_notional_member(const struct node *model, struct node *object, enum type_class class);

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

/** The plain operation that a call to the C++ library amounts to, or NULL. */
struct node *library_operation(const struct call *call);
/** CALL_UNKNOWN unless the library's function is known to touch only what it is given. */
enum call_kind library_call_kind(const struct call *call);
/** Whether a method that is not const still leaves its object alone. */
bool library_only_looks(const struct call *call);
bool library_is_container(CXType type);
bool library_is_bit_vector(CXType type);
