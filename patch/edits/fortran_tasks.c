// A recursive procedure gets an optional argument, the levels of calls that are still to be tasks. Without
// it, it starts the threads. A copy of the old text serves the deep levels at their old cost.
#include <ctype.h>
#include <strings.h>

#include "analysis/verdicts/preconditions.h"
#include "analysis/verdicts/recursion.h"
#include "patch/edits/fortran.h"

struct task_writer {
	struct fortran_writer text;
	const struct recursion_finding *recursion;
	const char *name, *serial, *levels;
	VEC(struct text_range) mentions; // the statements that have its name; the first is its heading
};

static bool is_in_name(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_' || letter == '%';
}

/** Or the end. */
static const char *next_word(const char *statement, const char *at, const char *word)
{
	size_t length = strlen(word);
	while (*at && (strncasecmp(at, word, length) != 0 || (at > statement && is_in_name(at[-1])) ||
	               is_in_name(at[length])))
		at++;
	return at;
}

/** That which closes the first bracket from there on, or the end. */
static const char *closing_bracket(const char *at)
{
	at = strchrnul(at, '(');
	const char *after = *at ? after_brackets(at) : NULL;
	return after ? after - 1 : strchr(at, 0);
}

static const char *renamed(struct task_writer *writer, const char *statement)
{
	const char *at = next_word(statement, statement, writer->name);
	return !*at ? statement
	            : fortran_format(&writer->text, "%.*s%s%s", (int)(at - statement), statement,
	                             writer->serial, renamed(writer, at + strlen(writer->name)));
}

/** Each call, or the heading, gets one more argument. */
static const char *with_argument(struct task_writer *writer, const char *statement, const char *argument)
{
	const char *at = next_word(statement, statement, writer->name), *close = closing_bracket(at);
	if (!*close)
		return statement;
	at += strlen(writer->name);
	return fortran_format(
		&writer->text, "%.*s%s, %s%s", (int)(at - statement), statement,
		with_argument(writer, fortran_format(&writer->text, "%.*s", (int)(close - at), at), argument),
		argument, with_argument(writer, close, argument));
}

static void replace(struct task_writer *writer, struct text_range range, const char *statement)
{
	struct replacement *replacement =
		vec_push(&writer->text.replacements, (struct replacement){ .range = range });
	vec_push(&replacement->lines, statement);
}

static void find_mentions(struct task_writer *writer)
{
	const byte_buffer *text = writer->text.rewriter.site->text;
	struct text_range whole = writer->recursion->facts.whole;
	statement_texts statements = { 0 };
	statements_split((const char *)text->items, text->count, writer->text.form, &statements);
	vec_each(statement, &statements) {
		if (statement->offset < whole.begin || statement->offset >= whole.end ||
		    !strstr(statement->text, writer->name))
			continue;
		struct text_range range = { statement->offset, statement->offset };
		for (uint32_t line = statement->line; line <= statement->last_line; line++)
			range.end = line_end(text, range.end);
		range.end--;
		const char *written = rewriter_text(&writer->text.rewriter, range);
		if (*next_word(written, written, writer->name))
			vec_push(&writer->mentions, range);
	}
	statements_free(&statements);
}

/** With the brackets of `call` left open. */
static const char *passing_on(struct task_writer *writer, const char *callee)
{
	const char *heading = fortran_statement(&writer->text, writer->mentions.items[0]),
		   *result = strchrnul(next_word(heading,
	                                         closing_bracket(next_word(heading, heading, writer->name)),
	                                         "result"),
	                               '(');
	const char *lead =
		!*result ? "call"
			 : fortran_format(&writer->text, "%s =",
	                                  fortran_piece(&writer->text, result + 1, closing_bracket(result)));
	return fortran_format(&writer->text, "%s %s(%s", lead, callee, writer->recursion->facts.arguments);
}

static const char *part_name(struct task_writer *writer, size_t call)
{
	return rewriter_name(&writer->text.rewriter, "part", fortran_format(&writer->text, "%zu", call + 1));
}

static void add_opening(struct task_writer *writer, const line_list *parts)
{
	struct fortran_writer *text = &writer->text;
	const struct recursion_facts *facts = &writer->recursion->facts;
	char *assumption = assumption_comment(&writer->recursion->loop);
	line_list lines = { 0 };
	fortran_add(text, &lines, "integer, intent(in), optional :: %s", writer->levels);
	vec_each(part, parts)
		if (*part)
			fortran_add(text, &lines, "%s :: %s", facts->result_type, *part);
	fortran_add(text, &lines, "! So many levels of calls are tasks, and %s takes the rest.",
	            writer->serial);
	if (assumption)
		fortran_add(text, &lines, "%s", assumption);
	fortran_add(text, &lines, "if (.not. present(%s)) then", writer->levels);
	vec_push(&lines, "!$omp parallel");
	vec_push(&lines, "!$omp single");
	fortran_add(text, &lines, "%s, %u)", passing_on(writer, writer->name), writer->recursion->levels);
	vec_push(&lines, "!$omp end single");
	vec_push(&lines, "!$omp end parallel");
	vec_push(&lines, "return");
	vec_push(&lines, "end if");
	fortran_add(text, &lines, "if (%s == 0) then", writer->levels);
	fortran_add(text, &lines, "%s)", passing_on(writer, writer->serial));
	vec_push(&lines, "return");
	vec_push(&lines, "end if");
	vec_each(line, &lines)
		fortran_add_before(text, (struct text_range){ facts->body + 1, facts->body + 2 }, *line);
	vec_free(&lines);
	free(assumption);
}

static struct replacement *replacement_at(struct task_writer *writer, struct text_range statement)
{
	vec_each(replacement, &writer->text.replacements)
		if (replacement->range.begin == statement.begin)
			return replacement;
	writer->text.why_not = writer->text.why_not ?: "a macro or an included file hides one of its calls";
	return NULL;
}

// The caller has nothing else to do but the last.
static void hoist_calls(struct task_writer *writer, const struct task_group *group, const line_list *parts)
{
	const struct self_call *calls = writer->recursion->facts.calls.items + group->first;
	for (size_t at = 0; at < group->count; at++) {
		struct replacement *replacement = replacement_at(writer, calls[at].statement);
		if (!replacement)
			return;
		const char *statement = replacement->lines.items[0], *part = parts->items[group->first + at],
			   *call = next_word(statement, statement, writer->name),
			   *end = closing_bracket(call);
		end += *end != 0;
		if (at + 1 < group->count)
			fortran_add_before(&writer->text, calls->statement, "!$omp task default(shared)");
		fortran_add_before(&writer->text, calls->statement,
		                   fortran_format(&writer->text, "%s = %.*s", part, (int)(end - call), call));
		fortran_add_before(&writer->text, calls->statement,
		                   at + 1 < group->count ? "!$omp end task" : "!$omp taskwait");
		replacement->lines.items[0] = fortran_format(&writer->text, "%.*s%s%s",
		                                             (int)(call - statement), statement, part, end);
	}
}

static void add_group(struct task_writer *writer, const struct task_group *group, const line_list *parts)
{
	struct fortran_writer *text = &writer->text;
	const struct self_call *calls = writer->recursion->facts.calls.items + group->first;
	if (group->loop) {
		char *directive = task_loop_directive(group->loop);
		if (!opens_its_line(text->rewriter.site->text, group->loop->source->offset))
			text->why_not = "its loop has a label or follows another statement";
		fortran_add_before(text, group->loop->edits.facts.whole,
		                   fortran_format(text, "%s", directive));
		free(directive);
	} else if (calls->form == CALL_HOISTED) {
		hoist_calls(writer, group, parts);
	} else {
		for (const struct self_call *call = calls; call + 1 < calls + group->count; call++) {
			fortran_add_before(text, call->statement, "!$omp task default(shared)");
			fortran_add_after(text, call->statement, "!$omp end task");
		}
		fortran_add_after(text, calls[group->count - 1].statement, "!$omp taskwait");
	}
}

static void put_procedure(struct output *output)
{
	struct fortran_writer *text = output->writer;
	output_copy_loop(output, text->rewriter.start, text->rewriter.end);
	vec_each(replacement, &text->replacements)
		vec_free(&replacement->lines);
	vec_free(&text->replacements);
	vec_free(&text->additions);
}

static void put_tasks(struct task_writer *writer, struct output *output)
{
	const struct recursion_finding *recursion = writer->recursion;
	const char *deeper = fortran_format(&writer->text, "%s=%s - 1", writer->levels, writer->levels);
	line_list parts = { 0 };
	vec_each(mention, &writer->mentions) {
		const char *old = fortran_statement(&writer->text, *mention),
			   *new = with_argument(writer, old,
		                                mention == writer->mentions.items ? writer->levels : deeper);
		if (new != old)
			replace(writer, *mention, new);
	}
	vec_each(call, &recursion->facts.calls) {
		replacement_at(writer, call->statement);
		vec_push(&parts, NULL);
	}
	vec_each(group, &recursion->groups)
		for (size_t at = group->first; at < group->first + group->count; at++)
			if (!group->loop && recursion->facts.calls.items[at].form == CALL_HOISTED)
				parts.items[at] = part_name(writer, at);
	add_opening(writer, &parts);
	vec_each(group, &recursion->groups)
		add_group(writer, group, &parts);
	vec_free(&parts);
	put_procedure(output);
}

static bool hands_over(const char *statement, const char *name)
{
	for (const char *at = next_word(statement, statement, name); *at;
	     at = next_word(statement, at + 1, name))
		if (at > statement && strchr("(,=>", at[-1]) && strchr("),", at[strlen(name)]) &&
		    (at[-1] == '>' ? !after_word(statement, "use") : strchr(at, ')') != NULL))
			return true;
	return false;
}

// A caller that has only its address would leave the new argument undefined.
static bool is_handed_over(const struct edit_setting *setting, const char *name)
{
	bool is = false;
	vec_each(source, &setting->fortran_sources) {
		statement_texts statements = { 0 };
		statements_read(source->path, source_form_of(source->path, source->producer), &statements);
		vec_each(statement, &statements)
			is |= hands_over(statement->text, name);
		statements_free(&statements);
	}
	return is;
}

const char *edit_fortran_tasks(const struct edit_site *site, struct insertion *ret)
{
	const struct loop_finding *loop = site->loop;
	const struct recursion_facts *facts = &loop->recursion->facts;
	struct task_writer writer = { .text = { .loop = loop, .form = fortran_form_of(loop) },
		                      .recursion = loop->recursion,
		                      .name = facts->name };
	struct rewriter *rewriter = &writer.text.rewriter;
	if (facts->whole.end > site->text->count || !facts->whole.end)
		return "the trace does not fit its text";
	if (is_handed_over(loop->edits.setting, facts->name))
		return "it would need one more argument, and is itself passed as one";
	rewriter_open_lines(rewriter, site, line_start(site->text, facts->whole.begin),
	                    line_end(site->text, facts->whole.end - 1));
	struct output output = { &writer.text, rewriter->out, "  ", 0 };
	writer.serial = rewriter_name(rewriter, facts->name, "serial");
	rewriter_keep_names(rewriter);
	writer.levels = rewriter_name(rewriter, "levels", "");
	find_mentions(&writer);
	if (!writer.mentions.count || !opens_its_line(site->text, facts->body + 1) ||
	    site->text->items[rewriter->end - 1] != '\n')
		writer.text.why_not = "its heading, first statement and end each need a line of their own";
	else
		put_tasks(&writer, &output);
	fputs(rewriter->newline, output.out);
	vec_each(mention, &writer.mentions)
		replace(&writer, *mention, renamed(&writer, fortran_statement(&writer.text, *mention)));
	put_procedure(&output);
	vec_free(&writer.mentions);
	*ret = rewriter_close(rewriter);
	if (writer.text.why_not)
		free(ret->line);
	return writer.text.why_not;
}
