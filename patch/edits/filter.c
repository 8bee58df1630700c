// Rewrites a plain filter as a farm that keeps the order: each packet of iterations collects what it keeps on
// its thread's stack, and an ordered region appends that to the output. Without OpenMP it means the same.
#include <inttypes.h>

#include "patch/edits/edits.h"

struct rewriter {
	const byte_buffer *text;
	const struct packing *packing;
	size_t start, header_end, body_end, end; // offsets; the first and last are those of whole lines
	int indent_size;
	char *unit; // of indentation
	const char *newline;
	FILE *out;
};

static const char *text_at(const struct rewriter *rewriter, size_t at)
{
	return (const char *)rewriter->text->items + at;
}

static bool starts_with(const struct rewriter *rewriter, size_t at, const char *word)
{
	return rewriter->text->count - at >= strlen(word) &&
	       memcmp(text_at(rewriter, at), word, strlen(word)) == 0;
}

static bool holds(const struct rewriter *rewriter, size_t begin, size_t end, const char *word)
{
	return memmem(text_at(rewriter, begin), end - begin, word, strlen(word));
}

static size_t skip_space(const struct rewriter *rewriter, size_t at, size_t limit)
{
	while ((at = skip_all(rewriter->text, at, " \t\r\n")) < limit) {
		const char *close =
			starts_with(rewriter, at, "/*")
				? memmem(text_at(rewriter, at + 2), limit - ph_min(at + 2, limit), "*/", 2)
				: NULL;
		if (!close && !starts_with(rewriter, at, "//"))
			return at;
		at = close ? (size_t)(close - text_at(rewriter, 0)) + 2 : line_end(rewriter->text, at);
	}
	return limit;
}

static size_t find_header_end(const struct rewriter *rewriter, size_t at)
{
	for (unsigned depth = 0; at < rewriter->packing->body.begin; at++) {
		depth += *text_at(rewriter, at) == '(';
		if (*text_at(rewriter, at) == ')' && !--depth)
			return at + 1;
	}
	return at;
}

static bool is_within(struct text_range inner, struct text_range outer)
{
	return inner.begin >= outer.begin && inner.end <= outer.end;
}

static bool has_directive(const struct rewriter *rewriter)
{
	for (size_t at = rewriter->start; at < rewriter->end; at = line_end(rewriter->text, at))
		if (starts_with(rewriter, skip_all(rewriter->text, at, " \t"), "#"))
			return true;
	return false;
}

static const char *find_lines(struct rewriter *rewriter, size_t keyword)
{
	const byte_buffer *text = rewriter->text;
	const struct packing *packing = rewriter->packing;
	if (!is_within(packing->body, (struct text_range){ keyword, text->count }) ||
	    !is_within(packing->target, packing->body) || packing->target.end == packing->target.begin ||
	    (packing->step.end &&
	     !is_within(packing->step, (struct text_range){ packing->target.end, packing->body.end })))
		return "the trace does not fit its text";
	size_t after = skip_all(text, packing->body.end, " \t");
	rewriter->start = line_start(text, keyword);
	rewriter->header_end = find_header_end(rewriter, keyword);
	rewriter->body_end = starts_with(rewriter, after, ";") ? after + 1 : packing->body.end;
	rewriter->end = line_end(text, rewriter->body_end);
	rewriter->indent_size = (int)(keyword - rewriter->start);
	if (skip_all(text, rewriter->start, " \t") != keyword ||
	    skip_space(rewriter, rewriter->body_end, rewriter->end) != rewriter->end ||
	    !strchr(";}", *text_at(rewriter, rewriter->body_end - 1)) ||
	    *text_at(rewriter, rewriter->end - 1) != '\n')
		return "it shares a line with other code; give it lines of its own";
	if (skip_space(rewriter, rewriter->header_end, packing->body.begin) != packing->body.begin ||
	    has_directive(rewriter) || holds(rewriter, keyword, rewriter->end, "R\"") ||
	    holds(rewriter, keyword, rewriter->end, "\\\n") ||
	    holds(rewriter, keyword, rewriter->end, "\\\r") ||
	    memchr(text_at(rewriter, keyword), 0, rewriter->end - keyword))
		return "it holds a preprocessor directive, a raw string or a continued line";
	return NULL;
}

// What the first deeper line adds.
static char *find_unit(const struct rewriter *rewriter)
{
	for (size_t at = rewriter->start; at < rewriter->end; at = line_end(rewriter->text, at)) {
		int more = (int)(skip_all(rewriter->text, at, " \t") - at) - rewriter->indent_size;
		if (more > 0)
			return ph_format("%.*s", more, text_at(rewriter, at + rewriter->indent_size));
	}
	return ph_strdup(*text_at(rewriter, rewriter->start) == '\t' ? "\t" : "    ");
}

__attribute__((format(printf, 3, 4))) static void begin_line(const struct rewriter *rewriter, unsigned depth,
                                                             const char *format, ...)
{
	va_list arguments;
	if (ftell(rewriter->out))
		fputs(rewriter->newline, rewriter->out);
	fwrite(text_at(rewriter, rewriter->start), 1, rewriter->indent_size, rewriter->out);
	while (depth--)
		fputs(rewriter->unit, rewriter->out);
	va_start(arguments, format);
	char *line = ph_vformat(format, arguments);
	va_end(arguments);
	fputs(line, rewriter->out);
	free(line);
}

static void copy_indented(const struct rewriter *rewriter, size_t at, size_t end)
{
	for (; at < end; at++) {
		fputc(*text_at(rewriter, at), rewriter->out);
		if (*text_at(rewriter, at) == '\n' && !strchr("\r\n", *text_at(rewriter, at + 1)))
			fputs(rewriter->unit, rewriter->out);
	}
}

static void put_body(const struct rewriter *rewriter)
{
	const struct packing *packing = rewriter->packing;
	bool has_braces = *text_at(rewriter, packing->body.begin) == '{',
	     adds_braces = packing->prologue && !has_braces;
	size_t at = packing->prologue && has_braces ? packing->body.begin + 1 : rewriter->header_end;
	copy_indented(rewriter, rewriter->header_end, at);
	fputs(adds_braces ? " {" : "", rewriter->out);
	if (packing->prologue)
		begin_line(rewriter, 2, "%s", packing->prologue);
	copy_indented(rewriter, at, packing->target.begin);
	fputs(packing->is_container ? "packet_kept"
	      : packing->step.end   ? "packet_kept[packet_count]"
	                            : "packet_kept[packet_count++]",
	      rewriter->out);
	if (packing->step.end) {
		copy_indented(rewriter, packing->target.end, packing->step.begin);
		fputs("packet_count++", rewriter->out);
	}
	copy_indented(rewriter, packing->step.end ?: packing->target.end,
	              rewriter->end - strlen(newline_of(rewriter->text, rewriter->body_end)));
	if (adds_braces)
		begin_line(rewriter, 1, "}");
}

static void put_handing_over(const struct rewriter *rewriter)
{
	const struct packing *packing = rewriter->packing;
	int target_size = (int)(packing->target.end - packing->target.begin),
	    step_size = (int)(packing->step.end - packing->step.begin);
	const char *target = text_at(rewriter, packing->target.begin);
	begin_line(rewriter, 1, "#pragma omp ordered");
	if (packing->is_container) {
		begin_line(rewriter, 1, "for (auto &&packet_at : packet_kept)");
		begin_line(rewriter, 2, "%.*s.push_back(std::move(packet_at));", target_size, target);
		return;
	}
	begin_line(rewriter, 1, "for (int packet_at = 0; packet_at < packet_count; packet_at++%s%.*s)",
	           step_size ? ", " : "", step_size, text_at(rewriter, packing->step.begin));
	begin_line(rewriter, 2, "%.*s = packet_kept[packet_at];", target_size, target);
}

static void put_farm(const struct rewriter *rewriter, const struct farm *farm)
{
	const struct packing *packing = rewriter->packing;
	const char *bound = packing->bound, *counter = packing->counter;
	begin_line(rewriter, 0, "%s", farm->packet_pragma);
	begin_line(rewriter, 0, "for (long packet = %s; packet < (long)(%s); packet += %" PRIu64 ") {",
	           packing->start, bound, farm->chunk);
	begin_line(rewriter, 1,
	           "long packet_end = packet + %" PRIu64 " < (long)(%s) ? packet + %" PRIu64 " : (long)(%s);",
	           farm->chunk, bound, farm->chunk, bound);
	if (packing->is_container) {
		begin_line(rewriter, 1, "__typeof__(%s) packet_kept;", packing->element);
	} else {
		begin_line(rewriter, 1, "__typeof__(%s) packet_kept[%" PRIu64 "];", packing->element,
		           farm->chunk);
		begin_line(rewriter, 1, "int packet_count = 0;");
	}
	begin_line(rewriter, 1, "for (%s %s = packet; (long)%s < packet_end; %s++)", packing->counter_type,
	           counter, counter, counter);
	put_body(rewriter);
	put_handing_over(rewriter);
	begin_line(rewriter, 0, "}%s", rewriter->newline);
}

const char *edit_filter(const struct loop_finding *loop, const byte_buffer *text, struct insertion *ret)
{
	struct rewriter rewriter = { .text = text,
		                     .packing = &loop->source->shape.packing,
		                     .newline = newline_of(text, loop->source->offset) };
	const char *why_not = find_lines(&rewriter, loop->source->offset);
	if (why_not)
		return why_not;
	size_t size;
	*ret = (struct insertion){ .offset = rewriter.start, .is_verbatim = true, .end = rewriter.end };
	if (!(rewriter.out = open_memstream(&ret->line, &size)))
		ph_out_of_memory();
	rewriter.unit = find_unit(&rewriter);
	put_farm(&rewriter, &loop->farm);
	free(rewriter.unit);
	if (fclose(rewriter.out) != 0)
		ph_out_of_memory();
	return NULL;
}
