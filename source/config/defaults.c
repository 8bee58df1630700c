#include "source/config/defaults.h"

static bool is_type_word(const char *word)
{
	size_t length = strlen(word);
	return is_listed(word, " char short int long float double signed unsigned ") ||
	       (length > 2 && strcmp(word + length - 2, "_t") == 0);
}

static bool is_floating(const char *number)
{
	return strchr(number, '.') || (strpbrk(number, "eE") && !strpbrk(number, "xX"));
}

/** As `#define LIB_MALLOC(n) malloc(n)`: whatever takes its place does what the library's function does. */
static bool stands_for_library(struct names *names, const struct definition *definition)
{
	const struct c_token *first = definition->body.items;
	if (!first || first->kind != TOKEN_WORD || (definition->body.count > 1 && first[1].kind != '('))
		return false;
	const struct name *callee = name_spelled(names, first->text, first->length);
	return !callee->spans.count && first->length > 2 && strcasestr(definition->name, callee->text);
}

/** Programs define these only for want of a header that does. */
static bool has_settled_meaning(const char *name)
{
	return strcasestr(name, "assert") || strcasestr(name, "likely") || strcasestr(name, "unused") ||
	       is_listed(name, " min max abs MIN MAX ABS Min Max Abs ");
}

struct census {
	unsigned integers, floats, types, others;
};

static void count_tokens(const struct unit *unit, struct names *names, const token_list *body, unsigned depth,
                         struct census *census)
{
	vec_each(token, body) {
		const struct name *name = name_spelled(names, token->text, token->length);
		const struct definition *definition = NULL;
		vec_each(each, &name->definitions)
			definition = (*each)->is_live ? *each : definition;
		if (is_listed(name->text, " __attribute__ __declspec _Pragma "))
			return;
		if (token->kind == TOKEN_NUMBER)
			is_floating(name->text) ? census->floats++ : census->integers++;
		else if (token->kind != TOKEN_WORD)
			census->others += strchr(";{=", token->kind) ||
			                  (token->kind != TOKEN_STRING && body->count == 1);
		else if (definition && depth && !definition->has_parameters)
			count_tokens(unit, names, &definition->body, depth - 1, census);
		else if (is_type_word(name->text))
			census->types++;
		else if (name->is_value || is_listed(name->text, " sizeof true false ") ||
		         unit_has_outside_macro(unit, name->text))
			census->integers++;
		else
			census->others += !is_listed(
				name->text,
				" static extern inline __inline __inline__ const constexpr noexcept "
				"register restrict __restrict __restrict__ std ");
	}
}

static enum default_kind kind_of(const struct unit *unit, struct names *names,
                                 const struct definition *definition)
{
	enum { MOST_DEPTH = 4 };
	struct census census = { 0 };
	if (!definition->has_parameters && definition->body.count &&
	    c_token_is(definition->body.items, "void"))
		return DEFAULT_INERT; // a result's type, with attributes
	count_tokens(unit, names, &definition->body, MOST_DEPTH, &census);
	if (definition->has_parameters || census.others)
		return has_settled_meaning(definition->name) || stands_for_library(names, definition)
		               ? DEFAULT_INERT
		               : DEFAULT_CODE;
	if (census.floats)
		return DEFAULT_INERT;
	return census.integers ? DEFAULT_INTEGER : census.types ? DEFAULT_TYPE : DEFAULT_INERT;
}

static bool has_company(const struct name *name, const struct definition *definition)
{
	const struct conditional *conditional = definition->parent;
	if (name->tested_by.count != 1 || name->tested_by.items[0] != conditional ||
	    conditional->branches.count != 1)
		return true;
	struct span before = { definition->span.file, conditional->begin, definition->span.begin, 0, 0 },
		    after = { definition->span.file, definition->span.end, conditional->end, 0, 0 };
	return count_lines_of_tokens(span_text(&before), 2) + count_lines_of_tokens(span_text(&after), 2) > 2;
}

struct macro_default default_of(const struct unit *unit, struct names *names, const struct name *name)
{
	vec_each(each, &name->definitions) {
		const struct definition *definition = *each;
		if (!definition->is_live || definition->is_undef)
			continue;
		const char *text = "";
		vec_each(token, &definition->body)
			text = keep_format("%s%s%s", text,
			                   *text && token->text != token[-1].text + token[-1].length ? " "
			                                                                             : "",
			                   token_text(token));
		return (struct macro_default){ kind_of(unit, names, definition), text,
			                       !definition->has_parameters && has_company(name, definition) };
	}
	return (struct macro_default){ DEFAULT_NONE, "", true };
}
