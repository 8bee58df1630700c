#include "core/line_directives.h"

#include <ctype.h>
#include <string.h>

#include "core/utf8.h"

static const char *after_blanks(const char *at, const char *end)
{
	while (at < end && isblank((unsigned char)*at))
		at++;
	return at;
}

/** Moves `*at` past `word` and the blanks after it, if it is there. */
static bool take(const char **at, const char *end, const char *word)
{
	size_t length = strlen(word);
	if ((size_t)(end - *at) < length || memcmp(*at, word, length) != 0)
		return false;
	*at = after_blanks(*at + length, end);
	return true;
}

static bool parse(const char *at, const char *end, struct line_directive *directive)
{
	enum { MOST_DIGITS = 9 };
	take(&at, end, "line");
	const char *digits = at;
	if (!take(&at, end, "__LINE__"))
		directive->number = 0;
	for (; at < end && isdigit((unsigned char)*at) && at - digits < MOST_DIGITS; at++)
		directive->number = directive->number * 10 + *at - '0';
	const char *quote = after_blanks(at, end);
	const char *closer = quote < end && *quote == '"' ? memchr(quote + 1, '"', end - quote - 1) : NULL;
	if (at > digits && closer) {
		directive->name = quote + 1;
		directive->name_length = closer - quote - 1;
	}
	return at > digits;
}

/** The end of a comment that the line leaves open; else `end`. */
static const char *after_comments(const char *at, const char *end, const char *text_end)
{
	for (char quote = 0; at + 1 < end; at++) {
		if (quote) {
			at += *at == '\\';
			if (*at == quote)
				quote = 0;
		} else if (*at == '"' || *at == '\'') {
			quote = *at;
		} else if (*at == '/' && at[1] == '/') {
			break;
		} else if (*at == '/' && at[1] == '*') {
			const char *closer = memmem(at + 2, text_end - at - 2, "*/", 2);
			if (!closer || closer >= end)
				return closer ?: end;
			at = closer + 1;
		}
	}
	return end;
}

typedef VEC(uint32_t) line_stack;

/** Follows a directive at `line` if it begins or ends a branch. */
static void follow_branches(const char *at, const char *end, uint32_t line, line_stack *open,
                            line_directive_list *list)
{
	bool is_else = take(&at, end, "el");
	if (open->count && (is_else || take(&at, end, "endif"))) {
		uint32_t begin = open->items[--open->count];
		for (size_t index = list->count; index-- > 0 && list->items[index].line > begin;)
			if (list->items[index].branch_begin == begin)
				list->items[index].branch_end = line;
	}
	if (is_else || take(&at, end, "if"))
		vec_push(open, line);
}

line_directive_list line_directives_in(const char *text, size_t size)
{
	line_directive_list list = { 0 };
	line_stack open = { 0 };
	struct line_directive directive = { 0 };
	const char *end = text + size, *code = text + utf8_mark_size(text, size);
	uint32_t line = 1, shift = 0; // by the last directive outside all branches
	for (const char *at = code, *next; at < end; at = next, line++) {
		const char *newline = memchr(at, '\n', end - at);
		next = newline ? newline + 1 : end;
		if (code >= next)
			continue;
		const char *word = after_blanks(at, next);
		if (code == at && take(&word, next, "#")) {
			directive.line = line + 1;
			directive.number = line + shift; // for __LINE__
			directive.branch_begin = open.count ? vec_last(&open) : 0;
			if (parse(word, next, &directive))
				shift = vec_push(&list, directive)->branch_begin
				                ? shift
				                : directive.number - directive.line;
			else
				follow_branches(word, next, line, &open, &list);
		}
		code = after_comments(code, next, end);
	}
	vec_free(&open);
	return list;
}
