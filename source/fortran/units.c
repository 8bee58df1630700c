// A file's modules, procedures, interfaces and derived types, and which statements belong to each.
#include "source/fortran/syntax.h"

enum { MAX_INCLUDE_DEPTH = 8, MAX_INCLUDES = 10000, MAX_NESTING = 32 };

struct open_unit {
	struct scope *scope;
	struct scope *body; // it or its innermost construct; NULL if it can hold no executable statement here
	bool has_actions;
	bool is_past_contains;
};

struct unit_reader {
	struct fortran_file *file;
	VEC(struct open_unit) open;
	unsigned include_depth, includes;
};

static struct open_unit *innermost(const struct unit_reader *reader)
{
	return reader->open.count ? &vec_last(&reader->open) : NULL;
}

static struct scope *current_scope(const struct unit_reader *reader)
{
	const struct open_unit *unit = innermost(reader);
	return !unit ? NULL : unit->body ?: unit->scope;
}

/** Returns what follows the name. */
static const char *open_unit(struct unit_reader *reader, enum scope_kind kind, const char *name)
{
	struct scope *scope = scope_new(reader->file, kind, current_scope(reader));
	scope->name = name_between(scope_arena(scope), name, after_name(name));
	scope->is_declaration = scope->host && scope->host->kind == SCOPE_INTERFACE;
	bool has_body = kind == SCOPE_PROGRAM || kind == SCOPE_PROCEDURE;
	vec_push(&reader->open, (struct open_unit){ .scope = scope, .body = has_body ? scope : NULL });
	if (has_body && scope->host && scope->host->kind != SCOPE_MODULE && !scope->is_declaration)
		vec_push(&scope->host->internals, scope);
	if (reader->open.count > MAX_NESTING)
		reader->file->failure = "its units are nested too deeply";
	return after_name(name);
}

/** An associate name acts as a pointer, and what it stands for as a target. */
static void declare_associates(struct scope *inner, const char *brackets)
{
	struct expression *items;
	expression_parse(scope_arena(inner), brackets + 1, after_brackets(brackets) - 1, &items);
	each_item(item, items) {
		const struct expression *root = expression_root(item);
		if (root)
			scope_find(inner->host, root->name)->traits |= TRAIT_TARGET;
		if (item->keyword || root)
			scope_declare(inner, item->keyword ?: root->name)->traits =
				TRAIT_POINTER | TRAIT_ASSOCIATE;
	}
}

static void add_statement(struct open_unit *unit, const struct statement_text *source)
{
	struct scope *scope = unit->body;
	struct statement *statement = vec_push(&unit->scope->statements,
	                                       (struct statement){ source, scope->file->place, scope, NULL });
	const char *text = is_assignment(source->text) ? "" : after_construct_name(source->text);
	const char *selectors = brackets_after(text, "associate") ?: brackets_after(text, "selecttype");
	if (selectors || brackets_after(text, "selectcase") || strcmp(text, "block") == 0)
		unit->body = statement->inner = scope_new(scope->file, SCOPE_BLOCK, scope);
	else if (scope->kind == SCOPE_BLOCK &&
	         (after_word(text, "endassociate") || after_word(text, "endselect") ||
	          after_word(text, "endblock")))
		unit->body = scope->host;
	if (selectors)
		declare_associates(unit->body, selectors);
}

static void end_body(struct open_unit *unit, const struct statement_text *source)
{
	if (unit->body)
		add_statement(unit, source);
	unit->body = NULL;
}

static void declare_dummies(struct scope *scope, const char *text, bool is_function, struct value_type type)
{
	const char *end = after_brackets(text), *result = end ? strstr(end, "result(") : NULL;
	struct expression *dummies = NULL;
	if (end)
		expression_parse(scope_arena(scope), text + 1, end - 1, &dummies);
	scope->dummies = dummies;
	each_item(dummy, dummies)
		if (dummy->kind == EXPRESSION_NAME)
			scope_declare(scope, dummy->name)->traits |= TRAIT_DUMMY;
	if (!is_function)
		return;
	result = result ? result + strlen("result(") : scope->name;
	scope->result = scope_declare(scope, name_between(scope_arena(scope), result, after_name(result)));
	scope->result->traits |= TRAIT_RESULT;
	scope->result->type = type;
}

/** `names` are separated by commas. */
static void add_binding(struct scope *scope, const char *name, const char *names)
{
	struct expression *procedures;
	if (expression_parse(scope_arena(scope), after_word(names, "::") ?: names, NULL, &procedures))
		vec_push(&scope->file->library->bindings,
		         (struct procedure_binding){ name, scope, procedures });
}

static const char *unnamed_binding(const char *text)
{
	return after_word(text, BINDING_OPERATOR)     ? BINDING_OPERATOR
	       : after_word(text, BINDING_ASSIGNMENT) ? BINDING_ASSIGNMENT
	                                              : NULL;
}

/** GENERIC gives more names to the bindings of its type, which must come before it. */
static void add_generic_binding(struct scope *type, const char *name, const char *bindings)
{
	struct fortran_library *library = type->file->library;
	struct expression *names = NULL;
	expression_parse(scope_arena(type), bindings, NULL, &names);
	for (size_t at = library->bindings.count; at--;) {
		struct procedure_binding known = library->bindings.items[at];
		each_item(item, names)
			if (item->name && strcmp(item->name, known.name) == 0) {
				known.name = name;
				vec_push(&library->bindings, known);
			}
	}
}

/** A statement after the CONTAINS of a derived type. */
static void read_bindings(struct scope *type, const char *text)
{
	const char *colons = strstr(text, "::"), *final = after_word(text, "final");
	const char *rest = colons ? colons + 2 : after_word(text, "procedure") ?: "";
	type->file->library->has_finals |= final != NULL;
	if (final)
		return add_binding(type, BINDING_FINAL, final);
	if (after_word(text, "generic") && strstr(rest, "=>"))
		return add_generic_binding(type,
		                           unnamed_binding(rest)
		                                   ?: name_between(scope_arena(type), rest, after_name(rest)),
		                           strstr(rest, "=>") + 2);
	for (; after_name(rest) != rest; rest += *rest == ',') {
		const char *name = name_between(scope_arena(type), rest, after_name(rest));
		const char *target = after_word(after_name(rest), "=>") ?: rest;
		rest = after_name(target);
		add_binding(type, name, name_between(scope_arena(type), target, rest));
	}
}

static void add_specifics(struct scope *interface, const char *names)
{
	if (unnamed_binding(interface->name))
		return add_binding(interface, interface->name, names);
	struct entity *generic = scope_own(interface->host, interface->name);
	struct expression *first, *last;
	if (!generic || !(generic->traits & TRAIT_GENERIC) ||
	    !expression_parse(scope_arena(interface), after_word(names, "::") ?: names, NULL, &first) ||
	    !first)
		return;
	for (last = first; last->next;)
		last = last->next;
	last->next = generic->specifics;
	generic->specifics = first;
}

/** A name that also stands for a generic interface, or for two bodies, leads to neither. */
static void announce_procedure(struct scope *scope)
{
	struct scope *host = scope->is_declaration ? scope->host->host : scope->host ?: scope->file->externals;
	struct entity *entity = host ? scope_declare(host, scope->name) : NULL;
	if (!entity)
		return;
	entity->body = entity->traits & TRAIT_PROCEDURE ? NULL : scope;
	entity->traits |= TRAIT_PROCEDURE | (entity->body ? 0 : TRAIT_GENERIC);
}

static bool read_procedure_header(struct unit_reader *reader, const char *text)
{
	static const char *const prefixes[] = { "recursive", "non_recursive", "pure",
		                                "impure",    "elemental",     "module" };
	struct scope outside = { .file = reader->file };
	struct value_type type = { 0 }, seen;
	const char *at = text, *rest, *name;
	while (!(name = after_word(at, "subroutine") ?: after_word(at, "function"))) {
		rest = after_type(&outside, at, &seen);
		type = rest ? seen : type;
		for (size_t index = 0; !rest && index < ARRAY_LENGTH(prefixes); index++)
			rest = after_word(at, prefixes[index]);
		if (!rest)
			return false;
		at = rest;
	}
	bool is_function = *at == 'f';
	if (after_name(name) == name || (is_function && *after_name(name) != '(') ||
	    (!reader->open.count && after_word(text, "module")))
		return false;
	rest = open_unit(reader, SCOPE_PROCEDURE, name);
	struct scope *scope = innermost(reader)->scope;
	scope->heading = reader->file->place;
	scope->is_recursive = memmem(text, at - text, "recursive", strlen("recursive"));
	scope->is_elemental = memmem(text, at - text, "elemental", strlen("elemental"));
	scope->is_pure = (scope->is_elemental || memmem(text, at - text, "pure", strlen("pure"))) &&
	                 !memmem(text, at - text, "impure", strlen("impure"));
	declare_dummies(scope, rest, is_function, type);
	announce_procedure(scope);
	if (scope->is_declaration)
		add_specifics(scope->host, scope->name);
	return true;
}

static bool read_unit_header(struct unit_reader *reader, const char *text)
{
	const char *rest;
	if (read_procedure_header(reader, text))
		return true;
	if ((rest = after_word(text, "module")) || (rest = after_word(text, "blockdata"))) {
		open_unit(reader, SCOPE_MODULE, rest);
	} else if (after_word(text, "submodule(")) {
		open_unit(reader, SCOPE_MODULE, "");
		innermost(reader)->scope->has_unseen_names = true;
	} else if ((rest = after_word(text, "program"))) {
		open_unit(reader, SCOPE_PROGRAM, rest);
	} else {
		return false;
	}
	return true;
}

static bool ends_unit(const struct scope *scope, const char *text)
{
	static const char *const words[] = { "program",   "subroutine", "function", "module",
		                             "submodule", "blockdata",  "procedure" };
	const char *rest = after_word(text, "end");
	if (rest && (scope->kind == SCOPE_TYPE || scope->kind == SCOPE_INTERFACE))
		return after_word(rest, scope->kind == SCOPE_TYPE ? "type" : "interface");
	for (size_t at = 0; rest && at < ARRAY_LENGTH(words); at++)
		if (after_word(rest, words[at]))
			return true;
	return rest && !*rest;
}

static bool read_type_header(struct unit_reader *reader, const char *text)
{
	const char *rest = after_word(text, "type"), *colons = strstr(text, "::"),
		   *parent = strstr(text, ",extends(");
	if (!rest || *rest == '(' || after_word(rest, "is("))
		return false;
	open_unit(reader, SCOPE_TYPE, colons ? colons + 2 : rest);
	struct scope *type = innermost(reader)->scope;
	struct entity *entity = scope_declare(type->host, type->name);
	entity->body = type;
	entity->traits |= TRAIT_TYPE | (strstr(text, ",public") ? TRAIT_PUBLIC : 0);
	if (parent)
		type->extends = name_between(scope_arena(type), strchr(parent, '(') + 1,
		                             after_name(strchr(parent, '(') + 1));
	return true;
}

static bool read_interface_header(struct unit_reader *reader, const char *text)
{
	const char *name = after_word(text, "interface") ?: after_word(text, "abstractinterface");
	if (!name)
		return false;
	bool is_generic = !*open_unit(reader, SCOPE_INTERFACE, name) && *name;
	struct scope *scope = innermost(reader)->scope;
	scope->name = unnamed_binding(name) ?: scope->name;
	if (is_generic)
		scope_declare(scope->host, scope->name)->traits |= TRAIT_PROCEDURE | TRAIT_GENERIC;
	return true;
}

/** It is an internal function whose arguments have the types that their names have in its host. */
static struct scope *statement_function(struct entity *entity, const struct expression *parameters)
{
	struct scope *host = entity->scope, *scope = scope_new(host->file, SCOPE_PROCEDURE, host);
	scope->name = entity->name;
	scope->dummies = parameters;
	each_item(parameter, parameters) {
		if (parameter->kind != EXPRESSION_NAME)
			continue;
		struct entity *dummy = scope_declare(scope, parameter->name);
		dummy->type = entity_type(scope_find(host, parameter->name));
		dummy->traits = TRAIT_DUMMY | TRAIT_VALUE;
	}
	vec_push(&scope->statements, (struct statement){ host->file->place, host->file->place, scope, NULL });
	return *vec_push(&host->internals, scope);
}

static bool read_statement_function(struct open_unit *unit, const char *text)
{
	const char *name_end = after_name(text), *equals = after_brackets(name_end);
	struct scope *scope = unit->scope;
	struct expression *parameters, *value;
	if (unit->has_actions || !equals || *equals != '=' || memchr(text, ':', equals - text) ||
	    !expression_parse(scope_arena(scope), name_end + 1, equals - 1, &parameters) ||
	    !expression_parse(scope_arena(scope), equals + 1, NULL, &value) || !value)
		return false;
	const char *name = name_between(scope_arena(scope), text, name_end);
	struct entity *entity = scope_find(scope, name);
	if (entity->rank || entity->traits & TRAIT_UNSEEN)
		return false;
	entity = scope_declare(scope, name);
	entity->traits |= TRAIT_PROCEDURE;
	entity->body = statement_function(entity, parameters);
	entity->body->value = value;
	return true;
}

static void read_statements(struct unit_reader *reader, const statement_texts *statements);

static void read_included(struct unit_reader *reader, const struct statement_text *source)
{
	const statement_texts *included = source->string && reader->include_depth < MAX_INCLUDE_DEPTH &&
	                                                  reader->includes++ < MAX_INCLUDES
	                                          ? library_included(reader->file, source->string)
	                                          : NULL;
	struct open_unit *unit = innermost(reader);
	if (included) {
		reader->include_depth++;
		read_statements(reader, included);
		reader->include_depth--;
	} else if (unit && unit->body && unit->has_actions) {
		unit->scope->flaw = "a file that its procedure includes was not found";
	} else if (unit) {
		unit->scope->has_unseen_names = true;
	} else {
		reader->file->failure = "a file that it includes was not found";
	}
}

static void read_directive(struct unit_reader *reader, const struct statement_text *source)
{
	struct open_unit *unit = innermost(reader);
	reader->file->has_thread_private |= after_word(source->text, "$ompthreadprivate") != NULL;
	if (unit && unit->body)
		add_statement(unit, source);
}

/** False if it is an action. */
static bool read_structure(struct unit_reader *reader, const struct statement_text *source)
{
	struct open_unit *unit = innermost(reader);
	const char *text = source->text, *separate = after_word(text, "moduleprocedure");
	if (ends_unit(unit->scope, text)) {
		end_body(unit, source);
		reader->open.count--;
	} else if (strcmp(text, "contains") == 0) {
		end_body(unit, source);
		unit->is_past_contains = true;
	} else if (separate && unit->scope->kind == SCOPE_MODULE) {
		open_unit(reader, SCOPE_PROCEDURE, separate);
		innermost(reader)->scope->has_unseen_names = true;
	} else if (unit->scope->kind == SCOPE_INTERFACE && (separate || after_word(text, "procedure"))) {
		add_specifics(unit->scope, separate ?: after_word(text, "procedure"));
	} else if (unit->is_past_contains || unit->scope->kind == SCOPE_INTERFACE) {
		if (unit->scope->kind == SCOPE_TYPE)
			read_bindings(unit->scope, text);
		else if (!read_procedure_header(reader, text))
			reader->file->failure = "a procedure's first line was not understood";
	} else {
		return after_construct_name(text) == text &&
		       (read_type_header(reader, text) || read_interface_header(reader, text) ||
		        declaration_read(current_scope(reader), text));
	}
	return true;
}

static void read_statement(struct unit_reader *reader, const struct statement_text *source)
{
	const char *text = source->text;
	uint32_t label;
	if (!reader->include_depth)
		reader->file->place = source;
	if (strcmp(text, "include''") == 0)
		return read_included(reader, source);
	if (*text == '#') // the compiler ignores one that its preprocessor left
		return;
	if (*text == '$')
		return read_directive(reader, source);
	bool assigns = is_assignment(text);
	reader->file->library->defines_assignment |= strstr(text, "assignment(=)") != NULL;
	if (!reader->open.count && !assigns && read_unit_header(reader, text))
		return;
	if (!reader->open.count)
		open_unit(reader, SCOPE_PROGRAM, "");
	if (assigns ? read_statement_function(innermost(reader), text)
	            : !after_do(text, &label) && read_structure(reader, source))
		return;
	struct open_unit *unit = innermost(reader);
	unit->has_actions |= !after_word(text, "format(");
	if (unit->body)
		add_statement(unit, source);
	else
		unit->scope->has_unseen_names = true;
}

static void read_statements(struct unit_reader *reader, const statement_texts *statements)
{
	for (size_t at = 0; at < statements->count && !reader->file->failure; at++)
		read_statement(reader, &statements->items[at]);
}

void units_read(struct fortran_file *file, const statement_texts *statements)
{
	struct unit_reader reader = { .file = file };
	file->externals = scope_new(file, SCOPE_INTERFACE, NULL);
	read_statements(&reader, statements);
	if (reader.open.count && !file->failure)
		file->failure = "its file is not a whole program unit";
	vec_free(&reader.open);
}
