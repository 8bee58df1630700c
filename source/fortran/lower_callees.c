// Which procedure a call leads to, and which argument goes to which dummy.
#include "source/fortran/lower.h"

const struct expression *actual_for(const struct expression *call, const struct expression *dummy,
                                    size_t position)
{
	each_item(item, call->items)
		if (item->keyword ? dummy->name && strcmp(item->keyword, dummy->name) == 0 : position-- == 0)
			return item;
	return NULL;
}

static bool suits_interface(const struct expression *call, const struct scope *procedure)
{
	size_t position = 0, count = 0;
	each_item(dummy, procedure->dummies)
		count += actual_for(call, dummy, position++) != NULL;
	return count == items_count(call->items);
}

struct scope *procedure_of(struct scope *scope, const struct entity *entity)
{
	if (!entity || entity->traits & (TRAIT_POINTER | TRAIT_TYPE | TRAIT_UNSEEN | TRAIT_GENERIC))
		return NULL;
	if (entity->traits & TRAIT_DUMMY || (entity->body && !entity->body->is_declaration))
		return entity->body;
	const struct entity *external = scope_own(scope->file->externals, entity->name);
	if (external && external->body)
		return external->body;
	// An interface block may bind the name to C, and an intrinsic needs no declaration.
	bool is_elsewhere =
		!entity->body && !is_runtime_name(entity->name) && !is_intrinsic_name(entity->name);
	return is_elsewhere ? library_external(scope->file->library, entity->name) : entity->body;
}

/** -1 if it is not plain to see. */
static int rank_of(struct scope *scope, const struct expression *designator)
{
	const struct entity *entity = last_entity(scope, designator);
	const struct expression *name = designator->kind == EXPRESSION_APPLY ? designator->left : designator;
	if (name->kind != EXPRESSION_NAME || entity->traits & (TRAIT_UNSEEN | TRAIT_ASSOCIATE))
		return -1;
	int rank = designator->items ? 0 : (int)entity->rank;
	each_item(item, designator->items) {
		if (item->kind != EXPRESSION_RANGE && item->kind != EXPRESSION_INTEGER &&
		    (item->kind != EXPRESSION_NAME || rank_of(scope, item)))
			return -1;
		rank += entity->rank && item->kind == EXPRESSION_RANGE;
	}
	return rank;
}

static bool may_take(struct scope *scope, const struct entity *dummy, const struct expression *actual)
{
	if (!actual)
		return dummy->traits & TRAIT_OPTIONAL;
	struct value_type formal = entity_type(dummy), given = { 0 };
	const struct entity *entity = is_variable(scope, actual) ? last_entity(scope, actual) : NULL;
	int rank = entity ? rank_of(scope, actual) : -1;
	if (entity)
		given = entity_type(entity);
	else if (actual->kind == EXPRESSION_INTEGER)
		given = (struct value_type){ CLASS_INTEGER, .is_guessed = true };
	bool has_sizes = given.class < CLASS_CHARACTER && !formal.is_guessed && !given.is_guessed;
	if (formal.class && given.class && formal.class != CLASS_DERIVED &&
	    (formal.class != given.class || (has_sizes && formal.size != given.size)))
		return false;
	bool takes_any_rank = dummy->scope->is_elemental || (dummy->bounds && *dummy->bounds->text == '.');
	return rank < 0 || takes_any_rank || (unsigned)rank == dummy->rank;
}

static bool may_be_called(struct scope *scope, const struct expression *call, const struct scope *procedure)
{
	size_t position = 0;
	each_item(name, procedure->dummies) {
		const struct expression *actual = actual_for(call, name, position++);
		if (dummy_named(procedure, name) && !may_take(scope, dummy_named(procedure, name), actual))
			return false;
	}
	return suits_interface(call, procedure);
}

/** NULL unless all of its specific procedures are known, and all but one are ruled out. */
static struct scope *specific_of(struct scope *scope, const struct expression *call,
                                 const struct entity *generic)
{
	const char *name = expression_root(call)->name;
	struct scope *found = NULL;
	if (generic->traits & TRAIT_TYPE || is_intrinsic_name(name) ||
	    scope_has_namesake(scope, name, generic))
		return NULL;
	each_item(specific, generic->specifics) {
		struct scope *procedure =
			specific->kind == EXPRESSION_NAME
				? procedure_of(generic->scope, scope_find(generic->scope, specific->name))
				: NULL;
		bool is_candidate = procedure && may_be_called(scope, call, procedure);
		if (!procedure || (is_candidate && found))
			return NULL;
		found = is_candidate ? procedure : found;
	}
	return found;
}

struct scope *procedure_called(struct scope *scope, const struct expression *call,
                               const struct entity *entity)
{
	struct scope *procedure =
		entity && entity->specifics ? specific_of(scope, call, entity) : procedure_of(scope, entity);
	return procedure && suits_interface(call, procedure) ? procedure : NULL;
}
