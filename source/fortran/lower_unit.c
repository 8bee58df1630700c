// A file's procedures as functions.
#include "source/fortran/lower.h"
#include "source/fortran/unit.h"
#include "source/ir/recovery.h"

enum { MOST_CALL_DEPTH = 64 };

struct node *lower_node(struct instance *in, enum node_kind kind, struct type type)
{
	return node_like(&(struct node){ .function = &in->function, .span = in->span, .type = type }, kind,
	                 NULL, NULL);
}

struct node *lower_opaque(struct instance *in, struct type type, struct node *operand)
{
	return node_add(lower_node(in, NODE_OTHER, type), operand);
}

struct node *lower_integer(struct instance *in, int64_t value)
{
	struct node *node = lower_node(in, NODE_INTEGER, TYPE_INDEX);
	node->value = value;
	return node;
}

struct node *lower_call_node(struct instance *in, enum call_kind kind, const char *name, struct type type)
{
	struct node *call = lower_node(in, NODE_CALL, type);
	call->op = kind;
	call->name = name;
	return call;
}

static const char *at_line(const struct instance *in, const char *what)
{
	return keep_format("line %u %s", in->span.line, what);
}

void lower_flaw(struct instance *in, const char *what)
{
	in->flaw = in->flaw ?: at_line(in, what);
}

void lower_unread(struct instance *in, const char *what)
{
	vec_each(construct, &in->open)
		if (construct->loop && !construct->loop->error)
			construct->loop->error = at_line(in, what);
	if (in->is_callee && !in->function.error)
		in->function.error = at_line(in, what);
}

struct span span_of_statement(struct fortran_unit *unit, const struct fortran_file *file,
                              const struct statement_text *source)
{
	struct span span = { .file = file_for(&unit->unit, file->path),
		             .line = source->line,
		             .column = source->column };
	struct text text = span.file->text;
	span.begin = span.end = ph_min(source->offset, text.size);
	for (uint32_t line = source->line; span.end < text.size; span.end++)
		if (text.bytes[span.end] == '\n' && line++ >= source->last_line)
			break;
	return span;
}

static void move_to(struct instance *in, const struct statement *statement)
{
	const struct statement *next =
		statement == &vec_last(&in->procedure->statements) ? NULL : statement + 1;
	in->statement = statement;
	in->scope = statement->scope;
	in->span = span_of_statement(unit_of(in), in->scope->file, statement->place);
	if (next && next->place->offset >= in->span.begin)
		in->span.end = ph_min(in->span.end, next->place->offset);
}

/** Of a name whose declaration was not to be had, an assignment to an element shows that it is an array. */
static void learn_rank(const struct statement *statement)
{
	const char *text = statement->source->text, *name_end = after_name(text),
		   *end = after_brackets(name_end);
	if (!end || *end != '=' || !is_assignment(text))
		return;
	struct arena *arena = scope_arena(statement->scope);
	struct entity *entity = scope_find(statement->scope, name_between(arena, text, name_end));
	struct expression *items;
	if (entity->traits & TRAIT_UNSEEN && !entity->rank &&
	    expression_parse(arena, name_end + 1, end - 1, &items) && items &&
	    (items->next || items->kind != EXPRESSION_RANGE))
		entity->rank = items_count(items);
}

static void build(struct function *function);

static struct instance *instance_new(struct fortran_unit *unit, struct scope *procedure,
                                     struct instance *host, bool is_callee)
{
	struct instance *in = keep_new(struct instance);
	*in = (struct instance){ .function = { .unit = &unit->unit, .name = procedure->name, .build = build },
		                 .procedure = procedure,
		                 .host = host,
		                 .is_callee = is_callee,
		                 .flaw = procedure->flaw };
	for (const struct scope *outer = procedure; outer; outer = outer->host)
		in->function.module = outer->kind == SCOPE_MODULE ? outer->name : NULL;
	in->function.span = span_of_statement(unit, procedure->file, procedure->statements.items[0].place);
	if (procedure->heading)
		in->function.heading = span_of_statement(unit, procedure->file, procedure->heading);
	in->function.span.end =
		span_of_statement(unit, procedure->file, vec_last(&procedure->statements).place).end;
	return in;
}

static struct instance *built_callee(struct instance *caller, struct scope *procedure)
{
	struct instance *host = caller;
	while (host && host->procedure != procedure->host)
		host = host->host;
	struct u64_map *known = host ? &host->callees : &unit_of(caller)->callees;
	struct instance *callee = u64_map_get(known, (uintptr_t)procedure);
	if (!callee)
		u64_map_put(known, (uintptr_t)procedure,
		            callee = instance_new(unit_of(caller), procedure, host, true));
	if (unit_of(caller)->depth < MOST_CALL_DEPTH || (host && host == caller))
		function_body(&callee->function);
	return callee;
}

struct instance *callee_instance(struct instance *caller, struct scope *procedure)
{
	if (procedure->is_declaration || procedure->has_unseen_names || procedure->file->failure)
		return NULL;
	struct instance *callee = built_callee(caller, procedure);
	return callee->function.error ? NULL : callee;
}

/** The extents of the assumed-shape arrays come last. */
static void add_parameters(struct instance *in)
{
	each_item(name, in->procedure->dummies) {
		const struct entity *dummy = dummy_named(in->procedure, name);
		vec_push(&in->function.parameters,
		         dummy ? variable_of(in, dummy) : synthetic_variable(in, "*", TYPE_NONE));
	}
	each_item(name, in->procedure->dummies) {
		const struct entity *dummy = dummy_named(in->procedure, name);
		for (unsigned at = 0; in->is_callee && dummy && is_assumed_shape(dummy) && at < dummy->rank;
		     at++)
			vec_push(&in->function.parameters, extent_of(in, dummy, at));
	}
}

static const char *why_fixed(const struct scope *procedure)
{
	each_item(name, procedure->dummies)
		if (!dummy_named(procedure, name))
			return "it has an alternate return";
	vec_each(binding, &procedure->file->library->bindings)
		each_item(bound, binding->procedures)
			if (bound->name && strcmp(bound->name, procedure->name) == 0)
				return "it is bound to a type or an operator";
	if (procedure->heading && strstr(procedure->heading->text, ")bind("))
		return "C may call it";
	if (procedure->is_pure || procedure->is_elemental)
		return "it is pure or elemental";
	if (procedure->internals.count || (procedure->result && procedure->result->traits & TRAIT_POINTER))
		return "it contains procedures or gives a pointer";
	return procedure->host ? NULL : "its callers see no interface; put it in a module";
}

static void describe_procedure(struct instance *in)
{
	const struct scope *procedure = in->procedure;
	vec_each(member, &procedure->commons)
		vec_push(&in->function.commons, variable_of(in, *member));
	in->function.result_name = procedure->result ? procedure->result->name : NULL;
	in->function.fixed_interface = why_fixed(procedure);
}

static void build(struct function *function)
{
	struct instance *in = (struct instance *)function;
	struct scope *procedure = in->procedure;
	unit_of(in)->depth++;
	in->block = function->body;
	vec_each(statement, &procedure->statements)
		learn_rank(statement);
	move_to(in, procedure->statements.items);
	add_parameters(in);
	describe_procedure(in);
	lower_entry(in, procedure);
	for (size_t at = 1; at < procedure->statements.count && !in->flaw; at++) {
		lower_statement(in);
		move_to(in, &procedure->statements.items[at]);
	}
	lower_end(in);
	vec_each(internal, &procedure->internals) // they use its variables, whoever calls them
		in->flaw = in->flaw ?: built_callee(in, *internal)->flaw;
	vec_each(parameter, &function->parameters)
		(*parameter)->is_written_through = ANSWER_UNASKED;
	lower_check_bounds(in);
	function->error = in->flaw ?: function->error;
	in->is_built = true;
	unit_of(in)->depth--;
}

static void build_function(void *function)
{
	function_body(function);
}

static void add_function(struct fortran_unit *unit, struct scope *procedure, struct instance *host)
{
	struct instance *in = instance_new(unit, procedure, host, false);
	vec_push(&unit->unit.functions, &in->function);
	if (!recovery_run(build_function, &in->function))
		in->function.error = "phtrace-source failed on its procedure";
	vec_each(internal, &procedure->internals)
		if (!(*internal)->value)
			add_function(unit, *internal, in);
}

struct unit *fortran_read_unit(const struct unit_request *request)
{
	struct fortran_library *library = library_for(request);
	const struct fortran_file *file = library_file(library, request->path);
	struct fortran_unit *unit = keep_new(struct fortran_unit);
	unit->unit = (struct unit){ .error = file->failure, .is_fortran = true };
	file_for(&unit->unit, file->path);
	for (struct scope *scope = file->failure ? NULL : file->scopes; scope; scope = scope->next)
		if (scope->statements.count && (!scope->host || scope->host->kind == SCOPE_MODULE))
			add_function(unit, scope, NULL);
	note_files_read(&unit->unit, library);
	return &unit->unit;
}
