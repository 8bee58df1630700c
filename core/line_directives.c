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

static bool parse(const char *at, const char *end, struct line_directive *directive)
{
	enum { MOST_DIGITS = 9 };
	at = after_blanks(at, end);
	if (at == end || *at != '#')
		return false;
	at = after_blanks(at + 1, end);
	if (end - at > 4 && memcmp(at, "line", 4) == 0)
		at = after_blanks(at + 4, end);
	const char *digits = at;
	for (directive->number = 0; at < end && isdigit((unsigned char)*at) && at - digits < MOST_DIGITS;
	     at++)
		directive->number = directive->number * 10 + *at - '0';
	const char *quote = after_blanks(at, end);
	const char *closer = quote < end && *quote == '"' ? memchr(quote + 1, '"', end - quote - 1) : NULL;
	if (at > digits && closer) {
		directive->name = quote + 1;
		directive->name_length = closer - quote - 1;
	}
	return at > digits;
}

line_directive_list line_directives_in(const char *text, size_t size)
{
	line_directive_list list = { 0 };
	struct line_directive directive = { .line = 1 };
	for (const char *at = text + utf8_mark_size(text, size), *end = text + size, *next; at < end;
	     at = next) {
		const char *newline = memchr(at, '\n', end - at);
		next = newline ? newline + 1 : end;
		directive.line++;
		if (parse(at, next, &directive))
			vec_push(&list, directive);
	}
	return list;
}
