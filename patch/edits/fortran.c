// A directive before a DO statement, and the rewrite of a loop that needs more.
#include "patch/edits/fortran.h"

#include <ctype.h>
#include <inttypes.h>

#include "patch/edits/order.h"

enum { LONGEST_MOVED_LINE = 110 };

/** The parts of a DO statement. */
struct control {
	const char *head;                // up to the equals sign
	const char *first, *last, *step; // the last may be NULL
};

/** The new text, as it is written. */
struct page {
	struct fortran_writer *writer;
	FILE *out;
	const char *unit; // of indentation; empty if the old lines must stay where they are
	unsigned depth;
};

static struct layout layout_for(const struct page *page, size_t offset)
{
	struct fortran_writer *writer = page->writer;
	struct layout layout = layout_at(writer->rewriter.site->text, offset, writer->form);
	const char *indent = fortran_format(writer, "%s", layout.indent);
	free((char *)layout.indent);
	for (unsigned depth = 0; depth < page->depth; depth++)
		indent = fortran_format(writer, "%s%s", indent, page->unit);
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

// With the indentation of the line at `offset`, and deeper within the constructs that are written here.
static void put(struct page *page, size_t offset, const char *line)
{
	page->depth -= after_word(line, "end ") && !strchr(line, '=') && page->depth;
	struct layout layout = layout_for(page, offset);
	(after_word(line, "!$omp") ? layout_directive
	 : *line == '!'            ? layout_comment
	                           : layout_statement)(&layout, line, page->out);
}

static void put_outer(struct page *page, const char *line)
{
	put(page, page->writer->loop->source->offset, line);
	page->depth += opens_construct(line);
}

static void put_all(struct page *page, const line_list *lines)
{
	vec_each(line, lines)
		put_outer(page, *line);
}

static void copy_lines(const struct page *page, size_t at, size_t end)
{
	const byte_buffer *text = page->writer->rewriter.site->text;
	for (; at < end; at = line_end(text, at)) {
		for (unsigned depth = 0; depth < page->depth && !strchr("\r\n#", text->items[at]); depth++)
			fputs(page->unit, page->out);
		fwrite(text->items + at, 1, line_end(text, at) - at, page->out);
	}
}

// A trailing comment stays, on a line of its own.
static void put_replacement(struct page *page, const struct replacement *replacement)
{
	struct fortran_writer *writer = page->writer;
	unsigned depth = page->depth;
	const char *old = rewriter_text(&writer->rewriter, replacement->range), *comment = strchr(old, '!');
	if (comment && comment[1] != '$')
		put(page, replacement->range.begin,
		    fortran_format(writer, "%.*s", (int)strcspn(comment, "\r\n"), comment));
	vec_each(line, &replacement->lines) {
		put(page, replacement->range.begin, *line);
		page->depth += replacement->lines.count > 1 && opens_construct(*line);
	}
	page->depth = depth;
}

static void copy_loop(struct page *page, size_t at, size_t end)
{
	const byte_buffer *text = page->writer->rewriter.site->text;
	vec_each(replacement, &page->writer->replacements) {
		if (replacement->range.begin < at || replacement->range.begin >= end)
			continue;
		copy_lines(page, at, line_start(text, replacement->range.begin));
		put_replacement(page, replacement);
		at = line_end(text, replacement->range.end - 1);
	}
	copy_lines(page, at, end);
}

static void put_loop_lines(struct page *page, size_t at)
{
	struct fortran_writer *writer = page->writer;
	const byte_buffer *text = writer->rewriter.site->text;
	struct text_range folding = writer->rewriter.facts->folding;
	if (edit_handles(writer->edit, HANDLING_IN_TURN)) {
		copy_loop(page, at, line_start(text, folding.begin));
		put(page, folding.begin, "!$omp ordered");
		copy_loop(page, line_start(text, folding.begin), at = line_end(text, folding.end - 1));
		put(page, folding.begin, "!$omp end ordered");
	}
	copy_loop(page, at, writer->rewriter.end);
}

static struct text_range header_of(const struct fortran_writer *writer)
{
	return (struct text_range){ writer->rewriter.facts->whole.begin, writer->rewriter.facts->header_end };
}

static struct control control_of(struct fortran_writer *writer, struct text_range header)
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

static const char *operand(struct fortran_writer *writer, const char *expression)
{
	const char *end = expression;
	while (isalnum((unsigned char)*end) || *end == '_')
		end++;
	return *end ? fortran_format(writer, "(%s)", expression) : expression;
}

// Above zero if it has an iteration.
static const char *trips_of(struct fortran_writer *writer, const struct control *control)
{
	const char *step = operand(writer, control->step ?: "1");
	const char *distance =
		fortran_format(writer, "%s - %s + %s", control->last, operand(writer, control->first), step);
	return control->step ? fortran_format(writer, "(%s) / %s", distance, step) : distance;
}

static const char *test_of(struct fortran_writer *writer, const struct control *control, bool enters)
{
	return control->step
	               ? fortran_format(writer, "%s %s", trips_of(writer, control), enters ? "> 0" : "< 1")
	               : fortran_format(writer, "%s %s %s", control->first, enters ? "<=" : ">",
	                                control->last);
}

static void put_directive(struct page *page)
{
	struct fortran_writer *writer = page->writer;
	char *directive =
		     writer->loop->farm.has_strips ? region_directive(writer->loop, "")
		     : writer->rewriter.site->ordering
			     ? directive_ending_with(writer->loop, writer->edit, false, WAVEFRONT_SCHEDULE)
			     : edit_directive(writer->loop, writer->edit, writer->locals),
	     *assumption = assumption_comment(writer->loop);
	if (assumption)
		put_outer(page, assumption);
	put_outer(page, *writer->privates ? fortran_format(writer, "%s private(%s)", directive,
	                                                   writer->privates + strlen(", "))
	                                  : directive);
	free(directive);
	free(assumption);
}

// What follows the DO statement.
static void put_do_body(struct page *page, const struct control *control)
{
	struct fortran_writer *writer = page->writer;
	size_t at = line_end(writer->rewriter.site->text, header_of(writer).end - 1);
	if (writer->ran_last)
		put(page, skip_all(writer->rewriter.site->text, header_of(writer).begin, " \t"),
		    fortran_format(writer, "%s%s = %s == %s", writer->rewriter.unit, writer->ran_last,
		                   writer->rewriter.facts->texts[TEXT_COUNTER], control->last));
	put_loop_lines(page, at);
}

static void open_region(struct page *page)
{
	struct fortran_writer *writer = page->writer;
	char *names = own_copy_names(writer->edit), *condition = loop_if_clause(writer->loop),
	     *clauses = own_copy_clauses(writer->edit);
	put_outer(page,
	          fortran_format(writer,
	                         "! Each thread has its own %s; what the last iteration leaves is kept.",
	                         names));
	put_outer(page, fortran_format(writer, "!$omp parallel%s%s private(%s)", condition, clauses,
	                               writer->ran_last));
	put_outer(page, fortran_format(writer, "%s = .false.", writer->ran_last));
	free(names);
	free(condition);
	free(clauses);
}

/** Adds the lines that it needs. */
static const char *block_length(struct fortran_writer *writer, const struct control *control)
{
	const struct farm *farm = &writer->loop->farm;
	if (!farm->long_chunk)
		return fortran_format(writer, "%" PRIu64, ph_max(farm->chunk, 1));
	const char *length = rewriter_name(&writer->rewriter, "block", "length");
	fortran_add(writer, &writer->declarations, "integer(kind(%s)) :: %s",
	            writer->rewriter.facts->texts[TEXT_COUNTER] ?: "0", length);
	fortran_add(writer, &writer->before, "%s = %" PRIu64, length, farm->chunk);
	fortran_add(writer, &writer->before, "if (%s >= %" PRIu64 ") %s = %" PRIu64,
	            trips_of(writer, control), farm->long_from, length, farm->long_chunk);
	return length;
}

static void put_blocks(struct page *page, const struct control *control, const char *block,
                       const char *length)
{
	struct fortran_writer *writer = page->writer;
	const char *reach =
		writer->loop->farm.long_chunk
			? fortran_format(writer, "%s - 1", length)
			: fortran_format(writer, "%" PRIu64, farm_longest_chunk(&writer->loop->farm) - 1);
	const char *step = control->step ? operand(writer, control->step) : NULL,
		   *times = step ? fortran_format(writer, " * %s", step) : "";
	const char *left =
		fortran_format(writer, step ? "(%s - %s) / %s" : "%s - %s", control->last, block, step);
	put_outer(page, "! Blocks are folded in order, so every bit of the result stays the same.");
	put_directive(page);
	put_outer(page, fortran_format(writer, "do %s = %s, %s, %s%s", block, control->first, control->last,
	                               length, times));
	put_all(page, &writer->block_start);
	put(page, header_of(writer).begin,
	    fortran_format(writer, "%s = %s, %s + min(%s, %s)%s%s%s", control->head, block, block, reach,
	                   left, times, step ? ", " : "", step ? control->step : ""));
	put_do_body(page, control);
	put_outer(page, "!$omp ordered");
	put_all(page, &writer->block_end);
	put_outer(page, "!$omp end ordered");
	put_outer(page, "end do");
}

static void put_downward_loop(struct page *page)
{
	struct fortran_writer *writer = page->writer;
	struct text_range header = header_of(writer);
	struct control control = control_of(writer, header);
	put_outer(page, "! " DOWNWARD_COMMENT);
	put_directive(page);
	put(page, header.begin,
	    fortran_format(writer, "%s = %s, %s, -1", control.head, control.last, control.first));
	put_do_body(page, &control);
}

static void put_last_count(struct page *page, const struct control *control)
{
	struct fortran_writer *writer = page->writer;
	const char *counter = writer->rewriter.facts->texts[TEXT_COUNTER];
	if (edit_has_blocks(writer->edit) && control->step)
		put_outer(page, fortran_format(writer, "%s = %s + %s * %s", counter, control->first,
		                               trips_of(writer, control), operand(writer, control->step)));
	else if (edit_has_blocks(writer->edit))
		put_outer(page, fortran_format(writer, "%s = %s + 1", counter, control->last));
	if (!writer->edit->has_guard)
		return;
	put_outer(page,
	          fortran_format(writer, "! OpenMP does not set %s if there is no iteration.", counter));
	put_outer(page, fortran_format(writer, "if (%s) %s = %s", test_of(writer, control, false), counter,
	                               control->first));
}

static void put_whole(struct page *page)
{
	struct fortran_writer *writer = page->writer;
	struct control control = edit_has_blocks(writer->edit) || writer->edit->has_guard || writer->ran_last
	                                 ? control_of(writer, header_of(writer))
	                                 : (struct control){ "", "", "", NULL };
	bool is_guarded = writer->edit->has_guard && edit_handles(writer->edit, HANDLING_ACCUMULATOR);
	const char *block =
		edit_has_blocks(writer->edit)
			? rewriter_name(&writer->rewriter, writer->rewriter.facts->texts[TEXT_COUNTER] ?: "",
	                                "block")
			: NULL;
	if (block)
		fortran_add(writer, &writer->declarations, "integer(kind(%s)) :: %s",
		            writer->rewriter.facts->texts[TEXT_COUNTER] ?: "0", block);
	const char *length = block ? block_length(writer, &control) : NULL;
	if (is_guarded)
		put_outer(page, fortran_format(writer, "if (%s) then", test_of(writer, &control, true)));
	if (writer->declarations.count)
		put_outer(page, "block");
	put_all(page, &writer->declarations);
	put_all(page, &writer->before);
	if (writer->ran_last)
		open_region(page);
	if (block) {
		put_blocks(page, &control, block, length);
	} else if (writer->loop->farm.goes_down) {
		put_downward_loop(page);
	} else {
		put_directive(page);
		copy_loop(page, writer->rewriter.start,
		          line_end(writer->rewriter.site->text, header_of(writer).end - 1));
		put_do_body(page, &control);
	}
	put_all(page, &writer->thread_end);
	if (writer->ran_last)
		put_outer(page, "!$omp end parallel");
	put_all(page, &writer->after);
	if (writer->declarations.count)
		put_outer(page, "end block");
	if (is_guarded)
		put_outer(page, "end if");
	if (edit_handles(writer->edit, HANDLING_COUNTER))
		put_last_count(page, &control);
}

static void put_waits(struct page *page, const struct wavefront_facts *wave, const char *block,
                      const char *last)
{
	struct fortran_writer *writer = page->writer;
	size_t at = wave->header.begin;
	const char *wait = fortran_format(writer, "!$omp ordered depend(sink: %s %c 1, ", wave->outer,
	                                  wave->outer_descends ? '+' : '-');
	const char *next = fortran_format(writer, "%s %c %" PRIu64, block, wave->inner_descends ? '-' : '+',
	                                  writer->loop->farm.chunk);
	put(page, at, fortran_format(writer, "%s%s)", wait, block));
	if (!wave->looks_ahead)
		return;
	put(page, at,
	    fortran_format(writer, "if (%s %s %s) then", next, wave->inner_descends ? ">=" : "<=", last));
	page->depth++;
	put(page, at, fortran_format(writer, "%s%s)", wait, next));
	put(page, at, "end if");
}

// The inner loop, over one block of its iterations.
static void put_block_of_row(struct page *page, const struct wavefront_facts *wave,
                             const struct control *control, const char *block, const char *reach)
{
	struct fortran_writer *writer = page->writer;
	const byte_buffer *text = writer->rewriter.site->text;
	put(page, wave->header.begin,
	    wave->inner_descends ? fortran_format(writer, "%s = %s, %s - min(%s, %s - %s), -1", control->head,
	                                          block, block, reach, block, operand(writer, control->last))
	                         : fortran_format(writer, "%s = %s, %s + min(%s, %s - %s)", control->head,
	                                          block, block, reach, control->last, block));
	copy_lines(page, line_end(text, wave->header.end - 1), line_end(text, wave->whole.end - 1));
}

static void put_waiting_blocks(struct page *page, const struct wavefront_facts *wave,
                               const struct control *control)
{
	struct fortran_writer *writer = page->writer;
	const byte_buffer *text = writer->rewriter.site->text;
	const char *block = rewriter_name(&writer->rewriter, wave->inner, "block");
	uint64_t length = writer->loop->farm.chunk;
	size_t at = wave->header.begin;
	put_outer(page, fortran_format(writer, "integer(kind(%s)) :: %s", wave->inner, block));
	put_outer(page, "! " WAVEFRONT_COMMENT);
	put_directive(page);
	copy_lines(page, writer->rewriter.start, line_start(text, at));
	put(page, at,
	    fortran_format(writer, "do %s = %s, %s, %s%" PRIu64, block, control->first, control->last,
	                   wave->inner_descends ? "-" : "", length));
	page->depth++;
	put_waits(page, wave, block, control->last);
	put_block_of_row(page, wave, control, block, fortran_format(writer, "%" PRIu64, length - 1));
	put(page, at, "!$omp ordered depend(source)");
	put(page, at, "end do");
	copy_lines(page, line_end(text, wave->whole.end - 1), writer->rewriter.end);
}

static void put_strips(struct page *page, const struct wavefront_facts *wave, const struct control *control)
{
	struct fortran_writer *writer = page->writer;
	const byte_buffer *text = writer->rewriter.site->text;
	const char *strip = rewriter_name(&writer->rewriter, wave->inner, "strip"),
		   *width = rewriter_name(&writer->rewriter, wave->inner, "width"),
		   *high = wave->inner_descends ? control->first : control->last,
		   *low = wave->inner_descends ? control->last : control->first;
	size_t at = wave->header.begin;
	put_outer(page, fortran_format(writer, "integer(kind(%s)) :: %s, %s", wave->inner, strip, width));
	put_outer(page, "! " STRIP_COMMENT);
	// A step of 0 is an error, even in a loop with no iteration.
	put_outer(page, fortran_format(writer, "%s = %" PRIu64 " - min(0, %s - %s) / %d", width,
	                               writer->loop->farm.chunk, low, operand(writer, high), MOST_STRIPS));
	put_directive(page);
	put_outer(page, fortran_format(writer, "do %s = %s, %s, %s%s", strip, control->first, control->last,
	                               wave->inner_descends ? "-" : "", width));
	put_outer(page, "!$omp do " STRIP_SCHEDULE);
	copy_lines(page, writer->rewriter.start, line_start(text, at));
	put(page, at, "!$omp ordered");
	put_block_of_row(page, wave, control, strip, fortran_format(writer, "%s - 1", width));
	put(page, at, "!$omp end ordered");
	copy_lines(page, line_end(text, wave->whole.end - 1), writer->rewriter.end);
	put_outer(page, "!$omp end do nowait");
	put_outer(page, "end do");
	put_outer(page, "!$omp end parallel");
}

static void put_do_wavefront(struct page *page, const struct wavefront_facts *wave)
{
	struct fortran_writer *writer = page->writer;
	struct control control = control_of(writer, wave->header);
	if (!opens_its_line(writer->rewriter.site->text, wave->header.begin) ||
	    writer->rewriter.facts->hazards & HAZARD_NO_DECLARATION)
		writer->why_not =
			"its inner loop has a label or shares a line, or a variable is named kind or min";
	put_outer(page, "block");
	(writer->loop->farm.has_strips ? put_strips : put_waiting_blocks)(page, wave, &control);
	put_outer(page, "end block");
}

static bool can_move_lines(const struct fortran_writer *writer)
{
	const byte_buffer *text = writer->rewriter.site->text;
	for (size_t at = writer->rewriter.start; at < writer->rewriter.end; at = line_end(text, at))
		if (line_end(text, at) - at > LONGEST_MOVED_LINE)
			return false;
	return !writer->form.is_fixed && strlen(writer->rewriter.unit) <= strlen("    ");
}

static void writer_free(struct fortran_writer *writer)
{
	line_list *const lists[] = { &writer->declarations, &writer->before, &writer->block_start,
		                     &writer->block_end,    &writer->after,  &writer->opening,
		                     &writer->thread_end,   &writer->closing };
	for (size_t at = 0; at < ARRAY_LENGTH(lists); at++)
		vec_free(lists[at]);
	vec_each(replacement, &writer->replacements)
		vec_free(&replacement->lines);
	vec_free(&writer->replacements);
	free(writer->locals);
}

static const char *rewrite(const struct edit_site *site, struct source_form form, struct insertion *ret)
{
	struct fortran_writer writer = {
		.loop = site->loop, .edit = loop_edit(site->loop), .form = form, .privates = ""
	};
	struct text_range whole = site->loop->edits.facts.whole, folding = site->loop->edits.facts.folding;
	const char *why_not = rewriter_open(&writer.rewriter, site);
	if (why_not)
		return why_not;
	if (skip_all(site->text, whole.end, " \t\r\n") < writer.rewriter.end ||
	    site->text->items[writer.rewriter.end - 1] != '\n')
		writer.why_not = "it needs a rewrite, and shares its last line";
	// The region must not hold a label, which may end the loop.
	for (size_t at = line_start(site->text, folding.begin);
	     edit_handles(writer.edit, HANDLING_IN_TURN) && at < folding.end; at = line_end(site->text, at))
		if (skip_all(site->text, at, " \t0123456789") > skip_all(site->text, at, " \t") ||
		    !opens_its_line(site->text, folding.begin) ||
		    skip_all(site->text, folding.end, " \t\r\n") < line_end(site->text, folding.end - 1))
			writer.why_not =
				"it needs a rewrite, and a statement that folds has a label or shares a line";
	writer.locals = ph_calloc(writer.edit->variables.count + 1, sizeof(*writer.locals));
	vec_each(handled, &writer.edit->variables)
		fortran_handle(&writer, handled);
	struct page page = { &writer, writer.rewriter.out,
		             can_move_lines(&writer) ? writer.rewriter.unit : "", 0 };
	fortran_open_allocatables(&writer);
	put_all(&page, &writer.opening);
	if (site->ordering)
		put_do_wavefront(&page, &site->ordering->facts.wavefront);
	else
		put_whole(&page);
	put_all(&page, &writer.closing);
	*ret = rewriter_close(&writer.rewriter);
	if (writer.why_not)
		free(ret->line);
	writer_free(&writer);
	return writer.why_not;
}

const char *edit_fortran(const struct edit_site *site, struct insertion *ret)
{
	const struct loop_finding *loop = site->loop;
	struct source_form form = source_form_of(
		loop->about.path, edit_setting_producer(loop->edits.setting, loop->about.path));
	if (!opens_its_line(site->text, loop->source->offset))
		return "it has a label or follows another statement; give it a line of its own";
	if (!loop->pragma || site->ordering || loop->farm.goes_down)
		return rewrite(site, form, ret);
	char *assumption = assumption_comment(loop);
	*ret = lines_before(site->text, loop->source->offset, form, assumption, loop->pragma);
	free(assumption);
	return NULL;
}
