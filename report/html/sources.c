// The source files that the findings point into, with what each line did. A long file keeps only those parts.
#include "analysis/whatif/loop_text.h"
#include "report/html/parts.h"

enum {
	WHOLE_FILE_BYTES = 128 << 10,
	CONTEXT_LINES = 12,
	LONGEST_LINE = 400,
	TAB_WIDTH = 4,
	MOST_FILES = 200
};

typedef VEC(const char *) file_list;

static void add_file(file_list *files, const char *file)
{
	vec_each(known, files)
		if (*known == file)
			return;
	if (file && files->count < MOST_FILES)
		vec_push(files, file);
}

/** A trace may come from anyone, and the page may go to anyone; so it must not name just any file. */
static bool looks_like_source(const char *file)
{
	static const char *const endings[] = { "c",   "h",   "cc",  "hh",  "cpp", "hpp", "cxx", "hxx",
		                               "c++", "inc", "inl", "ipp", "tcc", "cl",  "f",   "for",
		                               "f77", "f90", "f95", "f03", "f08", "rs" };
	const char *dot = file ? strrchr(file, '.') : NULL;
	for (size_t at = 0; dot && at < ARRAY_LENGTH(endings); at++)
		if (strcasecmp(dot + 1, endings[at]) == 0)
			return true;
	return false;
}

/** A loop says where its file is, and what was in it. Of other files only the path is known. */
static bool read_source(const struct findings *findings, const char *file, struct source_text *text,
                        bool *is_checked_ret)
{
	const char *directory = NULL;
	if (findings->loops)
		vec_each(loop, &findings->loops->loops) {
			directory = directory ?: loop->about.directory;
			*is_checked_ret =
				loop->about.place.file == file && loop->source && loop->source->digest;
			if (loop->about.place.file == file &&
			    (loop->about.path || loop->about.doubts & DOUBT_STALE_SOURCE))
				return looks_like_source(loop->about.path) && source_text_of_loop(loop, text);
		}
	const struct file_finding *known = file_named(&findings->profile.files, file);
	char *path = known && known->path        ? ph_strdup(known->path)
	             : directory && *file != '/' ? ph_format("%s/%s", directory, file)
	                                         : ph_strdup(file);
	bool is_read = looks_like_source(path) && source_text_read(path, text);
	*is_checked_ret = false;
	free(path);
	return is_read;
}

static void want(bool *wanted, uint32_t lines, uint32_t first, uint32_t last)
{
	for (uint64_t line = first - ph_min(first, CONTEXT_LINES);
	     line <= ph_min((uint64_t)last + CONTEXT_LINES, lines); line++)
		wanted[line] = true;
}

/** [line, object] for each line that touched an object. */
static json_t *uses_json(const struct findings *findings, const char *file, bool *wanted, uint32_t lines)
{
	json_t *uses = json_array();
	vec_each(object, &findings->objects)
		vec_each(line, &object->lines) {
			if (line->place.file != file)
				continue;
			want(wanted, lines, line->place.line, line->place.line);
			json_append(uses, json_pack("[iI]", line->place.line,
			                            (json_int_t)(object - findings->objects.items)));
		}
	if (findings->loops)
		vec_each(loop, &findings->loops->loops) {
			if (loop->about.place.file == file)
				want(wanted, lines, loop->about.place.line, loop->about.last_line);
			vec_each(carried, &loop->dependences) {
				if (carried->source.file == file)
					want(wanted, lines, carried->source.line, carried->source.line);
				if (carried->sink.file == file)
					want(wanted, lines, carried->sink.line, carried->sink.line);
			}
		}
	return uses;
}

static json_t *line_json(struct text_span span)
{
	char text[LONGEST_LINE + TAB_WIDTH + sizeof("...")];
	size_t length = 0;
	for (; span.begin < span.end && length < LONGEST_LINE; span.begin++) {
		size_t blanks = *span.begin == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 0;
		memset(text + length, ' ', blanks);
		length += blanks;
		if (!strchr("\t\r\n", *span.begin))
			text[length++] = *span.begin;
	}
	snprintf(text + length, sizeof(text) - length, "%s", span.begin < span.end ? "..." : "");
	return json_text_or_null(text);
}

static json_t *file_json(const struct findings *findings, const char *file)
{
	struct source_text text;
	bool is_checked;
	if (!read_source(findings, file, &text, &is_checked))
		return NULL;
	uint32_t count = source_text_lines(&text);
	bool *wanted = ph_calloc(count + 1, sizeof(*wanted));
	json_t *uses = uses_json(findings, file, wanted, count), *lines = json_array();
	for (uint32_t line = 1; line <= count; line++)
		if (wanted[line] || vec_last(&text.line_starts) <= WHOLE_FILE_BYTES)
			json_append(lines,
			            json_pack("[io]", line, line_json(source_text_span(&text, line, line))));
	free(wanted);
	source_text_free(&text);
	return json_pack("{so so sb so so}", "file", json_text_or_null(file), "shortName",
	                 json_text_or_null(file_short_name(&findings->profile.files, file)), "checked",
	                 is_checked, "lines", lines, "uses", uses);
}

json_t *sources_part(const struct findings *findings, size_t *budget)
{
	file_list files = { 0 };
	json_t *list = json_array();
	vec_each(hint, &findings->hints)
		add_file(&files, hint->place.file);
	vec_each(object, &findings->objects)
		vec_each(line, &object->lines)
			add_file(&files, line->place.file);
	if (findings->loops)
		vec_each(loop, &findings->loops->loops)
			add_file(&files, loop->about.place.file);
	vec_each(function, &findings->profile.functions)
		add_file(&files, function->place.file);
	vec_each(object, &findings->objects)
		add_file(&files, object->about.place.file);
	vec_each(file, &files) {
		json_t *json = json_if_affordable(file_json(findings, *file), budget);
		if (json)
			json_append(list, json);
	}
	vec_free(&files);
	return list;
}
