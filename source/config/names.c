#include "source/config/names.h"

#include "core/text.h"
#include "events/loop_source.h"
#include "source/config/paths.h"

typedef VEC(struct conditional *) conditional_list;

struct name *name_spelled(struct names *names, const char *text, size_t length)
{
	uint64_t key = loop_source_digest(text, length);
	struct name *name = u64_map_get(&names->by_text, key);
	if (!name) {
		u64_map_put(&names->by_text, key, name = keep_new(struct name));
		name->text = keep_format("%.*s", (int)length, text);
	}
	return name;
}

static struct name *name_of(struct names *names, const struct c_token *token)
{
	return name_spelled(names, token->text, token->length);
}

static void use_test(struct names *names, struct name *user, const struct conditional *conditional)
{
	vec_each(branch, &conditional->branches)
		vec_each(token, &branch->test)
			if (token->kind == TOKEN_WORD)
				vec_push(&user->uses, name_of(names, token));
}

static void use_tests_around(struct names *names, struct name *user, const struct conditional *conditional)
{
	for (; conditional; conditional = conditional->parent)
		use_test(names, user, conditional);
}

/** A declaration that a macro makes may end within the macro's arguments. */
static struct span whole_lines(struct span span)
{
	struct text text = file_text(span.file);
	span.end = ph_min(span.end, text.size);
	span.begin = ph_min(span.begin, span.end);
	while (span.begin && text.bytes[span.begin - 1] != '\n')
		span.begin--;
	while (span.end > span.begin && span.end < text.size && text.bytes[span.end - 1] != '\n')
		span.end++;
	return span;
}

/** The last that begins before `offset`, or NULL. */
static const struct conditional *conditional_before(const conditional_list *list, unsigned offset)
{
	size_t low = 0, high = list ? list->count : 0;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (list->items[middle]->begin < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? list->items[low - 1] : NULL;
}

static void use_words(struct names *names, struct name *user, struct text text)
{
	struct c_lexer lexer = c_lexer_open(text.bytes, text.size);
	bool is_in_test = false;
	for (struct c_token token, last = { .kind = '\n' }; c_lexer_next(&lexer, &token); last = token) {
		is_in_test &= token.kind != '\n';
		if (token.kind != TOKEN_WORD)
			continue;
		is_in_test |=
			last.kind == '#' && is_listed(token_text(&token), " if ifdef ifndef elif undef ");
		struct name *name = *vec_push(&user->uses, name_of(names, &token));
		name->is_in_code |= !is_in_test && !c_token_is(&last, "define");
	}
}

static int compare_references(const void *left, const void *right)
{
	const struct cross_reference *a = left, *b = right;
	uintptr_t one = (uintptr_t)a->file, other = (uintptr_t)b->file;
	return one != other ? (one > other) - (one < other)
	                    : (a->offset > b->offset) - (a->offset < b->offset);
}

static struct name *name_of_target(struct names *names, const struct span *target)
{
	uint64_t key = u64_mix(u64_mix((uintptr_t)target->file) ^ target->begin) ^ target->end;
	struct name *name = u64_map_get(&names->by_target, key);
	if (!name) {
		u64_map_put(&names->by_target, key, name = keep_new(struct name));
		name->text = "";
		vec_push(&name->spans, *target);
	}
	return name;
}

static void use_references(struct names *names, struct name *user, const struct span *span, struct span calls)
{
	struct cross_reference first = { .file = span->file, .offset = span->begin };
	size_t low = 0, high = names->references.count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (compare_references(&names->references.items[middle], &first) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < names->references.count; low++) {
		const struct cross_reference *each = &names->references.items[low];
		if (each->file != span->file || each->offset >= span->end)
			break;
		if (!each->is_call || (calls.begin <= each->offset && each->offset < calls.end))
			vec_push(&user->uses, name_of_target(names, &each->target));
	}
}

// The tests of the conditionals within the span are among its words.
static void use_scope(struct names *names, struct name *user, const struct scope *scope)
{
	struct span span = whole_lines(scope->text);
	use_words(names, user, span_text(&span));
	use_references(names, user, &span, whole_lines(scope->calls));
	const conditional_list *list = u64_map_get(&names->conditionals_by_file, (uintptr_t)span.file);
	for (const struct conditional *around = conditional_before(list, span.begin); around;
	     around = around->parent)
		if (around->end > span.begin)
			use_test(names, user, around);
}

static void find_uses(struct names *names, struct name *name)
{
	if (!name->has_uses)
		vec_each(span, &name->spans)
			use_scope(names, name, &(struct scope){ *span, *span });
	name->has_uses = true;
}

name_list names_reached(struct names *names, const struct scope *scope)
{
	struct name start = { 0 };
	name_list reached = { 0 };
	use_scope(names, &start, scope);
	vec_push(&start.uses, names->always);
	names->walks++;
	for (size_t next = 0; next <= reached.count; next++) {
		struct name *user = next ? reached.items[next - 1] : &start;
		find_uses(names, user);
		vec_each(used, &user->uses)
			if ((*used)->seen != names->walks)
				(*vec_push(&reached, *used))->seen = names->walks;
	}
	vec_free(&start.uses);
	return reached;
}

/** As `__has_attribute(pure)` does, and the wrappers that libraries put round it. */
static bool asks_for_feature(const char *name, const struct c_token *token, const token_list *tokens)
{
	return starts_with(name, "__has_") ||
	       (token < &vec_last(tokens) && token[1].kind == '(' && strstr(name, "_HAS_") &&
	        (strstr(name, "ATTRIBUTE") || strstr(name, "BUILTIN") || strstr(name, "FEATURE") ||
	         strstr(name, "EXTENSION")));
}

static void note_tested(struct names *names, struct conditional *conditional, const token_list *tokens)
{
	for (size_t at = 0; at < tokens->count; at++) {
		struct name *name =
			tokens->items[at].kind == TOKEN_WORD ? name_of(names, &tokens->items[at]) : NULL;
		if (!name || (name->tested_by.count && vec_last(&name->tested_by) == conditional))
			continue;
		if (asks_for_feature(name->text, &tokens->items[at], tokens)) { // its argument is no macro
			while (at + 1 < tokens->count && tokens->items[at + 1].kind != ')')
				at++;
			continue;
		}
		vec_push(&name->tested_by, conditional);
		if (at && c_token_is(&tokens->items[at - 1], "defined"))
			continue;
		vec_each(definition, &name->definitions)
			if ((*definition)->is_live && !(*definition)->has_parameters)
				note_tested(names, conditional, &(*definition)->body);
	}
}

/** Code anywhere may read what a loop leaves in a global. */
static void note_globals_within(struct names *names, const struct conditional *conditional)
{
	struct name words = { 0 };
	struct span span = { conditional->file->file, conditional->begin, conditional->end, 0, 0 };
	struct text text = span_text(&span);
	struct c_lexer lexer = c_lexer_open(text.bytes, text.size);
	names->walks++;
	use_test(names, &words, conditional);
	for (struct c_token token; c_lexer_next(&lexer, &token);) {
		struct name *name = token.kind == TOKEN_WORD ? name_of(names, &token) : NULL;
		if (!name || !name->is_value || name->seen == names->walks)
			continue;
		name->seen = names->walks;
		vec_each(tested, &words.uses)
			vec_push(&name->uses, *tested);
	}
	vec_free(&words.uses);
}

/** The system's headers change no meaning of the program's names, and one that is missing cannot be tried. */
static bool includes_own_header(const struct unit_request *request, const struct conditional *conditional)
{
	vec_each(header, &conditional->headers)
		if (!*header || is_own_header(request, conditional->file->file->path, *header))
			return true;
	return false;
}

static void add_conditional(struct names *names, const struct unit_request *request,
                            struct conditional *conditional)
{
	uint64_t key = (uintptr_t)conditional->file->file;
	conditional_list *list = u64_map_get(&names->conditionals_by_file, key);
	if (!list)
		u64_map_put(&names->conditionals_by_file, key, list = keep_new(conditional_list));
	vec_push(list, conditional);
	if (!file_is_library(conditional->file->file) && includes_own_header(request, conditional))
		use_tests_around(names, names->always, conditional);
	if (!conditional->is_live)
		return;
	vec_each(branch, &conditional->branches)
		note_tested(names, conditional, &branch->test);
	note_globals_within(names, conditional);
}

struct names names_of(const struct unit *unit, const struct unit_request *request,
                      const string_list *confirmed_types)
{
	struct names names = { .directives = directives_of(unit) };
	names.always = name_spelled(&names, "", 0);
	vec_each(reference, &unit->references)
		if (!reference->is_call || !file_is_library(reference->target.file))
			vec_push(&names.references, *reference);
	vec_sort(&names.references, compare_references);
	vec_each(type, confirmed_types)
		name_spelled(&names, *type, strlen(*type))->is_confirmed = true;
	vec_each(declaration, &unit->declarations) {
		struct name *name = name_spelled(&names, declaration->name, strlen(declaration->name));
		// Loops that call a library get an assumption about its options instead.
		bool is_spelled = !unit->lists_references || (declaration->is_alias && !name->is_confirmed);
		if (is_spelled && (declaration->is_value || !file_is_library(declaration->span.file)))
			vec_push(&name->spans, declaration->span);
		name->is_value |= declaration->is_value;
	}
	vec_each(each, &names.directives.definitions) {
		struct name *name = name_spelled(&names, (*each)->name, strlen((*each)->name));
		vec_push(&name->spans, (*each)->span);
		vec_push(&name->definitions, *each);
	}
	vec_each(conditional, &names.directives.conditionals)
		add_conditional(&names, request, *conditional);
	if (!unit->declarations.count) // the front end does not list them
		vec_each(conditional, &names.directives.conditionals)
			use_test(&names, names.always, *conditional);
	return names;
}
