// Lays lines out: their indentation, their ends, and Fortran's columns.
#include <ctype.h>
#include <stdarg.h>

#include "source/nests/writer.h"

enum { FIXED_MARGIN = 6, FREE_COLUMNS = 132, DEEPEST_FIXED_COLUMN = 40 };

static void append_bytes_to(struct writer *writer, const char *bytes, size_t size)
{
	for (size_t at = 0; at < size; at++)
		vec_push(&writer->lines, bytes[at]);
}

static void append_string_to(struct writer *writer, const char *text)
{
	append_bytes_to(writer, text, strlen(text));
}

void append_text(struct writer *writer, const char *text)
{
	writer->lines.count -= strlen(writer->newline);
	append_string_to(writer, text);
	append_string_to(writer, writer->newline);
}

static void put_line(struct writer *writer, int column, const char *text, size_t size)
{
	if (writer->is_joining) {
		writer->is_joining = false;
		return append_text(writer, keep_format(" %.*s", (int)size, text));
	}
	for (; size && writer->has_tabs && column >= TAB_COLUMNS; column -= TAB_COLUMNS)
		vec_push(&writer->lines, '\t');
	for (; size && column > 0; column--)
		vec_push(&writer->lines, ' ');
	append_bytes_to(writer, text, size);
	append_string_to(writer, writer->newline);
}

static int last_column(const struct loop_nest *nest)
{
	return !nest->is_fortran ? INT32_MAX / 2 : nest->form.is_fixed ? FIXED_COLUMNS : FREE_COLUMNS;
}

/** Breaks a statement that is too long after a blank or, failing that, anywhere. It has no string. */
static void put_continued(struct writer *writer, int column, const char *text)
{
	bool is_fixed = writer->nest->form.is_fixed;
	column = is_fixed ? ph_max(FIXED_MARGIN, ph_min(column, DEEPEST_FIXED_COLUMN))
	                  : ph_min(column, FIXED_COLUMNS);
	for (const char *lead = keep_format("%*s", column, ""); *text;) {
		size_t room = last_column(writer->nest) - strlen(lead) - !is_fixed, size = strlen(text);
		const char *blank = size > room ? memrchr(text, ' ', room) : NULL;
		size = blank ? (size_t)(blank + 1 - text) : ph_min(size, room);
		const char *line = keep_format("%s%.*s%s", lead, (int)(size - (blank && is_fixed)), text,
		                               text[size] && !is_fixed ? "&" : "");
		put_line(writer, 0, line, strlen(line));
		text += size;
		lead = is_fixed ? keep_format("     &%*s", column - FIXED_MARGIN + 2, "")
		                : keep_format("%*s&", column + 2, "");
	}
}

void put_new(struct writer *writer, int column, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *text = keep(ph_vformat(format, arguments));
	va_end(arguments);
	if (writer->nest->is_fortran &&
	    (writer->nest->form.is_fixed || column + (int)strlen(text) > FREE_COLUMNS))
		put_continued(writer, column, text);
	else
		put_line(writer, column, text, strlen(text));
}

static bool is_fixed_comment(const char *line)
{
	return strchr("cC*!dD\r\n", *line);
}

/** How far its lines can move, if they have to keep within Fortran's columns. */
static int allowed_shift(const struct loop_nest *nest, struct text text, int first_column, int wanted)
{
	bool is_fixed = nest->form.is_fixed;
	if (is_fixed && memchr(text.bytes, '\n', text.size) && strpbrk(text.bytes, "'\""))
		return 0; // a continued string takes in the blanks
	for (size_t at = 0; at < text.size; at = strchrnul(text.bytes + at, '\n') + 1 - text.bytes)
		if (!at || !is_fixed || !is_fixed_comment(text.bytes + at))
			wanted = ph_min(wanted, last_column(nest) - (at ? 0 : first_column) -
			                                column_at(text, line_stop_at(text, at)));
	return wanted;
}

static void put_further_line(struct writer *writer, struct text text, size_t begin, int shift)
{
	const char *line = text.bytes + begin;
	size_t stop = ph_max(line_stop_at(text, begin), begin),
	       code = ph_min(line_code_at(text, begin), stop);
	bool is_fixed = writer->nest->form.is_fixed;
	if (!shift || text.bytes[ph_max(line_stop_at(text, begin - 1), 1) - 1] == '\\' ||
	    (is_fixed && (is_fixed_comment(line) || stop - begin <= FIXED_MARGIN)))
		return put_line(writer, 0, line, stop - begin);
	if (!is_fixed)
		return put_line(writer, column_at(text, code) + shift, text.bytes + code, stop - code);
	int blanks = (int)strspn(line + FIXED_MARGIN, " "),
	    rest = (int)(stop - begin) - FIXED_MARGIN - blanks;
	line = keep_format("%.*s%*s%.*s", FIXED_MARGIN, line, ph_max(blanks + shift, 0), "", rest,
	                   line + FIXED_MARGIN + blanks);
	put_line(writer, 0, line, strlen(line));
}

void put_moved(struct writer *writer, int column, const char *bytes, size_t offset)
{
	struct text file = writer->nest->text, text = text_of_string(bytes);
	size_t begin = line_begin_at(file, offset), stop = line_stop_at(text, 0);
	int own = column_at(file, offset), shift = allowed_shift(writer->nest, text, own, column - own);
	if (shift < ph_min(column - own, 0) &&
	    writer->nest->is_fortran) { // a promoted scalar has made it longer
		if (!strpbrk(bytes, "\n!'\""))
			return put_continued(writer, column, bytes);
		if (own + shift < (writer->nest->form.is_fixed ? FIXED_MARGIN : 0))
			writer->failure = writer->failure ?: "a line would get too long";
	}
	if (!shift && !writer->is_joining && line_code_at(file, offset) == offset) {
		append_bytes_to(writer, file.bytes + begin, offset - begin);
		put_line(writer, 0, bytes, stop);
	} else {
		put_line(writer, own + shift, bytes, stop);
	}
	for (const char *end = strchr(bytes, '\n'); end; end = strchr(end + 1, '\n'))
		put_further_line(writer, text, end + 1 - bytes, shift);
}

static void put_remark(struct writer *writer, int column, struct text_range remark)
{
	const struct loop_nest *nest = writer->nest;
	size_t begin = line_begin_at(nest->text, remark.begin);
	if (remark.begin == remark.end)
		put_line(writer, 0, "", 0);
	else if (nest->is_fortran && line_code_at(nest->text, begin) == remark.begin &&
	         (nest->form.is_fixed || remark.begin == begin))
		put_line(writer, 0, nest->text.bytes + begin, remark.end - begin);
	else if (nest->is_fortran)
		put_line(writer, column, nest->text.bytes + remark.begin, remark.end - remark.begin);
	else
		put_moved(writer, column, range_text(nest, remark), remark.begin);
}

void put_remarks(struct writer *writer, int column, const remark_list *remarks)
{
	vec_each(remark, remarks)
		put_remark(writer, column, *remark);
}

void append_remarks(struct writer *writer, int column, const remark_list *remarks)
{
	bool is_closed = false; // by a comment that runs to the end of the line
	vec_each(remark, remarks) {
		writer->is_joining = !is_closed && remark->begin < remark->end;
		if (remark->begin < remark->end)
			put_remark(writer, column, *remark);
		is_closed |= strncmp(writer->nest->text.bytes + remark->begin, "//", 2) == 0;
	}
}

void put_directive(struct writer *writer, int column, const char *text)
{
	bool is_fixed = writer->nest->form.is_fixed;
	if (!writer->nest->is_fortran)
		return put_new(writer, column, "#pragma omp %s", text);
	column = is_fixed ? 0 : ph_min(column, DEEPEST_FIXED_COLUMN);
	for (const char *lead = "!$omp"; *text; lead = "!$omp&") {
		size_t room = last_column(writer->nest) - column - strlen("!$omp&  &"), size = strlen(text);
		const char *blank = size > room ? memrchr(text, ' ', room) : NULL;
		size = blank ? (size_t)(blank - text) : size;
		const char *line =
			keep_format("%s %.*s%s", lead, (int)size, text, blank && !is_fixed ? " &" : "");
		put_line(writer, column, line, strlen(line));
		text += size + (blank != NULL);
	}
}
