// What only the text shows: spellings, pragmas and conditional compilation.
#include <ctype.h>

#include "source/ir/unit.h"

bool span_holds(const struct span *outer, const struct span *inner)
{
	return outer->file == inner->file && outer->begin <= inner->begin && inner->end <= outer->end;
}

const struct file *unit_file(const struct unit *unit, const char *path)
{
	vec_each(file, &unit->files)
		if (strcmp((*file)->path, path) == 0)
			return *file;
	return NULL;
}

struct text file_text(const struct file *file)
{
	return file ? file->text : (struct text){ "", 0 };
}

struct text span_text(const struct span *span)
{
	struct text text = file_text(span->file);
	if (span->begin > span->end || span->end > text.size)
		return (struct text){ "", 0 };
	return (struct text){ text.bytes + span->begin, span->end - span->begin };
}

const char *node_spelling(const struct node *node)
{
	struct text text = node->spelling.bytes ? node->spelling : span_text(&node->span);
	char *spelling = keep(ph_calloc(text.size + 1, 1));
	size_t length = 0;
	for (size_t at = 0; at < text.size; at++)
		if (!isspace((unsigned char)text.bytes[at]))
			spelling[length++] = text.bytes[at];
		else if (length && spelling[length - 1] != ' ')
			spelling[length++] = ' ';
	return spelling;
}

static bool is_in_word(struct text text, size_t at)
{
	return at < text.size && (isalnum((unsigned char)text.bytes[at]) || text.bytes[at] == '_');
}

bool text_has_word(struct text text, const char *word)
{
	size_t length = strlen(word);
	for (size_t at = 0; at + length <= text.size; at++) {
		const char *found = memmem(text.bytes + at, text.size - at, word, length);
		if (!found)
			break;
		at = found - text.bytes;
		if (!is_in_word(text, at - 1) && !is_in_word(text, at + length))
			return true;
	}
	return false;
}

bool text_take(struct text *text, const char *word)
{
	size_t length = strlen(word);
	if (text->size < length || memcmp(text->bytes, word, length) != 0)
		return false;
	while (length < text->size && isblank((unsigned char)text->bytes[length]))
		length++;
	*text = (struct text){ text->bytes + length, text->size - length };
	return true;
}

static bool is_continued(struct text text, size_t newline)
{
	newline -= newline && text.bytes[newline - 1] == '\r';
	return newline && text.bytes[newline - 1] == '\\';
}

bool text_next_directive(struct text text, size_t *at, struct text *ret)
{
	while (*at < text.size) {
		size_t begin = *at;
		while (*at < text.size && (text.bytes[*at] != '\n' || is_continued(text, *at)))
			++*at;
		*ret = (struct text){ text.bytes + begin, *at - begin };
		*at += *at < text.size;
		text_take(ret, "");
		if (text_take(ret, "#"))
			return true;
	}
	return false;
}

uint32_t node_last_line(const struct node *node)
{
	struct text text = span_text(&node->span);
	uint32_t line = node->span.line;
	for (size_t at = 0; at < text.size; at++)
		line += text.bytes[at] == '\n';
	return line;
}
