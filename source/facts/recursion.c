// Takes a recursive function's text apart, so that a patch can copy it under other names.
#include "source/facts/recursion.h"

#include <ctype.h>

#include "core/text.h"
#include "source/c_lexer.h"

static const char NOT_COPIED[] = "it would have to be copied under another name, and %s";

struct tokens {
	const char *file; // its text
	VEC(struct c_token) all;
};

static uint64_t offset_of(const struct tokens *tokens, size_t at)
{
	return tokens->all.items[at].text - tokens->file;
}

static bool token_is(const struct tokens *tokens, size_t at, const char *text)
{
	return at < tokens->all.count && c_token_is(&tokens->all.items[at], text);
}

static bool token_is_listed(const struct tokens *tokens, size_t at, const char *list)
{
	const struct c_token *token = &tokens->all.items[at];
	return is_listed(keep_format("%.*s", (int)token->length, token->text), list);
}

static size_t closing_of(const struct tokens *tokens, size_t at)
{
	for (int depth = 0; at < tokens->all.count; at++)
		if (!(depth += token_is(tokens, at, "(") - token_is(tokens, at, ")")))
			break;
	return ph_min(at, tokens->all.count - 1);
}

static struct tokens tokens_of(const struct function *function)
{
	struct text text = span_text(&function->span);
	struct tokens tokens = { .file = file_text(function->span.file).bytes };
	struct c_lexer lexer = c_lexer_open(text.bytes, text.size);
	for (struct c_token token; c_lexer_next(&lexer, &token);)
		if (token.kind != '\n')
			vec_push(&tokens.all, token);
	keep(tokens.all.items);
	return tokens;
}

static void refuse_copy(struct recursion_study *study, const char *why)
{
	recursion_obstruct(study, keep_format(NOT_COPIED, why));
}

static bool is_mention(const struct recursion_study *study, const struct tokens *tokens, size_t at)
{
	return token_is(tokens, at, study->function->name) && token_is(tokens, at + 1, "(");
}

static bool may_be_macro(const struct c_token *token)
{
	return token->kind == TOKEN_WORD && !islower((unsigned char)token->text[token->length - 1]);
}

/** As the head spells it, if that has only plain words; else NULL. */
static const char *written_type(const struct tokens *tokens, size_t name)
{
	const char *type = "";
	for (size_t at = 0; at < name; at++) {
		const struct c_token *token = &tokens->all.items[at];
		if (token_is_listed(tokens, at, " static inline "))
			continue;
		if (may_be_macro(token) || (token->kind != TOKEN_WORD && token->kind != '*'))
			return NULL;
		type = keep_format("%s%s%.*s", type, *type && !token_is(tokens, at - 1, "*") ? " " : "",
		                   (int)token->length, token->text);
	}
	return *type && !strstr(type, "__") && !strstr(type, "const") ? type : NULL;
}

static void describe_result(struct recursion_study *study, const struct tokens *tokens, size_t name)
{
	const struct type *type = &study->calls.items[0]->type;
	const char *spelling = type_details(type)->spelling ?: "(",
		   *extension = strrchr(study->function->span.file->path, '.') ?: "";
	if (strcmp(spelling, "void") == 0)
		return;
	bool is_declarable = (type->class > TYPE_OTHER && type->class < TYPE_ARRAY) ||
	                     (type->class == TYPE_PLAIN && strcmp(extension, ".c") == 0) ||
	                     is_listed(type_library_name(type), " vector basic_string complex ");
	if (!is_declarable || study->function->returns_reference || strchr(spelling, '(') ||
	    (type->class != TYPE_POINTER && strstr(spelling, "const")))
		refuse_copy(study, "its result may not fit in a plain variable");
	study->facts.result_type = written_type(tokens, name) ?: spelling;
}

static void describe_parameters(struct recursion_study *study)
{
	const char *arguments = "";
	vec_each(each, &study->function->parameters) {
		const struct variable *parameter = *each;
		if (!*parameter->name || strstr(parameter->type_spelling ?: "", "&&") ||
		    (parameter->type.class == TYPE_CLASS &&
		     !is_listed(type_library_name(&parameter->type), " vector basic_string complex ")))
			refuse_copy(study, "it has a parameter that cannot be passed on");
		arguments = keep_format("%s%s%s", arguments, *arguments ? ", " : "", parameter->name);
	}
	if (!*arguments)
		refuse_copy(study, "it has no parameter");
	study->facts.arguments = arguments;
}

/** Returns the token that opens the body. */
static size_t describe_head(struct recursion_study *study, const struct tokens *tokens)
{
	struct recursion_facts *facts = &study->facts;
	size_t name = 0;
	facts->needs_static = !study->function->has_self && !study->function->is_internal;
	for (; name < tokens->all.count - 1 && !is_mention(study, tokens, name); name++) {
		facts->needs_static &= !may_be_macro(&tokens->all.items[name]); // which may hold `extern`
		if (token_is_listed(tokens, name,
		                    " extern template constexpr consteval virtual friend auto [ # { "))
			refuse_copy(study, "its declaration is not a plain one");
	}
	size_t close = closing_of(tokens, name + 1), body = close + 1;
	while (body < tokens->all.count && token_is_listed(tokens, body, " const noexcept "))
		body++;
	bool is_plain = name && !token_is(tokens, name - 1, "::") && token_is(tokens, body, "{") &&
	                !is_in_template(study->function);
	for (size_t at = name; at < close; at++)
		is_plain &= !token_is_listed(tokens, at, " = . # ");
	if (!is_plain) {
		refuse_copy(study, "its declaration is not a plain one");
		return tokens->all.count;
	}
	facts->whole = (struct text_range){ study->function->span.begin, study->function->span.end };
	facts->name_offset = offset_of(tokens, name);
	facts->parameters_end = offset_of(tokens, close);
	facts->body = offset_of(tokens, body);
	describe_result(study, tokens, name);
	describe_parameters(study);
	return body;
}

/** The copy comes later, so a macro that the body defines must not be named before that. */
static bool is_harmless_directive(const struct tokens *tokens, size_t at)
{
	if (at + 2 >= tokens->all.count || !token_is(tokens, at + 1, "define"))
		return token_is_listed(tokens, at + 1, " if ifdef ifndef elif else endif ");
	const struct c_token *macro = &tokens->all.items[at + 2];
	for (const struct c_token *token = tokens->all.items; token < macro; token++)
		if (token->length == macro->length && memcmp(token->text, macro->text, macro->length) == 0)
			return false;
	return true;
}

/** Unless the name is that of another function there. */
static void add_call(struct recursion_study *study, const struct tokens *tokens, size_t name)
{
	size_t index = study->facts.calls.count;
	const struct node *call = index < study->calls.count ? study->calls.items[index] : NULL;
	uint64_t last = offset_of(tokens, closing_of(tokens, name + 1)), line = last;
	if (!call || call->span.end != last + 1 || call->span.begin > offset_of(tokens, name))
		return;
	while (line && tokens->file[line - 1] != '\n')
		line--;
	vec_push(&study->facts.calls, (struct self_call){ .line = call->span.line,
	                                                  .column = call->span.column,
	                                                  .last_line = node_last_line(call),
	                                                  .last_column = last - line + 1,
	                                                  .name = offset_of(tokens, name),
	                                                  .range = node_range(call),
	                                                  .statement = node_range(call) });
}

static void describe_body(struct recursion_study *study, const struct tokens *tokens, size_t body)
{
	for (size_t at = body; at + 1 < tokens->all.count; at++) {
		if (token_is_listed(tokens, at, " __func__ __FUNCTION__ __PRETTY_FUNCTION__ __LINE__ "))
			refuse_copy(study, "it uses its own name or line");
		if (token_is(tokens, at, "#") && !is_harmless_directive(tokens, at))
			refuse_copy(study, "it has a directive");
		if (is_mention(study, tokens, at))
			add_call(study, tokens, at);
	}
	if (study->facts.calls.count != study->calls.count)
		refuse_copy(study, "a macro hides some of its calls");
}

static void find_calls(struct recursion_study *study, struct node *node)
{
	if (node->kind == NODE_CALL && node->callee == study->function)
		vec_push(&study->calls, node);
	if (node->kind == NODE_DECLARE && node->variable && node->variable->is_static &&
	    !starts_with(node->variable->type_spelling ?: "", "const "))
		refuse_copy(study, keep_format("it has the static variable %s", node->variable->name));
	vec_each(child, &node->kids)
		find_calls(study, *child);
}

static int by_name(const void *left, const void *right)
{
	const struct span *a = &(*(struct node *const *)left)->span,
			  *b = &(*(struct node *const *)right)->span;
	return (a->begin > b->begin) - (a->begin < b->begin);
}

static void study_recursion(struct recursion_study *study)
{
	struct edit_facts context = { 0 };
	bool is_fortran = study->function->unit->is_fortran;
	struct tokens tokens = tokens_of(study->function);
	find_calls(study, study->function->body);
	vec_sort(&study->calls, by_name);
	if (!study->calls.count || study->calls.count > MOST_CALL_SITES || !tokens.all.count)
		return recursion_obstruct(study, "its text does not show its calls plainly");
	describe_effects(study);
	if (is_fortran)
		describe_fortran_recursion(study);
	else
		describe_body(study, &tokens, describe_head(study, &tokens));
	describe_function_context(study->function, &context);
	study->facts.hazards = context.hazards;
	recursion_obstruct(study, context.texts[TEXT_OBSTACLE]);
	if (study->facts.obstacle)
		return;
	describe_groups(study);
	if (!is_fortran)
		describe_task_loop(study);
}

struct function *function_at(const struct unit *unit, const struct file *file, unsigned line)
{
	if (unit->is_fortran)
		return fortran_recursion_at(unit, file, line);
	vec_each(each, &unit->functions) {
		const struct span *span = &(*each)->span;
		if (span->file != file || span->line > line || (*each)->is_lambda)
			continue;
		struct text text = span_text(span);
		unsigned last = span->line;
		for (size_t at = 0; at < text.size && text.bytes[at] != '{'; at++)
			last += text.bytes[at] == '\n';
		if (line <= last)
			return *each;
	}
	return NULL;
}

struct loop_source describe_recursion(struct unit *unit, const struct file *file, unsigned line)
{
	struct text text = file_text(file);
	struct loop_source source = { .digest = loop_source_digest(text.bytes, text.size) };
	struct recursion_study study = { .function = function_at(unit, file, line), .source = &source };
	if (study.function)
		function_body(study.function);
	source.unread = study.function ? study.function->error : "the source has no function there";
	if (source.unread)
		return source;
	source.offset = study.function->span.begin;
	study.facts.name = study.function->name;
	study_recursion(&study);
	byte_buffer bytes = { 0 };
	recursion_facts_encode(&bytes, &study.facts);
	source.edit = (struct packed_facts){ keep(bytes.items), bytes.count };
	source.shape.is_known = source.has_sites = true;
	recursion_facts_free(&study.facts);
	vec_free(&study.calls);
	vec_free(&study.writes);
	u64_map_free(&study.effects, NULL);
	return source;
}
