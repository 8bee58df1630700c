#include "source/fortran/large_locals.h"

#include "source/fortran/reader.h"
#include "source/fortran/syntax.h"

// gfortran's default of -fmax-stack-var-size. Larger ones are static, and old programs rely on their keeping
// their values.
enum { LARGEST_ON_STACK = 65536 };

static uint64_t moved_bytes(const struct entity *entity)
{
	unsigned elsewhere = TRAIT_DUMMY | TRAIT_RESULT | TRAIT_POINTER | TRAIT_ALLOCATABLE | TRAIT_SAVED |
	                     TRAIT_COMMON | TRAIT_CONSTANT | TRAIT_PROCEDURE | TRAIT_TYPE | TRAIT_UNSEEN |
	                     TRAIT_ASSOCIATE;
	uint64_t size = entity->traits & elsewhere ? 0 : entity_size(entity);
	return size > LARGEST_ON_STACK ? size : 0;
}

static const char *why_not_saved(const struct entity *entity)
{
	if (scope_procedure(entity->scope)->is_pure)
		return "its procedure is pure";
	const struct statement_text *first = scope_procedure(entity->scope)->statements.items[0].place;
	if (entity->place && first->line == entity->place->last_line)
		return "its declaration shares a line with an executable statement";
	return entity->place ? NULL : "its declaration was not found";
}

static void add_scope(const struct scope *scope, large_locals *ret)
{
	const struct scope *procedure = scope_procedure(scope);
	if (!procedure->statements.count || procedure->is_declaration || procedure->is_recursive ||
	    scope->saves_all)
		return;
	for (const struct entity *entity = scope->entities; entity; entity = entity->next)
		if (moved_bytes(entity))
			vec_push(ret, (struct large_local){ ph_strdup(entity->name),
			                                    entity->place ? entity->place->offset : 0,
			                                    entity->place ? entity->place->last_line : 0,
			                                    why_not_saved(entity) });
}

static int by_place(const void *left, const void *right)
{
	const struct large_local *a = left, *b = right;
	return (a->offset > b->offset) - (a->offset < b->offset) ?: strcmp(a->name, b->name);
}

bool large_locals_find(const char *path, const char *producer, const char *directory, large_locals *ret)
{
	struct fortran_library *library = fortran_library_create();
	library->unit_path = path;
	library->form = source_form_of(path, producer);
	if (directory)
		fortran_library_add_folder(library, directory);
	const struct fortran_file *file = library_file(library, path);
	bool is_read = !file->failure;
	for (const struct scope *scope = is_read ? file->scopes : NULL; scope; scope = scope->next)
		add_scope(scope, ret);
	vec_sort(ret, by_place);
	fortran_library_destroy(library);
	return is_read;
}

void large_locals_free(large_locals *locals)
{
	vec_each(local, locals)
		free(local->name);
	vec_free(locals);
}
