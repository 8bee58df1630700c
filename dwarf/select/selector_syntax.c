// expression = unary ["@" number]
// unary      = "*" unary | primary {("." | "%" | "->") identifier | "[" number "]" | subscripts}
// subscripts = "(" ["-"] number {"," ["-"] number} ")"
// primary    = "(" expression ")" | ["'" file [":" line] "'"] ["::"] word {"::" word}
// word       = identifier ["<" arguments ">"] | "'" anything "'"
#include "dwarf/select/selector_syntax.h"

#include <ctype.h>
#include <errno.h>

#include "core/text.h"
#include "dwarf/select/selector.h"

enum { MAX_NESTING = 64 };

struct parser {
	const char *text, *at;
	unsigned nesting;
	struct selector_syntax *syntax;
	struct ph_error *error;
};

/** Text that was copied from a page may have no-break spaces. */
static size_t space_length(const char *text)
{
	static const char no_break[] = "\xc2\xa0";
	return starts_with(text, no_break) ? strlen(no_break) : isspace((unsigned char)*text) != 0;
}

size_t identifier_length(const char *text)
{
	const unsigned char *at = (const unsigned char *)text;
	if (isdigit(*at))
		return 0;
	while (isalnum(*at) || *at == '_' || *at == '$' || (*at >= 0x80 && !space_length((const char *)at)))
		at++;
	return (const char *)at - text;
}

const char *qualified_name_next(const char *name)
{
	if (identifier_length(name) == strlen("operator") && starts_with(name, "operator"))
		return NULL; // its brackets need not pair
	for (int depth = 0; *name; name++) {
		if (*name == '<' || *name == '(' || *name == '{')
			depth++;
		else if (*name == '>' || *name == ')' || *name == '}')
			depth--;
		else if (depth <= 0 && name[0] == ':' && name[1] == ':')
			return name + 2;
	}
	return NULL;
}

const char *qualified_name_last(const char *name)
{
	for (const char *next; (next = qualified_name_next(name));)
		name = next;
	return name;
}

static bool fail(struct parser *parser, const char *problem, const char *advice)
{
	if (*parser->at)
		parser->error = ph_error_new("cannot read -var \"%s\": %s at \"%s\"", parser->text, problem,
		                             parser->at);
	else
		parser->error = ph_error_new("cannot read -var \"%s\": %s at its end", parser->text, problem);
	ph_error_hint(parser->error, "%s",
	              advice ? advice
	                     : "write it as in GDB: arr, func::arr, 'file.c'::arr, s.items, p->items, "
	                       "arr[2], *p@100");
	return false;
}

static void skip_spaces(struct parser *parser)
{
	while (space_length(parser->at))
		parser->at += space_length(parser->at);
}

static bool take(struct parser *parser, const char *token)
{
	skip_spaces(parser);
	if (!starts_with(parser->at, token))
		return false;
	parser->at += strlen(token);
	return true;
}

static char *take_text(struct parser *parser, size_t length)
{
	parser->at += length;
	return ph_format("%.*s", (int)length, parser->at - length);
}

static bool parse_number(struct parser *parser, uint64_t *ret)
{
	skip_spaces(parser);
	if (!isdigit((unsigned char)*parser->at))
		return fail(parser, "expected a number",
		            "an index or count is a constant that is not negative, such as 12 or 0x40");
	char *end;
	errno = 0;
	*ret = strtoull(parser->at, &end, 0);
	if (errno)
		return fail(parser, "the number is too large", "a number must fit in 64 bits");
	parser->at = end;
	return true;
}

/** 0 if there are none, or they are not closed. */
static size_t template_arguments_length(const char *text)
{
	int depth = 0;
	for (size_t i = 0; *text == '<' && text[i]; i++) {
		depth += (text[i] == '<') - (text[i] == '>');
		if (!depth)
			return i + 1;
	}
	return 0;
}

static char *parse_quoted(struct parser *parser)
{
	skip_spaces(parser);
	const char *end = strchr(parser->at, '\'');
	if (!end || end == parser->at) {
		fail(parser, "expected a name and a closing quote", NULL);
		return NULL;
	}
	size_t length = end - parser->at;
	while (isspace((unsigned char)parser->at[length - 1]))
		length--;
	char *word = take_text(parser, length);
	parser->at = end + 1;
	return word;
}

static char *parse_word(struct parser *parser)
{
	if (take(parser, "'"))
		return parse_quoted(parser);
	size_t length = identifier_length(parser->at);
	if (length)
		return take_text(parser, length + template_arguments_length(parser->at + length));
	fail(parser, "expected a name", NULL);
	return NULL;
}

/** Takes ":12" off the end of `file`. */
static uint32_t cut_line(char *file)
{
	char *colon = strrchr(file, ':'), *end;
	if (!colon || !isdigit((unsigned char)colon[1]))
		return 0;
	unsigned long line = strtoul(colon + 1, &end, 10);
	if (*end || !line || line > UINT32_MAX)
		return 0;
	*colon = '\0';
	return line;
}

static bool looks_like_file(const char *word)
{
	return strpbrk(word, "./") && !strstr(word, "::") && !strchr(word, '<') &&
	       !starts_with(word, "operator/");
}

/** Takes `word`. */
static void add_word(struct name_query *root, char *word, bool may_be_file)
{
	if (may_be_file && ((root->line = cut_line(word)) || looks_like_file(word))) {
		root->file = word;
		return;
	}
	char *path = root->path ? ph_format("%s::%s", root->path, word) : ph_strdup(word);
	free(root->path);
	free(root->scope);
	root->path = path;
	root->name = path + strlen(path) - strlen(qualified_name_last(word));
	root->scope = root->name - path > 2 ? ph_format("%.*s", (int)(root->name - path - 2), path) : NULL;
	free(word);
}

static bool parse_name(struct parser *parser)
{
	struct name_query *root = &parser->syntax->root;
	root->only_global = take(parser, "::");
	for (bool is_first = true, goes_on = true; goes_on; is_first = false) {
		char *word = parse_word(parser);
		if (!word)
			return false;
		goes_on = take(parser, "::");
		add_word(root, word, is_first && goes_on);
	}
	return true;
}

static bool add_step(struct parser *parser, struct selector_step step)
{
	vec_push(&parser->syntax->steps, step);
	return !parser->syntax->repeat ||
	       fail(parser, "nothing can apply to a range", "put @ last, as in arr[2]@5");
}

static bool parse_member(struct parser *parser, enum step_kind kind)
{
	skip_spaces(parser);
	size_t length = identifier_length(parser->at);
	if (!length)
		return fail(parser, "expected a member's name", NULL);
	return add_step(parser, (struct selector_step){ .kind = kind, .member = take_text(parser, length) });
}

static bool parse_index(struct parser *parser)
{
	struct selector_step step = { .kind = STEP_INDEX };
	if (!parse_number(parser, &step.index))
		return false;
	return take(parser, "]")
	               ? add_step(parser, step)
	               : fail(parser, "expected ]", "an index is one number; a range is written arr[2]@5");
}

static bool parse_subscript(struct parser *parser, struct subscripts *subscripts)
{
	if (subscripts->count == BOUNDS_MAX_RANK)
		return fail(parser, "there are too many subscripts", "trace the whole array");
	bool is_negative = take(parser, "-");
	skip_spaces(parser);
	if (!isdigit((unsigned char)*parser->at))
		return fail(parser, "expected a number", "a subscript is a constant, as in a(3,-1)");
	char *end;
	errno = 0;
	int64_t value = strtoll(parser->at, &end, 10);
	if (errno)
		return fail(parser, "the number is too large", "a number must fit in 64 bits");
	parser->at = end;
	subscripts->of[subscripts->count++] = is_negative ? -value : value;
	return true;
}

static bool parse_subscripts(struct parser *parser)
{
	struct selector_step step = { .kind = STEP_SUBSCRIPTS };
	do {
		if (!parse_subscript(parser, &step.subscripts))
			return false;
	} while (take(parser, ","));
	return take(parser, ")")
	               ? add_step(parser, step)
	               : fail(parser, "expected )", "a subscript is one number; a range is written a(2)@5");
}

static bool parse_suffixes(struct parser *parser)
{
	for (bool parsed = true; parsed;) {
		if (take(parser, ".") || take(parser, "%"))
			parsed = parse_member(parser, STEP_MEMBER);
		else if (take(parser, "->"))
			parsed = parse_member(parser, STEP_ARROW);
		else if (take(parser, "["))
			parsed = parse_index(parser);
		else if (take(parser, "("))
			parsed = parse_subscripts(parser);
		else
			return true;
	}
	return false;
}

static bool parse_expression(struct parser *parser);

static bool parse_unary(struct parser *parser)
{
	if (++parser->nesting > MAX_NESTING)
		return fail(parser, "it is nested too deeply", NULL);
	if (take(parser, "*"))
		return parse_unary(parser) &&
		       add_step(parser, (struct selector_step){ .kind = STEP_DEREFERENCE });
	if (!take(parser, "("))
		return parse_name(parser) && parse_suffixes(parser);
	if (!parse_expression(parser))
		return false;
	return take(parser, ")") ? parse_suffixes(parser) : fail(parser, "expected )", NULL);
}

static bool parse_expression(struct parser *parser)
{
	if (!parse_unary(parser))
		return false;
	if (parser->syntax->repeat || !take(parser, "@"))
		return true;
	if (!parse_number(parser, &parser->syntax->repeat))
		return false;
	return parser->syntax->repeat ||
	       fail(parser, "the range is empty", "the count after @ is at least 1");
}

static const char *advice_on_leftover(const char *rest)
{
	if (*rest == ',')
		return "give each variable a -var of its own";
	if (*rest == ':' || *rest == '/')
		return "a file's name goes in quotes that the shell must not remove: -var \"'file.c'::arr\"";
	return NULL;
}

static bool parse_end(struct parser *parser)
{
	skip_spaces(parser);
	return !*parser->at || fail(parser, "unexpected text", advice_on_leftover(parser->at));
}

struct ph_error *selector_parse(const char *expression, struct selector_syntax *ret)
{
	*ret = (struct selector_syntax){ 0 };
	struct parser parser = { .text = expression, .at = expression, .syntax = ret };
	ret->is_address = take(&parser, "&");
	if (!parse_expression(&parser) || !parse_end(&parser))
		selector_syntax_free(ret);
	return parser.error;
}

void selector_syntax_free(struct selector_syntax *syntax)
{
	free(syntax->root.file);
	free(syntax->root.path);
	free(syntax->root.scope);
	vec_each(step, &syntax->steps)
		free(step->member);
	vec_free(&syntax->steps);
	*syntax = (struct selector_syntax){ 0 };
}

struct ph_error *selector_check_syntax(const char *expression)
{
	struct selector_syntax syntax;
	struct ph_error *err = selector_parse(expression, &syntax);
	selector_syntax_free(&syntax);
	return err;
}
