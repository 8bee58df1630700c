#include "analysis/whatif/loop_text.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "core/utf8.h"
#include "source/moved_sources.h"

enum { LARGEST_FILE = 16 << 20, LONGEST_STATEMENT = 20, LARGEST_START = 1 << 28 };

static bool read_text(const char *path, struct source_text *ret)
{
	struct stat status;
	*ret = (struct source_text){ 0 };
	if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE)
		return false;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return false;
	ret->bytes = ph_calloc(status.st_size + 1, 1);
	bool is_whole = read(fd, ret->bytes, status.st_size) == status.st_size;
	close(fd);
	for (uint32_t at = 0; at <= status.st_size; at++)
		if (!at || at == status.st_size || ret->bytes[at - 1] == '\n')
			vec_push(&ret->line_starts, at);
	ret->line_starts.items[0] = utf8_mark_size(ret->bytes, status.st_size);
	if (!is_whole)
		source_text_free(ret);
	return is_whole;
}

bool source_text_read(const char *path, struct source_text *ret)
{
	char *moved = moved_source(path);
	bool is_read = read_text(moved ?: path, ret);
	free(moved);
	return is_read;
}

bool source_text_of_loop(const struct loop_finding *loop, struct source_text *ret)
{
	if (!read_text(loop->about.path, ret))
		return false;
	uint64_t digest = loop->source ? loop->source->digest : 0;
	if (!digest || digest == loop_source_digest(ret->bytes, vec_last(&ret->line_starts)))
		return true;
	source_text_free(ret);
	return false;
}

void source_text_free(struct source_text *text)
{
	free(text->bytes);
	text->bytes = NULL;
	vec_free(&text->line_starts);
}

struct text_span source_text_span(const struct source_text *text, uint32_t first, uint32_t last)
{
	static const char nothing[] = "";
	last = ph_min(last, source_text_lines(text));
	if (!first || first > last)
		return (struct text_span){ nothing, nothing };
	return (struct text_span){ text->bytes + text->line_starts.items[first - 1],
		                   text->bytes + text->line_starts.items[last] };
}

static const char *find(struct text_span span, const char *what)
{
	return span.begin < span.end ? memmem(span.begin, span.end - span.begin, what, strlen(what)) : NULL;
}

uint32_t source_text_statement_end(const struct source_text *text, uint32_t line)
{
	bool has_semicolons = find(source_text_span(text, line, line + LONGEST_STATEMENT), ";");
	for (uint32_t last = line; last - line < LONGEST_STATEMENT; last++) {
		struct text_span span = source_text_span(text, last, last);
		if (has_semicolons ? find(span, ";") != NULL : !find(span, "&"))
			return last;
	}
	return line;
}

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_';
}

/** Takes the next identifier off `span`. It is empty at the end. */
static struct text_span next_name(struct text_span *span)
{
	while (span->begin < span->end) {
		const char *at = span->begin++;
		if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
			span->begin = find(*span, at[1] == '/' ? "\n" : "*/") ?: span->end;
		while (is_word_byte(*at) && span->begin < span->end && is_word_byte(*span->begin))
			span->begin++;
		if (is_word_byte(*at) && !isdigit((unsigned char)*at))
			return (struct text_span){ at, span->begin };
	}
	return (struct text_span){ span->end, span->end };
}

bool span_mentions(struct text_span span, const char *name)
{
	struct text_span wanted = next_name(&(struct text_span){ name, name + strlen(name) });
	for (struct text_span word; word = next_name(&span), word.begin < word.end;)
		if (word.end - word.begin == wanted.end - wanted.begin &&
		    memcmp(word.begin, wanted.begin, word.end - word.begin) == 0)
			return true;
	return false;
}

bool span_has_names(struct text_span span)
{
	struct text_span word = next_name(&span);
	return word.begin < word.end;
}

bool span_has_call(struct text_span span)
{
	for (struct text_span word; word = next_name(&span), word.begin < word.end;)
		if (word.end[strspn(word.end, " \t")] == '(')
			return true;
	return false;
}

/** Takes what comes before the first of `stops` outside brackets, and that too. */
static struct text_span take_until(struct text_span *span, const char *stops)
{
	struct text_span taken = { span->begin, span->begin };
	for (int depth = 0; taken.end < span->end && (depth || !strchr(stops, *taken.end)); taken.end++)
		depth += (*taken.end == '(' || *taken.end == '[') - (*taken.end == ')' || *taken.end == ']');
	span->begin = taken.end + (taken.end < span->end);
	return taken;
}

static bool scan_number(struct text_span span, int32_t *ret)
{
	char *end;
	long number = strtol(span.begin, &end, 0);
	*ret = (int32_t)number;
	return end > span.begin && end + strspn(end, " \t\r") >= span.end && labs(number) < LARGEST_START;
}

static char *last_name(struct text_span span)
{
	struct text_span last = { 0 };
	for (struct text_span word; word = next_name(&span), word.begin < word.end;)
		last = word;
	return last.begin ? ph_format("%.*s", (int)(last.end - last.begin), last.begin) : NULL;
}

static void scan_for(struct text_span rest, struct loop_header *header)
{
	take_until(&rest, "(");
	struct text_span start = take_until(&rest, ";)"), declaration = take_until(&start, "=");
	if (start.begin == start.end || *start.end != ';')
		return;
	header->counter = last_name(declaration);
	header->start = take_until(&start, ",");
	header->bound = take_until(&rest, ";");
	struct text_span step = take_until(&rest, ",)");
	header->step = find(step, "++") ? 1 : find(step, "--") ? -1 : 0;
}

static void scan_do(struct text_span rest, struct loop_header *header)
{
	struct text_span line = take_until(&rest, "\n!;"), declaration = take_until(&line, "=");
	int32_t step = 1;
	header->start = take_until(&line, ",");
	header->bound = take_until(&line, ",");
	if (header->bound.begin == header->bound.end)
		return;
	header->counter = last_name(declaration);
	if (line.begin == line.end || (scan_number(line, &step) && abs(step) == 1))
		header->step = step;
}

struct loop_header loop_header_scan(const struct source_text *text, const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	struct loop_header header = { 0 };
	struct text_span rest = source_text_span(text, about->place.line, about->last_line);
	if (!about->column || about->column > rest.end - rest.begin)
		return header;
	rest.begin += about->column - 1;
	if (starts_with(rest.begin, "for"))
		scan_for(rest, &header);
	else if (strncasecmp(rest.begin, "do ", strlen("do ")) == 0)
		scan_do(rest, &header);
	header.start_is_number = header.counter && scan_number(header.start, &header.first);
	return header;
}

static char *without_blanks(struct text_span span)
{
	char *text = ph_calloc(span.end - span.begin + 1, 1), *end = text;
	for (const char *at = span.begin; at < span.end; at++)
		if (!isspace((unsigned char)*at))
			*end++ = *at;
	return text;
}

/** What ends `before`, past a header or a test that shares its line. */
static struct text_span last_operand(struct text_span before)
{
	const char *at = before.end;
	for (int depth = 0; at > before.begin && (depth || is_word_byte(at[-1]) || strchr(")].%->", at[-1]));
	     at--)
		depth += (at[-1] == ')' || at[-1] == ']') - (at[-1] == '(' || at[-1] == '[');
	return (struct text_span){ at, before.end };
}

struct assignment assignment_scan(const struct source_text *text, uint32_t line)
{
	struct text_span rest = source_text_span(text, line, line);
	rest.end = find(rest, "//") ?: find(rest, "/*") ?: rest.end;
	struct text_span before = take_until(&rest, "=!"), value = take_until(&rest, ";!=?&|");
	if (before.begin == before.end || value.begin == value.end || *before.end != '=' ||
	    (value.end < rest.end && !strchr(";!", *value.end)) || find(rest, "=") ||
	    strchr("<>", before.end[-1]))
		return (struct assignment){ 0 };
	bool is_compound = strchr("+-*/%^&|", before.end[-1]);
	for (before.end -= is_compound; before.end > before.begin && isspace((unsigned char)before.end[-1]);)
		before.end--;
	char *target = without_blanks(last_operand(before)), *right = without_blanks(value);
	struct assignment assignment = { target, ph_format("%s %s", is_compound ? target : "", right) };
	free(right);
	return assignment;
}

bool assignment_reads(const struct assignment *assignment, const char *element)
{
	size_t length = strlen(element);
	for (const char *at = assignment->value; length && (at = strstr(at, element)); at++)
		if (!(at > assignment->value && (is_word_byte(at[-1]) || strchr(".>%", at[-1]))) &&
		    !is_word_byte(at[length]) && !(at[length] && strchr("[(.", at[length])))
			return true;
	return false;
}

void assignment_free(struct assignment *assignment)
{
	free(assignment->target);
	free(assignment->value);
}
