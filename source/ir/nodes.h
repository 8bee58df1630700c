// source/ir/nodes.h: how a front end makes the nodes of tree.h.
#pragma once

#include "source/ir/unit.h"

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
