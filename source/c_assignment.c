#include "source/c_assignment.h"

#include "core/vec.h"
#include "source/c_lexer.h"

enum { REACH_LINES = 6 }; // of a statement, on either side

typedef VEC(struct c_token) c_tokens;

/** Those near the line, between two tokens of kind 0. */
static c_tokens tokens_around(const char *text, size_t size, uint32_t line)
{
	const char *from = text, *end = text + size, *next;
	uint32_t first = 1;
	for (; first + REACH_LINES < line && (next = memchr(from, '\n', end - from)); first++)
		from = next + 1;
	struct c_lexer lexer = c_lexer_open(from, end - from);
	lexer.line = first;
	c_tokens tokens = { 0 };
	vec_push(&tokens, (struct c_token){ .text = "" });
	for (struct c_token token; c_lexer_next(&lexer, &token) && token.line <= line + REACH_LINES;)
		if (token.kind != '\n')
			vec_push(&tokens, token);
	vec_push(&tokens, (struct c_token){ .text = "" });
	return tokens;
}

static bool is_among(const struct c_token *token, const char *kinds)
{
	return token->kind && strchr(kinds, token->kind);
}

/** The bracket that pairs with `token`, or a token of kind 0. */
static const struct c_token *partner(const struct c_token *token)
{
	int step = is_among(token, "([{") ? 1 : -1;
	for (int depth = 0; token->kind; token += step)
		if (!(depth += is_among(token, "([{") - is_among(token, ")]}")))
			break;
	return token;
}

static bool sounds_like_allocator(const struct c_token *token)
{
	return token->kind == TOKEN_WORD &&
	       (c_token_is(token, "new") || memmem(token->text, token->length, "lloc", 4) ||
	        memmem(token->text, token->length, "LLOC", 4));
}

/** The last token of the expression that begins at `first`. */
static const struct c_token *expression_end(const struct c_token *first)
{
	const struct c_token *token = first;
	for (; token->kind && !is_among(token, ";,)]}"); token++)
		if (is_among(token, "([{") && !(token = partner(token))->kind)
			break;
	return token - 1;
}

/** Whether all from `first` to `last` is one call, maybe cast, and nothing in its arguments could allocate.
 */
static bool is_one_call(const struct c_token *first, const struct c_token *last)
{
	while (first < last && first->kind == '(' && partner(first)->kind)
		first = partner(first) == last ? (last--, first + 1) : partner(first) + 1;
	if (c_token_is(first, "static_cast") || c_token_is(first, "reinterpret_cast"))
		return last->kind == ')' && is_one_call(partner(last), last);
	while (first < last && (first->kind == TOKEN_SCOPE || first[1].kind == TOKEN_SCOPE))
		first++;
	if (first >= last || first->kind != TOKEN_WORD ||
	    (!c_token_is(first, "new") && (first[1].kind != '(' || partner(first + 1) != last)))
		return false;
	for (const struct c_token *inner = first + 1; inner < last; inner++) {
		bool is_call =
			inner->kind == TOKEN_WORD && inner[1].kind == '(' && !c_token_is(inner, "sizeof");
		if (c_token_is(inner, "new") ||
		    (is_call && (sounds_like_allocator(inner) || !sounds_like_allocator(first))))
			return false;
	}
	return true;
}

/** The variable that begins the chain of members and subscripts which ends at `last`; or NULL. */
static const struct c_token *chain_start(const struct c_token *last)
{
	while (last->kind == ']')
		if ((last = partner(last))->kind)
			last--;
	if (last->kind != TOKEN_WORD)
		return NULL;
	const struct c_token *before = last - 1;
	if (before->kind == '.' || (before->kind == '>' && before[-1].kind == '-'))
		return chain_start(before - 1 - (before->kind == '>'));
	if (before->kind != '*')
		return before->kind == TOKEN_SCOPE ? NULL : last;
	// Stars after a type declare the pointer; others follow it.
	while (before->kind == '*')
		before--;
	return is_among(before, "w,>") && !c_token_is(before, "else") ? last : NULL;
}

static char *spell_chain(const struct c_token *token, const struct c_token *end)
{
	char *text = ph_strdup("");
	for (; token < end; token++) {
		char *longer = token->kind == '['
		                       ? ph_format("%s[0]", text)
		                       : ph_format("%s%.*s", text, (int)token->length, token->text);
		if (token->kind == '[')
			token = partner(token);
		free(text);
		text = longer;
	}
	return text;
}

char *c_allocation_target(const char *text, size_t size, uint32_t line)
{
	c_tokens tokens = tokens_around(text, size, line);
	const struct c_token *found = NULL;
	size_t count = 0;
	vec_each(token, &tokens) {
		if (token->kind != '=' || !is_among(token - 1, "w]") || token[1].kind == '=')
			continue;
		const struct c_token *last = expression_end(token + 1);
		if (token[-1].line <= line && line <= last->line && is_one_call(token + 1, last)) {
			found = token;
			count++;
		}
	}
	const struct c_token *first = count == 1 ? chain_start(found - 1) : NULL;
	char *target = first ? spell_chain(first, found) : NULL;
	vec_free(&tokens);
	return target;
}
