// source/facts/folds.h: the ways to write "fold a value into this object", as a reduction does.
#pragma once

#include "source/ir/tree.h"

/** Sets `fold` on each mention of an object that is there only for such a statement. */
void folds_mark(struct node *node);
/** Whether working it out may change anything. */
bool has_effects(struct node *node);
/** REDUCTION_MIN or REDUCTION_MAX if the expression picks one of two operands in that way. */
enum reduction extreme_operands(struct node *node, struct node *ret[2]);
/** For a test of the target, which is `*own` there, against `value`: what taking `value` if it holds amounts
 * to. */
enum reduction extreme_of(struct node *test, const struct node *target, struct node *value,
                          struct node **own);
