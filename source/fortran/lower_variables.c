// The types and variables that stand for entities, and who else can get at their storage.
#include <ctype.h>
#include <strings.h>

#include "dwarf/elf/names.h"
#include "source/fortran/lower.h"

static struct type type_holding(enum type_class class, uint64_t size, struct type target, int64_t first_index)
{
	struct type_details *details = keep_new(struct type_details);
	*details = (struct type_details){ .spelling = "", .target = target, .first_index = first_index };
	return (struct type){ .class = class, .size = size, .details = details };
}

struct type type_of_value(struct value_type type)
{
	static const enum type_class classes[] = {
		[CLASS_INTEGER] = TYPE_INTEGER,  [CLASS_REAL] = TYPE_FLOATING,
		[CLASS_COMPLEX] = TYPE_FLOATING, [CLASS_LOGICAL] = TYPE_BOOL,
		[CLASS_CHARACTER] = TYPE_ARRAY,  [CLASS_DERIVED] = TYPE_PLAIN,
	};
	static const struct type_details complex = { .spelling = "", .is_complex = true },
					 guessed = { .spelling = "", .is_size_guessed = true },
					 string = { .spelling = "",
		                                    .target = { TYPE_INTEGER, .size = 1 },
		                                    .first_index = 1 };
	return (struct type){ .class = classes[type.class],
		              .size = type.size,
		              .is_signed = type.class == CLASS_INTEGER,
		              .details = type.class == CLASS_COMPLEX     ? &complex
		                         : type.class == CLASS_CHARACTER ? &string
		                         : type.is_guessed               ? &guessed
		                                                         : NULL };
}

const struct expression *declared_range(const struct entity *array, unsigned dimension)
{
	const struct expression *range = array->bounds;
	while (range && dimension--)
		range = range->next;
	return range;
}

bool constant_bound(const struct entity *array, unsigned dimension, bool is_upper, int64_t *ret)
{
	const struct expression *range = declared_range(array, dimension);
	if (!range || array->traits & (TRAIT_ALLOCATABLE | TRAIT_POINTER | TRAIT_UNSEEN))
		return false;
	bool is_range = range->kind == EXPRESSION_RANGE;
	*ret = 1;
	if (!is_upper && !(is_range && range->left))
		return true;
	return constant_value(array->scope, !is_range ? range : is_upper ? range->right : range->left, ret);
}

struct type type_of_part(const struct entity *entity, unsigned rank)
{
	struct entity element = *entity;
	element.bounds = NULL;
	struct type type = type_of_value(entity_type(entity));
	type.size = entity_size(&element);
	for (unsigned dimension = 0; dimension < rank; dimension++) {
		int64_t lower = 1, upper;
		uint64_t size;
		if (!constant_bound(entity, dimension, false, &lower) ||
		    !constant_bound(entity, dimension, true, &upper) || upper < lower ||
		    __builtin_mul_overflow(type.size, upper - lower + 1, &size))
			size = 0;
		type.is_volatile = entity->traits & TRAIT_VOLATILE;
		type = type_holding(TYPE_ARRAY, size, type, lower);
	}
	type.is_volatile = entity->traits & TRAIT_VOLATILE;
	return type;
}

static struct type pointer_into(const struct entity *entity)
{
	return type_holding(TYPE_POINTER, sizeof(void *),
	                    type_of_part(entity, entity->rank ? entity->rank - 1 : 0), 0);
}

struct type type_of_entity(const struct entity *entity)
{
	return entity->traits & (TRAIT_POINTER | TRAIT_UNSEEN) ? pointer_into(entity)
	                                                       : type_of_part(entity, entity->rank);
}

/** The instance whose own it is, or NULL if all of them share it. */
static struct instance *home_of(struct instance *in, const struct entity *entity)
{
	bool is_saved =
		entity->traits & TRAIT_SAVED || (entity->scope->saves_all && !(entity->traits & TRAIT_DUMMY));
	const struct scope *procedure = scope_procedure(entity->scope);
	while (in && in->procedure != procedure)
		in = in->host;
	return entity_is_global(entity) || (is_saved && procedure->is_recursive) ? NULL : in;
}

/** Equal for the scopes that give a COMMON block the same members. */
static uint64_t layout_of(struct fortran_unit *unit, const struct entity *member)
{
	uint64_t key = u64_mix((uintptr_t)member->scope) ^ name_hash(member->common);
	uint64_t *layout = u64_map_get(&unit->layouts, key);
	if (layout)
		return *layout;
	u64_map_put(&unit->layouts, key, layout = keep_new(uint64_t));
	*layout = name_hash(member->common);
	vec_each(each, &member->scope->commons) {
		const struct entity *other = *each;
		if (strcmp(other->common, member->common) != 0)
			continue;
		*layout = u64_mix(*layout ^ name_hash(other->name)) + entity_type(other).class;
		*layout = u64_mix(*layout) + (entity_size(other) ?: (uintptr_t)other) +
		          ((uint64_t)other->traits << 32);
		for (unsigned end = 0; end < 2 * other->rank; end++) {
			int64_t bound;
			*layout = u64_mix(*layout) + (constant_bound(other, end / 2, end % 2, &bound)
			                                      ? (uint64_t)bound
			                                      : (uintptr_t)other);
		}
	}
	return *layout;
}

static void set_overlay(struct fortran_unit *unit, const struct entity *entity, struct variable *variable)
{
	if (entity->common) {
		variable->overlay = entity->common;
		variable->layout = layout_of(unit, entity);
	}
	if (!(entity->traits & TRAIT_EQUIVALENT))
		return;
	variable->overlay = entity->common ?: keep_format("%p", (void *)entity->scope);
	variable->layout = (uintptr_t)entity;
	vec_each(member, &entity->scope->commons) // it may extend any of their blocks
		if ((*member)->traits & TRAIT_EQUIVALENT)
			variable->overlay = ANY_OVERLAY;
}

const struct entity *dummy_named(const struct scope *procedure, const struct expression *name)
{
	return name->kind == EXPRESSION_NAME ? scope_own(procedure, name->name) : NULL;
}

bool is_assumed_shape(const struct entity *entity)
{
	return (entity->traits & (TRAIT_DUMMY | TRAIT_POINTER | TRAIT_ALLOCATABLE)) == TRAIT_DUMMY &&
	       entity->bounds && entity->bounds->kind == EXPRESSION_RANGE && !entity->bounds->right;
}

static bool has_assumed_size(const struct entity *array)
{
	const struct expression *last = array->rank ? declared_range(array, array->rank - 1) : NULL;
	return last && last->text[last->length - 1] == '*';
}

/** In its own instance that is only for those that no clause can name. */
static void make_dummy(const struct instance *home, const struct entity *dummy, struct variable *variable)
{
	if (dummy->traits & TRAIT_VALUE)
		return;
	if (!home->is_callee)
		variable->owner = NULL; // it outlives the call
	variable->is_dummy = true;
	if (!home->is_callee && !has_assumed_size(dummy) && !(dummy->traits & TRAIT_OPTIONAL))
		return;
	variable->is_reference = true;
	variable->is_written_through = ANSWER_YES; // until all its uses are there
	variable->is_restrict = !(dummy->traits & (TRAIT_TARGET | TRAIT_POINTER));
	variable->type = dummy->traits & (TRAIT_POINTER | TRAIT_ALLOCATABLE)
	                         ? type_holding(TYPE_POINTER, sizeof(void *), variable->type, 0)
	                         : pointer_into(dummy);
	variable->aliasing = ALIASING_NEVER;
}

static bool is_in_name(struct text text, size_t at)
{
	return at < text.size && (isalnum((unsigned char)text.bytes[at]) || text.bytes[at] == '_');
}

/** Where a declaration has the name outside brackets and comments; no place if it is in an included file. */
static struct span span_of_name(struct span span, const char *name)
{
	struct text text = span_text(&span);
	size_t length = strlen(name), depth = 0;
	bool is_comment = false;
	for (size_t at = 0; at + length <= text.size; at++, span.begin++, span.column++) {
		char next = text.bytes[at];
		is_comment = next == '!' || (is_comment && next != '\n');
		depth += is_comment ? 0 : (next == '(') - (next == ')');
		if (next == '\n')
			span.line++, span.column = 0;
		if (!depth && !is_comment && strncasecmp(text.bytes + at, name, length) == 0 &&
		    !is_in_name(text, at - 1) && !is_in_name(text, at + length)) {
			span.end = span.begin + length;
			return span;
		}
	}
	return (struct span){ 0 };
}

static struct variable *variable_new(struct fortran_unit *unit, struct instance *home,
                                     const struct entity *entity)
{
	struct variable *variable = keep_new(struct variable);
	bool is_saved = home && home->procedure->kind != SCOPE_PROGRAM &&
	                !(entity->traits & (TRAIT_DUMMY | TRAIT_RESULT)) &&
	                (entity->traits & (TRAIT_SAVED | TRAIT_CONSTANT) || entity->scope->saves_all);
	bool is_open = !home || entity->traits & (TRAIT_IN_NAMELIST | TRAIT_EQUIVALENT | TRAIT_VOLATILE);
	*variable = (struct variable){
		.name = entity->name,
		.type = type_of_entity(entity),
		.owner = home ? &home->function : NULL,
		.is_static = !home || is_saved ||
		             (entity->traits & TRAIT_SAVED && entity->scope->kind == SCOPE_BLOCK),
		.is_allocatable = entity->traits & TRAIT_ALLOCATABLE,
		.is_external = is_open,
		.is_shared = is_open,
		.aliasing = entity->traits & TRAIT_TARGET ? ALIASING_ALWAYS : ALIASING_NEVER
	};
	variable->is_allocated = entity->traits & TRAIT_ALLOCATABLE || (entity->rank && !variable->type.size);
	if (entity->place && !entity->common) // each procedure declares a COMMON block anew
		variable->span = span_of_name(span_of_statement(unit, entity->scope->file, entity->place),
		                              entity->name);
	if (entity->scope->kind == SCOPE_MODULE && !(entity->traits & TRAIT_UNSEEN)) {
		variable->module = entity->scope->name;
		variable->is_private = entity->traits & TRAIT_PRIVATE ||
		                       (entity->scope->is_private && !(entity->traits & TRAIT_PUBLIC));
	}
	set_overlay(unit, entity, variable);
	if (home && entity->traits & TRAIT_DUMMY)
		make_dummy(home, entity, variable);
	return variable;
}

struct variable *variable_of(struct instance *in, const struct entity *entity)
{
	for (size_t at = in->bindings.count; at--;)
		if (in->bindings.items[at].entity == entity)
			return in->bindings.items[at].variable;
	struct instance *home = home_of(in, entity);
	struct u64_map *variables = home ? &home->variables : &unit_of(in)->variables;
	uint64_t key =
		entity->common ? layout_of(unit_of(in), entity) ^ name_hash(entity->name) : (uintptr_t)entity;
	struct variable *variable = u64_map_get(variables, key);
	if (!variable)
		u64_map_put(variables, key, variable = variable_new(unit_of(in), home, entity));
	return variable;
}

struct variable *synthetic_variable(struct instance *in, const char *name, struct type type)
{
	struct variable *variable = keep_new(struct variable);
	*variable =
		(struct variable){ .name = name, .type = type, .owner = &in->function, .is_synthetic = true };
	return variable;
}

/** It has the lifetime of the array. `which` is small. */
static struct variable *companion_of(struct instance *in, const struct entity *array, unsigned which)
{
	const struct variable *variable = variable_of(in, array);
	uint64_t key = u64_mix((uintptr_t)variable) + which;
	struct variable *shape = u64_map_get(&unit_of(in)->shapes, key);
	if (shape)
		return shape;
	shape = synthetic_variable(in, keep_format("the shape of %s", array->name), TYPE_INDEX);
	shape->owner = variable->owner;
	shape->is_static = variable->is_static;
	shape->declaration = variable->declaration;
	u64_map_put(&unit_of(in)->shapes, key, shape);
	return shape;
}

struct variable *shape_of(struct instance *in, const struct entity *array)
{
	return companion_of(in, array, 0);
}

struct variable *extent_of(struct instance *in, const struct entity *dummy, unsigned dimension)
{
	return companion_of(in, dummy, dimension + 1);
}

struct node *lower_declaration(struct instance *in, struct variable *variable, struct node *value)
{
	variable->declaration = node_add(lower_node(in, NODE_DECLARE, TYPE_NONE), value);
	variable->declaration->variable = variable;
	return variable->declaration;
}

struct node *lower_variable(struct instance *in, struct variable *variable)
{
	return make_variable(&(struct node){ .function = &in->function, .span = in->span }, variable);
}
