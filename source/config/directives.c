#include "source/config/directives.h"

#include "core/text.h"

struct scanner {
	struct directives *found;
	const struct own_file *file;
	struct c_lexer lexer;
	struct conditional *open;
};

const char *token_text(const struct c_token *token)
{
	return keep_format("%.*s", (int)token->length, token->text);
}

bool conditional_tests(const struct conditional *conditional, const char *name)
{
	vec_each(branch, &conditional->branches)
		vec_each(token, &branch->test)
			if (c_token_is(token, name))
				return true;
	return false;
}

static unsigned offset_of(const struct scanner *scanner, const char *at)
{
	return at - scanner->file->file->text.bytes;
}

static token_list rest_of_line(struct scanner *scanner)
{
	token_list tokens = { 0 };
	for (struct c_token token; c_lexer_next(&scanner->lexer, &token) && token.kind != '\n';)
		vec_push(&tokens, token);
	return tokens;
}

static token_list test_of(const char *keyword, const token_list *line)
{
	token_list test = { 0 };
	if (strstr(keyword, "ndef"))
		vec_push(&test, (struct c_token){ .text = "!", .length = 1, .kind = '!' });
	if (strstr(keyword, "def"))
		vec_push(&test, (struct c_token){
					.text = "defined", .length = strlen("defined"), .kind = TOKEN_WORD });
	for (size_t at = 1; at < line->count && strcmp(keyword, "else") != 0; at++) {
		vec_push(&test, line->items[at]);
		if (c_token_is(&line->items[at], "defined") && at + 3 < line->count &&
		    line->items[at + 1].kind == '(') {
			vec_push(&test, line->items[at + 2]);
			at += 3;
		}
	}
	return test;
}

static void open_conditional(struct scanner *scanner, const struct c_token *hash)
{
	struct conditional *conditional = keep_new(struct conditional);
	*conditional = (struct conditional){ .file = scanner->file,
		                             .parent = scanner->open,
		                             .begin = offset_of(scanner, hash->text),
		                             .end = scanner->file->file->text.size,
		                             .is_live = !own_file_skips(scanner->file, hash->line) };
	vec_push(&scanner->found->conditionals, scanner->open = conditional);
}

static void end_branch(struct scanner *scanner, const struct c_token *hash)
{
	if (scanner->open->branches.count)
		vec_last(&scanner->open->branches).end_line = hash->line;
}

static void add_branch(struct scanner *scanner, const struct c_token *hash, const token_list *line)
{
	end_branch(scanner, hash);
	vec_push(&scanner->open->branches,
	         (struct branch){ test_of(token_text(line->items), line), hash->line, UINT32_MAX });
}

static void close_conditional(struct scanner *scanner, const struct c_token *hash)
{
	end_branch(scanner, hash);
	scanner->open->end = offset_of(scanner, scanner->lexer.at);
	scanner->open = scanner->open->parent;
}

static void add_definition(struct scanner *scanner, const struct c_token *hash, const token_list *line)
{
	const struct c_token *name = &line->items[1];
	struct definition *definition = keep_new(struct definition);
	*definition = (struct definition){
		.name = token_text(name),
		.span = { scanner->file->file, offset_of(scanner, hash->text),
		          offset_of(scanner, scanner->lexer.at), hash->line, hash->column },
		.parent = scanner->open,
		.is_live = !own_file_skips(scanner->file, hash->line),
		.is_undef = c_token_is(line->items, "undef"),
		.has_parameters =
			line->count > 2 && name[1].kind == '(' && name[1].text == name->text + name->length,
	};
	size_t first = 2;
	while (definition->has_parameters && first < line->count && line->items[first++].kind != ')')
		;
	for (; first < line->count; first++)
		vec_push(&definition->body, line->items[first]);
	vec_push(&scanner->found->definitions, definition);
}

/** NULL if a macro gives it. */
static const char *header_named(const token_list *line)
{
	const struct c_token *first = &line->items[1], *last = &vec_last(line);
	int length = (int)(last->text + last->length - first->text) - 2;
	return strchr("<\"", *first->text) && length > 0 ? keep_format("%.*s", length, first->text + 1)
	                                                 : NULL;
}

static void read_directive(struct scanner *scanner, const struct c_token *hash)
{
	token_list line = rest_of_line(scanner);
	if (!line.count)
		return;
	const char *keyword = token_text(line.items);
	if (is_listed(keyword, " if ifdef ifndef "))
		open_conditional(scanner, hash);
	if (scanner->open && is_listed(keyword, " if ifdef ifndef elif elifdef elifndef else "))
		add_branch(scanner, hash, &line);
	else if (scanner->open && strcmp(keyword, "endif") == 0)
		close_conditional(scanner, hash);
	else if (line.count > 1 && is_listed(keyword, " define undef "))
		add_definition(scanner, hash, &line);
	else if (scanner->open && line.count > 1 && starts_with(keyword, "include"))
		vec_push(&scanner->open->headers, header_named(&line));
	vec_free(&line);
}

static void scan_file(struct directives *found, const struct own_file *file)
{
	struct scanner scanner = { found, file, c_lexer_open(file->file->text.bytes, file->file->text.size),
		                   NULL };
	for (struct c_token token, last = { .kind = '\n' }; c_lexer_next(&scanner.lexer, &token);)
		if (token.kind == '#' && last.kind == '\n')
			read_directive(&scanner, &token);
		else
			last = token;
}

size_t count_lines_of_tokens(struct text text, size_t most)
{
	struct c_lexer lexer = c_lexer_open(text.bytes, text.size);
	size_t count = 0;
	for (struct c_token token, last = { .kind = '\n' }; count < most && c_lexer_next(&lexer, &token);
	     last = token)
		count += last.kind == '\n' && token.kind != '\n';
	return count;
}

/** It directly follows `#ifndef` of its own name, has no value to speak of, and more follows. */
static bool makes_guard(const struct definition *definition)
{
	const struct conditional *conditional = definition->parent;
	if (!conditional || (conditional->parent && definition->body.count) ||
	    conditional->branches.count != 1 || definition->is_undef || definition->body.count > 1 ||
	    (definition->body.count && !c_token_is(definition->body.items, "1")))
		return false;
	const token_list *test = &conditional->branches.items[0].test;
	struct span before = { definition->span.file, conditional->begin, definition->span.begin, 0, 0 },
		    after = { definition->span.file, definition->span.end, conditional->end, 0, 0 },
		    above = { definition->span.file, 0, conditional->begin, 0, 0 };
	return test->count == 3 && test->items[0].kind == '!' &&
	       c_token_is(&test->items[2], definition->name) &&
	       count_lines_of_tokens(span_text(&before), 2) == 1 &&
	       count_lines_of_tokens(span_text(&after), 2) == 2 &&
	       (!definition->body.count || !count_lines_of_tokens(span_text(&above), 1));
}

/** A guard stays as the parent of what it holds, but tests nothing. */
static void drop_guards(struct directives *found)
{
	vec_each(definition, &found->definitions)
		if (makes_guard(*definition))
			(*definition)->parent->branches.count = 0;
	size_t kept = 0;
	vec_each(conditional, &found->conditionals)
		if ((*conditional)->branches.count)
			found->conditionals.items[kept++] = *conditional;
	found->conditionals.count = kept;
}

struct directives directives_of(const struct unit *unit)
{
	struct directives found = { 0 };
	vec_each(file, &unit->own_files)
		scan_file(&found, file);
	drop_guards(&found);
	return found;
}
