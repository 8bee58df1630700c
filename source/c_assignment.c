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

static bool has_part(const struct c_token *token, const char *part)
{
	return token->kind == TOKEN_WORD && memmem(token->text, token->length, part, strlen(part));
}

static bool sounds_like_allocator(const struct c_token *token)
{
	return c_token_is(token, "new") || has_part(token, "lloc") || has_part(token, "LLOC");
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

/** The `=` of the line's one assignment of a call, or NULL. */
static const struct c_token *assignment_on(const c_tokens *tokens, uint32_t line)
{
	const struct c_token *found = NULL;
	size_t count = 0;
	vec_each(token, tokens) {
		if (token->kind != '=' || !is_among(token - 1, "w]") || token[1].kind == '=')
			continue;
		const struct c_token *last = expression_end(token + 1);
		if (token[-1].line <= line && line <= last->line && is_one_call(token + 1, last)) {
			found = token;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

char *c_allocation_target(const char *text, size_t size, uint32_t line)
{
	c_tokens tokens = tokens_around(text, size, line);
	const struct c_token *found = assignment_on(&tokens, line),
			     *first = found ? chain_start(found - 1) : NULL;
	char *target = first ? spell_chain(first, found) : NULL;
	vec_free(&tokens);
	return target;
}

/** Of the first argument, which may be cast, and may take an element's address or add to a pointer. */
static char *spell_base(const struct c_token *first)
{
	while (first->kind == '(' && partner(first)->kind && !is_among(partner(first) + 1, ",+"))
		first = partner(first) + 1;
	bool is_element = first->kind == '&';
	const struct c_token *end = first += is_element;
	while (is_among(end, "w.[") || (end->kind == '-' && end[1].kind == '>'))
		end = end->kind == '[' && partner(end)->kind ? partner(end) + 1
		                                             : end + 1 + (end->kind == '-');
	if (is_element && end[-1].kind == ']')
		end = partner(end - 1);
	return end > first && first->kind == TOKEN_WORD && end->kind != '(' ? spell_chain(first, end) : NULL;
}

char *c_sorted_array(const char *text, size_t size, uint32_t line)
{
	c_tokens tokens = tokens_around(text, size, line);
	const struct c_token *found = NULL;
	size_t count = 0;
	vec_each(token, &tokens)
		if (has_part(token, "qsort") && token[1].kind == '(' && token->line <= line &&
		    line <= partner(token + 1)->line) {
			found = token + 2;
			count++;
		}
	char *array = count == 1 ? spell_base(found) : NULL;
	vec_free(&tokens);
	return array;
}

static bool are_alike(const struct c_token *a, const struct c_token *b)
{
	return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

struct form_search {
	const char *const *names;
	const struct c_token *pointer; // the last word of what gets the block, or NULL
	bool has_many, has_one, has_more;
	bool is_scaled; // a sum that has the type's size is multiplied
};

/** Whether the operand of a sizeof or an offsetof, which ends before `end`, is the type. */
static bool is_the_type(const struct form_search *search, const struct c_token *first,
                        const struct c_token *end)
{
	const struct c_token *last = end[-1].kind == ']' ? partner(end - 1) - 1 : end - 1;
	if (last < first || last->kind != TOKEN_WORD)
		return false;
	if (first->kind == '*' || last != end - 1)
		return search->pointer && are_alike(last, search->pointer);
	return c_token_is(last, search->names[0]) || c_token_is(last, search->names[1]);
}

/** Whether the argument from `first` to `last` is one of calloc's two, and the other is not 1. */
static bool is_factor_of_call(const struct c_token *first, const struct c_token *last)
{
	if (first[-1].kind != ',' || last[1].kind != ')' || !partner(last + 1)->kind)
		return false;
	const struct c_token *callee = partner(last + 1) - 1;
	bool is_once = c_token_is(first - 2, "1") && is_among(first - 3, "(,");
	return !is_once &&
	       (has_part(callee, "calloc") || has_part(callee, "CALLOC") || has_part(callee, "array"));
}

/** Whether the token, or brackets or an argument of calloc around it, are multiplied. */
static bool is_in_product(const struct c_token *token)
{
	if (token[-1].kind == '*' || (token[1].kind == '*' && !c_token_is(token, "sizeof")))
		return true;
	for (const struct c_token *first = token; first->kind && !is_among(first, ";={}"); first--) {
		if (is_among(first, ")]") && !(first = partner(first))->kind)
			break;
		if (first < token && first->kind == '(' && partner(first) > token && partner(first)->kind &&
		    (first[-1].kind == '*' || partner(first)[1].kind == '*'))
			return true;
		if (first->kind == ',' && is_factor_of_call(first + 1, expression_end(first + 1)))
			return true;
	}
	return false;
}

static void weigh_size(struct form_search *search, const struct c_token *first)
{
	bool is_offset = c_token_is(first, "offsetof"), has_brackets = first[1].kind == '(';
	if ((!is_offset && !c_token_is(first, "sizeof")) ||
	    (has_brackets ? !partner(first + 1)->kind : first[1].kind != '*' || first[2].kind != TOKEN_WORD))
		return;
	const struct c_token *last = has_brackets ? partner(first + 1) : first + 2;
	if (!is_the_type(search, first + 1 + has_brackets,
	                 is_offset ? expression_end(first + 2) + 1 : last + !has_brackets))
		return;
	// Brackets, or a macro that rounds it up.
	while (first[-1].kind == '(' && last[1].kind == ')' && is_among(last + 2, "+*)")) {
		first -= 1 + (first[-2].kind == TOKEN_WORD);
		last++;
	}
	bool is_many = first[-1].kind == '*' || last[1].kind == '*' || is_factor_of_call(first, last);
	search->has_many |= is_many;
	search->has_one |= !is_many;
	search->has_more |= first[-1].kind == '+' || last[1].kind == '+';
	search->is_scaled |= is_in_product(first);
}

/** Also the earlier statements that compute its variables. */
static void weigh_statement(struct form_search *search, const struct c_token *first,
                            const struct c_token *end)
{
	for (const struct c_token *token = first; token < end; token++) {
		weigh_size(search, token);
		for (const struct c_token *earlier = first - 1; token->kind == TOKEN_WORD && earlier->kind;
		     earlier--) {
			bool adds = earlier[1].kind == '+';
			const struct c_token *value = earlier + 2 + adds;
			if (value >= first || !are_alike(earlier, token) || value[-1].kind != '=' ||
			    value->kind == '=')
				continue;
			search->has_more |= adds;
			bool had_one = search->has_one;
			for (const struct c_token *last = expression_end(value); value <= last; value++)
				weigh_size(search, value);
			search->is_scaled |= search->has_one && !had_one && is_in_product(token);
			if (!adds)
				break;
		}
	}
}

enum c_block_form c_block_form(const char *text, size_t size, uint32_t line, const char *const names[2])
{
	c_tokens tokens = tokens_around(text, size, line);
	const struct c_token *assignment = assignment_on(&tokens, line), *first = tokens.items + 1, *end;
	struct form_search search = { .names = names };
	if (assignment) {
		search.pointer = assignment[-1].kind == TOKEN_WORD ? assignment - 1 : NULL;
		first = assignment + 1;
		end = expression_end(first) + 1;
	} else {
		while (first->kind && first->line < line)
			first++;
		for (end = first; end->kind && end->line == line;)
			end++;
	}
	weigh_statement(&search, first, end);
	vec_free(&tokens);
	return search.has_many                                          ? C_BLOCK_ARRAY
	       : search.has_one && search.has_more && !search.is_scaled ? C_BLOCK_HEADER
	                                                                : C_BLOCK_UNKNOWN;
}
