// source/c_lexer.h: the tokens of C and C++ text before preprocessing, without its comments.
#pragma once

#include "core/memory.h"

/** Any other token is one character, which is its kind. The end of a line is '\n'. */
enum { TOKEN_WORD = 'w', TOKEN_NUMBER = '0', TOKEN_STRING = 's', TOKEN_SCOPE = 'S' /* :: */ };

struct c_token {
	const char *text;
	uint32_t length;
	char kind;
	uint32_t line, column; // from 1, the column in bytes
};

struct c_lexer {
	const char *at, *end, *line_start;
	uint32_t line;
};

struct c_lexer c_lexer_open(const char *text, size_t size);
/** False at the end of the text. */
bool c_lexer_next(struct c_lexer *lexer, struct c_token *ret);
bool c_token_is(const struct c_token *token, const char *text);
bool c_is_word_part(char character);
