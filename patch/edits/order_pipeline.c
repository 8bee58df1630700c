// One thread runs the loop as it is, and makes a task of each middle. A tail is a second task, which waits
// for its middle and for the tail before it; what it needs comes through a ring of slots.
#include "patch/edits/order.h"

struct pipeline_writer {
	struct rewriter *rewriter;
	const struct ordering *ordering;
	const char *slot, *ring; // or NULL; the second is the array that the tasks depend on
	struct wrapping stages[2];
	const char *copies[2], *scratch;
	const char *before; // statements, or NULL
};

static void append(const struct pipeline_writer *writer, const char **list, const char *separator,
                   const char *item)
{
	*list = *list ? rewriter_format(writer->rewriter, "%s%s%s", *list, separator, item) : item;
}

static const char *clause(const struct pipeline_writer *writer, const char *name, const char *list)
{
	return list ? rewriter_format(writer->rewriter, " %s(%s)", name, list) : "";
}

static const char *folds(const struct pipeline_writer *writer, const char *name)
{
	const char *clauses = "";
	vec_each(handled, &loop_edit(&writer->ordering->rest)->variables)
		if (handled->sharing == SHARING_REDUCTION)
			clauses = rewriter_format(writer->rewriter, "%s %s(%s:%s)", clauses, name,
			                          reduction_operator(handled->variable->reduction),
			                          handled->variable->name);
	return clauses;
}

// A task would copy what a reference refers to.
static void pass_element(struct pipeline_writer *writer, const struct passing *passing)
{
	struct rewriter *rewriter = writer->rewriter;
	const char *name = passing->variable->name, *pointer = rewriter_name(rewriter, name, "at");
	append(writer, &writer->before, "\n", rewriter_format(rewriter, "auto *%s = &%s;", pointer, name));
	for (size_t stage = MIDDLE; stage <= TAIL; stage++)
		if (passing->is_copied[stage]) {
			append(writer, &writer->copies[stage], ", ", pointer);
			append(writer, &writer->stages[stage].prologue, "\n",
			       rewriter_format(rewriter, "auto &%s = *%s;", name, pointer));
		}
}

static void hand_on(struct pipeline_writer *writer, const struct body_variable *variable)
{
	struct rewriter *rewriter = writer->rewriter;
	const char *name = variable->name, *ring = rewriter_name(rewriter, name, "ring"),
		   *gap = variable->type[strlen(variable->type) - 1] == '*' ? "" : " ";
	writer->ring = writer->ring ?: ring;
	put_line(rewriter, "%s%s%s[%d];", variable->type, gap, ring, PIPELINE_SLOTS);
	append(writer, &writer->stages[MIDDLE].epilogue, "\n",
	       rewriter_format(rewriter, "%s[%s] = %s;", ring, writer->slot, name));
	append(writer, &writer->stages[TAIL].prologue, "\n",
	       rewriter_format(rewriter, "%s%s%s = %s[%s];", variable->type, gap, name, ring, writer->slot));
}

static void pass(struct pipeline_writer *writer, const struct passing *passing)
{
	if (passing->variable->is_element) {
		pass_element(writer, passing);
		return;
	}
	if (passing->is_copied[MIDDLE])
		append(writer, passing->is_scratch ? &writer->scratch : &writer->copies[MIDDLE], ", ",
		       passing->variable->name);
	if (passing->is_copied[TAIL])
		append(writer, &writer->copies[TAIL], ", ", passing->variable->name);
	if (passing->is_handed_on)
		hand_on(writer, passing->variable);
}

static void declare_slot(struct pipeline_writer *writer)
{
	struct rewriter *rewriter = writer->rewriter;
	if (!writer->ring)
		put_line(rewriter, "char %s[%d];", writer->ring = rewriter_name(rewriter, "", "ring"),
		         PIPELINE_SLOTS);
	put_line(rewriter, "int %s = 0;", writer->slot);
	if (!rewriter->depth)
		rewriter_keep_names(rewriter);
	append(writer, &writer->copies[MIDDLE], ", ", writer->slot);
	append(writer, &writer->copies[TAIL], ", ", writer->slot);
	writer->stages[TAIL].after =
		rewriter_format(rewriter, "if (++%s == %d) {\n%s#pragma omp taskwait\n%s%s = 0;\n}",
	                        writer->slot, PIPELINE_SLOTS, rewriter->unit, rewriter->unit, writer->slot);
}

static bool declares(const struct order_facts *facts, statement_set statements)
{
	for (size_t at = 0; at < facts->statements.count; at++)
		if (statements >> at & 1 && facts->statements.items[at].traits & STATEMENT_DECLARES)
			return true;
	return false;
}

static void make_task(struct pipeline_writer *writer, size_t stage, const char *clauses)
{
	struct rewriter *rewriter = writer->rewriter;
	const struct ordering *ordering = writer->ordering;
	statement_set statements = stage == TAIL ? ordering->tail : ordering->middle;
	char *condition = loop_if_clause(&ordering->rest); // even one thread may put a task off
	const char *directive =
		rewriter_format(rewriter, "#pragma omp task%s%s%s",
	                        clause(writer, "firstprivate", writer->copies[stage]), clauses, condition);
	free(condition);
	struct wrapping *wrapping = &writer->stages[stage];
	struct text_range range = statements_range(&ordering->facts, statements);
	append(writer, &writer->before, "\n", directive);
	if (!range.end) { // the middle is only a call, and so comes with the tail's statement
		append(writer, &writer->before, "\n",
		       wrapping->prologue || strchr(wrapping->epilogue, '\n')
		               ? rewriter_format(rewriter, "{ %s %s }", wrapping->prologue ?: "",
		                                 wrapping->epilogue)
		               : wrapping->epilogue);
		return;
	}
	wrapping->directive = writer->before;
	wrapping->needs_braces = declares(&ordering->facts, statements);
	writer->before = NULL;
	rewriter_wrap(rewriter, range, wrapping);
}

// For a body that is one statement, and gets more.
static void brace_body(struct rewriter *rewriter, struct wrapping *last)
{
	size_t end = rewriter->facts->header_end;
	last->closes_body = rewriter->site->text->items[rewriter->facts->body.begin] != '{';
	if (last->closes_body)
		rewriter_change(rewriter, (struct text_range){ end, end }, " {");
}

void order_tail(struct rewriter *rewriter, const struct ordering *ordering)
{
	const struct body_statement *result = ordering->result;
	const char *name = result ? rewriter_name(rewriter, "", "result") : NULL;
	struct wrapping wrapping = { .directive = "#pragma omp ordered",
		                     .needs_braces = declares(&ordering->facts, ordering->tail) };
	if (result) {
		wrapping.directive =
			rewriter_format(rewriter, "%s %s = %s;\n%s", result->type, name,
		                        rewriter_text(rewriter, result->range), wrapping.directive);
		brace_body(rewriter, &wrapping);
	}
	rewriter_wrap(rewriter, statements_range(&ordering->facts, ordering->tail), &wrapping);
	if (result)
		rewriter_change(rewriter, result->range, name);
}

/** Gives the one change that its statement needs, which has no text if there is none. */
static struct change hoist_argument(struct pipeline_writer *writer)
{
	struct rewriter *rewriter = writer->rewriter;
	const struct body_statement *argument = writer->ordering->argument;
	if (!argument)
		return (struct change){ 0 };
	const char *name = rewriter_name(rewriter, "", "argument");
	append(writer, &writer->before, "\n",
	       rewriter_format(rewriter, "%s %s = %s;", argument->type, name,
	                       rewriter_text(rewriter, argument->range)));
	append(writer, &writer->copies[MIDDLE], ", ", name);
	return (struct change){ argument->range, name };
}

/** The same. If the call holds the hoisted argument, it takes over that change. */
static struct change hoist_result(struct pipeline_writer *writer, struct change *argument)
{
	struct rewriter *rewriter = writer->rewriter;
	const struct body_statement *result = writer->ordering->result;
	if (!result)
		return (struct change){ 0 };
	const char *ring = rewriter_name(rewriter, "", "results"),
		   *call = rewriter_text(rewriter, result->range),
		   *item = rewriter_format(rewriter, "%s[%s]", ring, writer->slot);
	if (writer->ordering->argument == result - 1) {
		call = rewriter_format(rewriter, "%.*s%s%s",
		                       (int)(argument->range.begin - result->range.begin), call,
		                       argument->text, call + (argument->range.end - result->range.begin));
		argument->text = NULL;
	}
	writer->ring = ring;
	put_line(rewriter, "%s %s[%d];", result->type, ring, PIPELINE_SLOTS);
	append(writer, &writer->stages[MIDDLE].epilogue, "\n",
	       rewriter_format(rewriter, "%s = %s;", item, call));
	return (struct change){ result->range, item };
}

static void make_tasks(struct pipeline_writer *writer)
{
	struct rewriter *rewriter = writer->rewriter;
	const char *item =
		writer->slot ? rewriter_format(rewriter, "%s[%s]", writer->ring, writer->slot) : NULL;
	make_task(writer, MIDDLE,
	          rewriter_format(rewriter, "%s%s%s", clause(writer, "private", writer->scratch),
	                          folds(writer, "in_reduction"),
	                          item ? rewriter_format(rewriter, " depend(out: %s)", item) : ""));
	if (item)
		make_task(writer, TAIL,
		          rewriter_format(rewriter, " depend(in: %s) depend(inout: %s)", item, writer->slot));
}

void put_pipeline(struct rewriter *rewriter, const struct ordering *ordering)
{
	struct pipeline_writer writer = { rewriter, ordering,
		                          .slot = ordering->tail ? rewriter_name(rewriter, "", "slot")
		                                                 : NULL };
	if (writer.slot)
		prepare_declarations(rewriter);
	struct change hoisted[2] = { hoist_argument(&writer) };
	hoisted[1] = hoist_result(&writer, hoisted);
	vec_each(passing, &ordering->passings)
		pass(&writer, passing);
	if (writer.slot)
		declare_slot(&writer);
	if (writer.before || writer.slot)
		brace_body(rewriter, &writer.stages[writer.slot ? TAIL : MIDDLE]);
	make_tasks(&writer);
	for (size_t at = 0; at < ARRAY_LENGTH(hoisted); at++)
		if (hoisted[at].text)
			rewriter_change(rewriter, hoisted[at].range, hoisted[at].text);
	put_comment(rewriter, writer.slot ? ORDERED_PIPELINE_COMMENT : PIPELINE_COMMENT);
	char *condition = loop_if_clause(&ordering->rest);
	put_assuming(rewriter, ph_format("#pragma omp parallel%s", condition));
	free(condition);
	put_line(rewriter, "#pragma omp single");
	if (*folds(&writer, "task_reduction"))
		put_line(rewriter, "#pragma omp taskgroup%s", folds(&writer, "task_reduction"));
	put_loop(rewriter);
}
