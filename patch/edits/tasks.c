// A recursive function becomes three. The first is the old one, and serves the deep levels at their old cost.
// A copy makes tasks of the upper levels. The last has the old name, and opens the parallel region.
#include "analysis/verdicts/preconditions.h"
#include "analysis/verdicts/recursion.h"
#include "patch/edits/rewriter.h"

enum { LONGEST_PATH = 256 }; // elements; a deeper search stays serial

struct writer {
	struct rewriter text;
	const struct recursion_finding *recursion;
	const struct recursion_facts *facts;
	const byte_buffer *file;
	const char *serial, *tasks, *entry, *levels; // names
	const char *newline, *indent, *unit;         // the second is the function's own
	uint64_t at;                                 // how far the function has been copied
	uint64_t line_start;                         // the last text that was moved to a line of its own
	const char *line_indent;                     // and that line's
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
	fputs(writer->facts->needs_static && name != writer->facts->name ? "static " : "", writer->text.out);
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

/** The first of the rest, or none. */
static uint64_t next_of(const offset_list *offsets, size_t done)
{
	return done < offsets->count ? offsets->items[done] : UINT64_MAX;
}

/** With its calls, its folds, and `path` for the path. */
static void copy_task(struct writer *writer, const char *path)
{
	const struct task_loop_facts *loop = &writer->facts->loop;
	size_t atomics = 0, mentions = 0, ends = 0; // each call has two
	for (;;) {
		const struct self_call *call =
			ends / 2 < writer->facts->calls.count ? &writer->facts->calls.items[ends / 2] : NULL;
		uint64_t atomic = next_of(&loop->atomics, atomics),
			 mention = next_of(&loop->path_mentions, mentions),
			 next = ph_min(ph_min(atomic, mention), !call      ? UINT64_MAX
		                                                : ends % 2 ? call->range.end - 1
		                                                           : call->name);
		if (next == UINT64_MAX)
			return copy_to(writer, loop->task.end);
		if (next == atomic) {
			put(writer, reach_statement(writer, loop->atomics.items[atomics++]),
			    "#pragma omp atomic");
		} else if (next == mention) {
			copy_to(writer, loop->path_mentions.items[mentions++]);
			fputs(path, writer->text.out);
			writer->at = mention + strlen(loop->path);
		} else if (ends++ % 2) {
			copy_to(writer, next);
			fprintf(writer->text.out, ", %s - 1", writer->levels);
		} else {
			copy_name(writer, next, writer->tasks);
		}
	}
}

static void put_task_directive(struct writer *writer, const char *indent, const char *more)
{
	const struct task_loop_facts *loop = &writer->facts->loop;
	put(writer, indent, "#pragma omp task default(shared)%s%s%s",
	    loop->first_privates ? rewriter_format(&writer->text, " firstprivate(%s)", loop->first_privates)
	                         : "",
	    loop->privates ? rewriter_format(&writer->text, " private(%s)", loop->privates) : "", more);
}

static void put_plain_task(struct writer *writer, const char *indent)
{
	const struct task_loop_facts *loop = &writer->facts->loop;
	const char *path = loop->path ? rewriter_name(&writer->text, loop->path, "own") : NULL;
	bool has_block = path || loop->continues || !loop->has_one_statement ||
	                 next_of(&loop->atomics, 0) == loop->task.begin;
	put_task_directive(writer, indent, "");
	if (has_block)
		put(writer, indent, loop->continues ? "do {" : "{");
	if (path) {
		put(writer, indent, "__typeof__(*%s) %s[%d];", loop->path, path, LONGEST_PATH);
		put(writer, indent, "__builtin_memcpy(%s, %s, %s * sizeof *%s);", path, loop->path,
		    loop->depth, loop->path);
	}
	writer->line_start = loop->task.begin;
	writer->line_indent = indent;
	copy_task(writer, path);
	if (has_block)
		add_line_after(writer, indent, loop->continues ? "} while (0);" : "}");
}

// Each call is two tasks. The second waits for the first, and for the second of the call before.
static void put_ordered_tasks(struct writer *writer, const char *indent)
{
	const struct self_call *call = writer->facts->calls.items;
	const char *cursor = writer->facts->loop.cursor,
		   *inner = rewriter_format(&writer->text, "%s%s", indent, writer->unit),
		   *levels = writer->levels,
		   *arguments = rewriter_text(&writer->text,
	                                      (struct text_range){ call->name + strlen(writer->facts->name),
	                                                           call->range.end - 1 });
	put(writer, inner, "if (!%s) {", levels);
	put(writer, indent, "%s%s);", writer->serial, arguments);
	put(writer, inner, "} else {");
	put_task_directive(writer, inner, rewriter_format(&writer->text, " depend(out: %s[0])", cursor));
	put(writer, inner, "%s%s, %s - 1);", writer->tasks, arguments, levels);
	put_task_directive(
		writer, inner,
		rewriter_format(&writer->text, " depend(in: %s[0]) depend(inout: %s)", cursor, levels));
	put(writer, indent, "%s%s, -1);", writer->tasks, arguments);
	fputc('}', writer->text.out);
	writer->at = writer->facts->loop.task.end;
}

static void put_task_loop(struct writer *writer)
{
	const struct task_loop_facts *loop = &writer->facts->loop;
	bool keeps_order = writer->recursion->keeps_order;
	const char *indent = reach_statement(writer, loop->whole.begin);
	if (keeps_order)
		put(writer, indent, "if (%s >= 0) {", writer->levels);
	else if (loop->is_lone)
		put(writer, indent, "{");
	(keeps_order ? put_ordered_tasks : put_plain_task)(writer, reach_statement(writer, loop->task.begin));
	copy_to(writer, loop->whole.end);
	add_line_after(writer, indent, "#pragma omp taskwait");
	if (keeps_order)
		add_line_after(writer, indent, "return;");
	if (keeps_order || loop->is_lone)
		add_line_after(writer, indent, "}");
}

static void put_group(struct writer *writer, const struct task_group *group)
{
	const struct self_call *calls = writer->facts->calls.items + group->first;
	if (writer->recursion->has_task_loop) {
		put_task_loop(writer);
	} else if (group->loop) {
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

static const char *cut_off_test(struct writer *writer)
{
	const struct task_loop_facts *loop = &writer->facts->loop;
	return rewriter_format(&writer->text,
	                       writer->recursion->has_task_loop && loop->path ? "!%s || %s > %s || %s >= %d"
	                                                                      : "!%s",
	                       writer->levels, loop->depth, loop->limit, loop->limit, LONGEST_PATH);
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
	if (writer->recursion->keeps_order)
		put_sentence(writer, comment_for(loop, "It ends with its loop. With -1 levels it does the "
		                                       "rest, which calls take in turn."));
	put_sentence(writer, assumption_comment(loop));
	copy_head(writer, writer->tasks);
	copy_to(writer, facts->parameters_end);
	fprintf(writer->text.out, ", int %s", writer->levels);
	copy_to(writer, facts->body + 1);
	if (!writer->recursion->keeps_order)
		add_line_after(writer, inner,
		               rewriter_format(&writer->text,
		                               facts->result_type ? "if (%s) return %s(%s);"
		                                                  : "if (%s) { %s(%s); return; }",
		                               cut_off_test(writer), writer->serial, facts->arguments));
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
	copy_head(writer, writer->entry);
	copy_to(writer, facts->body);
	put(writer, inner, "{");
	if (result)
		put(writer, inner, "%s;", declaration(writer, result));
	put(writer, inner, "#pragma omp parallel");
	put(writer, inner, "#pragma omp single");
	bool keeps_order = writer->recursion->keeps_order;
	put(writer, result || keeps_order ? inner : writer->indent, "%s%s%s(%s, %u);", result ?: "",
	    result ? " = " : "", writer->tasks, facts->arguments, writer->recursion->levels);
	if (keeps_order)
		put(writer, writer->indent, "%s(%s, -1);", writer->tasks, facts->arguments);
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

/** Of two calls on one line, only the first is changed. */
static void redirect_callers(const struct writer *writer, insertion_list *ret)
{
	size_t length = strlen(writer->facts->name);
	vec_each(call, &writer->facts->loop.callers) {
		if (*call + length > writer->file->count)
			continue;
		size_t start = line_start(writer->file, *call), end = line_end(writer->file, *call + length);
		char *line =
			ph_format("%.*s%s%.*s", (int)(*call - start), file_at(writer, start), writer->entry,
		                  (int)(end - *call - length), file_at(writer, *call + length));
		vec_push(ret, (struct insertion){ start, line, .is_verbatim = true, .end = end });
	}
}

const char *edit_tasks(const struct edit_site *site, struct insertion *ret)
{
	const struct recursion_facts *facts = &site->loop->recursion->facts;
	if (site->loop->about.is_fortran)
		return edit_fortran_tasks(site, ret);
	if (facts->whole.end > site->text->count)
		return "the trace does not fit its text";
	struct writer writer = { .recursion = site->loop->recursion, .facts = facts, .file = site->text };
	size_t start = line_start(site->text, facts->whole.begin),
	       end = line_end(site->text, facts->whole.end - 1);
	rewriter_open_lines(&writer.text, site, start, end);
	bool redirects = writer.recursion->has_task_loop && facts->loop.callers.count;
	writer.serial = redirects ? facts->name : rewriter_name(&writer.text, facts->name, "serial");
	writer.entry = redirects ? rewriter_name(&writer.text, facts->name, "parallel") : facts->name;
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
	if (redirects)
		redirect_callers(&writer, site->others);
	*ret = rewriter_close(&writer.text);
	return NULL;
}
