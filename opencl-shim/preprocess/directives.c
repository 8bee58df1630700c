#include "opencl-shim/preprocess/directives.h"

#include <ctype.h>

#include "core/text.h"

/** The next character after any continuations, or EOF. A line may end in CR, LF or both. */
static int take(struct line_reader *reader)
{
	for (struct blob *rest = &reader->rest; rest->size;) {
		size_t blank = 0;
		if (*rest->bytes == '\\')
			for (blank = 1; blank < rest->size && isblank(rest->bytes[blank]);)
				blank++;
		bool ends_line =
			blank < rest->size && (rest->bytes[blank] == '\n' || rest->bytes[blank] == '\r');
		size_t size = !ends_line ? 1
		                         : blank + 1 +
		                                   (blank + 1 < rest->size &&
		                                    memcmp(rest->bytes + blank, "\r\n", 2) == 0);
		int first = *rest->bytes;
		*rest = (struct blob){ rest->bytes + size, rest->size - size };
		reader->lines_read += ends_line;
		if (!ends_line || !blank)
			return ends_line ? '\n' : first ?: ' ';
	}
	return EOF;
}

static int peek(const struct line_reader *reader)
{
	struct line_reader ahead = *reader;
	return take(&ahead);
}

static void skip_comment(struct line_reader *reader)
{
	if (take(reader) == '/') {
		while (peek(reader) != '\n' && take(reader) != EOF)
			continue;
		return;
	}
	for (int last = 0, next; (next = take(reader)) != EOF && !(last == '*' && next == '/');)
		last = next;
}

static void read_line(struct line_reader *reader)
{
	reader->text.count = 0;
	for (int next, quote = 0; (next = take(reader)) != EOF && next != '\n';) {
		if (!quote && next == '/' && (peek(reader) == '/' || peek(reader) == '*')) {
			skip_comment(reader);
			next = ' ';
		} else if (quote && next == '\\' && peek(reader) != EOF) {
			vec_push(&reader->text, '\\');
			next = take(reader);
		} else if (quote ? next == quote : next == '"' || next == '\'') {
			quote ^= next;
		}
		vec_push(&reader->text, (char)next);
	}
	vec_push(&reader->text, '\0');
}

static bool is_in_name(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

static const char *after_blanks(const char *text)
{
	return text + strspn(text, " \t\f\v");
}

bool line_next(struct line_reader *reader, struct source_line *ret)
{
	if (!reader->lines_read)
		reader->rest = without_byte_order_mark(reader->rest);
	if (!reader->rest.size) {
		vec_free(&reader->text);
		return false;
	}
	const uint8_t *start = reader->rest.bytes;
	read_line(reader);
	*ret = (struct source_line){ { start, reader->rest.bytes - start },
		                     reader->lines_read + 1,
		                     .text = after_blanks(reader->text.items) };
	if (*ret->text != '#')
		return true;
	const char *keyword = after_blanks(ret->text + 1);
	size_t length = 0;
	while (is_in_name(keyword[length]))
		length++;
	memcpy(ret->keyword, keyword, ph_min(length, sizeof(ret->keyword) - 1));
	ret->text = after_blanks(keyword + length);
	return true;
}

bool line_is(const struct source_line *line, const char *keyword)
{
	return strcmp(line->keyword, keyword) == 0;
}

char *name_next(const char **text)
{
	while (**text) {
		const char *start = (*text)++;
		if (*start == '"' || *start == '\'') {
			while (**text && **text != *start)
				*text += **text == '\\' && (*text)[1] ? 2 : 1;
			*text += **text != '\0';
		}
		bool is_number = isdigit((unsigned char)*start);
		while (is_in_name(*start) && (is_in_name(**text) || (is_number && **text == '.')))
			++*text;
		if (is_in_name(*start) && !is_number)
			return ph_format("%.*s", (int)(*text - start), start);
	}
	return NULL;
}

owned_words option_values(const char *options, const char *option)
{
	owned_words words = words_split(options ?: "", "\""), values = { 0 };
	for (size_t at = 0; at < words.count; at++) {
		if (!starts_with(words.items[at], option))
			continue;
		const char *joined = words.items[at] + strlen(option);
		if (*joined || at + 1 < words.count)
			vec_push(&values, ph_strdup(*joined ? joined : words.items[++at]));
	}
	words_free(&words);
	return values;
}
