// Between a unit's build and the library of files: its options go in, and what the preprocessor did comes
// out.
#include "source/config/paths.h"
#include "source/fortran/lower.h"
#include "source/fortran/reader.h"
#include "source/text_file.h"

static void set_default_kinds(struct fortran_library *library, const char *flag)
{
	if (after_word(flag, "-fdefault-integer-8"))
		library->integer_size = 8;
	if (after_word(flag, "-fdefault-double-8"))
		library->keeps_double = true;
	const char *real = after_word(flag, "-fdefault-real-");
	if (real)
		library->real_size = strcmp(real, "8") == 0 ? 8 : 16;
}

struct fortran_library *library_for(const struct unit_request *request)
{
	struct fortran_library *library = keep(fortran_library_create());
	library->unit_path = request->path;
	library->form = source_form_of(request->path, request->build->producer);
	vec_each(flag, &request->flags) {
		const char *next = flag + 1 < request->flags.items + request->flags.count ? flag[1] : "";
		source_form_apply(&library->form, *flag);
		set_default_kinds(library, *flag);
		preprocessor_add_option(&library->preprocessor, &library->arena, *flag, next);
		const char *folder = after_word(*flag, "-I");
		if (folder)
			fortran_library_add_folder(library, *folder ? folder : next);
	}
	vec_each(macro, &request->open_macros) { // it stays a name, whose value nothing gives
		int length = (int)strcspn(*macro, " ");
		preprocessor_add_option(&library->preprocessor, &library->arena,
		                        keep_format("-D%.*s=open_%.*s", length, *macro, length, *macro), "");
	}
	fortran_library_add_folder(library, request->directory);
	vec_each(folder, &request->headers)
		fortran_library_add_folder(library, *folder);
	vec_each(path, &request->linked)
		vec_push(&library->unlisted_units, *path);
	vec_each(file, &request->build->files)
		fortran_library_add_folder(library, parent_of(file->path));
	return library;
}

const struct file *file_for(struct unit *unit, const char *path)
{
	const struct file *known = unit_file(unit, path);
	if (known)
		return known;
	struct file *file = *vec_push(&unit->files, keep_new(struct file));
	char *text = text_file_read(path, &file->text.size);
	file->path = path;
	file->text = text ? (struct text){ keep(text), file->text.size } : (struct text){ "", 0 };
	return file;
}

/** The output does not show which conditionals and #includes were reached, so all count as reached. */
static void note_skipped(struct unit *unit, const struct file *file, const byte_buffer *gave_text)
{
	struct text rest = file->text;
	for (uint32_t number = 1; rest.size; number++) {
		const char *end = memchr(rest.bytes, '\n', rest.size);
		struct text line = { rest.bytes, end ? (size_t)(end + 1 - rest.bytes) : rest.size };
		rest = (struct text){ rest.bytes + line.size, rest.size - line.size };
		bool is_silent =
			text_take(&line, "#") && !text_take(&line, "define") && !text_take(&line, "undef");
		if (!is_silent && (number >= gave_text->count || !gave_text->items[number]))
			unit_skip_lines(unit, file, number, number);
	}
}

void note_files_read(struct unit *unit, const struct fortran_library *library)
{
	vec_each(read, &library->preprocessor.files) {
		const struct file *file = file_for(unit, read->path);
		unit_add_inclusion(unit, file);
		if (read->is_preprocessed)
			note_skipped(unit, file, &read->gave_text);
	}
	vec_each(macro, &library->preprocessor.outside_macros)
		unit_add_outside_macro(unit, *macro);
	for (const struct fortran_file *file = library->files; file; file = file->next)
		unit->error_count += file->failure != NULL;
}
