#include "patch/edits/diff.h"

#include <assert.h>
#include <ctype.h>

#include "core/line_directives.h"

enum { CONTEXT_LINES = 3, MOST_LINES_AHEAD = 100, MOST_BRACES_AHEAD = 3 };

struct line {
	const char *begin, *end; // with its newline, if it has one
	size_t kept_number;      // or 0; what __LINE__ must still give for it
	const struct insertion *first;
	size_t insertions;
	const struct insertion *replacement; // or NULL; the verbatim one that takes it away
};

typedef VEC(struct line) line_list;

/** The lines of a hunk, before its header can be written. */
struct hunk {
	FILE *body;
	size_t new_lines;
	const char *newline;
	const char *pending; // what is left of a verbatim insertion
};

static void number_lines(line_list *lines, const byte_buffer *text)
{
	line_directive_list directives = line_directives_in((const char *)text->items, text->count);
	for (size_t at = 0, next = 0, number = 1; at < lines->count; at++) {
		if (next < directives.count && directives.items[next].line == at + 1)
			number = directives.items[next++].number;
		lines->items[at].kept_number = number++;
	}
	vec_free(&directives);
}

static line_list split_lines(const byte_buffer *text, const insertion_list *insertions)
{
	line_list lines = { 0 };
	const char *start = (const char *)text->items, *end = start + text->count;
	for (size_t at = 1; at < insertions->count; at++)
		assert(insertions->items[at - 1].offset <= insertions->items[at].offset);
	size_t next = 0;
	for (const char *at = start; at < end; at = vec_last(&lines).end) {
		const char *newline = memchr(at, '\n', end - at);
		struct line line = { .begin = at,
			             .end = newline ? newline + 1 : end,
			             .first = insertions->items + next };
		for (; next < insertions->count && start + insertions->items[next].offset < line.end; next++)
			line.insertions++;
		const struct insertion *last = next ? &insertions->items[next - 1] : NULL;
		if (last && last->is_verbatim && at < start + last->end)
			line.replacement = last;
		vec_push(&lines, line);
	}
	return lines;
}

static void put_name(const char *prefix, const char *name, FILE *out)
{
	bool is_plain = true;
	for (const char *at = name; *at; at++)
		is_plain &= !iscntrl((unsigned char)*at) && !strchr(" \"\\", *at);
	fprintf(out, "%.4s%s%s", prefix, is_plain ? "" : "\"", prefix + 4);
	for (; *name; name++)
		if (iscntrl((unsigned char)*name) || strchr("\"\\", *name))
			fprintf(out, "\\%03o", (unsigned char)*name);
		else
			fputc(*name, out);
	fputs(is_plain ? "\n" : "\"\n", out);
}

static void put_rest(const char *begin, const char *end, FILE *out)
{
	fwrite(begin, 1, end - begin, out);
	if (end[-1] != '\n')
		fputs("\n\\ No newline at end of file\n", out);
}

static void begin_added(struct hunk *hunk, const struct line *line, size_t indent)
{
	fputc('+', hunk->body);
	fwrite(line->begin, 1, indent, hunk->body);
	hunk->new_lines++;
}

static bool follows_backslash(const char *start, const char *at)
{
	while (at > start && (at[-1] == '\n' || at[-1] == '\r'))
		at--;
	return at > start && at[-1] == '\\';
}

static const char *after_line(const char *text)
{
	const char *end = strchrnul(text, '\n');
	return end + (*end != 0);
}

static void put_verbatim(struct hunk *hunk, const char *end)
{
	for (; hunk->pending < end; hunk->pending = after_line(hunk->pending), hunk->new_lines++) {
		fputc('+', hunk->body);
		put_rest(hunk->pending, after_line(hunk->pending), hunk->body);
	}
}

static void put_number(struct hunk *hunk, const struct line *line, size_t ahead)
{
	if (!line->kept_number || (ahead && line->end[-1] != '\n'))
		return;
	fprintf(hunk->body, "+#line %zu%s", line->kept_number + ahead, hunk->newline);
	hunk->new_lines++;
}

// Among the next few new lines, or NULL.
static const char *find_kept(const char *lines, const struct line *line)
{
	size_t size = line->end - line->begin;
	unsigned most = MOST_BRACES_AHEAD; // a line with no word may well be another's twin
	for (const char *at = line->begin; at < line->end; at++)
		most = isalnum((unsigned char)*at) ? MOST_LINES_AHEAD : most;
	for (unsigned count = 0; *lines && count < most; lines = after_line(lines), count++)
		if ((size_t)(after_line(lines) - lines) == size && memcmp(lines, line->begin, size) == 0)
			return lines;
	return NULL;
}

// A line that a replacement leaves as it is becomes context.
static void put_around_verbatim(struct hunk *hunk, const char *start, const struct line *line)
{
	if (line->insertions)
		hunk->pending = line->first->line;
	const char *end = strchr(hunk->pending, 0),
		   *kept = line->replacement ? find_kept(hunk->pending, line) : end;
	if (kept) {
		put_verbatim(hunk, kept);
		hunk->pending = after_line(kept);
		hunk->new_lines++;
	}
	if (!line->replacement)
		put_number(hunk, line, 0);
	fputc(kept ? ' ' : '-', hunk->body);
	put_rest(line->begin, line->end, hunk->body);
	if (line->replacement && line->end >= start + line->replacement->end) {
		put_verbatim(hunk, end);
		put_number(hunk, line, 1);
	}
}

static bool is_changed(const struct line *line)
{
	return line->insertions || line->replacement;
}

static void put_line(struct hunk *hunk, const char *start, const struct line *line)
{
	if (line->replacement || (line->insertions && line->first->is_verbatim)) {
		put_around_verbatim(hunk, start, line);
		return;
	}
	size_t indent = 0;
	while (line->begin + indent < line->end && isblank((unsigned char)line->begin[indent]))
		indent++;
	const char *rest = line->begin + indent;
	bool is_split = line->insertions > 1 || (line->insertions && start + line->first->offset != rest);
	if (is_split) {
		fputc('-', hunk->body);
		put_rest(line->begin, line->end, hunk->body);
	}
	for (const struct insertion *insertion = line->first; insertion < line->first + line->insertions;
	     insertion++) {
		const char *end = start + insertion->offset;
		while (end > rest && isblank((unsigned char)end[-1]))
			end--;
		if (insertion > line->first)
			put_number(hunk, line, 0);
		if (end > rest || follows_backslash(start, line->begin)) {
			begin_added(hunk, line, end > rest ? indent : 0);
			fwrite(rest, 1, ph_max(end - rest, 0), hunk->body);
			fputs(hunk->newline, hunk->body);
		}
		if (insertion->comment) {
			begin_added(hunk, line, indent);
			fprintf(hunk->body, "%s%s", insertion->comment, hunk->newline);
		}
		begin_added(hunk, line, indent);
		fprintf(hunk->body, "%s%s", insertion->line, hunk->newline);
		rest = start + insertion->offset;
	}
	if (line->insertions)
		put_number(hunk, line, 0);
	fputc(is_split ? '+' : ' ', hunk->body);
	fwrite(line->begin, 1, indent, hunk->body);
	put_rest(rest, line->end, hunk->body);
	hunk->new_lines++;
}

// That of the line itself, or of the one before if the file ends without one.
static const char *newline_at(const line_list *lines, size_t at)
{
	const struct line *line = &lines->items[at - (at && lines->items[at].end[-1] != '\n')];
	return line->end - line->begin >= 2 && memcmp(line->end - 2, "\r\n", 2) == 0 ? "\r\n" : "\n";
}

// patch(1) takes a hunk with more context before its changes than after them for the end of the file.
static size_t surplus_context(const char *body)
{
	size_t count = 0;
	for (; *body == ' '; body = after_line(body))
		count++;
	return count - ph_min(count, CONTEXT_LINES);
}

// Gives the number of lines that it adds.
static size_t put_hunk(const line_list *lines, size_t first, size_t end, size_t added, FILE *out)
{
	char *body;
	size_t size;
	struct hunk hunk = { .body = open_memstream(&body, &size) };
	if (!hunk.body)
		ph_out_of_memory();
	for (size_t at = first; at < end; at++) {
		hunk.newline = newline_at(lines, at);
		put_line(&hunk, lines->items[0].begin, &lines->items[at]);
	}
	if (fclose(hunk.body) != 0)
		ph_out_of_memory();
	const char *rest = body;
	for (size_t surplus = surplus_context(body); surplus; surplus--, first++, hunk.new_lines--)
		rest = after_line(rest);
	fprintf(out, "@@ -%zu,%zu +%zu,%zu @@\n", first + 1, end - first, first + 1 + added, hunk.new_lines);
	fwrite(rest, 1, size - (rest - body), out);
	free(body);
	return hunk.new_lines - (end - first);
}

void diff_write(const char *name, const byte_buffer *text, const insertion_list *insertions,
                bool keeps_numbers, FILE *out)
{
	put_name("--- a/", name, out);
	put_name("+++ b/", name, out);
	line_list lines = split_lines(text, insertions);
	if (keeps_numbers)
		number_lines(&lines, text);
	for (size_t at = 0, added = 0; at < lines.count; at++) {
		if (!is_changed(&lines.items[at]))
			continue;
		size_t first = at - ph_min(at, CONTEXT_LINES);
		for (size_t next = at + 1; next < lines.count && next <= at + 2 * CONTEXT_LINES + 1; next++)
			at = is_changed(&lines.items[next]) ? next : at;
		added += put_hunk(&lines, first, ph_min(at + 1 + CONTEXT_LINES, lines.count), added, out);
	}
	vec_free(&lines);
}
