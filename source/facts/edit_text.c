#include <ctype.h>

#include "source/facts/edit.h"

/** Walks over the tokens of C, as far as brackets and semicolons need. An operator is a token a character. */
struct scanner {
	struct text text;
	size_t begin, end; // of the token
	int depth;         // of brackets, after it
};

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c & 0x80;
}

static size_t after(struct text text, size_t at, const char *word)
{
	const char *found = memmem(text.bytes + at, text.size - at, word, strlen(word));
	return found ? found - text.bytes + strlen(word) : text.size;
}

static size_t skip_space(struct text text, size_t at)
{
	while (at < text.size) {
		bool may_comment = text.bytes[at] == '/' && at + 1 < text.size;
		if (isspace((unsigned char)text.bytes[at]))
			at++;
		else if (may_comment && (text.bytes[at + 1] == '/' || text.bytes[at + 1] == '*'))
			at = after(text, at + 2, text.bytes[at + 1] == '/' ? "\n" : "*/");
		else
			break;
	}
	return at;
}

// Gives the next token's first character, or 0 at the end.
static char scan(struct scanner *scanner)
{
	struct text text = scanner->text;
	size_t at = scanner->begin = scanner->end = skip_space(text, scanner->end);
	if (at == text.size)
		return 0;
	char first = text.bytes[at++];
	while (is_in_name(first) && at < text.size &&
	       (is_in_name(text.bytes[at]) || (text.bytes[at] == '\'' && isdigit((unsigned char)first))))
		at++;
	while ((first == '"' || first == '\'') && at < text.size && text.bytes[at++] != first)
		at += text.bytes[at - 1] == '\\' && at < text.size;
	scanner->depth += (first == '(' || first == '[' || first == '{') -
	                  (first == ')' || first == ']' || first == '}');
	scanner->end = at;
	return first;
}

static struct scanner scanner_at(const struct node *node)
{
	struct text text = file_text(node->span.file);
	return (struct scanner){ .text = text, .end = ph_min(node->span.begin, text.size) };
}

static struct scanner scanner_of(const char *code)
{
	return (struct scanner){ .text = { code, strlen(code) } };
}

static bool is_token(const struct scanner *scanner, const char *word)
{
	return scanner->end - scanner->begin == strlen(word) &&
	       memcmp(scanner->text.bytes + scanner->begin, word, strlen(word)) == 0;
}

struct text_range statement_range(const struct node *statement)
{
	struct scanner scanner = scanner_at(statement);
	if (is_in_fortran(statement))
		return statement->kind == NODE_ASSIGN ? node_range(statement) : (struct text_range){ 0 };
	for (char token; (token = scan(&scanner)) && scanner.depth >= 0;) {
		if (scanner.depth || scanner.end < statement->span.end)
			continue;
		struct scanner next = scanner;
		if (token == ';' || token == '}')
			return (struct text_range){ statement->span.begin, token == '}' && scan(&next) == ';'
				                                                   ? next.end
				                                                   : scanner.end };
		if (scanner.begin > statement->span.end && token != ')')
			break;
	}
	return (struct text_range){ 0 };
}

static bool is_one_expression(const char *code)
{
	struct scanner scanner = scanner_of(code);
	for (char token; (token = scan(&scanner));)
		if (scanner.depth < 0 || (!scanner.depth && (token == ',' || token == ';')))
			return false;
	return *code && !scanner.depth && !strstr(code, "//") && !strpbrk(code, "#\\");
}

static bool ends_with_word(const char *code, const char *word)
{
	size_t length = strlen(code), start = length - strlen(word);
	return start <= length && strcmp(code + start, word) == 0 && (!start || !is_in_name(code[start - 1]));
}

bool is_spelled_out(const struct node *node)
{
	const char *code = node_spelling(node), *name = node->variable ? node->variable->name : node->name;
	const struct node *parent = node->parent;
	if (is_in_fortran(node))
		return !node_is_object(node) || (node->spelling.bytes && !strchr(code, '\''));
	if (!is_one_expression(code))
		return false;
	if (node_is_object(node) && name && ends_with_word(code, name))
		return true;
	while (parent->kind == NODE_CAST && span_holds(&node->span, &parent->span))
		parent = parent->parent;
	return span_holds(&parent->span, &node->span) && !span_holds(&node->span, &parent->span);
}

// A name in capitals may be a macro without parentheses of its own.
const char *as_operand(const char *expression)
{
	struct scanner scanner = scanner_of(expression);
	bool is_tight = true;
	for (char token; is_tight && (token = scan(&scanner));) {
		if (token == '-' && expression[scanner.end] == '>')
			scan(&scanner);
		else
			is_tight = scanner.depth || (is_in_name(token) && !isupper((unsigned char)token)) ||
			           strchr(".)]", token);
	}
	return is_tight ? expression : keep_format("(%s)", expression);
}

// Up to one of `ends` in the header's own parentheses, on one line and without comments.
static const char *scan_part(struct scanner *scanner, const char *ends)
{
	byte_buffer part = { 0 };
	bool has_directive = false;
	for (size_t last = scanner->end;; last = scanner->end) {
		char token = scan(scanner);
		const char *at = scanner->text.bytes + scanner->begin;
		bool is_scope = token == ':' &&
		                (at[-1] == ':' || (scanner->end < scanner->text.size && at[1] == ':'));
		if (!token || !scanner->depth || (scanner->depth == 1 && strchr(ends, token) && !is_scope))
			break;
		has_directive |= token == '#' || token == '\\';
		if (part.count && scanner->begin > last)
			vec_push(&part, ' ');
		for (; at < scanner->text.bytes + scanner->end; at++)
			vec_push(&part, *at);
	}
	vec_push(&part, 0);
	keep(part.items);
	return has_directive ? "" : (const char *)part.items;
}

static const char *unless_empty(const char *text)
{
	text += strspn(text, " ");
	return *text ? text : NULL;
}

static const char *without_end(const char *text, const char *ends)
{
	size_t length = strlen(text);
	while (length && strchr(ends, text[length - 1]))
		length--;
	return keep_format("%.*s", (int)length, text);
}

void split_test(const char *test, const char *counter, bool is_first, struct header_text *ret)
{
	struct scanner scanner = scanner_of(test);
	while (scan(&scanner) && !(is_first && ret->after_counter))
		if (is_token(&scanner, counter)) {
			ret->before_counter = keep_format("%.*s", (int)scanner.begin, test);
			ret->after_counter = test + scanner.end;
		}
	if (!ret->after_counter)
		return;
	const char *before = without_end(ret->before_counter, " "),
		   *rest = ret->after_counter + strspn(ret->after_counter, " )");
	size_t length = strspn(rest, "<>!=");
	if (is_first && length) {
		ret->bound = unless_empty(rest + ph_min(length, (size_t)1 + (rest[1] == '=')));
		ret->is_counter_bare = !before[strspn(before, "( ")];
	} else if (!is_first && !*ret->after_counter && strcmp(before, without_end(before, "<>!=")) != 0) {
		ret->bound = unless_empty(without_end(before, " <>!="));
		ret->is_counter_bare = true;
	}
}

// What `i += step`, `i -= step` or `i = i + step` adds or subtracts.
static const char *step_text(const char *step, const struct header *header)
{
	struct scanner scanner = scanner_of(step);
	const char *sign = header->step.subtracts ? "-" : "+", *name = header->counter->name;
	const char *const compound[] = { name, sign, "=", NULL }, *const plain[] = { name, "=", name, sign,
		                                                                     NULL };
	for (const char *const *token = header->step.own_read ? plain : compound; *token; token++)
		if (!scan(&scanner) || !is_token(&scanner, *token))
			return NULL;
	return unless_empty(step + scanner.end);
}

struct header_text header_text_of(const struct node *loop, const struct header *header)
{
	struct header_text text = { 0 };
	struct scanner scanner = scanner_at(loop);
	scan(&scanner);
	if (scan(&scanner) != '(')
		return text;
	if (loop->op != LOOP_RANGE && (header->flaw || !header->counter))
		scan_part(&scanner, "");
	else
		text.declaration = unless_empty(
			without_end(scan_part(&scanner, loop->op == LOOP_RANGE ? ":" : "="), " "));
	if (loop->op == LOOP_RANGE) {
		text.range = unless_empty(scan_part(&scanner, ""));
	} else if (scanner.depth && header->counter) {
		text.start = unless_empty(scan_part(&scanner, ";"));
		split_test(scan_part(&scanner, ";"), header->counter->name,
		           kid(kid(loop, LOOP_TEST), 1) == header->bound, &text);
		text.step = step_text(scan_part(&scanner, ""), header);
	}
	text.end = scanner.end;
	bool has_body = !scanner.depth && scan(&scanner) && !is_token(&scanner, "#");
	text.body_begin = has_body ? scanner.begin : 0;
	return text;
}

struct split_header header_split(const struct node *loop)
{
	struct split_header parts = { .test = "", .packed_test = "" };
	struct scanner scanner = scanner_at(loop);
	scan(&scanner);
	if (scan(&scanner) != '(')
		return parts;
	do
		vec_push(&parts.inits, scan_part(&scanner, ",;"));
	while (is_token(&scanner, ","));
	keep(parts.inits.items);
	parts.test = scan_part(&scanner, ";");
	for (struct scanner test = scanner_of(parts.test); scan(&test);)
		parts.packed_test = keep_format("%s%.*s", parts.packed_test, (int)(test.end - test.begin),
		                                parts.test + test.begin);
	if (!*scan_part(&scanner, "") && !node_is_empty(kid(loop, LOOP_STEP))) // it has a directive
		parts.inits.count = 0;
	return parts;
}
