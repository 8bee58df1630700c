#include "opencl-shim/preprocess/includes.h"

#include <sys/stat.h>
#include <unistd.h>

#include "core/path.h"
#include "core/text.h"
#include "opencl-shim/preprocess/directives.h"

enum { MOST_TEXT_BYTES = 64 << 20, MOST_DEPTH = 200 };

/** The name between quotes or angle brackets that `text` begins with, or NULL. */
static char *header_name(const char *text)
{
	const char *end = *text == '"' || *text == '<' ? strchr(text + 1, *text == '<' ? '>' : '"') : NULL;
	return end ? ph_format("%.*s", (int)(end - text - 1), text + 1) : NULL;
}

/** Where a compiler looks for `name`, in order. `includer` is the path of a file, or NULL. */
static owned_words places_of(const struct program_unit *unit, const char *includer, const char *name)
{
	owned_words folders = option_values(unit->options, "-I"), places = { 0 };
	vec_insert(&folders, 0, ph_strdup("."));
	if (includer && *includer == '/')
		vec_insert(&folders, 0, ph_format("%s/..", includer));
	vec_each(folder, &folders) {
		char *absolute = path_within(unit->directory ?: "/", *folder);
		vec_push(&places, path_within(absolute, name));
		free(absolute);
	}
	words_free(&folders);
	return places;
}

static const struct unit_header *header_named(const header_list *headers, const char *name)
{
	vec_each(header, headers)
		if (strcmp(header->name, name) == 0)
			return header;
	return NULL;
}

static bool read_header(const char *path, byte_buffer *out)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && read_whole_file(path, out) == 0;
}

struct snapshot {
	struct program_unit unit;
	owned_words macro_values; // any may be what `#include MACRO` names
	owned_words computers;    // the files that have such a line
};

/** Takes over `name`, which may be NULL. */
static void add_files(struct snapshot *snapshot, const char *includer, char *name)
{
	owned_words places = name ? places_of(&snapshot->unit, includer, name) : (owned_words){ 0 };
	vec_each(path, &places) {
		byte_buffer text = { 0 };
		if (!header_named(&snapshot->unit.files, *path) && read_header(*path, &text))
			vec_push(&snapshot->unit.files,
			         (struct unit_header){ ph_strdup(*path), { text.items, text.count } });
		else
			vec_free(&text);
	}
	words_free(&places);
	free(name);
}

static const char *existence_test(const struct source_line *line)
{
	return *line->keyword ? strstr(line->text, "__has_include") : NULL;
}

static void add_included(struct snapshot *snapshot, struct unit_header file)
{
	struct line_reader reader = { .rest = file.text };
	for (struct source_line line; line_next(&reader, &line);) {
		char *name = starts_with(line.keyword, "include") ? header_name(line.text) : NULL;
		if (starts_with(line.keyword, "include") && !name)
			vec_push(&snapshot->computers, ph_strdup(file.name ?: ""));
		add_files(snapshot, file.name, name);
		for (const char *test = existence_test(&line); test; test = strstr(test + 1, "__has_include"))
			add_files(snapshot, file.name, header_name(test + strcspn(test, "\"<")));
		if (line_is(&line, "define"))
			vec_push(&snapshot->macro_values, ph_strdup(line.text + strcspn(line.text, " \t")));
	}
}

static void add_computed(struct snapshot *snapshot)
{
	vec_each(includer, &snapshot->computers)
		vec_each(value, &snapshot->macro_values) {
			const char *text = *value + strspn(*value, " \t");
			add_files(snapshot, *includer,
			          header_name(text) ?: ph_format("%.*s", (int)strcspn(text, " \t"), text));
		}
}

static void add_from_options(struct snapshot *snapshot)
{
	owned_words macros = option_values(snapshot->unit.options, "-D"),
		    first = option_values(snapshot->unit.options, "-include");
	vec_each(macro, &macros)
		if (strchr(*macro, '='))
			vec_push(&snapshot->macro_values, ph_strdup(strchr(*macro, '=') + 1));
	vec_each(name, &first)
		add_files(snapshot, NULL, ph_strdup(*name));
	words_free(&first);
	words_free(&macros);
}

void includes_encode_unit(const struct program_unit *unit, byte_buffer *out)
{
	struct snapshot snapshot = { .unit = *unit };
	header_list *files = &snapshot.unit.files;
	add_from_options(&snapshot);
	add_included(&snapshot, (struct unit_header){ NULL, unit->source });
	vec_each(header, &unit->headers)
		add_included(&snapshot, *header);
	size_t done = 0;
	do {
		while (done < files->count)
			add_included(&snapshot, files->items[done++]);
		add_computed(&snapshot);
	} while (done < files->count);
	snapshot.unit.has_snapshot = true;
	unit_encode(&snapshot.unit, out);
	vec_each(file, files) {
		free((char *)file->name);
		free((uint8_t *)file->text.bytes);
	}
	vec_free(files);
	words_free(&snapshot.macro_values);
	words_free(&snapshot.computers);
}

struct expansion {
	const struct program_unit *unit;
	byte_buffer *out;
	const struct unit_header *open[MOST_DEPTH];
	bool reads_disk; // the compiler must still look for a file
};

static const struct unit_header *find_included(const struct program_unit *unit, const char *includer,
                                               const char *text)
{
	char *name = header_name(text);
	if (!name)
		return NULL;
	const struct unit_header *found = header_named(&unit->headers, name);
	owned_words places = places_of(unit, *text == '"' ? includer : NULL, name);
	vec_each(path, &places)
		found = found ?: header_named(&unit->files, *path);
	words_free(&places);
	free(name);
	return found;
}

static bool is_pragma_once(const struct source_line *line)
{
	return line_is(line, "pragma") && starts_with(line->text, "once");
}

static bool has_pragma_once(struct blob text)
{
	struct line_reader reader = { .rest = text };
	bool has_it = false;
	for (struct source_line line; line_next(&reader, &line);)
		has_it |= is_pragma_once(&line);
	return has_it;
}

/** A file that includes itself is taken to have a guard. */
static bool is_open(const struct expansion *expansion, unsigned depth, const struct unit_header *file)
{
	while (depth && expansion->open[depth - 1] != file)
		depth--;
	return depth;
}

static void expand(struct expansion *expansion, const struct unit_header *file, unsigned depth)
{
	byte_buffer *out = expansion->out;
	if (depth == MOST_DEPTH || out->count > MOST_TEXT_BYTES || is_open(expansion, depth, file))
		return;
	expansion->open[depth] = file;
	unsigned long guard = has_pragma_once(file->text) ? blob_id(file->text.bytes, file->text.size) : 0;
	if (guard)
		append_format(out, "#ifndef phtrace_%lx\n#define phtrace_%lx\n", guard, guard);
	append_format(out, "#line 1\n");
	struct line_reader reader = { .rest = file->text };
	for (struct source_line line; line_next(&reader, &line);) {
		const struct unit_header *included =
			line_is(&line, "include") ? find_included(expansion->unit, file->name, line.text)
						  : NULL;
		expansion->reads_disk |=
			existence_test(&line) ||
			(!included && starts_with(line.keyword, "include") && !strchr("\"<", *line.text));
		if (included)
			expand(expansion, included, depth + 1);
		else if (!is_pragma_once(&line))
			append_bytes(out, line.raw.bytes, line.raw.size);
		// Also after a branch, which may have skipped the last of these.
		if (included || is_pragma_once(&line) || starts_with(line.keyword, "el") ||
		    line_is(&line, "endif"))
			append_format(out, "\n#line %u\n", line.next_number);
	}
	append_format(out, "\n%s", guard ? "#endif\n" : "");
}

static bool is_disk_unchanged(const struct program_unit *unit)
{
	char *directory = getcwd(NULL, 0);
	bool is_same = directory && unit->directory && strcmp(directory, unit->directory) == 0;
	free(directory);
	vec_each(file, &unit->files) {
		byte_buffer text = { 0 };
		is_same = is_same && read_header(file->name, &text) && text.count == file->text.size &&
		          memcmp(text.items, file->text.bytes, text.count) == 0;
		vec_free(&text);
	}
	return is_same;
}

bool includes_expand(const struct program_unit *unit, byte_buffer *out)
{
	struct expansion expansion = { unit, out, .reads_disk = strstr(unit->options, "-include") };
	expand(&expansion, &(struct unit_header){ NULL, unit->source }, 0);
	return unit->has_snapshot && out->count <= MOST_TEXT_BYTES &&
	       (!expansion.reads_disk || is_disk_unchanged(unit));
}
