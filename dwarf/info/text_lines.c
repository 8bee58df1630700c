#include "dwarf/info/text_lines.h"

#include <ctype.h>

#include "core/line_directives.h"
#include "core/utf8.h"

/** The first and last columns of a line that can have code; 0 if it has none. */
struct columns {
	uint32_t first, last;
};

struct file_text {
	const struct source_file *file;
	uint32_t mark_size;
	line_directive_list directives;
	VEC(struct columns) lines;         // only if it has directives
	const struct text_lines *added_to; // the last; a unit may name a file twice
};

/** Lines that the compiler numbers in a row. */
struct line_range {
	const struct file_text *text;
	uint32_t number, line, count;
	const struct line_range *next;
};

static source_reader *read_source;

void debug_info_read_sources_with(source_reader *reader)
{
	read_source = reader;
}

bool text_lines_are_wanted(void)
{
	return read_source;
}

static uint64_t key_of(const struct text_lines *lines, const struct source_file *named)
{
	return u64_mix((uintptr_t)lines) ^ (uintptr_t)named;
}

static const struct line_range *line_ranges_of(const struct text_lines *lines,
                                               const struct source_file *named)
{
	return u64_map_get(&lines->unit->debug->line_ranges, key_of(lines, named));
}

static void measure_lines(struct file_text *text, const char *at, const char *end)
{
	for (const char *next; at < end; at = next + 1) {
		next = memchr(at, '\n', end - at) ?: end;
		const char *first = at;
		while (first < next && isspace((unsigned char)*first))
			first++;
		bool has_code = first < next && *first != '#';
		vec_push(&text->lines,
		         (struct columns){ has_code ? first - at + 1 : 0, has_code ? next - at : 0 });
	}
}

static struct file_text *text_of(struct debug *debug, const struct source_file *file)
{
	struct file_text *text = u64_map_get(&debug->file_texts, (uintptr_t)file);
	if (text)
		return text;
	u64_map_put(&debug->file_texts, (uintptr_t)file, text = arena_new(debug->arena, struct file_text));
	size_t size;
	char *bytes = read_source(file->path, &size);
	if (!bytes)
		return text;
	*text = (struct file_text){ file, utf8_mark_size(bytes, size),
		                    .directives = line_directives_in(bytes, size) };
	if (!text->directives.count) {
		free(bytes);
		return text;
	}
	measure_lines(text, bytes + text->mark_size, bytes + size);
	arena_adopt(debug->arena, bytes);
	arena_adopt(debug->arena, text->directives.items);
	arena_adopt(debug->arena, text->lines.items);
	return text;
}

static void add_line_range(struct text_lines *lines, const struct file_text *text,
                           const struct line_directive *start, uint32_t begin, uint32_t end)
{
	char *name = start->name ? ph_format("%.*s", (int)start->name_length, start->name) : NULL;
	const struct source_file *named =
		name && *name ? source_file_named(lines->unit, "", name) : text->file;
	struct line_range *range = arena_new(lines->unit->debug->arena, struct line_range);
	*range = (struct line_range){ text, start->number + begin - start->line, begin, end - begin,
		                      line_ranges_of(lines, named) };
	u64_map_put(&lines->unit->debug->line_ranges, key_of(lines, named), range);
	free(name);
}

/** `next` is the first directive after `start`. One in a later branch may have been skipped. */
static void add_numbering(struct text_lines *lines, const struct file_text *text,
                          const struct line_directive *start, const struct line_directive *next)
{
	enum { MOST_BRANCHES = 16 };
	const struct line_directive *last = text->directives.items + text->directives.count;
	uint32_t begin = start->line;
	for (int branches = 0; branches < MOST_BRANCHES; branches++) {
		add_line_range(lines, text, start, begin, next < last ? next->line : text->lines.count + 1);
		if (next == last || !next->branch_end || next->branch_begin < start->line)
			return;
		for (begin = next->branch_end; next < last && next->line <= begin;)
			next++;
	}
}

void text_lines_add(struct text_lines *lines, const struct source_file *file)
{
	if (!file || file->is_system)
		return;
	struct file_text *text = text_of(lines->unit->debug, file);
	if (text->added_to == lines)
		return;
	text->added_to = lines;
	lines->has_changes |= text->mark_size || text->directives.count;
	if (text->directives.count)
		add_numbering(lines, text, &(struct line_directive){ .line = 1, .number = 1 },
		              text->directives.items);
	vec_each(directive, &text->directives)
		add_numbering(lines, text, directive, directive + 1);
}

static struct file_line without_directives(const struct text_lines *lines, struct file_line compiled)
{
	struct file_line found = compiled;
	unsigned best = 0;
	for (const struct line_range *range = line_ranges_of(lines, compiled.file); range;
	     range = range->next) {
		uint32_t ahead = compiled.line - range->number;
		if (compiled.line < range->number || ahead >= range->count)
			continue;
		struct columns code = range->text->lines.items[range->line + ahead - 1];
		unsigned fit = 1 + (code.first > 0) +
		               (code.first && code.first <= compiled.column && compiled.column <= code.last);
		bool is_same = found.file == range->text->file && found.line == range->line + ahead;
		if (fit > best || (fit == best && !is_same))
			found = (struct file_line){ range->text->file, fit > best ? range->line + ahead : 0,
				                    compiled.column };
		best = ph_max(best, fit);
	}
	return found;
}

struct file_line text_lines_find(const struct text_lines *lines, struct file_line compiled)
{
	if (!lines->has_changes || !compiled.line)
		return compiled;
	struct file_line found = without_directives(lines, compiled);
	const struct file_text *text =
		found.line == 1 ? u64_map_get(&lines->unit->debug->file_texts, (uintptr_t)found.file) : NULL;
	if (text && found.column > text->mark_size &&
	    strstr(lines->unit->producer, "clang")) // gcc skips the mark
		found.column -= text->mark_size;
	return found;
}
