// What a name means in a scope.
#include "dwarf/elf/names.h"
#include "source/fortran/syntax.h"

enum { MAX_DEPTH = 16, MAX_LOOKS = 2000 };

static void free_lists(void *subject)
{
	struct scope *scope = subject;
	vec_free(&scope->statements);
	vec_free(&scope->commons);
	vec_free(&scope->internals);
	u64_map_free(&scope->latest, NULL);
}

struct scope *scope_new(struct fortran_file *file, enum scope_kind kind, struct scope *host)
{
	struct scope *scope = arena_new(&file->library->arena, struct scope);
	*scope = (struct scope){ .kind = kind, .name = "", .host = host, .file = file, .next = file->scopes };
	arena_defer(&file->library->arena, free_lists, scope);
	bool inherits = host && host->kind != SCOPE_INTERFACE;
	for (int letter = 'a'; letter <= 'z'; letter++) {
		struct value_type usual = { letter >= 'i' && letter <= 'n' ? CLASS_INTEGER : CLASS_REAL,
			                    .size = 4 };
		scope->implicit[letter - 'a'] =
			inherits ? host->implicit[letter - 'a'] : library_default_kind(file->library, usual);
	}
	return file->scopes = scope;
}

struct scope *scope_procedure(const struct scope *scope)
{
	while (scope->kind == SCOPE_BLOCK)
		scope = scope->host;
	return (struct scope *)scope;
}

static struct entity *entity_among(struct entity *first, const char *name)
{
	while (first && strcmp(first->name, name) != 0)
		first = first->next;
	return first;
}

struct entity *scope_own(const struct scope *scope, const char *name)
{
	return entity_among(u64_map_get(&scope->latest, name_hash(name)), name);
}

struct entity *scope_declare(struct scope *scope, const char *name)
{
	struct entity *entity = scope_own(scope, name);
	if (entity)
		return entity;
	entity = arena_new(scope_arena(scope), struct entity);
	*entity = (struct entity){ .name = name, .scope = scope, .next = scope->entities };
	u64_map_put(&scope->latest, name_hash(name), entity);
	return scope->entities = entity;
}

struct search {
	int looks;
	const struct entity *ignored; // or NULL
	bool is_unsure;               // it may be declared where the search could not look
};

/** The module's name for it, or NULL if the statement does not bring it in. */
static const char *name_in_module(const struct module_use *use, const char *name)
{
	bool is_renamed = false;
	each_item(item, use->names) {
		if (item->kind != EXPRESSION_NAME)
			continue;
		if (strcmp(item->keyword ?: item->name, name) == 0)
			return item->name;
		is_renamed |= strcmp(item->name, name) == 0;
	}
	return use->is_only || is_renamed ? NULL : name;
}

static struct entity *find_visible(struct scope *scope, const char *name, struct search *search);

static struct entity *find_used(struct scope *scope, const char *name, struct search *search)
{
	for (struct module_use *use = scope->uses; use; use = use->next) {
		const char *wanted = name_in_module(use, name);
		if (!wanted || after_word(use->module, "iso_") || after_word(use->module, "ieee_") ||
		    after_word(use->module, "omp_lib"))
			continue;
		struct scope *module = search->looks++ < MAX_LOOKS ? use_module(scope->file, use) : NULL;
		const struct entity *own = module ? scope_own(module, wanted) : NULL;
		unsigned traits = own ? own->traits : 0;
		search->is_unsure |= !module;
		if (!module || traits & TRAIT_PRIVATE || (module->is_private && !(traits & TRAIT_PUBLIC)))
			continue;
		struct entity *found = find_visible(module, wanted, search);
		if (found)
			return found;
	}
	return NULL;
}

static struct entity *find_visible(struct scope *scope, const char *name, struct search *search)
{
	struct entity *own = scope_own(scope, name);
	own = own == search->ignored ? NULL : own;
	bool only_has_access = own && !own->type.class && !own->rank && own->traits &&
	                       !(own->traits & ~(TRAIT_PUBLIC | TRAIT_PRIVATE));
	search->is_unsure |= scope->has_unseen_names;
	return own && !only_has_access ? own : find_used(scope, name, search) ?: own;
}

struct entity *scope_find(struct scope *scope, const char *name)
{
	struct search search = { 0 };
	struct scope *outermost = scope;
	struct entity *found;
	do {
		found = find_visible(scope, name, &search);
		outermost = scope->kind == SCOPE_MODULE ? outermost : scope;
	} while (!found && (scope = scope->host));
	// Its host may use the name too, and then they share it.
	if (!found)
		(found = scope_declare(outermost, name))->traits = search.is_unsure ? TRAIT_UNSEEN : 0;
	if (found->scope->has_unseen_names &&
	    !(found->traits & (TRAIT_CONSTANT | TRAIT_PROCEDURE | TRAIT_DUMMY)))
		found->traits |= TRAIT_UNSEEN;
	return found;
}

bool scope_has_namesake(struct scope *scope, const char *name, const struct entity *entity)
{
	struct search search = { .ignored = entity };
	for (; scope; scope = scope->host) {
		const struct entity *other = find_visible(scope, name, &search);
		if (other && other->traits & ~(TRAIT_PUBLIC | TRAIT_PRIVATE))
			return true;
	}
	return search.is_unsure;
}

struct value_type entity_type(const struct entity *entity)
{
	if (entity->type.class || entity->traits & (TRAIT_UNSEEN | TRAIT_POINTER))
		return entity->type;
	return *entity->name ? entity->scope->implicit[*entity->name - 'a'] : entity->type;
}

struct scope *type_definition(struct scope *scope, const char *type_name)
{
	const struct entity *type =
		type_name ? scope_find(scope->kind == SCOPE_TYPE ? scope->host : scope, type_name) : NULL;
	return type && type->body && type->body->kind == SCOPE_TYPE ? type->body : NULL;
}

struct entity *entity_component(const struct entity *entity, const char *name)
{
	entity = entity->selector ?: entity;
	struct scope *type = type_definition(entity->scope, entity_type(entity).name);
	for (int depth = 0; type && depth < MAX_DEPTH; depth++, type = type_definition(type, type->extends)) {
		struct entity *component = scope_own(type, name);
		if (component)
			return component->traits & TRAIT_PROCEDURE ? NULL : component;
	}
	return NULL;
}

bool entity_is_global(const struct entity *entity)
{
	return entity->scope->kind == SCOPE_MODULE || entity->traits & (TRAIT_COMMON | TRAIT_UNSEEN);
}

static bool combine(const char *operator_name, int64_t a, int64_t b, int64_t *ret)
{
	if (strcmp(operator_name, "+") == 0)
		return !__builtin_add_overflow(a, b, ret);
	if (strcmp(operator_name, "-") == 0)
		return !__builtin_sub_overflow(a, b, ret);
	if (strcmp(operator_name, "*") == 0)
		return !__builtin_mul_overflow(a, b, ret);
	if (strcmp(operator_name, "**") == 0) {
		bool fits = b >= 0 && b < 64;
		for (*ret = 1; fits && b--;)
			fits = !__builtin_mul_overflow(*ret, a, ret);
		return fits;
	}
	*ret = b > 0 ? a / b : 0;
	return strcmp(operator_name, "/") == 0 && b > 0;
}

static bool evaluate(struct scope *scope, const struct expression *expression, int *budget, int64_t *ret)
{
	expression = expression_without_brackets(expression);
	if (!expression || --*budget < 0)
		return false;
	*ret = expression->value;
	if (expression->kind == EXPRESSION_NAME) {
		const struct entity *entity = scope_find(scope, expression->name);
		return entity->traits & TRAIT_CONSTANT && !entity->rank &&
		       entity_type(entity).class == CLASS_INTEGER &&
		       evaluate(entity->scope, entity->value, budget, ret);
	}
	int64_t left = 0, right;
	if (expression->kind == EXPRESSION_OPERATOR)
		return (!expression->left || evaluate(scope, expression->left, budget, &left)) &&
		       evaluate(scope, expression->right, budget, &right) &&
		       combine(expression->name, left, right, ret);
	return expression->kind == EXPRESSION_INTEGER;
}

bool constant_value(struct scope *scope, const struct expression *expression, int64_t *ret)
{
	int budget = 200;
	return evaluate(scope, expression, &budget, ret) && *ret > INT32_MIN && *ret < INT32_MAX;
}

static uint64_t size_within(const struct entity *entity, int *budget)
{
	uint64_t size = entity_type(entity).size;
	const struct scope *type =
		--*budget > 0 ? type_definition(entity->scope, entity_type(entity).name) : NULL;
	for (const struct entity *component = type ? type->entities : NULL; component;
	     component = component->next)
		size += component->traits & (TRAIT_POINTER | TRAIT_ALLOCATABLE)
		                ? sizeof(void *)
		                : size_within(component, budget);
	each_item(bound, entity->bounds) {
		int64_t lower = 1, upper;
		bool is_range = bound->kind == EXPRESSION_RANGE;
		if ((is_range && !constant_value(entity->scope, bound->left, &lower)) ||
		    !constant_value(entity->scope, is_range ? bound->right : bound, &upper) ||
		    upper < lower || __builtin_mul_overflow(size, upper - lower + 1, &size))
			return 0;
	}
	return size;
}

uint64_t entity_size(const struct entity *entity)
{
	int budget = 200;
	return size_within(entity, &budget);
}
