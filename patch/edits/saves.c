#include "patch/edits/saves.h"

#include "patch/edits/fortran_text.h"
#include "source/text_file.h"

bool locals_would_move(const struct edit_setting *setting)
{
	bool has_threads = setting->has_locals_on_stack;
	vec_each(source, &setting->fortran_sources) {
		size_t size;
		char *text = has_threads ? NULL : text_file_read(source->path, &size);
		has_threads |= text && strcasestr(text, "$omp parallel");
		free(text);
	}
	return !has_threads;
}

// A loop's edit may start on the same line, and then comes second.
static void insert_first(insertion_list *insertions, struct insertion insertion)
{
	size_t at = 0;
	while (at < insertions->count && insertions->items[at].offset < insertion.offset)
		at++;
	if (at == insertions->count || insertions->items[at].offset > insertion.offset) {
		vec_insert(insertions, at, insertion);
		return;
	}
	char *both = ph_format("%s%s", insertion.line, insertions->items[at].line);
	free(insertion.line);
	free(insertions->items[at].line);
	insertions->items[at].line = both;
}

static size_t after_lines(const byte_buffer *text, uint32_t count)
{
	size_t at = 0;
	while (count-- && at < text->count)
		at = line_end(text, at);
	return at;
}

struct ph_error *save_locals(const struct edit_setting *setting, const char *path, const byte_buffer *text,
                             const large_locals *locals, insertion_list *insertions)
{
	struct source_form form = source_form_of(path, edit_setting_producer(setting, path));
	vec_each(local, locals) {
		size_t at = after_lines(text, local->last_line);
		if (local->why_not_saved || local->offset >= at || at == text->count)
			return ph_error_hint(
				ph_error_new("-fopenmp would move %s in %s to the stack, and no SAVE can be "
			                     "added: %s",
			                     local->name, path,
			                     local->why_not_saved ?: "its declaration was not found"),
				"make it allocatable, and trace the program again");
		bool is_last = local == &vec_last(locals) || local[1].offset != local->offset;
		char *statement = ph_format("save %s", local->name);
		struct insertion insertion = lines_before(
			text, local->offset, form,
			is_last ? "! Still static under -fopenmp, which would use the stack." : NULL,
			statement);
		insertion.offset = insertion.end = at;
		insert_first(insertions, insertion);
		free(statement);
	}
	return NULL;
}

static_homes homes_of_copy(const struct loop_finding *loop, const struct copy_facts *copy)
{
	const struct edit_setting *setting = loop->edits.setting;
	static_homes homes = { 0 };
	vec_each(source, &setting->fortran_sources) {
		struct fortran_build file = { source->path, edit_setting_producer(setting, source->path),
			                      source->directory ?: loop->about.directory };
		if (*copy->home == '/')
			static_homes_of_block(file, copy->home, &homes);
		else if (strcmp(basename(source->path), basename(loop->about.path)) == 0)
			static_homes_of_variable(file, copy->home, copy->name, &homes);
	}
	return homes;
}

void declare_thread_private(const struct static_home *home, const struct copy_facts *copy,
                            const byte_buffer *text, insertion_list *insertions)
{
	char *directive = ph_format("!$omp threadprivate(%s)", *copy->home == '/' ? copy->home : copy->name);
	struct insertion insertion =
		lines_before(text, ph_min(home->offset, text->count), home->form, NULL, directive);
	insertion.offset = insertion.end = after_lines(text, home->last_line);
	free(directive);
	vec_each(known, insertions)
		if (known->offset == insertion.offset && strstr(known->line, insertion.line))
			return free(insertion.line);
	insert_first(insertions, insertion);
}
