#include "source/fortran/static_homes.h"

#include "source/fortran/reader.h"
#include "source/fortran/syntax.h"

enum { MOST_INCLUDE_DEPTH = 8 };

static void add_home(static_homes *homes, const char *path, struct source_form form,
                     const struct statement_text *statement)
{
	vec_each(known, homes)
		if (known->last_line == statement->last_line && strcmp(known->path, path) == 0)
			return;
	vec_push(homes,
	         (struct static_home){ ph_strdup(path), form, statement->offset, statement->last_line });
}

/** Or NULL. The caller frees it. */
static char *included_path(const char *from, const char *directory, const char *name)
{
	char *beside = ph_format("%.*s/%s", (int)(strrchr(from, '/') - from), from, name),
	     *elsewhere = ph_format("%s/%s", directory ?: ".", name);
	char *found = *name == '/' ? realpath(name, NULL) : realpath(beside, NULL) ?: realpath(elsewhere, NULL);
	free(beside);
	free(elsewhere);
	return found;
}

static bool ends_declarations(const char *text)
{
	return !is_assignment(text) && (after_word(text, "end") || after_word(text, "contains")) &&
	       !after_word(text, "endtype");
}

static void scan(const char *path, struct fortran_build unit, const char *block, unsigned depth,
                 static_homes *ret)
{
	struct source_form form = source_form_of(unit.path, unit.producer);
	statement_texts statements = { 0 };
	const struct statement_text *last = NULL; // a block may go on in further statements
	statements_read(path, form, &statements);
	vec_each(statement, &statements) {
		const char *text = statement->text;
		bool includes = after_word(text, "include'") || after_word(text, "#include");
		char *included = includes && statement->string && depth < MOST_INCLUDE_DEPTH
		                         ? included_path(path, unit.directory, statement->string)
		                         : NULL;
		if (included)
			scan(included, unit, block, depth + 1, ret);
		free(included);
		if (after_word(text, "common") && !is_assignment(text) && strstr(text, block))
			last = statement;
		if (last && (ends_declarations(text) || statement == &vec_last(&statements))) {
			add_home(ret, path, form, last);
			last = NULL;
		}
	}
	statements_free(&statements);
}

void static_homes_of_block(struct fortran_build file, const char *block, static_homes *ret)
{
	char *path = realpath(file.path, NULL);
	if (path)
		scan(path, file, block, 0, ret);
	free(path);
}

void static_homes_of_variable(struct fortran_build file, const char *module, const char *name,
                              static_homes *ret)
{
	struct fortran_library *library = fortran_library_create();
	library->unit_path = file.path;
	library->form = source_form_of(file.path, file.producer);
	if (file.directory)
		fortran_library_add_folder(library, file.directory);
	const struct scope *scope =
		use_module(library_file(library, file.path), &(struct module_use){ .module = module });
	const struct entity *entity = scope ? scope_own(scope, name) : NULL;
	if (entity && entity->place)
		add_home(ret, scope->file->path, scope->file->form, entity->place);
	fortran_library_destroy(library);
}

void static_homes_free(static_homes *homes)
{
	vec_each(home, homes)
		free(home->path);
	vec_free(homes);
}
