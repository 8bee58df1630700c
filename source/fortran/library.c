// The files that have been read. A module that its user's file lacks is sought in the files beside it.
#include <dirent.h>

#include "core/words.h"
#include "source/fortran/reader.h"
#include "source/fortran/syntax.h"
#include "source/text_file.h"

static void free_statements(void *statements)
{
	statements_free(statements);
}

static statement_texts *new_statements(struct fortran_library *library)
{
	statement_texts *statements = arena_new(&library->arena, statement_texts);
	arena_defer(&library->arena, free_statements, statements);
	return statements;
}

static const char *real_path(struct fortran_library *library, const char *path)
{
	return arena_take_text(&library->arena, realpath(path, NULL) ?: ph_strdup(path));
}

/** A file with the same kind of suffix as the unit's is taken to have its form and line length. */
static struct source_form form_of(const struct fortran_library *library, const char *path)
{
	struct source_form form = source_form_of(path, NULL);
	return library->unit_path && form.is_fixed == source_form_of(library->unit_path, NULL).is_fixed
	               ? library->form
	               : form;
}

static const char *read_statements(struct fortran_file *file, statement_texts *ret)
{
	struct fortran_library *library = file->library;
	size_t size;
	char *text = text_file_read(file->path, &size);
	if (!text)
		return "its file cannot be read";
	const char *failure = NULL;
	preprocessor_note_file(&library->preprocessor, &library->arena, file->path);
	if (library->unit_path && preprocessor_applies(&library->preprocessor, file->path, text))
		failure = preprocess(&library->preprocessor, &library->arena, file->path, text, file->form,
		                     ret);
	else
		statements_split(text, size, file->form, ret);
	free(text);
	return failure;
}

struct fortran_file *library_file(struct fortran_library *library, const char *path)
{
	struct source_form form = form_of(library, path);
	path = real_path(library, path);
	for (struct fortran_file *file = library->files; file; file = file->next)
		if (strcmp(file->path, path) == 0)
			return file;
	struct fortran_file *file = arena_new(&library->arena, struct fortran_file);
	*file = (struct fortran_file){
		.library = library, .path = path, .form = form, .next = library->files
	};
	library->files = file;
	statement_texts *statements = new_statements(library);
	if (!(file->failure = read_statements(file, statements)))
		units_read(file, statements);
	return file;
}

struct value_type library_default_kind(const struct fortran_library *library, struct value_type type)
{
	uint64_t parts = type.class == CLASS_COMPLEX ? 2 : 1;
	if (type.class == CLASS_INTEGER || type.class == CLASS_LOGICAL)
		type.size = library->integer_size ?: type.size;
	else if ((type.class == CLASS_REAL || type.class == CLASS_COMPLEX) && library->real_size)
		type.size = parts * (type.size == parts * 4  ? library->real_size
		                     : library->keeps_double ? 8
		                                             : 16);
	return type;
}

static const char *folder_of(const struct fortran_file *file)
{
	const char *slash = strrchr(file->path, '/');
	return slash ? name_between(&file->library->arena, file->path, slash + 1) : ".";
}

const statement_texts *library_included(struct fortran_file *from, const char *name)
{
	struct fortran_library *library = from->library;
	const statement_texts *found = NULL;
	statement_texts *statements = new_statements(library);
	for (size_t at = 0; !found && at <= library->folders.count; at++) {
		char *path = *name == '/'
		                     ? ph_strdup(name)
		                     : ph_format("%s/%s",
		                                 at ? library->folders.items[at - 1] : folder_of(from), name);
		if (statements_read(path, from->form, statements)) {
			found = statements;
			preprocessor_note_file(&library->preprocessor, &library->arena, path);
		}
		free(path);
	}
	return found;
}

/** Only a file that may define a module that is used is worth preprocessing and parsing. */
static void list_modules(struct fortran_library *library, const char *path)
{
	statement_texts statements = { 0 };
	statements_read(path, form_of(library, path), &statements);
	vec_each(statement, &statements) {
		const char *name = after_word(statement->text, "module");
		if (name && !*after_name(name))
			vec_push(&library->modules,
			         (struct module_place){ arena_take_text(&library->arena, ph_strdup(name)),
			                                real_path(library, path) });
	}
	statements_free(&statements);
}

static void read_folder(struct fortran_library *library, const char *folder)
{
	folder = real_path(library, folder);
	if (vec_has_text(&library->listed_folders, folder))
		return;
	vec_push(&library->listed_folders, folder);
	DIR *entries = opendir(folder);
	for (const struct dirent *entry; entries && (entry = readdir(entries));) {
		char *path = ph_format("%s/%s", folder, entry->d_name);
		if (fortran_is_source(path))
			list_modules(library, path);
		free(path);
	}
	if (entries)
		closedir(entries);
}

static unsigned count_modules(const struct fortran_file *file, const char *name, struct scope **ret)
{
	unsigned count = 0;
	for (struct scope *scope = file->scopes; scope; scope = scope->next)
		if (scope->kind == SCOPE_MODULE && strcmp(scope->name, name) == 0) {
			*ret = file->failure ? NULL : scope;
			count++;
		}
	return count;
}

static struct scope *find_module(struct fortran_file *from, const char *name)
{
	struct fortran_library *library = from->library;
	struct scope *module = NULL;
	unsigned count = count_modules(from, name, &module);
	if (count)
		return count == 1 ? module : NULL;
	read_folder(library, folder_of(from));
	vec_each(folder, &library->folders)
		read_folder(library, *folder);
	for (size_t at = 0; at < library->modules.count; at++)
		if (strcmp(library->modules.items[at].name, name) == 0)
			library_file(library, library->modules.items[at].path);
	for (const struct fortran_file *file = library->files; file; file = file->next)
		count += count_modules(file, name, &module);
	return count == 1 ? module : NULL;
}

struct scope *use_module(struct fortran_file *from, struct module_use *use)
{
	if (!use->was_sought)
		use->found = find_module(from, use->module);
	use->was_sought = true;
	return use->found;
}

/** Its macros may be other than this unit's, so a file that needs the preprocessor is left out. */
static void list_procedures(struct fortran_library *library, const char *path)
{
	size_t size;
	char *text = text_file_read(path, &size);
	statement_texts statements = { 0 };
	if (text && !preprocessor_applies(&library->preprocessor, path, text))
		statements_split(text, size, form_of(library, path), &statements);
	vec_each(statement, &statements) {
		const char *word = strstr(statement->text, "subroutine"),
			   *name = word ? after_word(word, "subroutine")
		                        : after_word(strstr(statement->text, "function") ?: "", "function");
		if (name)
			vec_push(&library->procedures,
			         (struct module_place){ name_between(&library->arena, name, after_name(name)),
			                                path });
	}
	statements_free(&statements);
	free(text);
}

struct scope *library_external(struct fortran_library *library, const char *name)
{
	struct scope *found = NULL;
	vec_each(path, &library->unlisted_units)
		list_procedures(library, *path);
	library->unlisted_units.count = 0;
	vec_each(place, &library->procedures) {
		if (strcmp(place->name, name) != 0)
			continue;
		const struct fortran_file *file = library_file(library, place->path);
		const struct entity *entity = file->failure ? NULL : scope_own(file->externals, name);
		if (entity && found && entity->body != found)
			return NULL;
		found = entity ? entity->body : found;
	}
	return found;
}

struct fortran_library *fortran_library_create(void)
{
	return ph_new(struct fortran_library);
}

void fortran_library_add_folder(struct fortran_library *library, const char *folder)
{
	folder = real_path(library, folder);
	if (vec_has_text(&library->folders, folder))
		return;
	vec_push(&library->folders, folder);
	preprocessor_add_option(&library->preprocessor, &library->arena, "-I", folder);
}

void fortran_library_destroy(struct fortran_library *library)
{
	if (!library)
		return;
	arena_free(&library->arena);
	preprocessor_free(&library->preprocessor);
	vec_free(&library->bindings);
	vec_free(&library->modules);
	vec_free(&library->unlisted_units);
	vec_free(&library->procedures);
	vec_free(&library->folders);
	vec_free(&library->listed_folders);
	free(library);
}
