#include "patch/edits/fortran_text.h"

#include <ctype.h>

enum { MARK_COLUMN = 6, FIXED_WIDTH = 72, FREE_WIDTH = 100, DEEPEST_INDENT = 30 };

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$';
}

struct layout layout_at(const byte_buffer *text, size_t offset, struct source_form form)
{
	size_t start = line_start(text, offset);
	char *indent = ph_format("%.*s", (int)ph_min(offset - start, DEEPEST_INDENT),
	                         (const char *)text->items + start);
	for (char *at = indent; *at; at++)
		*at = *at == '\t' ? '\t' : ' ';
	if (form.is_fixed && (strchr(indent, '\t') || strlen(indent) < MARK_COLUMN)) {
		free(indent);
		indent = ph_format("%*s", MARK_COLUMN, "");
	}
	return (struct layout){ form, indent, newline_of(text, offset) };
}

// Up to the last blank that fits, or else the last bracket or operator. A name has at most 63 characters.
static size_t piece_length(const char *rest, size_t room)
{
	if (strlen(rest) <= room)
		return strlen(rest);
	for (size_t length = room; length > room / 2; length--)
		if (rest[length] == ' ')
			return length;
	for (size_t length = room; length; length--)
		if (strchr("(:,) ", rest[length - 1]) && rest[length] != ':' && rest[length] != '/')
			return length;
	return room;
}

void layout_statement(const struct layout *layout, const char *statement, FILE *out)
{
	bool is_fixed = layout->form.is_fixed;
	size_t room = (is_fixed ? FIXED_WIDTH : FREE_WIDTH) - strlen(layout->indent) - strlen("  &");
	for (const char *rest = statement; *rest;) {
		size_t length = piece_length(rest, room);
		if (rest == statement)
			fputs(layout->indent, out);
		else if (is_fixed)
			fprintf(out, "     &%s", layout->indent + MARK_COLUMN);
		else
			fprintf(out, "%s  &", layout->indent);
		fprintf(out, "%.*s%s%s", (int)length, rest,
		        !rest[length] || is_fixed ? ""
		        : rest[length] == ' '     ? " &"
		                                  : "&",
		        layout->newline);
		rest += length;
	}
}

void layout_directive(const struct layout *layout, const char *directive, FILE *out)
{
	bool is_fixed = layout->form.is_fixed;
	const char *indent = is_fixed ? "" : layout->indent;
	for (const char *rest = directive, *lead = ""; *rest; lead = "!$omp&") {
		size_t length = piece_length(rest, (is_fixed ? FIXED_WIDTH : FREE_WIDTH - strlen(indent)) -
		                                           strlen(lead));
		fprintf(out, "%s%s%.*s%s%s", indent, lead, (int)length, rest,
		        !rest[length] || is_fixed ? ""
		        : rest[length] == ' '     ? " &"
		                                  : "&",
		        layout->newline);
		rest += length;
	}
}

void layout_comment(const struct layout *layout, const char *comment, FILE *out)
{
	fprintf(out, "%s%s%s", layout->form.is_fixed ? "" : layout->indent, comment, layout->newline);
}

bool opens_its_line(const byte_buffer *text, size_t offset)
{
	return skip_all(text, line_start(text, offset), " \t") == offset;
}

// What a line adds to a statement, from `at` on.
static void join_line(const byte_buffer *text, size_t at, size_t end, byte_buffer *joined)
{
	for (; at < end && !strchr("!\r\n", text->items[at]); at++)
		if (!isblank(text->items[at]) || (joined->count && vec_last(joined) != ' '))
			vec_push(joined, isblank(text->items[at]) ? ' ' : text->items[at]);
	while (joined->count && vec_last(joined) == ' ')
		joined->count--;
}

// Where the statement goes on in a later line; `end` for a comment.
static size_t continuation(const byte_buffer *text, size_t start, size_t end, bool is_fixed)
{
	size_t code = skip_all(text, start, " \t");
	if (!is_fixed)
		return code < end && text->items[code] == '&' ? code + 1 : start;
	if (code == start + MARK_COLUMN - 1 || (code == start + 1 && text->items[start] == '\t'))
		return code + 1;
	return end;
}

char *joined_statement(const byte_buffer *text, struct text_range range, struct source_form form)
{
	byte_buffer joined = { 0 };
	bool is_plain = opens_its_line(text, range.begin) &&
	                skip_all(text, range.end, " \t\r\n") >= line_end(text, range.end - 1);
	for (size_t start = line_start(text, range.begin); start < range.end; start = line_end(text, start)) {
		size_t end = ph_min(line_end(text, start),
		                    form.is_fixed ? start + (size_t)(form.columns ?: FIXED_WIDTH) : SIZE_MAX);
		is_plain &= text->items[start] != '#' && !(form.is_fixed && end < line_end(text, start) &&
		                                           memchr(text->items + start, '\t', end - start));
		join_line(text,
		          start <= range.begin ? range.begin : continuation(text, start, end, form.is_fixed),
		          end, &joined);
		joined.count -= !form.is_fixed && joined.count && vec_last(&joined) == '&';
	}
	vec_push(&joined, 0);
	if (!is_plain || strpbrk((char *)joined.items, "'\";&"))
		vec_free(&joined);
	return (char *)joined.items;
}

const char *after_designator(const char *statement, const char *at, const char *designator)
{
	const char *before = at;
	while (before > statement && before[-1] == ' ')
		before--;
	if (*at == ' ' || (at > statement && is_in_name(at[-1])) || (before > statement && before[-1] == '%'))
		return NULL;
	for (; *designator; designator++, at++) {
		at += strspn(at, " ");
		if (tolower((unsigned char)*at) != tolower((unsigned char)*designator))
			return NULL;
	}
	return is_in_name(*at) ? NULL : at;
}

const char *after_logical_if(const char *statement)
{
	const char *rest = after_designator(statement, statement, "if");
	rest = rest ? rest + strspn(rest, " \t") : "";
	return (*rest == '(' ? after_brackets(rest) : NULL) ?: statement;
}

// The sign of an exponent, as in 1.5d-3.
static bool is_in_number(const char *start, const char *sign)
{
	const char *at = sign - 1;
	if (at <= start || !strchr("edqEDQ", *at) || !strchr("0123456789.", at[-1]))
		return false;
	while (at > start && strchr("0123456789.", at[-1]))
		at--;
	return at == start || !is_in_name(at[-1]);
}

const char *next_operator(const char *start, const char *operators)
{
	int depth = 0;
	char last = '*';
	const char *at = start;
	for (; *at; at++) {
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		bool is_power = *at == '*' && at[1] == '*';
		if (!depth && strchr(operators, *at) && !is_power && !strchr("*/", last) &&
		    !(strchr("+-", *at) && is_in_number(start, at)))
			break;
		last = *at == ' ' ? last : *at;
	}
	return at;
}

struct insertion lines_before(const byte_buffer *text, size_t offset, struct source_form form,
                              const char *comment, const char *line)
{
	size_t start = line_start(text, offset), size;
	struct insertion insertion = { .offset = start, .is_verbatim = true, .end = start };
	struct layout layout = layout_at(text, offset, form);
	FILE *out = open_memstream(&insertion.line, &size);
	if (!out)
		ph_out_of_memory();
	if (comment)
		layout_comment(&layout, comment, out);
	(*line == '!' ? layout_directive : layout_statement)(&layout, line, out);
	if (fclose(out) != 0)
		ph_out_of_memory();
	free((char *)layout.indent);
	return insertion;
}
