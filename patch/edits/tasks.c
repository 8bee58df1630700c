// A recursive function becomes three. The first is the old one, and serves the deep levels at their old cost.
// A copy makes tasks of the upper levels. The last has the old name, and opens the parallel region.
#include "analysis/verdicts/preconditions.h"
#include "analysis/verdicts/recursion.h"
#include "patch/edits/rewriter.h"

struct writer {
	struct rewriter text;
	const struct recursion_finding *recursion;
	const struct recursion_facts *facts;
	const byte_buffer *file;
	const char *serial, *tasks, *levels; // names
	const char *newline, *indent, *unit; // the second is the function's own
	uint64_t at;                         // how far the function has been copied
	uint64_t line_start;                 // the last text that was moved to a line of its own
	const char *line_indent;             // and that line's
};

static const char *file_at(const struct writer *writer, uint64_t offset)
{
	return (const char *)writer->file->items + offset;
}

static void copy_to(struct writer *writer, uint64_t end)
{
	if (end > writer->at)
		fwrite(file_at(writer, writer->at), 1, end - writer->at, writer->text.out);
	writer->at = ph_max(writer->at, end);
}

static const char *indent_at(struct writer *writer, uint64_t offset)
{
	size_t start = line_start(writer->file, offset);
	return rewriter_format(&writer->text, "%.*s", (int)(skip_all(writer->file, start, " \t") - start),
	                       file_at(writer, start));
}

static bool starts_line(const struct writer *writer, uint64_t offset)
{
	return skip_all(writer->file, line_start(writer->file, offset), " \t") == offset;
}

/** Ends the line, and indents the next. */
__attribute__((format(printf, 3, 4))) static void put(struct writer *writer, const char *indent,
                                                      const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = ph_vformat(format, arguments);
	va_end(arguments);
	fprintf(writer->text.out, "%s%s%s", text, writer->newline, indent);
	free(text);
}

/** Copies up to the statement, which gets a line of its own. Returns its indentation. */
static const char *reach_statement(struct writer *writer, uint64_t offset)
{
	if (offset == writer->line_start)
		return writer->line_indent;
	const char *indent = line_start(writer->file, offset) < writer->line_start
	                             ? writer->line_indent
	                             : indent_at(writer, offset);
	uint64_t end = offset;
	if (starts_line(writer, offset)) {
		copy_to(writer, offset);
		return indent;
	}
	while (end > writer->at && strchr(" \t", *file_at(writer, end - 1)))
		end--;
	copy_to(writer, end);
	put(writer, indent, "%s", "");
	writer->at = offset;
	return indent;
}

/** Copies what is left of the line if that is only a comment, and adds a line. */
static void add_line_after(struct writer *writer, const char *indent, const char *line)
{
	size_t next = skip_all(writer->file, writer->at, " \t"), end = line_end(writer->file, next);
	while (end > next && strchr("\r\n", *file_at(writer, end - 1)))
		end--;
	const char *closing = memmem(file_at(writer, next), end - next, "*/", 2);
	bool is_comment = end - next >= 2 && *file_at(writer, end - 1) != '\\' &&
	                  (!memcmp(file_at(writer, next), "//", 2) ||
	                   (!memcmp(file_at(writer, next), "/*", 2) && closing == file_at(writer, end - 2)));
	bool has_code = end > next && !is_comment;
	if (!has_code)
		copy_to(writer, end);
	put(writer, indent, "%s", "");
	fputs(line, writer->text.out);
	if (has_code) {
		put(writer, indent, "%s", "");
		writer->line_start = writer->at = next;
		writer->line_indent = indent;
	}
}

static void copy_name(struct writer *writer, uint64_t offset, const char *name)
{
	copy_to(writer, offset);
	fputs(name, writer->text.out);
	writer->at = offset + strlen(writer->facts->name);
}

static void copy_head(struct writer *writer, const char *name)
{
	writer->at = writer->facts->whole.begin;
	fputs(writer->facts->needs_static ? "static " : "", writer->text.out);
	copy_name(writer, writer->facts->name_offset, name);
}

static void copy_call(struct writer *writer, const struct self_call *call)
{
	copy_name(writer, call->name, writer->tasks);
	copy_to(writer, call->range.end - 1);
	fprintf(writer->text.out, ", %s - 1", writer->levels);
	copy_to(writer, call->range.end);
}

static const char *declaration(struct writer *writer, const char *name)
{
	const char *type = writer->facts->result_type;
	return rewriter_format(&writer->text, "%s%s%s", type,
	                       *type && type[strlen(type) - 1] == '*' ? "" : " ", name);
}

static void put_task(struct writer *writer, const char *indent)
{
	put(writer, indent, "#pragma omp task%s", writer->recursion->needs_no_wait ? "" : " default(shared)");
}

static void put_statements(struct writer *writer, const struct self_call *calls, size_t count)
{
	const char *indent = "";
	for (const struct self_call *call = calls; call < calls + count; call++) {
		bool is_task = call + 1 < calls + count; // the caller has nothing else to do but the last
		indent = reach_statement(writer, call->statement.begin);
		if (is_task && call->declared) {
			copy_to(writer,
			        call->declared + strcspn(file_at(writer, call->declared), " \t\r\n="));
			put(writer, indent, ";");
			writer->at = call->declared;
		}
		if (is_task)
			put_task(writer, indent);
		copy_call(writer, call);
		copy_to(writer, call->statement.end);
	}
	if (!writer->recursion->needs_no_wait)
		add_line_after(writer, indent, "#pragma omp taskwait");
}

static void put_hoisted_calls(struct writer *writer, const struct self_call *calls, size_t count,
                              const char *const *names, const char *indent)
{
	const char *inner =
		calls->guard.end ? rewriter_format(&writer->text, "%s%s", indent, writer->unit) : indent;
	for (size_t at = 0; at < count; at++)
		put(writer, indent, "%s%s;", declaration(writer, names[at]), calls->guard.end ? " = 0" : "");
	if (calls->guard.end)
		put(writer, inner, calls->is_negated ? "if (!(%.*s)) {" : "if (%.*s) {",
		    (int)(calls->guard.end - calls->guard.begin), file_at(writer, calls->guard.begin));
	for (size_t at = 0; at < count; at++) {
		if (at + 1 < count)
			put_task(writer, inner);
		fprintf(writer->text.out, "%s = ", names[at]);
		writer->at = calls[at].range.begin;
		copy_call(writer, &calls[at]);
		put(writer, inner, ";");
	}
	put(writer, indent, "#pragma omp taskwait");
	if (calls->guard.end)
		put(writer, indent, "}");
}

static void put_hoisted(struct writer *writer, const struct self_call *calls, size_t count)
{
	const char *names[MOST_CALL_SITES], *indent = reach_statement(writer, calls->statement.begin);
	for (size_t at = 0; at < count; at++)
		names[at] = rewriter_name(
			&writer->text, "part",
			rewriter_format(&writer->text, "%td", calls + at - writer->facts->calls.items + 1));
	const char *inner =
		rewriter_format(&writer->text, "%s%s", indent, calls->needs_braces ? writer->unit : "");
	if (calls->needs_braces)
		put(writer, inner, "{");
	put_hoisted_calls(writer, calls, count, names, inner);
	writer->at = calls->statement.begin;
	for (size_t at = 0; at < count; at++) {
		copy_to(writer, calls[at].range.begin);
		fputs(names[at], writer->text.out);
		writer->at = calls[at].range.end;
	}
	copy_to(writer, calls[count - 1].statement.end);
	if (calls->needs_braces)
		add_line_after(writer, indent, "}");
}

static void put_group(struct writer *writer, const struct task_group *group)
{
	const struct self_call *calls = writer->facts->calls.items + group->first;
	if (group->loop) {
		char *directive = task_loop_directive(group->loop);
		put(writer, reach_statement(writer, group->loop->source->offset), "%s", directive);
		free(directive);
		for (size_t at = 0; at < group->count; at++)
			copy_call(writer, &calls[at]);
	} else if (calls->form == CALL_HOISTED) {
		put_hoisted(writer, calls, group->count);
	} else {
		put_statements(writer, calls, group->count);
	}
}

static void put_sentence(struct writer *writer, char *comment)
{
	if (comment)
		put(writer, writer->indent, "%s", comment);
	free(comment);
}

static void begin_function(struct writer *writer)
{
	put(writer, "", "%s", "");
	put(writer, writer->indent, "%s", "");
}

static void put_tasks(struct writer *writer, const char *inner)
{
	const struct recursion_facts *facts = writer->facts;
	const struct loop_finding *loop = &writer->recursion->loop;
	const struct task_group *group = writer->recursion->groups.items,
				*end = group + writer->recursion->groups.count;
	put_sentence(writer,
	             comment_for(loop, rewriter_format(&writer->text,
	                                               "As %s, but with tasks for so many levels of calls.",
	                                               writer->serial)));
	put_sentence(writer, assumption_comment(loop));
	copy_head(writer, writer->tasks);
	copy_to(writer, facts->parameters_end);
	fprintf(writer->text.out, ", int %s", writer->levels);
	copy_to(writer, facts->body + 1);
	add_line_after(writer, inner,
	               rewriter_format(&writer->text,
	                               facts->result_type ? "if (!%s) return %s(%s);"
	                                                  : "if (!%s) { %s(%s); return; }",
	                               writer->levels, writer->serial, facts->arguments));
	for (size_t at = 0; at < facts->calls.count;)
		if (group < end && group->first == at) {
			put_group(writer, group);
			at += group++->count;
		} else {
			copy_call(writer, &facts->calls.items[at++]);
		}
	copy_to(writer, facts->whole.end);
}

static void put_entry(struct writer *writer, const char *inner)
{
	const struct recursion_facts *facts = writer->facts;
	const char *result = facts->result_type ? rewriter_name(&writer->text, "result", "") : NULL;
	writer->at = facts->whole.begin;
	copy_to(writer, facts->body);
	put(writer, inner, "{");
	if (result)
		put(writer, inner, "%s;", declaration(writer, result));
	put(writer, inner, "#pragma omp parallel");
	put(writer, inner, "#pragma omp single");
	put(writer, result ? inner : writer->indent, "%s%s%s(%s, %u);", result ?: "", result ? " = " : "",
	    writer->tasks, facts->arguments, writer->recursion->levels);
	if (result)
		put(writer, writer->indent, "return %s;", result);
	fputc('}', writer->text.out);
}

/** That of the body's first line of code, or one step in. */
static const char *body_indent(struct writer *writer)
{
	uint64_t at = line_end(writer->file, writer->facts->body);
	at = skip_all(writer->file, at, " \t\r\n");
	const char *indent = at < writer->facts->whole.end ? indent_at(writer, at) : "";
	return strlen(indent) > strlen(writer->indent)
	               ? indent
	               : rewriter_format(&writer->text, "%s    ", writer->indent);
}

const char *edit_tasks(const struct edit_site *site, struct insertion *ret)
{
	const struct recursion_facts *facts = &site->loop->recursion->facts;
	if (facts->whole.end > site->text->count)
		return "the trace does not fit its text";
	struct writer writer = { .recursion = site->loop->recursion, .facts = facts, .file = site->text };
	size_t start = line_start(site->text, facts->whole.begin),
	       end = line_end(site->text, facts->whole.end - 1);
	rewriter_open_lines(&writer.text, site, start, end);
	writer.serial = rewriter_name(&writer.text, facts->name, "serial");
	writer.tasks = rewriter_name(&writer.text, facts->name, "tasks");
	rewriter_keep_names(&writer.text);
	writer.levels = rewriter_name(&writer.text, "levels", "");
	writer.newline = newline_of(site->text, start);
	writer.indent = indent_at(&writer, start);
	const char *inner = body_indent(&writer);
	writer.unit = inner + strlen(writer.indent);
	writer.at = start;
	copy_to(&writer, facts->whole.begin);
	copy_head(&writer, writer.serial);
	vec_each(call, &facts->calls)
		copy_name(&writer, call->name, writer.serial);
	copy_to(&writer, facts->whole.end);
	begin_function(&writer);
	put_tasks(&writer, inner);
	begin_function(&writer);
	put_entry(&writer, inner);
	writer.at = facts->whole.end;
	copy_to(&writer, end);
	*ret = rewriter_close(&writer.text);
	return NULL;
}
