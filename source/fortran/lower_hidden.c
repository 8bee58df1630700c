// Procedures that a statement may run without naming them: those of a generic name, a defined operator or
// assignment, a binding, or a type's end. See `may_run` of a node.
#include "source/fortran/lower.h"

enum { MOST_TYPE_DEPTH = 8 };

void lower_may_run(struct instance *in, struct node *call, struct scope *home, const struct expression *names)
{
	each_item(name, names) {
		const struct entity *entity =
			name->kind == EXPRESSION_NAME ? scope_find(home, name->name) : NULL;
		struct scope *procedure = procedure_of(home, entity);
		struct instance *callee = procedure ? callee_instance(in, procedure) : NULL;
		call_may_run(call, callee ? &callee->function : NULL);
	}
}

static struct node *lower_bound_to(struct instance *in, struct node *call, const char *binding,
                                   const struct scope *type)
{
	const struct fortran_library *library = in->scope->file->library;
	for (size_t at = 0; at < library->bindings.count; at++) { // lowering a callee may read more files
		struct procedure_binding known = library->bindings.items[at];
		if (strcmp(known.name, binding) == 0 && (!type || known.scope == type))
			lower_may_run(in, call, known.scope->host, known.procedures);
	}
	return call;
}

struct node *lower_binding(struct instance *in, struct node *call, const char *binding)
{
	return lower_bound_to(in, call, binding, NULL);
}

static void add_finals(struct instance *in, struct node *call, struct scope *type, unsigned depth)
{
	if (!type || depth > MOST_TYPE_DEPTH)
		return;
	lower_bound_to(in, call, BINDING_FINAL, type);
	add_finals(in, call, type_definition(type, type->extends), depth + 1);
	for (const struct entity *part = type->entities; part; part = part->next) {
		struct scope *inner = type_definition(type, part->type.name);
		if (!(part->traits & TRAIT_POINTER) && inner != type)
			add_finals(in, call, inner, depth + 1);
	}
}

struct node *lower_finals(struct instance *in, const struct entity *entity)
{
	if (!entity || !in->scope->file->library->has_finals)
		return NULL;
	struct node *call = lower_call_node(in, CALL_UNKNOWN, NULL, TYPE_NONE);
	add_finals(in, call, type_definition(entity->scope, entity_type(entity).name), 0);
	return call->may_run.count ? call : NULL;
}
