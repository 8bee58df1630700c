#include "source/fortran/expression.h"

#include <ctype.h>

// They bound the depth of everything that walks a tree.
enum { MAX_NESTING = 100, MAX_NODES = 1500 };

enum precedence {
	BINDS_DEFINED = 1,
	BINDS_EQUIVALENCE,
	BINDS_OR,
	BINDS_AND,
	BINDS_NOT,
	BINDS_COMPARISON,
	BINDS_JOIN,
	BINDS_SUM,
	BINDS_PRODUCT,
	BINDS_POWER,
	BINDS_UNARY
};

static const struct operator_row {
	const char *spelling, *name;
	enum precedence precedence;
} operators[] = {
	{ "**", "**", BINDS_POWER },
	{ "//", "//", BINDS_JOIN },
	{ "==", "==", BINDS_COMPARISON },
	{ "/=", "/=", BINDS_COMPARISON },
	{ "<=", "<=", BINDS_COMPARISON },
	{ ">=", ">=", BINDS_COMPARISON },
	{ "<", "<", BINDS_COMPARISON },
	{ ">", ">", BINDS_COMPARISON },
	{ ".eq.", "==", BINDS_COMPARISON },
	{ ".ne.", "/=", BINDS_COMPARISON },
	{ ".le.", "<=", BINDS_COMPARISON },
	{ ".ge.", ">=", BINDS_COMPARISON },
	{ ".lt.", "<", BINDS_COMPARISON },
	{ ".gt.", ">", BINDS_COMPARISON },
	{ "*", "*", BINDS_PRODUCT },
	{ "/", "/", BINDS_PRODUCT },
	{ "+", "+", BINDS_SUM },
	{ "-", "-", BINDS_SUM },
	{ ".not.", ".not.", BINDS_NOT },
	{ ".and.", ".and.", BINDS_AND },
	{ ".or.", ".or.", BINDS_OR },
	{ ".eqv.", ".eqv.", BINDS_EQUIVALENCE },
	{ ".neqv.", ".neqv.", BINDS_EQUIVALENCE },
};

struct parser {
	struct arena *arena;
	const char *at;
	unsigned nesting, nodes;
	bool has_failed;
};

const char *name_between(struct arena *arena, const char *begin, const char *end)
{
	return memcpy(arena_alloc(arena, end - begin + 1), begin, end - begin);
}

const char *brackets_after(const char *text, const char *word)
{
	const char *rest = after_word(text, word);
	return rest && after_brackets(rest) ? rest : NULL;
}

static bool take(struct parser *parser, const char *token)
{
	const char *rest = parser->has_failed ? NULL : after_word(parser->at, token);
	parser->at = rest ?: parser->at;
	return rest;
}

static const char *take_name(struct parser *parser)
{
	const char *begin = parser->at;
	parser->at = after_name(begin);
	parser->has_failed |= parser->at == begin;
	return name_between(parser->arena, begin, parser->at);
}

/** It reaches from `begin` to where the parser is. */
static struct expression *finish(struct parser *parser, const char *begin, struct expression node)
{
	node.text = begin;
	node.length = parser->at - begin;
	parser->has_failed |= ++parser->nodes > MAX_NODES;
	return arena_copy(parser->arena, &node, sizeof(node));
}

/** What follows a word between dots, or NULL. */
static const char *after_dotted(const char *text)
{
	const char *end = *text == '.' ? text + 1 + strspn(text + 1, "abcdefghijklmnopqrstuvwxyz") : text;
	return end > text + 1 && *end == '.' ? end + 1 : NULL;
}

static bool peek_operator(const struct parser *parser, struct operator_row *ret)
{
	if (parser->has_failed || after_word(parser->at, "/)"))
		return false;
	for (size_t at = 0; at < ARRAY_LENGTH(operators); at++)
		if (after_word(parser->at, operators[at].spelling))
			return *ret = operators[at], true;
	const char *end = after_dotted(parser->at);
	if (!end || after_word(parser->at, ".true.") || after_word(parser->at, ".false."))
		return false;
	*ret = (struct operator_row){ name_between(parser->arena, parser->at, end), "defined",
		                      BINDS_DEFINED };
	return true;
}

static void skip_digits(struct parser *parser)
{
	parser->at += strspn(parser->at, "0123456789");
}

static struct expression *parse_constant(struct parser *parser)
{
	const char *begin = parser->at;
	skip_digits(parser);
	const char *after_digits = parser->at;
	if (after_digits == begin && after_dotted(begin)) {
		parser->at = after_dotted(begin);
	} else {
		if (!after_dotted(parser->at) && take(parser, "."))
			skip_digits(parser);
		if (take(parser, "e") || take(parser, "d") || take(parser, "q")) {
			(void)(take(parser, "+") || take(parser, "-"));
			skip_digits(parser);
		}
	}
	bool is_integer = parser->at == after_digits && after_digits - begin < 18;
	if (take(parser, "_")) {
		skip_digits(parser);
		parser->at = after_name(parser->at);
	}
	return finish(parser, begin,
	              (struct expression){ .kind = is_integer ? EXPRESSION_INTEGER : EXPRESSION_LITERAL,
	                                   .value = is_integer ? strtoll(begin, NULL, 10) : 0 });
}

static struct expression *parse_binary(struct parser *parser, enum precedence least);

static struct expression *parse_bound(struct parser *parser)
{
	const char *begin = parser->at;
	if (take(parser, "*")) { // a format, an assumed size, or an alternate return
		skip_digits(parser);
		return finish(parser, begin, (struct expression){ .kind = EXPRESSION_LITERAL, .name = "*" });
	}
	if (take(parser, ".."))
		return finish(parser, begin, (struct expression){ .kind = EXPRESSION_LITERAL, .name = "*" });
	return strchr(":,)", *begin) ? NULL : parse_binary(parser, BINDS_DEFINED);
}

static struct expression *parse_item(struct parser *parser)
{
	const char *name_end = after_name(parser->at), *keyword = NULL;
	if (name_end > parser->at && *name_end == '=' && name_end[1] != '=') {
		keyword = take_name(parser);
		(void)(take(parser, "=>") || take(parser, "="));
	}
	const char *begin = parser->at;
	struct expression *item = parse_bound(parser);
	if (take(parser, ":")) {
		struct expression range = { .kind = EXPRESSION_RANGE,
			                    .left = item,
			                    .right = parse_bound(parser) };
		range.stride = take(parser, ":") ? parse_bound(parser) : NULL;
		item = finish(parser, begin, range);
	}
	parser->has_failed |= !item;
	if (item)
		item->keyword = keyword;
	return item;
}

static struct expression *parse_items(struct parser *parser, const char *closing)
{
	struct expression *first = NULL, **link = &first;
	if (*closing ? take(parser, closing) : !*parser->at)
		return NULL;
	while ((*link = parse_item(parser)) && take(parser, ","))
		link = &(*link)->next;
	parser->has_failed |= !take(parser, closing);
	return first;
}

static struct expression *parse_designator(struct parser *parser)
{
	const char *begin = parser->at, *name = take_name(parser);
	struct expression *node =
		finish(parser, begin, (struct expression){ .kind = EXPRESSION_NAME, .name = name });
	for (;;) {
		struct expression outer = { .left = node };
		if (take(parser, "(")) {
			outer.kind = EXPRESSION_APPLY;
			outer.items = parse_items(parser, ")");
		} else if (take(parser, "%")) {
			outer.kind = EXPRESSION_COMPONENT;
			outer.name = take_name(parser);
		} else {
			return node;
		}
		node = finish(parser, begin, outer);
	}
}

static struct expression *parse_primary(struct parser *parser)
{
	const char *begin = parser->at;
	const char *closing = take(parser, "(/")  ? "/)"
	                      : take(parser, "(") ? ")"
	                      : take(parser, "[") ? "]"
	                                          : NULL;
	if (closing) {
		const char *type_end = find_outside_brackets(parser->at, ":,)]");
		parser->at = after_word(type_end, "::") ?: parser->at;
		struct expression *items = parse_items(parser, closing);
		return finish(
			parser, begin,
			(struct expression){ .kind = EXPRESSION_LIST, .name = closing, .items = items });
	}
	if (*after_name(begin) == '\'') {
		parser->at = after_name(begin) + strspn(after_name(begin), "'");
		return finish(parser, begin, (struct expression){ .kind = EXPRESSION_LITERAL });
	}
	return isdigit((unsigned char)*begin) || *begin == '.' ? parse_constant(parser)
	                                                       : parse_designator(parser);
}

static struct expression *parse_operand(struct parser *parser)
{
	const char *begin = parser->at;
	struct operator_row unary;
	if (!peek_operator(parser, &unary))
		return parse_primary(parser);
	parser->has_failed |= unary.precedence != BINDS_SUM && unary.precedence != BINDS_NOT &&
	                      unary.precedence != BINDS_DEFINED;
	take(parser, unary.spelling);
	struct expression *operand =
		parse_binary(parser, unary.precedence == BINDS_DEFINED ? BINDS_UNARY : unary.precedence + 1);
	return finish(
		parser, begin,
		(struct expression){ .kind = EXPRESSION_OPERATOR, .name = unary.name, .right = operand });
}

static struct expression *parse_binary(struct parser *parser, enum precedence least)
{
	const char *begin = parser->at;
	if ((parser->has_failed |= parser->nesting == MAX_NESTING))
		return NULL;
	parser->nesting++;
	struct expression *left = parse_operand(parser);
	for (struct operator_row binary; peek_operator(parser, &binary) && binary.precedence >= least;) {
		take(parser, binary.spelling);
		struct expression *right =
			parse_binary(parser, binary.precedence + (binary.precedence != BINDS_POWER));
		left = finish(parser, begin,
		              (struct expression){ .kind = EXPRESSION_OPERATOR,
		                                   .name = binary.name,
		                                   .left = left,
		                                   .right = right });
	}
	parser->nesting--;
	return left;
}

bool expression_parse(struct arena *arena, const char *text, const char *end, struct expression **ret)
{
	struct parser parser = { .arena = arena, .at = end ? name_between(arena, text, end) : text };
	*ret = parse_items(&parser, "");
	if (parser.has_failed || *parser.at)
		*ret = NULL;
	return !parser.has_failed && !*parser.at;
}

bool expressions_are_equal(const struct expression *a, const struct expression *b)
{
	a = expression_without_brackets(a);
	b = expression_without_brackets(b);
	return a && b && a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

bool expression_is_operator(const struct expression *expression, const char *name)
{
	return expression->kind == EXPRESSION_OPERATOR && strcmp(expression->name, name) == 0;
}

const struct expression *expression_without_brackets(const struct expression *expression)
{
	while (expression && expression->kind == EXPRESSION_LIST && *expression->name == ')' &&
	       items_count(expression->items) == 1)
		expression = expression->items;
	return expression;
}

const struct expression *expression_root(const struct expression *expression)
{
	while (expression->kind == EXPRESSION_APPLY || expression->kind == EXPRESSION_COMPONENT)
		expression = expression->left;
	return expression->kind == EXPRESSION_NAME ? expression : NULL;
}

bool expression_mentions(const struct expression *expression, const char *name)
{
	if (!expression)
		return false;
	each_item(item, expression->items)
		if (expression_mentions(item, name))
			return true;
	return (expression->kind == EXPRESSION_NAME && strcmp(expression->name, name) == 0) ||
	       expression_mentions(expression->left, name) || expression_mentions(expression->right, name) ||
	       expression_mentions(expression->stride, name);
}

size_t items_count(const struct expression *first)
{
	size_t count = 0;
	each_item(item, first)
		count++;
	return count;
}
