#include "patch/edits/files.h"

#include <errno.h>
#include <sys/stat.h>

static struct ph_error *read_text(const char *path, byte_buffer *text)
{
	struct stat status;
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return ph_error_new("%s is not a regular file", path);
	FILE *in = fopen(path, "rbe");
	if (!in)
		return ph_error_os(errno, "cannot read %s", path);
	for (size_t got = 1; got; text->count += got) {
		vec_reserve(text, text->count + BUFSIZ);
		got = fread(text->items + text->count, 1, BUFSIZ, in);
	}
	struct ph_error *err = ferror(in) ? ph_error_os(errno, "cannot read %s", path) : NULL;
	fclose(in);
	return err;
}

struct ph_error *file_set_open(struct file_set *set, const char *path, struct source_file **ret)
{
	char *real = realpath(path, NULL);
	if (!real)
		return ph_error_hint(ph_error_os(errno, "cannot read %s", path),
		                     "say where it is now with -source-dir, or trace the program again");
	vec_each(file, &set->files)
		if (strcmp((*file)->path, real) == 0) {
			free(real);
			*ret = *file;
			return NULL;
		}
	*ret = *vec_push(&set->files, ph_new(struct source_file));
	(*ret)->path = real;
	return read_text(real, &(*ret)->text);
}

static bool is_in_folder(const char *path, const char *folder)
{
	size_t length = strlen(folder);
	return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static void widen(struct file_set *set, const char *path, size_t length)
{
	char *folder = ph_format("%.*s", (int)length, path);
	if (!set->directory)
		set->directory = ph_strdup(folder);
	while (!is_in_folder(folder, set->directory))
		*strrchr(set->directory, '/') = 0;
	free(folder);
}

void file_set_widen(struct file_set *set, const char *folder)
{
	char *real = folder ? realpath(folder, NULL) : NULL;
	if (real)
		widen(set, real, real[1] ? strlen(real) : 0);
	free(real);
}

static int compare_files(const void *a, const void *b)
{
	return strcmp((*(struct source_file *const *)a)->path, (*(struct source_file *const *)b)->path);
}

const char *file_set_write(struct file_set *set, FILE *out)
{
	vec_sort(&set->files, compare_files);
	vec_each(file, &set->files)
		if ((*file)->insertions.count)
			widen(set, (*file)->path, (size_t)(strrchr((*file)->path, '/') - (*file)->path));
	vec_each(file, &set->files)
		if ((*file)->insertions.count)
			diff_write((*file)->path + strlen(set->directory) + 1, &(*file)->text,
			           &(*file)->insertions, (*file)->keeps_numbers, out);
	return set->directory && *set->directory ? set->directory : "/";
}

static void insertion_free(struct insertion *insertion)
{
	free(insertion->line);
	free(insertion->comment);
}

static void source_file_free(struct source_file *file)
{
	free(file->path);
	vec_free(&file->text);
	vec_each(insertion, &file->insertions)
		insertion_free(insertion);
	vec_free(&file->insertions);
	vec_each(name, &file->names)
		free(*name);
	vec_free(&file->names);
	vec_free(&file->loops);
	free(file);
}

void file_set_free(struct file_set *set)
{
	vec_each(file, &set->files)
		source_file_free(*file);
	vec_free(&set->files);
	free(set->directory);
}

static bool overlap(const struct insertion *a, const struct insertion *b)
{
	return a->offset == b->offset || (a->offset < b->offset ? b->offset < a->end : a->offset < b->end);
}

static bool is_changed(const struct source_file *file, const struct insertion *insertion)
{
	vec_each(other, &file->insertions)
		if (overlap(other, insertion))
			return true;
	return false;
}

bool source_file_insert(struct source_file *file, struct insertion insertion)
{
	if (is_changed(file, &insertion)) {
		insertion_free(&insertion);
		return false;
	}
	size_t at = 0;
	while (at < file->insertions.count && file->insertions.items[at].offset < insertion.offset)
		at++;
	vec_insert(&file->insertions, at, insertion);
	return true;
}

void changes_add(change_list *changes, struct source_file *file, insertion_list *insertions)
{
	vec_each(insertion, insertions)
		vec_push(changes, (struct change_of_file){ file, *insertion });
	vec_free(insertions);
}

bool changes_collide(const change_list *changes)
{
	vec_each(change, changes) {
		if (is_changed(change->file, &change->insertion))
			return true;
		for (const struct change_of_file *other = changes->items; other < change; other++)
			if (other->file == change->file && overlap(&other->insertion, &change->insertion))
				return true;
	}
	return false;
}

void changes_make(change_list *changes)
{
	vec_each(change, changes)
		source_file_insert(change->file, change->insertion);
	vec_free(changes);
}

void changes_drop(change_list *changes)
{
	vec_each(change, changes)
		insertion_free(&change->insertion);
	vec_free(changes);
}
