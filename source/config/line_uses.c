#include "source/config/line_uses.h"

#include "core/line_directives.h"

typedef struct u64_map name_set;

static bool is_in(const name_set *set, struct names *names, const struct c_token *token)
{
	return token->kind == TOKEN_WORD &&
	       u64_map_get(set, (uintptr_t)name_spelled(names, token->text, token->length));
}

/** True the first time. */
static bool put_in(name_set *set, struct names *names, const char *text)
{
	struct name *name = name_spelled(names, text, strlen(text));
	bool is_new = !u64_map_get(set, (uintptr_t)name);
	u64_map_put(set, (uintptr_t)name, name);
	return is_new;
}

static name_set numbering_macros(struct names *names)
{
	name_set set = { 0 };
	for (bool has_grown = put_in(&set, names, "__LINE__"); has_grown;) {
		has_grown = false;
		vec_each(definition, &names->directives.definitions)
			vec_each(token, &(*definition)->body)
				has_grown |= (*definition)->is_live && is_in(&set, names, token) &&
				             put_in(&set, names, (*definition)->name);
	}
	return set;
}

struct sighting {
	bool is_in_last_words, is_elsewhere;
};

// All that a macro makes has the span of its use.
static void look_at(struct node *node, const struct span *use, struct sighting *seen)
{
	if (!span_holds(&node->span, use))
		return;
	if (node->parent && node->parent->kind == NODE_IF && node_never_returns(node)) {
		seen->is_in_last_words = true;
		return;
	}
	seen->is_elsewhere |=
		node->kind == NODE_INTEGER && node->value >= use->line && node->value <= node_last_line(node);
	vec_each(child, &node->kids)
		look_at(*child, use, seen);
}

static bool only_ends_program(const struct unit *unit, const struct span *use)
{
	struct sighting seen = { 0 };
	vec_each(function, &unit->functions)
		if ((*function)->body && !(*function)->error)
			look_at((*function)->body, use, &seen);
	return seen.is_in_last_words && !seen.is_elsewhere;
}

static void note_uses_in(struct unit *unit, const struct own_file *own, struct names *names,
                         const name_set *macros)
{
	struct text text = own->file->text;
	struct c_lexer lexer = c_lexer_open(text.bytes, text.size);
	line_directive_list renumberings = line_directives_in(text.bytes, text.size);
	bool is_in_directive = false;
	for (struct c_token token; c_lexer_next(&lexer, &token);) {
		is_in_directive = token.kind == '#' || (is_in_directive && token.kind != '\n');
		unsigned at = token.text - text.bytes;
		struct span use = { own->file, at, at, token.line, token.column };
		if (!is_in_directive && is_in(macros, names, &token) && !own_file_skips(own, token.line) &&
		    (renumberings.count || !only_ends_program(unit, &use)))
			vec_push(&unit->line_uses, use);
	}
	vec_free(&renumberings);
}

static bool mentions(const struct unit *unit, const char *word)
{
	vec_each(own, &unit->own_files)
		if (text_has_word(own->file->text, word))
			return true;
	return false;
}

void note_line_uses(struct unit *unit, struct names *names)
{
	// As default arguments, these give the line of any call.
	if (mentions(unit, "source_location") || mentions(unit, "__builtin_LINE"))
		vec_each(own, &unit->own_files)
			vec_push(&unit->line_uses,
			         (struct span){ .file = own->file, .end = own->file->text.size });
	if (!mentions(unit, "__LINE__"))
		return;
	name_set macros = numbering_macros(names);
	vec_each(own, &unit->own_files)
		note_uses_in(unit, own, names, &macros);
	u64_map_free(&macros, NULL);
}
