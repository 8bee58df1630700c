// The loops of C and C++. Of each #if only the first branch that is not `#if 0` has its brackets counted, so
// that they balance; loops in the others are found all the same.
#include <ctype.h>

#include "source/c_lexer.h"
#include "source/text_loops.h"

enum { MAX_NESTING = 200, WORD = 'w', OTHER = '?' };

struct token {
	const char *text;
	uint32_t length;
	char kind; // WORD, OTHER, or itself if it is one of ()[]{};:
	text_position position;
	size_t partner; // of an opening bracket: its closing one
};

struct scanner {
	struct c_lexer lexer;
	VEC(struct token) tokens;
	VEC(size_t) open;       // brackets
	VEC(size_t) open_at_if; // how many were open at each #if
};

static void skip_directive(struct scanner *scanner)
{
	struct c_token token;
	if (!c_lexer_next(&scanner->lexer, &token))
		return;
	if (token.length >= 2 && memcmp(token.text, "if", 2) == 0)
		vec_push(&scanner->open_at_if, scanner->open.count);
	else if (token.length >= 2 && memcmp(token.text, "el", 2) == 0 && scanner->open_at_if.count)
		scanner->open.count = ph_min(scanner->open.count, vec_last(&scanner->open_at_if));
	else if (c_token_is(&token, "endif") && scanner->open_at_if.count)
		scanner->open_at_if.count--;
	while (token.kind != '\n' && c_lexer_next(&scanner->lexer, &token))
		;
}

static void add_token(struct scanner *scanner, const struct c_token *read)
{
	struct token token = { read->text, read->length, OTHER, text_at(read->line, read->column), 0 };
	if (read->kind == TOKEN_WORD || read->kind == TOKEN_NUMBER)
		token.kind = WORD;
	else if (strchr("()[]{};:", read->kind))
		token.kind = read->kind;
	if (strchr("([{", token.kind))
		vec_push(&scanner->open, scanner->tokens.count);
	else if (strchr(")]}", token.kind) && scanner->open.count)
		scanner->tokens.items[scanner->open.items[--scanner->open.count]].partner =
			scanner->tokens.count;
	vec_push(&scanner->tokens, token);
}

static void scan(struct scanner *scanner)
{
	for (struct c_token token; c_lexer_next(&scanner->lexer, &token);)
		if (token.kind == '#')
			skip_directive(scanner);
		else if (token.kind != '\n')
			add_token(scanner, &token);
}

/** Past the end, a token that ends any statement. */
static const struct token *token_at(const struct scanner *scanner, size_t at)
{
	static const struct token last = { "", 0, ';', UINT64_MAX, 0 };
	return at < scanner->tokens.count ? &scanner->tokens.items[at] : &last;
}

static bool is_word(const struct token *token, const char *word)
{
	return token->length == strlen(word) && memcmp(token->text, word, token->length) == 0;
}

static size_t past_group(const struct scanner *scanner, size_t at)
{
	return ph_max(at, token_at(scanner, at)->partner) + 1;
}

/** NAME(...) followed by a statement: a keyword, or a macro that stands for one. */
static bool heads_statement(const struct scanner *scanner, size_t at)
{
	const struct token *name = token_at(scanner, at);
	if (name->kind != WORD || token_at(scanner, at + 1)->kind != '(' || is_word(name, "return") ||
	    is_word(name, "else"))
		return false;
	char next = token_at(scanner, past_group(scanner, at + 1))->kind;
	return next == '{' || next == WORD || is_word(name, "for") || is_word(name, "while") ||
	       is_word(name, "if");
}

/** In an expression, no word follows a closing brace. */
static bool is_function_body(const struct scanner *scanner, size_t at)
{
	return token_at(scanner, at)->kind == '{' && token_at(scanner, past_group(scanner, at))->kind == WORD;
}

/** The index of the last token of the statement that begins at `at`. */
static size_t statement_end(const struct scanner *scanner, size_t at, int depth)
{
	const struct token *token = token_at(scanner, at);
	if (token->kind == '{' || depth > MAX_NESTING)
		return past_group(scanner, at) - 1;
	if (is_word(token, "do"))
		return past_group(scanner, statement_end(scanner, at + 1, depth + 1) + 2);
	bool is_if = is_word(token, "if");
	at += is_if && is_word(token_at(scanner, at + 1), "constexpr");
	if (is_if || heads_statement(scanner, at)) {
		size_t end = statement_end(scanner, past_group(scanner, at + 1), depth + 1);
		return is_if && is_word(token_at(scanner, end + 1), "else")
		               ? statement_end(scanner, end + 2, depth + 1)
		               : end;
	}
	while (!strchr(";}", token_at(scanner, at)->kind) && !is_function_body(scanner, at))
		at = past_group(scanner, at);
	return past_group(scanner, at) - 1;
}

static void find_parts(const struct scanner *scanner, size_t open, struct text_loop *loop)
{
	size_t at = open + 1, close = token_at(scanner, open)->partner;
	while (at < close && token_at(scanner, at)->kind != ';')
		at = past_group(scanner, at);
	if (at < close) {
		loop->start_begin = token_at(scanner, open + 1)->position;
		loop->start_end = token_at(scanner, at++)->position;
	}
	while (at < close && token_at(scanner, at)->kind != ';')
		at = past_group(scanner, at);
	if (at + 1 < close)
		loop->step_begin = token_at(scanner, at + 1)->position;
}

static bool may_be_macro_loop(const struct scanner *scanner, size_t at)
{
	const struct token *token = token_at(scanner, at), *before = token_at(scanner, at - 1);
	return (strchr(";{}):", before->kind) || is_word(before, "else")) && heads_statement(scanner, at) &&
	       !is_word(token, "if") && !is_word(token, "switch") && !is_word(token, "catch") &&
	       !is_word(token, "__attribute__") && !is_word(token, "alignas");
}

static bool is_odd(const struct scanner *scanner, size_t at)
{
	const struct token *token = token_at(scanner, at);
	bool has_small_letter = false;
	for (size_t letter = 0; letter < token->length; letter++)
		has_small_letter |= islower((unsigned char)token->text[letter]);
	return is_word(token, "goto") || (!has_small_letter && token_at(scanner, at + 1)->kind == '(');
}

static void add_loop(const struct scanner *scanner, size_t at, bool is_macro, struct text_loops *loops)
{
	const struct token *token = token_at(scanner, at);
	size_t control = is_word(token, "do") ? statement_end(scanner, at + 1, 0) + 1 : at;
	struct text_loop loop = { .begin = token->position,
		                  .end = token_at(scanner, statement_end(scanner, at, 0))->position,
		                  .control_begin = token_at(scanner, control)->position,
		                  .control_end =
		                          token_at(scanner, past_group(scanner, control + 1) - 1)->position,
		                  .parent = (int)loops->loops.count - 1,
		                  .is_macro = is_macro };
	while (loop.parent >= 0 && loops->loops.items[loop.parent].end < loop.begin)
		loop.parent = loops->loops.items[loop.parent].parent;
	int depth = 0;
	for (int outer = (int)loops->loops.count - 1; outer >= 0; outer = loops->loops.items[outer].parent)
		if (loops->loops.items[outer].control_begin == loop.begin || // the `while` of a `do`
		    (outer <= loop.parent && ++depth == MAX_NESTING))
			return;
	if (is_word(token, "for"))
		find_parts(scanner, at + 1, &loop);
	vec_push(&loops->loops, loop);
}

void text_loops_of_c(const char *text, size_t size, struct text_loops *ret)
{
	struct scanner scanner = { .lexer = c_lexer_open(text, size) };
	scan(&scanner);
	*ret = (struct text_loops){ 0 };
	for (size_t at = 0; at < scanner.tokens.count; at++) {
		const struct token *token = token_at(&scanner, at);
		if (token->kind != WORD)
			continue;
		bool is_keyword = is_word(token, "for") || is_word(token, "while") || is_word(token, "do");
		if (is_keyword || may_be_macro_loop(&scanner, at))
			add_loop(&scanner, at, !is_keyword, ret);
		if (is_odd(&scanner, at))
			vec_push(&ret->odd_lines, text_line(token->position));
	}
	vec_free(&scanner.tokens);
	vec_free(&scanner.open);
	vec_free(&scanner.open_at_if);
}
