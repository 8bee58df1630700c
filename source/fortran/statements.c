#include "source/fortran/statements.h"

#include <ctype.h>
#include <strings.h>

#include "core/text.h"
#include "core/utf8.h"
#include "source/text_file.h"

enum { MARK_COLUMN = 6, LAST_COLUMN = 72, CARD_COLUMNS = 80 };

typedef VEC(char) characters;

struct splitter {
	statement_texts *statements;
	const char *file, *line_start;
	uint32_t line;
	struct statement_text open;
	characters text, string;
	char quote;
	bool is_continued; // by an ampersand
	struct source_form form;
};

static bool has_suffix(const char *path, const char *const *suffixes)
{
	const char *suffix = strrchr(path, '.');
	for (; suffix && *suffixes; suffixes++)
		if (strcasecmp(suffix, *suffixes) == 0)
			return true;
	return false;
}

static bool has_fixed_suffix(const char *path)
{
	return has_suffix(path, (const char *const[]){ ".f", ".for", ".ftn", ".fpp", ".f77", NULL });
}

bool fortran_is_source(const char *path)
{
	return has_fixed_suffix(path) ||
	       has_suffix(path, (const char *const[]){ ".f90", ".f95", ".f03", ".f08", NULL });
}

void source_form_apply(struct source_form *form, const char *option)
{
	const char *length = after_word(option, "-ffixed-line-length-");
	if (length) // "none" and 0 are no limit
		form->columns = strtoul(length, NULL, 10) ?: UINT32_MAX;
	if (after_word(option, "-ffixed-form") || after_word(option, "-ffree-form"))
		form->is_fixed = after_word(option, "-ffixed-form");
	if (after_word(option, "-fd-lines-as-"))
		form->has_debug_lines = after_word(option, "-fd-lines-as-code");
}

struct source_form source_form_of(const char *path, const char *producer)
{
	struct source_form form = { .is_fixed = has_fixed_suffix(path) };
	for (const char *blank = producer; blank && (blank = strstr(blank, " -")); blank++) {
		form.columns = form.columns ?: after_word(producer, "GNU Fortran") ? LAST_COLUMN : 0;
		source_form_apply(&form, blank + 1);
	}
	return form;
}

static char *text_of(const characters *from)
{
	return ph_format("%.*s", (int)from->count, from->count ? from->items : "");
}

static void close_statement(struct splitter *splitter)
{
	if (splitter->text.count) {
		splitter->open.text = text_of(&splitter->text);
		splitter->open.shares_line = splitter->statements->count &&
		                             vec_last(splitter->statements).last_line == splitter->open.line;
		vec_push(splitter->statements, splitter->open);
	}
	splitter->open = (struct statement_text){ 0 };
	splitter->text.count = splitter->string.count = 0;
	splitter->quote = 0;
}

static void add_character(struct splitter *splitter, const char *at, char character)
{
	if (!splitter->text.count) {
		splitter->open.line = splitter->line;
		splitter->open.column = at - splitter->line_start + 1;
		splitter->open.offset = at - splitter->file;
	}
	splitter->open.last_line = splitter->line;
	vec_push(&splitter->text, character ? character : '?');
}

static void add_quoted(struct splitter *splitter, const char *at)
{
	if (*at != splitter->quote) {
		vec_push(&splitter->string, *at);
		return;
	}
	splitter->quote = 0;
	splitter->open.string = splitter->open.string ?: text_of(&splitter->string);
	add_character(splitter, at, '\'');
}

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && isspace((unsigned char)*at))
		at++;
	return at;
}

static bool is_continuation_mark(const struct splitter *splitter, const char *at, const char *end)
{
	const char *next = *at == '&' ? skip_blanks(at + 1, end) : NULL;
	return next && (next == end || (*next == '!' && !splitter->quote));
}

static void add_code(struct splitter *splitter, const char *at, const char *end, bool is_free)
{
	for (; at < end; at++) {
		if (is_free && (splitter->is_continued = is_continuation_mark(splitter, at, end)))
			return;
		if (splitter->quote) {
			add_quoted(splitter, at);
		} else if (*at == '!') {
			return;
		} else if (*at == ';') {
			close_statement(splitter);
		} else if (*at == '\'' || *at == '"') {
			add_character(splitter, at, '\'');
			splitter->quote = *at;
		} else if (!splitter->text.count && isdigit((unsigned char)*at)) {
			splitter->open.label = splitter->open.label * 10 + (*at - '0');
		} else if (!isspace((unsigned char)*at)) {
			add_character(splitter, at, (char)tolower((unsigned char)*at));
		}
	}
}

/** It may stand between the lines of a statement, which then goes on. A space is kept after a macro's name.
 */
static void add_directive(struct splitter *splitter, const char *at, const char *end)
{
	struct splitter own = { splitter->statements, splitter->file, splitter->line_start, splitter->line,
		                .quote = 0 };
	const char *word = skip_blanks(at + 1, end), *rest = word;
	add_character(&own, at, *at);
	if (*at == '#' && end - word > (ptrdiff_t)strlen("define") && after_word(word, "define")) {
		for (rest = skip_blanks(word + strlen("define"), end);
		     rest < end && (isalnum((unsigned char)*rest) || *rest == '_');)
			rest++;
		add_code(&own, word, rest, false);
		add_character(&own, rest, ' ');
	}
	add_code(&own, rest, end, false);
	close_statement(&own);
	vec_free(&own.text);
	vec_free(&own.string);
	if (splitter->is_continued)
		add_character(splitter, at, '?'); // which no statement can hold
}

static bool is_sentinel(const char *at, const char *end, const char *comment_marks)
{
	return end - at > 2 && *at && strchr(comment_marks, *at) && at[1] == '$' &&
	       (isspace((unsigned char)at[2]) || (end - at > 4 && strncasecmp(at + 2, "omp", 3) == 0));
}

static void add_free_line(struct splitter *splitter, const char *at, const char *end)
{
	const char *first = skip_blanks(at, end);
	if (first < end && (*first == '#' || is_sentinel(first, end, "!")))
		add_directive(splitter, first + (*first == '!'), end);
	if (first == end || *first == '!' || *first == '#')
		return;
	add_code(splitter, !splitter->is_continued ? first : *first == '&' ? first + 1 : at, end, true);
	if (!splitter->is_continued)
		close_statement(splitter);
}

/** With no word of the compiler's line length, a card's number is all that is dropped. */
static const char *without_card_number(const char *at, const char *end)
{
	while (end > at && isspace((unsigned char)end[-1]))
		end--;
	if (end - at <= LAST_COLUMN || end - at > CARD_COLUMNS ||
	    (at[LAST_COLUMN - 1] != ' ' && end - at != CARD_COLUMNS))
		return end;
	for (const char *tail = at + LAST_COLUMN; tail < end; tail++)
		if (!isalnum((unsigned char)*tail) && *tail != ' ')
			return end;
	return isdigit((unsigned char)end[-1]) ? at + LAST_COLUMN : end;
}

/** A tab in the label's field leads to column 7, or to column 6 if a digit follows. */
static const char *end_of_columns(const char *at, const char *end, uint32_t columns)
{
	const char *tab = memchr(at, '\t', ph_min(end - at, MARK_COLUMN));
	bool continues = tab && tab + 1 < end && tab[1] >= '1' && tab[1] <= '9';
	size_t room = ph_max(columns, MARK_COLUMN) - (tab ? MARK_COLUMN - continues : 0);
	const char *from = tab ? tab + 1 : at;
	return (size_t)(end - from) > room ? from + room : end;
}

static void add_fixed_line(struct splitter *splitter, const char *at, const char *end)
{
	if (splitter->form.columns && *at != '#')
		end = end_of_columns(at, end, splitter->form.columns);
	else
		end = without_card_number(at, end);
	bool is_debug_line = at < end && tolower((unsigned char)*at) == 'd';
	if (is_debug_line && !splitter->form.has_debug_lines && splitter->form.columns)
		return;
	const char *first = skip_blanks(at, end), *mark = at + MARK_COLUMN - 1;
	if (first < end && (*at == '#' || is_sentinel(at, end, "!cC*"))) {
		close_statement(splitter);
		add_directive(splitter, at + (*at != '#'), end);
	}
	if (first == end || strchr("cC*#", *at) || (*first == '!' && first != mark))
		return;
	const char *tab = memchr(at, '\t', ph_min(end - at, MARK_COLUMN));
	mark = tab ? tab + 1 : mark;
	bool continues = mark < end && (tab ? *mark >= '1' && *mark <= '9' : *mark != ' ' && *mark != '0');
	if (!continues) {
		close_statement(splitter);
		add_code(splitter, at + (is_debug_line && splitter->form.has_debug_lines), ph_min(mark, end),
		         false);
	} else if (!splitter->text.count) {
		add_character(splitter, mark, '?');
	}
	if (mark < end)
		add_code(splitter, mark + (continues || !tab), end, false);
}

void statements_split(const char *text, size_t size, struct source_form form, statement_texts *ret)
{
	struct splitter splitter = { .statements = ret, .file = text, .form = form };
	for (size_t at = utf8_mark_size(text, size), end; at < size; at = end + 1) {
		const char *newline = memchr(text + at, '\n', size - at);
		end = newline ? (size_t)(newline - text) : size;
		splitter.line++;
		splitter.line_start = text + at;
		(form.is_fixed ? add_fixed_line : add_free_line)(&splitter, text + at, text + end);
	}
	close_statement(&splitter);
	vec_free(&splitter.text);
	vec_free(&splitter.string);
}

bool statements_read(const char *path, struct source_form form, statement_texts *ret)
{
	size_t size;
	char *text = text_file_read(path, &size);
	bool is_read = text;
	if (is_read)
		statements_split(text, size, form, ret);
	free(text);
	return is_read;
}

void statements_free(statement_texts *statements)
{
	vec_each(statement, statements) {
		free(statement->text);
		free(statement->string);
	}
	vec_free(statements);
}

const char *after_word(const char *text, const char *word)
{
	return starts_with(text, word) ? text + strlen(word) : NULL;
}

const char *after_name(const char *text)
{
	if (isalpha((unsigned char)*text))
		while (isalnum((unsigned char)*text) || *text == '_' || *text == '$')
			text++;
	return text;
}

const char *find_outside_brackets(const char *text, const char *stops)
{
	for (size_t depth = 0; *text && (depth || !strchr(stops, *text)); text++) {
		if (*text == '(' || *text == '[')
			depth++;
		else if (depth && (*text == ')' || *text == ']'))
			depth--;
	}
	return text;
}

const char *after_brackets(const char *text)
{
	const char *end = *text == '(' ? find_outside_brackets(text + 1, ")") : "";
	return *end ? end + 1 : NULL;
}

const char *after_construct_name(const char *text)
{
	const char *end = after_name(text);
	return end > text && *end == ':' && end[1] != ':' ? end + 1 : text;
}

bool is_assignment(const char *text)
{
	const char *at = after_name(text);
	while (at && at > text && (*at == '(' || *at == '%'))
		at = *at == '(' ? after_brackets(at) : after_name(at + 1);
	return at && at > text && *at == '=' && !*find_outside_brackets(at, ",");
}

const char *after_do(const char *text, uint32_t *label_ret)
{
	const char *at = is_assignment(text) ? NULL : after_word(after_construct_name(text), "do");
	for (*label_ret = 0; at && isdigit((unsigned char)*at); at++)
		*label_ret = *label_ret * 10 + (*at - '0');
	if (!at)
		return NULL;
	at += *at == ',';
	return !*at || *after_name(at) == '=' || after_word(at, "while(") || after_word(at, "concurrent(")
	               ? at
	               : NULL;
}
