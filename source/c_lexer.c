#include "source/c_lexer.h"

#include <ctype.h>
#include <string.h>

#include "core/utf8.h"

bool c_is_word_part(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '$' ||
	       (unsigned char)character >= 0x80;
}

static bool looks_at(const struct c_lexer *lexer, const char *text)
{
	return (size_t)(lexer->end - lexer->at) >= strlen(text) && memcmp(lexer->at, text, strlen(text)) == 0;
}

static void advance(struct c_lexer *lexer, size_t count)
{
	for (; count && lexer->at < lexer->end; count--)
		if (*lexer->at++ == '\n') {
			lexer->line++;
			lexer->line_start = lexer->at;
		}
}

static void skip_past(struct c_lexer *lexer, const char *text)
{
	while (lexer->at < lexer->end && !looks_at(lexer, text))
		advance(lexer, 1);
	advance(lexer, strlen(text));
}

/** Up to `closer` or the line's end, minding backslashes. */
static void skip_escaped(struct c_lexer *lexer, char closer)
{
	while (lexer->at < lexer->end && *lexer->at != closer && *lexer->at != '\n')
		advance(lexer, *lexer->at != '\\' ? 1 : looks_at(lexer, "\\\r\n") ? 3 : 2);
}

static void skip_blanks(struct c_lexer *lexer)
{
	while (lexer->at < lexer->end && *lexer->at != '\n')
		if (isspace((unsigned char)*lexer->at) || !*lexer->at)
			advance(lexer, 1);
		else if (looks_at(lexer, "\\\n") || looks_at(lexer, "\\\r\n"))
			skip_past(lexer, "\n");
		else if (looks_at(lexer, "//"))
			skip_escaped(lexer, '\n');
		else if (looks_at(lexer, "/*"))
			advance(lexer, 2), skip_past(lexer, "*/");
		else
			return;
}

static char scan_raw_string(struct c_lexer *lexer)
{
	enum { MAX_DELIMITER = 16 };
	const char *paren = memchr(lexer->at, '(', ph_min(lexer->end - lexer->at, MAX_DELIMITER + 2));
	char *closer = ph_format(")%.*s\"", paren ? (int)(paren - lexer->at - 1) : 0, lexer->at + 1);
	skip_past(lexer, closer);
	free(closer);
	return TOKEN_STRING;
}

static char scan_word(struct c_lexer *lexer)
{
	bool is_number = isdigit((unsigned char)*lexer->at);
	while (lexer->at < lexer->end &&
	       (c_is_word_part(*lexer->at) || (is_number && (*lexer->at == '\'' || *lexer->at == '.'))))
		lexer->at++;
	if (lexer->at[-1] == 'R' && looks_at(lexer, "\""))
		return scan_raw_string(lexer);
	return is_number ? TOKEN_NUMBER : TOKEN_WORD;
}

static char scan_token(struct c_lexer *lexer)
{
	char first = *lexer->at;
	if (c_is_word_part(first))
		return scan_word(lexer);
	bool is_scope = looks_at(lexer, "::");
	advance(lexer, 1 + is_scope);
	if (first != '"' && first != '\'')
		return is_scope ? (char)TOKEN_SCOPE : first;
	skip_escaped(lexer, first);
	advance(lexer, lexer->at < lexer->end && *lexer->at == first);
	return TOKEN_STRING;
}

struct c_lexer c_lexer_open(const char *text, size_t size)
{
	const char *first = text + utf8_mark_size(text, size);
	return (struct c_lexer){ .at = first, .end = text + size, .line_start = first, .line = 1 };
}

bool c_lexer_next(struct c_lexer *lexer, struct c_token *ret)
{
	skip_blanks(lexer);
	if (lexer->at == lexer->end)
		return false;
	*ret = (struct c_token){ .text = lexer->at,
		                 .line = lexer->line,
		                 .column = lexer->at - lexer->line_start + 1 };
	ret->kind = scan_token(lexer);
	ret->length = lexer->at - ret->text;
	return true;
}

bool c_token_is(const struct c_token *token, const char *text)
{
	return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}
