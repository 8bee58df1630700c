// source/fortran/expression.h: expressions as trees. Whether `f(x)` is a call is left to the scopes.
#pragma once

#include "core/arena.h"
#include "source/fortran/statements.h"

enum expression_kind {
	EXPRESSION_NAME,
	EXPRESSION_APPLY,     // left(items)
	EXPRESSION_COMPONENT, // left%name
	EXPRESSION_INTEGER,
	EXPRESSION_LITERAL,  // any other constant, or a star
	EXPRESSION_OPERATOR, // left name right; a unary one has no left. Comparisons are spelled as symbols
	EXPRESSION_RANGE,    // left:right:stride, each of which may be NULL
	EXPRESSION_LIST,     // items in brackets: also a constructor, or an implied DO
};

struct expression {
	enum expression_kind kind;
	const char *name;
	const char *keyword; // or NULL; of an item that is written `keyword=value`
	int64_t value;
	struct expression *left, *right, *stride, *items;
	struct expression *next; // item
	const char *text;
	size_t length;
};

// NOLINTBEGIN(bugprone-macro-parentheses): a declarator
#define each_item(item, first) for (const struct expression *item = (first); item; item = item->next)
// NOLINTEND(bugprone-macro-parentheses)

/** The items between commas in all of `text` up to `end`, or up to its end if that is NULL. */
bool expression_parse(struct arena *arena, const char *text, const char *end, struct expression **ret);
const char *name_between(struct arena *arena, const char *begin, const char *end);
/** The brackets after `word`, if they close; or NULL. */
const char *brackets_after(const char *text, const char *word);
bool expressions_are_equal(const struct expression *a, const struct expression *b);
bool expression_is_operator(const struct expression *expression, const char *name);
const struct expression *expression_without_brackets(const struct expression *expression);
/** The name that a designator or call begins with; NULL for any other expression. */
const struct expression *expression_root(const struct expression *expression);
bool expression_mentions(const struct expression *expression, const char *name);
size_t items_count(const struct expression *first);
