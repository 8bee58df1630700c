// Wavefronts, searches and pipelines in Fortran.
#include <ctype.h>
#include <inttypes.h>

#include "analysis/verdicts/preconditions.h"
#include "patch/edits/fortran.h"
#include "patch/edits/order.h"

static void put_waits(struct output *output, const struct wavefront_facts *wave, const char *block,
                      const char *last)
{
	struct fortran_writer *writer = output->writer;
	size_t at = wave->header.begin;
	const char *wait = fortran_format(writer, "!$omp ordered depend(sink: %s %c 1, ", wave->outer,
	                                  wave->outer_descends ? '+' : '-');
	const char *next = fortran_format(writer, "%s %c %" PRIu64, block, wave->inner_descends ? '-' : '+',
	                                  writer->loop->farm.chunk);
	output_put(output, at, fortran_format(writer, "%s%s)", wait, block));
	if (!wave->looks_ahead)
		return;
	output_put(
		output, at,
		fortran_format(writer, "if (%s %s %s) then", next, wave->inner_descends ? ">=" : "<=", last));
	output->depth++;
	output_put(output, at, fortran_format(writer, "%s%s)", wait, next));
	output_put(output, at, "end if");
}

// The inner loop, over one block of its iterations.
static void put_block_of_row(struct output *output, const struct wavefront_facts *wave,
                             const struct control *control, const char *block, const char *reach)
{
	struct fortran_writer *writer = output->writer;
	const byte_buffer *text = writer->rewriter.site->text;
	output_put(output, wave->header.begin,
	           wave->inner_descends
	                   ? fortran_format(writer, "%s = %s, %s - min(%s, %s - %s), -1", control->head,
	                                    block, block, reach, block,
	                                    fortran_operand(writer, control->last))
	                   : fortran_format(writer, "%s = %s, %s + min(%s, %s - %s)", control->head, block,
	                                    block, reach, control->last, block));
	output_copy_lines(output, line_end(text, wave->header.end - 1), line_end(text, wave->whole.end - 1));
}

static void put_waiting_blocks(struct output *output, const struct wavefront_facts *wave,
                               const struct control *control)
{
	struct fortran_writer *writer = output->writer;
	const byte_buffer *text = writer->rewriter.site->text;
	const char *block = rewriter_name(&writer->rewriter, wave->inner, "block");
	uint64_t length = writer->loop->farm.chunk;
	size_t at = wave->header.begin;
	output_put_outer(output, fortran_format(writer, "integer(kind(%s)) :: %s", wave->inner, block));
	output_put_outer(output, "! " WAVEFRONT_COMMENT);
	output_put_directive(output,
	                     directive_ending_with(writer->loop, writer->edit, false, WAVEFRONT_SCHEDULE));
	output_copy_lines(output, writer->rewriter.start, line_start(text, at));
	output_put(output, at,
	           fortran_format(writer, "do %s = %s, %s, %s%" PRIu64, block, control->first, control->last,
	                          wave->inner_descends ? "-" : "", length));
	output->depth++;
	put_waits(output, wave, block, control->last);
	put_block_of_row(output, wave, control, block, fortran_format(writer, "%" PRIu64, length - 1));
	output_put(output, at, "!$omp ordered depend(source)");
	output_put(output, at, "end do");
	output_copy_lines(output, line_end(text, wave->whole.end - 1), writer->rewriter.end);
}

static void put_strips(struct output *output, const struct wavefront_facts *wave,
                       const struct control *control)
{
	struct fortran_writer *writer = output->writer;
	const byte_buffer *text = writer->rewriter.site->text;
	const char *strip = rewriter_name(&writer->rewriter, wave->inner, "strip"),
		   *width = rewriter_name(&writer->rewriter, wave->inner, "width"),
		   *high = wave->inner_descends ? control->first : control->last,
		   *low = wave->inner_descends ? control->last : control->first;
	size_t at = wave->header.begin;
	output_put_outer(output,
	                 fortran_format(writer, "integer(kind(%s)) :: %s, %s", wave->inner, strip, width));
	output_put_outer(output, "! " STRIP_COMMENT);
	// A step of 0 is an error, even in a loop with no iteration.
	output_put_outer(output, fortran_format(writer, "%s = %" PRIu64 " - min(0, %s - %s) / %d", width,
	                                        writer->loop->farm.chunk, low, fortran_operand(writer, high),
	                                        MOST_STRIPS));
	output_put_directive(output, region_directive(writer->loop, false, ""));
	output_put_outer(output, fortran_format(writer, "do %s = %s, %s, %s%s", strip, control->first,
	                                        control->last, wave->inner_descends ? "-" : "", width));
	output_put_outer(output, "!$omp do " STRIP_SCHEDULE);
	output_copy_lines(output, writer->rewriter.start, line_start(text, at));
	output_put(output, at, "!$omp ordered");
	put_block_of_row(output, wave, control, strip, fortran_format(writer, "%s - 1", width));
	output_put(output, at, "!$omp end ordered");
	output_copy_lines(output, line_end(text, wave->whole.end - 1), writer->rewriter.end);
	output_put_outer(output, "!$omp end do nowait");
	output_put_outer(output, "end do");
	output_put_outer(output, "!$omp end parallel");
}

static void put_do_wavefront(struct output *output, const struct wavefront_facts *wave)
{
	struct fortran_writer *writer = output->writer;
	struct control control = fortran_control(writer, wave->header);
	if (!opens_its_line(writer->rewriter.site->text, wave->header.begin))
		writer->why_not = "its inner loop has a label or shares a line";
	(writer->loop->farm.has_strips ? put_strips : put_waiting_blocks)(output, wave, &control);
}

/** Then a copy of the loop would declare that a second time. */
static bool has_label_or_name(const struct fortran_writer *writer)
{
	const byte_buffer *text = writer->rewriter.site->text;
	for (size_t start = writer->rewriter.start; start < writer->rewriter.end;
	     start = line_end(text, start)) {
		size_t at = skip_all(text, start, " \t");
		if (at < text->count && isdigit(text->items[at]))
			return true;
		while (at < text->count && (isalnum(text->items[at]) || text->items[at] == '_'))
			at++;
		at = skip_all(text, at, " \t");
		if (skip_all(text, at, ":") == at + 1)
			return true;
	}
	return false;
}

static void note_exit(struct fortran_writer *writer, struct text_range exit, const char *noting)
{
	const byte_buffer *text = writer->rewriter.site->text;
	struct replacement *replacement =
		vec_push(&writer->replacements, (struct replacement){ .range = exit });
	const char *first = rewriter_text(&writer->rewriter, exit);
	bool is_guarded = after_logical_if(first) != first;
	if (is_guarded) {
		const char *statement = fortran_statement(writer, exit);
		fortran_add(writer, &replacement->lines, "%s then",
		            fortran_piece(writer, statement, after_logical_if(statement)));
	} else if (!opens_its_line(text, exit.begin) ||
	           skip_all(text, exit.end, " \t;") > skip_all(text, exit.end, " \t")) {
		writer->why_not = "a statement that leaves it shares a line";
	}
	vec_push(&replacement->lines, noting);
	vec_push(&replacement->lines, "cycle");
	if (is_guarded)
		vec_push(&replacement->lines, "end if");
}

// If threads find nothing, the loop starts at its last iteration, which does no harm a second time.
static void put_do_search(struct output *output, const struct search_facts *search)
{
	struct fortran_writer *writer = output->writer;
	struct rewriter *rewriter = &writer->rewriter;
	struct text_range header = fortran_header(writer);
	struct control control = fortran_control(writer, header);
	const char *counter = rewriter->facts->texts[TEXT_COUNTER] ?: "",
		   *found = rewriter_name(rewriter, counter, "first"),
		   *block = rewriter_name(rewriter, counter, "block");
	uint64_t length = ph_max(writer->loop->farm.chunk, 1);
	size_t body = line_end(rewriter->site->text, header.end - 1);
	if (has_label_or_name(writer))
		writer->why_not = "its body would have to be copied, and has a label or a construct's name";
	vec_each(exit, &search->exits)
		note_exit(writer, *exit, fortran_format(writer, "%s = min(%s, %s)", found, found, counter));
	output_put_outer(output,
	                 fortran_format(writer, "integer(kind(%s)) :: %s, %s", counter, found, block));
	output_put_outer(output, "! " SEARCH_COMMENT);
	output_put_outer(output, fortran_format(writer, "%s = %s", found, control.last));
	output_put_outer(output, fortran_format(writer, "if (%s < %s) %s = %s", found, control.first, found,
	                                        control.first));
	output_put_outer(output, fortran_format(writer, "do %s = %s, %s, %" PRIu64, block, control.first,
	                                        control.last, length));
	output_put_outer(output, fortran_format(writer, "if (%s < %s) exit", found, block));
	output_put_directive(output,
	                     directive_ending_with(
				     writer->loop, writer->edit, false,
				     fortran_format(writer, "reduction(min:%s) schedule(%s)", found,
	                                            loop_dynamic_chunk(writer->loop) ? "guided" : "static")));
	output_put(output, header.begin,
	           fortran_format(writer, "%s = %s, %s + min(%" PRIu64 ", %s - %s)", control.head, block,
	                          block, length - 1, control.last, block));
	output_copy_loop(output, body, rewriter->end);
	output_put_outer(output, "end do");
	output_put(output, header.begin,
	           fortran_format(writer, "%s = %s, %s", control.head, found, control.last));
	output_copy_lines(output, body, rewriter->end);
}

struct stage_writer {
	struct text_range range;
	const char *copies, *privates; // each name follows ", "
	line_list prologue, epilogue;
};

static void add_name(struct fortran_writer *writer, const char **list, const char *name)
{
	*list = fortran_format(writer, "%s, %s", *list, name);
}

static const char *clause(struct fortran_writer *writer, const char *name, const char *list)
{
	return *list ? fortran_format(writer, " %s(%s)", name, list + strlen(", ")) : "";
}

static const char *folds(struct fortran_writer *writer, const char *name)
{
	const char *clauses = "";
	vec_each(handled, &writer->edit->variables)
		if (handled->sharing == SHARING_REDUCTION)
			clauses = fortran_format(writer, "%s %s(%s:%s)", clauses, name,
			                         operator_in(true, handled->variable->reduction),
			                         handled->variable->name);
	return clauses;
}

static void pass(struct output *output, const struct passing *passing, struct stage_writer *stages,
                 const char *slot)
{
	struct fortran_writer *writer = output->writer;
	const char *name = passing->variable->name;
	if (passing->is_copied[MIDDLE])
		add_name(writer, passing->is_scratch ? &stages[MIDDLE].privates : &stages[MIDDLE].copies,
		         name);
	if (passing->is_copied[TAIL])
		add_name(writer, &stages[TAIL].copies, name);
	if (!passing->is_handed_on)
		return;
	const char *ring = rewriter_name(&writer->rewriter, name, "ring");
	output_put_outer(output, fortran_format(writer, "%s :: %s(%d)", passing->variable->type, ring,
	                                        PIPELINE_SLOTS));
	add_name(writer, &stages[TAIL].privates, name);
	fortran_add(writer, &stages[MIDDLE].epilogue, "%s(%s) = %s", ring, slot, name);
	fortran_add(writer, &stages[TAIL].prologue, "%s = %s(%s)", name, ring, slot);
}

static void make_task(struct fortran_writer *writer, struct stage_writer *stage, const char *clauses)
{
	fortran_add_before(writer, stage->range,
	                   fortran_format(writer, "!$omp task%s%s%s",
	                                  clause(writer, "firstprivate", stage->copies),
	                                  clause(writer, "private", stage->privates), clauses));
	vec_each(line, &stage->prologue)
		fortran_add_before(writer, stage->range, *line);
	vec_each(line, &stage->epilogue)
		fortran_add_after(writer, stage->range, *line);
	fortran_add_after(writer, stage->range, "!$omp end task");
	vec_free(&stage->prologue);
	vec_free(&stage->epilogue);
}

static void make_ordered_tasks(struct output *output, struct stage_writer *stages, const char *slot,
                               const char *condition)
{
	struct fortran_writer *writer = output->writer;
	const char *ring = rewriter_name(&writer->rewriter, "", "ring");
	output_put_outer(output, fortran_format(writer, "integer :: %s, %s(%d)", slot, ring, PIPELINE_SLOTS));
	output_put_outer(output, fortran_format(writer, "%s = 1", slot));
	add_name(writer, &stages[MIDDLE].copies, slot);
	add_name(writer, &stages[TAIL].copies, slot);
	make_task(writer, &stages[MIDDLE],
	          fortran_format(writer, "%s depend(out: %s(%s))%s", folds(writer, "in_reduction"), ring,
	                         slot, condition));
	make_task(writer, &stages[TAIL],
	          fortran_format(writer, " depend(in: %s(%s)) depend(inout: %s)%s", ring, slot, slot,
	                         condition));
	const char *const next[] = { fortran_format(writer, "%s = %s + 1", slot, slot),
		                     fortran_format(writer, "if (%s > %d) then", slot, PIPELINE_SLOTS),
		                     "!$omp taskwait", fortran_format(writer, "%s = 1", slot), "end if" };
	for (size_t at = 0; at < ARRAY_LENGTH(next); at++)
		fortran_add_after(writer, stages[TAIL].range, next[at]);
}

// It must be the first thread, since each has its own RANDOM_NUMBER.
static void put_do_pipeline(struct output *output, const struct ordering *ordering)
{
	struct fortran_writer *writer = output->writer;
	struct stage_writer stages[] = { [MIDDLE] = { statements_range(&ordering->facts, ordering->middle),
		                                      .copies = "", .privates = "" },
		                         [TAIL] = { statements_range(&ordering->facts, ordering->tail),
		                                    .copies = "", .privates = "" } };
	const char *slot = rewriter_name(&writer->rewriter, "", "slot"),
		   *group = folds(writer, "task_reduction");
	char *condition = loop_if_clause(writer->loop);
	vec_each(passing, &ordering->passings)
		pass(output, passing, stages, slot);
	if (ordering->tail)
		make_ordered_tasks(output, stages, slot, condition);
	else
		make_task(writer, &stages[MIDDLE],
		          fortran_format(writer, "%s%s", folds(writer, "in_reduction"), condition));
	output_put_outer(output, ordering->tail ? "! " ORDERED_PIPELINE_COMMENT : "! " PIPELINE_COMMENT);
	output_put_directive(output, ph_format("!$omp parallel%s", condition));
	output_put_outer(output, "!$omp master");
	if (*group)
		output_put_outer(output, fortran_format(writer, "!$omp taskgroup%s", group));
	output_copy_lines(output, writer->rewriter.start, writer->rewriter.end);
	if (*group)
		output_put_outer(output, "!$omp end taskgroup");
	output_put_outer(output, "!$omp end master");
	output_put_outer(output, "!$omp end parallel");
	free(condition);
}

void output_put_ordering(struct output *output, const struct ordering *ordering)
{
	bool declares = ordering->kind != ORDER_TASKS || ordering->tail;
	if (declares && output->writer->rewriter.facts->hazards & HAZARD_NO_DECLARATION)
		output->writer->why_not = "it needs a rewrite, and has a variable named kind or min";
	if (declares)
		output_put_outer(output, "block");
	if (ordering->kind == ORDER_WAVEFRONT)
		put_do_wavefront(output, &ordering->facts.wavefront);
	else if (ordering->kind == ORDER_SEARCH)
		put_do_search(output, &ordering->facts.search);
	else
		put_do_pipeline(output, ordering);
	if (declares)
		output_put_outer(output, "end block");
}
