// Specification statements. One that is not understood leaves its scope with unseen names.
#include <ctype.h>

#include "source/fortran/syntax.h"

static const struct {
	const char *word;
	struct value_type type;
} type_words[] = {
	{ "integer", { CLASS_INTEGER, .size = 4 } },      { "real", { CLASS_REAL, .size = 4 } },
	{ "doubleprecision", { CLASS_REAL, .size = 8 } }, { "doublecomplex", { CLASS_COMPLEX, .size = 16 } },
	{ "complex", { CLASS_COMPLEX, .size = 8 } },      { "logical", { CLASS_LOGICAL, .size = 4 } },
	{ "character", { CLASS_CHARACTER, .size = 1 } },  { "type", { CLASS_DERIVED, .size = 0 } },
	{ "class", { CLASS_DERIVED, .size = 0 } },
};

static const struct {
	const char *word;
	unsigned traits;
} trait_words[] = {
	{ "intent(in)", TRAIT_IN },
	{ "intent(out)", TRAIT_OUT },
	{ "intent(inout)", 0 },
	{ "value", TRAIT_VALUE },
	{ "pointer", TRAIT_POINTER },
	{ "target", TRAIT_TARGET },
	{ "allocatable", TRAIT_ALLOCATABLE },
	{ "save", TRAIT_SAVED },
	{ "volatile", TRAIT_VOLATILE },
	{ "asynchronous", TRAIT_VOLATILE },
	{ "parameter", TRAIT_CONSTANT },
	{ "external", TRAIT_PROCEDURE },
	{ "intrinsic", TRAIT_INTRINSIC },
	{ "public", TRAIT_PUBLIC },
	{ "private", TRAIT_PRIVATE },
	{ "optional", TRAIT_OPTIONAL },
	{ "contiguous", 0 },
	{ "protected", 0 },
	{ "dimension", 0 },
	{ "bind", 0 },
	{ "nopass", 0 },
	{ "pass", 0 },
};

/** After `*8`, `*(n)` or `(kind=8)`. */
static const char *after_kind(struct scope *scope, const char *text, struct value_type *type)
{
	char *digits_end;
	if (*text == '*' && isdigit((unsigned char)text[1])) {
		type->size = strtoul(text + 1, &digits_end, 10);
		return digits_end;
	}
	const char *open = text + (*text == '*'), *end = after_brackets(open);
	struct expression *kind;
	if (!end)
		return text;
	expression_parse(scope_arena(scope), open + 1, end - 1, &kind);
	type->is_guessed = !kind || kind->kind != EXPRESSION_INTEGER;
	if (type->class == CLASS_DERIVED)
		type->name = kind && kind->kind == EXPRESSION_NAME ? kind->name : NULL;
	else if (kind && kind->kind == EXPRESSION_INTEGER)
		type->size = kind->value * (type->class == CLASS_COMPLEX ? 2 : 1);
	else
		type->size = type->class == CLASS_CHARACTER ? 0 : type->class == CLASS_COMPLEX ? 16 : 8;
	return end;
}

const char *after_type(struct scope *scope, const char *text, struct value_type *ret)
{
	for (size_t at = 0; at < ARRAY_LENGTH(type_words); at++) {
		const char *rest = after_word(text, type_words[at].word);
		*ret = library_default_kind(scope->file->library, type_words[at].type);
		if (rest && (ret->class != CLASS_DERIVED || *rest == '('))
			return after_kind(scope, rest, ret);
	}
	return NULL;
}

static const char *after_bounds(struct scope *scope, const char *text, struct entity *entity)
{
	const char *end = after_brackets(text);
	struct expression *bounds;
	if (!end)
		return text;
	if (!expression_parse(scope_arena(scope), text + 1, end - 1, &bounds))
		return NULL;
	entity->bounds = bounds;
	entity->rank = items_count(bounds);
	return end;
}

static const char *after_trait(struct scope *scope, const char *text, struct entity *model)
{
	for (size_t at = 0; at < ARRAY_LENGTH(trait_words); at++) {
		const char *rest = after_word(text, trait_words[at].word);
		if (!rest)
			continue;
		model->traits |= trait_words[at].traits;
		return after_word(text, "dimension") ? after_bounds(scope, rest, model) : after_brackets(rest) ?: rest;
	}
	return NULL;
}

static void apply_model(struct entity *entity, const struct entity *model)
{
	// Both branches of an #if may declare it.
	if ((entity->type.class && model->type.class && entity->type.class != model->type.class) ||
	    (entity->rank && model->rank && entity->rank != model->rank))
		entity->traits |= TRAIT_UNSEEN;
	if (model->common)
		vec_push(&entity->scope->commons, entity);
	if (model->type.class || !entity->place)
		entity->place = entity->scope->file->place;
	entity->traits |= model->traits;
	entity->common = model->common ?: entity->common;
	entity->type = model->type.class ? model->type : entity->type;
	entity->bounds = model->bounds ?: entity->bounds;
	entity->rank = model->rank ?: entity->rank;
}

static const char *after_entity(struct scope *scope, const char *text, struct entity model)
{
	const char *name_end = after_name(text),
		   *at = name_end > text ? after_bounds(scope, name_end, &model) : NULL;
	if (!at)
		return NULL;
	struct entity *entity = scope_declare(scope, name_between(scope_arena(scope), text, name_end));
	at = *at == '*' ? after_kind(scope, at, &model.type) : at;
	apply_model(entity, &model);
	if (*at != '=')
		return at;
	const char *end = find_outside_brackets(at, ",");
	struct expression *value;
	if (!(entity->traits & TRAIT_CONSTANT))
		entity->traits |= TRAIT_SAVED;
	else if (expression_parse(scope_arena(scope), at + 1, end, &value))
		entity->value = value;
	return end;
}

/** A name between slashes is that of a COMMON block. */
static bool read_entities(struct scope *scope, const char *at, struct entity *model)
{
	while (at && *at) {
		const char *group_end = *at == '/' && !model->type.class ? strchr(at + 1, '/') : NULL;
		if (group_end && model->common)
			model->common = name_between(scope_arena(scope), at + 1, group_end);
		if (after_word(at, "operator(") || after_word(at, "assignment("))
			at = after_brackets(after_name(at));
		else
			at = group_end ? group_end + 1 : after_entity(scope, at, *model);
		at = at && *at == ',' ? at + 1 : at;
	}
	return at;
}

static bool read_typed(struct scope *scope, const char *at, struct entity model)
{
	while (at && *at == ',' && strstr(at, "::"))
		at = after_trait(scope, at + 1, &model);
	return at && read_entities(scope, after_word(at, "::") ?: at + (*at == ','), &model);
}

static bool read_implicit(struct scope *scope, const char *at)
{
	if (after_word(at, "none")) {
		memset(scope->implicit, 0, sizeof(scope->implicit));
		return true;
	}
	for (const char *end; *at; at = end + (*end == ',')) {
		end = find_outside_brackets(at, ",");
		const char *letters = memrchr(at, '(', end - at);
		struct value_type type;
		if (!letters || !after_type(scope, name_between(scope_arena(scope), at, letters), &type))
			return false;
		for (const char *first = letters + 1; first < end; first++) {
			int last = first[1] == '-' ? first[2] : *first;
			for (int letter = (unsigned char)*first;
			     letter >= 'a' && letter <= last && letter <= 'z'; letter++)
				scope->implicit[letter - 'a'] = type;
		}
	}
	return true;
}

static bool read_use(struct scope *scope, const char *at)
{
	struct arena *arena = scope_arena(scope);
	at = strstr(at, "::") ? strstr(at, "::") + 2 : at;
	const char *name_end = after_name(at), *only = after_word(name_end, ",only:");
	struct module_use *use = arena_new(arena, struct module_use);
	struct expression *names = NULL, **link = &names;
	*use = (struct module_use){ .module = name_between(arena, at, name_end),
		                    .is_only = only,
		                    .next = scope->uses };
	for (const char *end; *(at = only ?: name_end + (*name_end == ',')); only = end + (*end == ',')) {
		end = find_outside_brackets(at, ",");
		if (!memchr(at, '(', end - at) && expression_parse(arena, at, end, link) && *link)
			link = &(*link)->next;
	}
	use->names = names;
	scope->uses = use;
	return true;
}

/** In EQUIVALENCE or DATA: the names of variables, but not of their subscripts or values. */
static bool mark_names(struct scope *scope, const char *at, unsigned traits)
{
	while (at && *at) {
		const char *end = after_name(at);
		if (end > at && *end != '=') {
			scope_find(scope, name_between(scope_arena(scope), at, end))->traits |= traits;
			at = after_brackets(end) ?: end;
		} else if (*at == '/') {
			at = strchr(at + 1, '/');
			at = at ? at + 1 : NULL;
		} else {
			at = end > at ? find_outside_brackets(end, ")") : at + 1;
		}
	}
	return at;
}

static bool read_traits(struct scope *scope, const char *text, bool *is_understood)
{
	struct entity model = { 0 };
	const char *rest = after_word(text, "parameter(");
	if (rest) {
		model.traits = TRAIT_CONSTANT;
		rest = name_between(scope_arena(scope), rest, find_outside_brackets(rest, ")"));
	} else if ((rest = after_word(text, "common"))) {
		model.traits = TRAIT_COMMON;
		model.common = "";
	} else if ((rest = after_word(text, "namelist"))) {
		// Its members may be a host's.
		*is_understood = mark_names(scope, rest, TRAIT_IN_NAMELIST);
		return true;
	} else if (!(rest = after_trait(scope, text, &model))) {
		return false;
	}
	scope->saves_all |= strcmp(text, "save") == 0;
	scope->is_private |= strcmp(text, "private") == 0;
	*is_understood =
		!after_word(text, "pointer(") && read_entities(scope, after_word(rest, "::") ?: rest, &model);
	return true;
}

bool declaration_read(struct scope *scope, const char *text)
{
	struct entity model = { 0 };
	const char *rest;
	bool is_understood = true;
	if (after_word(text, "typeis(") || after_word(text, "classis("))
		return false;
	if ((rest = after_type(scope, text, &model.type)))
		is_understood = read_typed(scope, rest, model);
	else if ((rest = after_word(text, "procedure(")))
		is_understood = read_typed(scope, after_brackets(rest - 1),
		                           (struct entity){ .traits = TRAIT_PROCEDURE });
	else if ((rest = after_word(text, "enumerator")))
		is_understood = read_typed(scope, rest, (struct entity){ .traits = TRAIT_CONSTANT });
	else if ((rest = after_word(text, "implicit")))
		is_understood = read_implicit(scope, rest);
	else if ((rest = after_word(text, "use")))
		is_understood = read_use(scope, rest);
	else if ((rest = after_word(text, "equivalence")))
		is_understood = mark_names(scope, rest, TRAIT_EQUIVALENT);
	else if ((rest = after_word(text, "data")))
		is_understood = mark_names(scope, rest, TRAIT_SAVED);
	else if (!after_word(text, "import") && !after_word(text, "enum,") && strcmp(text, "endenum") != 0 &&
	         strcmp(text, "sequence") != 0 && !read_traits(scope, text, &is_understood))
		return false;
	scope->has_unseen_names |= !is_understood;
	return true;
}
