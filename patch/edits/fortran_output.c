// Writes the new text of a Fortran loop: its old lines, with what replaces them or comes between.
#include <ctype.h>

#include "patch/edits/fortran.h"

static struct layout layout_for(const struct output *output, size_t offset)
{
	struct fortran_writer *writer = output->writer;
	struct layout layout = layout_at(writer->rewriter.site->text, offset, writer->form);
	const char *indent = fortran_format(writer, "%s", layout.indent);
	free((char *)layout.indent);
	for (unsigned depth = 0; depth < output->depth; depth++)
		indent = fortran_format(writer, "%s%s", indent, output->unit);
	layout.indent = indent;
	return layout;
}

static bool opens_construct(const char *line)
{
	size_t length = strlen(line);
	return strcmp(line, "block") == 0 || after_word(line, "associate (") ||
	       (after_word(line, "do ") && strchr(line, ',')) ||
	       (length > 5 && strcmp(line + length - 5, " then") == 0);
}

void output_put(struct output *output, size_t offset, const char *line)
{
	output->depth -= after_word(line, "end ") && !strchr(line, '=') && output->depth;
	struct layout layout = layout_for(output, offset);
	(after_word(line, "!$omp") ? layout_directive
	 : *line == '!'            ? layout_comment
	                           : layout_statement)(&layout, line, output->out);
}

void output_put_outer(struct output *output, const char *line)
{
	output_put(output, output->writer->loop->source->offset, line);
	output->depth += opens_construct(line);
}

void output_put_all(struct output *output, const line_list *lines)
{
	vec_each(line, lines)
		output_put_outer(output, *line);
}

static void put_additions(struct output *output, size_t start)
{
	const byte_buffer *text = output->writer->rewriter.site->text;
	unsigned depth = output->depth;
	vec_each(addition, &output->writer->additions)
		if (line_start(text, addition->before) == start) {
			output_put(output, skip_all(text, line_start(text, addition->model), " \t0123456789"),
			           addition->line);
			output->depth += opens_construct(addition->line);
		}
	output->depth = depth;
}

void output_copy_lines(struct output *output, size_t at, size_t end)
{
	const byte_buffer *text = output->writer->rewriter.site->text;
	for (; at < end; at = line_end(text, at)) {
		put_additions(output, at);
		for (unsigned depth = 0; depth < output->depth && !strchr("\r\n#", text->items[at]); depth++)
			fputs(output->unit, output->out);
		fwrite(text->items + at, 1, line_end(text, at) - at, output->out);
	}
}

// A trailing comment stays, on a line of its own.
static void put_replacement(struct output *output, const struct replacement *replacement)
{
	struct fortran_writer *writer = output->writer;
	unsigned depth = output->depth;
	const char *old = rewriter_text(&writer->rewriter, replacement->range), *comment = strchr(old, '!');
	if (comment && comment[1] != '$')
		output_put(output, replacement->range.begin,
		           fortran_format(writer, "%.*s", (int)strcspn(comment, "\r\n"), comment));
	vec_each(line, &replacement->lines) {
		output_put(output, replacement->range.begin, *line);
		output->depth += replacement->lines.count > 1 && opens_construct(*line);
	}
	output->depth = depth;
}

void output_copy_loop(struct output *output, size_t at, size_t end)
{
	const byte_buffer *text = output->writer->rewriter.site->text;
	vec_each(replacement, &output->writer->replacements) {
		if (replacement->range.begin < at || replacement->range.begin >= end)
			continue;
		output_copy_lines(output, at, line_start(text, replacement->range.begin));
		put_additions(output, line_start(text, replacement->range.begin));
		put_replacement(output, replacement);
		at = line_end(text, replacement->range.end - 1);
	}
	output_copy_lines(output, at, end);
}

struct text_range fortran_header(const struct fortran_writer *writer)
{
	return (struct text_range){ writer->rewriter.facts->whole.begin, writer->rewriter.facts->header_end };
}

struct control fortran_control(struct fortran_writer *writer, struct text_range header)
{
	const char *statement = fortran_statement(writer, header), *equals = strchrnul(statement, '=');
	const char *comma = *equals ? find_outside_brackets(equals, ",") : equals,
		   *end = *comma ? find_outside_brackets(comma + 1, ",") : comma;
	if (!*comma) {
		writer->why_not = writer->why_not ?: "it needs a rewrite, and a macro hides its bounds";
		return (struct control){ "", "", "", NULL };
	}
	return (struct control){ fortran_piece(writer, statement, equals),
		                 fortran_piece(writer, equals + 1, comma),
		                 fortran_piece(writer, comma + 1, end),
		                 *end ? fortran_piece(writer, end + 1, strchr(end, 0)) : NULL };
}

const char *fortran_operand(struct fortran_writer *writer, const char *expression)
{
	const char *end = expression;
	while (isalnum((unsigned char)*end) || *end == '_')
		end++;
	return *end ? fortran_format(writer, "(%s)", expression) : expression;
}

void output_put_directive(struct output *output, char *directive)
{
	struct fortran_writer *writer = output->writer;
	char *assumption = assumption_comment(writer->loop);
	if (assumption)
		output_put_outer(output, assumption);
	output_put_outer(output, *writer->privates ? fortran_format(writer, "%s private(%s)", directive,
	                                                            writer->privates + strlen(", "))
	                                           : directive);
	free(directive);
	free(assumption);
}
