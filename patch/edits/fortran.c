// A directive before a DO statement, and the rewrite of a loop that needs more.
#include "patch/edits/fortran.h"

#include <inttypes.h>

#include "patch/edits/order.h"

enum { LONGEST_MOVED_LINE = 110 };

// Above zero if it has an iteration.
static const char *trips_of(struct fortran_writer *writer, const struct control *control)
{
	if (!control->step && strcmp(control->first, "1") == 0)
		return control->last;
	const char *step = fortran_operand(writer, control->step ?: "1");
	const char *distance = fortran_format(writer, "%s - %s + %s", control->last,
	                                      fortran_operand(writer, control->first), step);
	return control->step ? fortran_format(writer, "(%s) / %s", distance, step) : distance;
}

static const char *test_of(struct fortran_writer *writer, const struct control *control, bool enters)
{
	return control->step
	               ? fortran_format(writer, "%s %s", trips_of(writer, control), enters ? "> 0" : "< 1")
	               : fortran_format(writer, "%s %s %s", control->first, enters ? "<=" : ">",
	                                control->last);
}

static void put_do_directive(struct output *output)
{
	output_put_directive(
		output, edit_directive(output->writer->loop, output->writer->edit, output->writer->locals));
}

// What follows the DO statement.
static void put_do_body(struct output *output, const struct control *control)
{
	struct fortran_writer *writer = output->writer;
	size_t at = line_end(writer->rewriter.site->text, fortran_header(writer).end - 1);
	if (writer->ran_last)
		output_put(output, skip_all(writer->rewriter.site->text, fortran_header(writer).begin, " \t"),
		           fortran_format(writer, "%s%s = %s == %s", writer->rewriter.unit, writer->ran_last,
		                          writer->rewriter.facts->texts[TEXT_COUNTER], control->last));
	output_copy_loop(output, at, writer->rewriter.end);
}

// A region would make the counter of an inner DO private, which its `do` could then not copy in or out.
static const char *shared_clause(struct fortran_writer *writer)
{
	const char *names = "";
	vec_each(handled, &writer->edit->variables)
		if (handled->handling == HANDLING_CLAUSE && handled->sharing != SHARING_PRIVATE &&
		    handled->variable->written && handled->variable->written->form == WRITTEN_SCALAR &&
		    handled->sharing <= SHARING_FIRST_AND_LAST)
			names = fortran_format(writer, "%s, %s", names, handled->variable->name);
	return *names ? fortran_format(writer, " shared(%s)", names + strlen(", ")) : "";
}

static void open_region(struct output *output)
{
	struct fortran_writer *writer = output->writer;
	char *names = own_copy_names(writer->edit), *condition = loop_if_clause(writer->loop),
	     *clauses = own_copy_clauses(writer->edit);
	output_put_outer(
		output,
		fortran_format(writer,
	                       "! Each thread has its own %s; what the last iteration leaves is kept.",
	                       names));
	output_put_outer(output, fortran_format(writer, "!$omp parallel%s%s%s private(%s)", condition,
	                                        clauses, shared_clause(writer), writer->ran_last));
	output_put_outer(output, fortran_format(writer, "%s = .false.", writer->ran_last));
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
	fortran_add(writer, &writer->before, "%s = %s / %" PRIu64, length,
	            fortran_operand(writer, trips_of(writer, control)), farm->blocks);
	fortran_add(writer, &writer->before, "if (%s < %" PRIu64 ") %s = %" PRIu64, length, farm->chunk,
	            length, farm->chunk);
	fortran_add(writer, &writer->before, "if (%s > %" PRIu64 ") %s = %" PRIu64, length, farm->long_chunk,
	            length, farm->long_chunk);
	return length;
}

static void put_blocks(struct output *output, const struct control *control, const char *block,
                       const char *length)
{
	struct fortran_writer *writer = output->writer;
	const char *reach =
		writer->loop->farm.long_chunk
			? fortran_format(writer, "%s - 1", length)
			: fortran_format(writer, "%" PRIu64, farm_longest_chunk(&writer->loop->farm) - 1);
	const char *step = control->step ? fortran_operand(writer, control->step) : NULL,
		   *times = step ? fortran_format(writer, " * %s", step) : "";
	const char *left =
		fortran_format(writer, step ? "(%s - %s) / %s" : "%s - %s", control->last, block, step);
	output_put_outer(output, "! Blocks are folded in order, so every bit of the result stays the same.");
	put_do_directive(output);
	output_put_outer(output, fortran_format(writer, "do %s = %s, %s, %s%s", block, control->first,
	                                        control->last, length, times));
	output_put_all(output, &writer->block_start);
	output_put(output, fortran_header(writer).begin,
	           fortran_format(writer, "%s = %s, %s + min(%s, %s)%s%s%s", control->head, block, block,
	                          reach, left, times, step ? ", " : "", step ? control->step : ""));
	put_do_body(output, control);
	output_put_outer(output, "!$omp ordered");
	output_put_all(output, &writer->block_end);
	output_put_outer(output, "!$omp end ordered");
	output_put_outer(output, "end do");
}

static void put_downward_loop(struct output *output)
{
	struct fortran_writer *writer = output->writer;
	struct text_range header = fortran_header(writer);
	struct control control = fortran_control(writer, header);
	output_put_outer(output, "! " DOWNWARD_COMMENT);
	put_do_directive(output);
	output_put(output, header.begin,
	           fortran_format(writer, "%s = %s, %s, -1", control.head, control.last, control.first));
	put_do_body(output, &control);
}

static void put_last_count(struct output *output, const struct control *control)
{
	struct fortran_writer *writer = output->writer;
	const char *counter = writer->rewriter.facts->texts[TEXT_COUNTER];
	if (edit_has_blocks(writer->edit) && control->step)
		output_put_outer(output, fortran_format(writer, "%s = %s + %s * %s", counter, control->first,
		                                        trips_of(writer, control),
		                                        fortran_operand(writer, control->step)));
	else if (edit_has_blocks(writer->edit))
		output_put_outer(output, fortran_format(writer, "%s = %s + 1", counter, control->last));
	if (!writer->edit->has_guard)
		return;
	output_put_outer(output, fortran_format(writer, "! OpenMP does not set %s if there is no iteration.",
	                                        counter));
	output_put_outer(output, fortran_format(writer, "if (%s) %s = %s", test_of(writer, control, false),
	                                        counter, control->first));
}

static void put_whole(struct output *output)
{
	struct fortran_writer *writer = output->writer;
	struct control control = edit_has_blocks(writer->edit) || writer->edit->has_guard || writer->ran_last
	                                 ? fortran_control(writer, fortran_header(writer))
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
		output_put_outer(output,
		                 fortran_format(writer, "if (%s) then", test_of(writer, &control, true)));
	if (writer->declarations.count)
		output_put_outer(output, "block");
	output_put_all(output, &writer->declarations);
	output_put_all(output, &writer->before);
	if (writer->ran_last)
		open_region(output);
	if (block) {
		put_blocks(output, &control, block, length);
	} else if (writer->loop->farm.goes_down) {
		put_downward_loop(output);
	} else {
		put_do_directive(output);
		output_copy_loop(output, writer->rewriter.start,
		                 line_end(writer->rewriter.site->text, fortran_header(writer).end - 1));
		put_do_body(output, &control);
	}
	output_put_all(output, &writer->thread_end);
	if (writer->ran_last)
		output_put_outer(output, "!$omp end parallel");
	output_put_all(output, &writer->after);
	if (writer->declarations.count)
		output_put_outer(output, "end block");
	if (is_guarded)
		output_put_outer(output, "end if");
	if (edit_handles(writer->edit, HANDLING_COUNTER))
		put_last_count(output, &control);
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
	vec_free(&writer->additions);
	free(writer->locals);
}

static void add_ordered_region(struct fortran_writer *writer)
{
	const struct edit_site *site = writer->rewriter.site;
	struct text_range range = site->ordering
	                                  ? statements_range(&site->ordering->facts, site->ordering->tail)
	                                  : writer->rewriter.facts->folding;
	// A fold must not have a label, which may end the loop.
	for (size_t at = line_start(site->text, range.begin); !site->ordering && at < range.end;
	     at = line_end(site->text, at))
		if (skip_all(site->text, at, " \t0123456789") > skip_all(site->text, at, " \t") ||
		    !opens_its_line(site->text, range.begin) ||
		    skip_all(site->text, range.end, " \t\r\n") < line_end(site->text, range.end - 1))
			writer->why_not =
				"it needs a rewrite, and a statement that folds has a label or shares a line";
	fortran_add_before(writer, range, "!$omp ordered");
	fortran_add_after(writer, range, "!$omp end ordered");
}

static const char *rewrite(const struct edit_site *site, struct source_form form, struct insertion *ret)
{
	struct fortran_writer writer = {
		.loop = site->loop, .edit = loop_edit(site->loop), .form = form, .privates = ""
	};
	struct text_range whole = site->loop->edits.facts.whole;
	const char *why_not = rewriter_open(&writer.rewriter, site);
	if (why_not)
		return why_not;
	if (skip_all(site->text, whole.end, " \t\r\n") < writer.rewriter.end ||
	    site->text->items[writer.rewriter.end - 1] != '\n')
		writer.why_not = "it needs a rewrite, and shares its last line";
	if (edit_handles(writer.edit, HANDLING_IN_TURN))
		add_ordered_region(&writer);
	writer.locals = ph_calloc(writer.edit->variables.count + 1, sizeof(*writer.locals));
	vec_each(handled, &writer.edit->variables)
		fortran_handle(&writer, handled);
	struct output output = { &writer, writer.rewriter.out,
		                 can_move_lines(&writer) ? writer.rewriter.unit : "", 0 };
	fortran_open_allocatables(&writer);
	output_put_all(&output, &writer.opening);
	if (site->ordering && site->ordering->kind != ORDER_REGION)
		output_put_ordering(&output, site->ordering);
	else
		put_whole(&output);
	output_put_all(&output, &writer.closing);
	*ret = rewriter_close(&writer.rewriter);
	if (writer.why_not)
		free(ret->line);
	writer_free(&writer);
	return writer.why_not;
}

const char *edit_fortran(const struct edit_site *site, struct insertion *ret)
{
	const struct loop_finding *loop = site->loop;
	struct source_form form = fortran_form_of(loop);
	if (!opens_its_line(site->text, loop->source->offset))
		return "it has a label or follows another statement; give it a line of its own";
	if (!loop->pragma || site->ordering || loop->farm.goes_down)
		return rewrite(site, form, ret);
	char *assumption = assumption_comment(loop);
	*ret = lines_before(site->text, loop->source->offset, form, assumption, loop->pragma);
	free(assumption);
	return NULL;
}
