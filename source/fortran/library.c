// The files that have been read. A module that its user's file lacks is sought in the files beside it.
#include <dirent.h>

#include "source/fortran/reader.h"
#include "source/fortran/syntax.h"

enum { MAX_NEIGHBOURS = 2000 };

static void free_statements(void *statements)
{
	statements_free(statements);
}

/** NULL if it cannot be read. */
static const statement_texts *read_statements(struct fortran_library *library, const char *path,
                                              bool is_fixed_form, uint64_t *digest_ret)
{
	statement_texts *statements = arena_new(&library->arena, statement_texts);
	arena_defer(&library->arena, free_statements, statements);
	return statements_read(path, is_fixed_form, statements, digest_ret) ? statements : NULL;
}

static const char *real_path(struct fortran_library *library, const char *path)
{
	return arena_take_text(&library->arena, realpath(path, NULL) ?: ph_strdup(path));
}

struct fortran_file *library_file(struct fortran_library *library, const char *path)
{
	bool is_fixed_form = fortran_is_fixed_form(path);
	path = real_path(library, path);
	for (struct fortran_file *file = library->files; file; file = file->next)
		if (strcmp(file->path, path) == 0)
			return file;
	struct fortran_file *file = arena_new(&library->arena, struct fortran_file);
	*file = (struct fortran_file){ .library = library, .path = path, .next = library->files };
	library->files = file;
	const statement_texts *statements = read_statements(library, path, is_fixed_form, &file->digest);
	if (statements)
		units_read(file, statements);
	else
		file->failure = "its file cannot be read";
	return file;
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
	uint64_t digest;
	for (size_t at = 0; !found && at <= library->folders.count; at++) {
		char *path = *name == '/'
		                     ? ph_strdup(name)
		                     : ph_format("%s/%s",
		                                 at ? library->folders.items[at - 1] : folder_of(from), name);
		found = read_statements(library, path, fortran_is_fixed_form(from->path), &digest);
		free(path);
	}
	return found;
}

static void read_folder(struct fortran_library *library, const char *folder)
{
	vec_each(listed, &library->listed_folders)
		if (strcmp(*listed, folder) == 0)
			return;
	vec_push(&library->listed_folders, folder);
	DIR *entries = opendir(folder);
	for (const struct dirent *entry;
	     entries && library->neighbour_count < MAX_NEIGHBOURS && (entry = readdir(entries));) {
		char *path = ph_format("%s/%s", folder, entry->d_name);
		if (fortran_is_source(path)) {
			library->neighbour_count++;
			library_file(library, path);
		}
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

struct fortran_library *fortran_library_create(void)
{
	return ph_new(struct fortran_library);
}

void fortran_library_add_folder(struct fortran_library *library, const char *folder)
{
	folder = real_path(library, folder);
	vec_each(known, &library->folders)
		if (strcmp(*known, folder) == 0)
			return;
	vec_push(&library->folders, folder);
}

void fortran_library_destroy(struct fortran_library *library)
{
	if (!library)
		return;
	arena_free(&library->arena);
	vec_free(&library->folders);
	vec_free(&library->listed_folders);
	free(library);
}
