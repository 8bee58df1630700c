// Puts some statements of a loop under a directive or a header, where they stand.
#include "patch/edits/rewriter.h"

const char *rewriter_line_break(struct rewriter *rewriter, size_t at)
{
	size_t start = line_start(rewriter->site->text, at);
	return rewriter_format(
		rewriter, "%s%s", rewriter->newline,
		rewriter_text(rewriter,
	                      (struct text_range){ start, skip_all(rewriter->site->text, start, " \t") }));
}

// Each of its lines follows `line_break`. NULL gives nothing.
static const char *lines_of(struct rewriter *rewriter, const char *text, const char *line_break)
{
	if (!text)
		return "";
	const char *end = strchrnul(text, '\n');
	return rewriter_format(rewriter, "%s%.*s%s", line_break, (int)(end - text), text,
	                       lines_of(rewriter, *end ? end + 1 : NULL, line_break));
}

static bool is_one_statement(const char *code)
{
	return strchr(code, ';') == code + strlen(code) - 1 && !strchr(code, '{');
}

static void indent_lines(struct rewriter *rewriter, struct text_range range, const char *more)
{
	const byte_buffer *text = rewriter->site->text;
	for (size_t at = line_end(text, range.begin); at < range.end; at = line_end(text, at))
		if (!strchr("\r\n#", text->items[at]))
			rewriter_change(rewriter, (struct text_range){ at, at }, more);
}

static const char *opening(struct rewriter *rewriter, const struct wrapping *wrapping, const char *line,
                           bool has_braces)
{
	const char *inner = rewriter_format(rewriter, "%s%s", line, has_braces ? rewriter->unit : "");
	const char *brace = !has_braces                                      ? ""
	                    : wrapping->header && !rewriter->has_lone_braces ? " {"
	                                                                     : lines_of(rewriter, "{", line);
	return rewriter_format(rewriter, "%s%s%s%s",
	                       lines_of(rewriter, wrapping->directive ?: wrapping->header, line), brace,
	                       lines_of(rewriter, wrapping->prologue, inner), inner);
}

void rewriter_wrap(struct rewriter *rewriter, struct text_range range, const struct wrapping *wrapping)
{
	const byte_buffer *text = rewriter->site->text;
	size_t start = line_start(text, range.begin), begin = range.begin;
	bool opens_line = skip_all(text, start, " \t") == begin,
	     is_on_header = start <= rewriter->facts->whole.begin;
	bool has_braces = wrapping->needs_braces || wrapping->prologue || wrapping->epilogue ||
	                  !(wrapping->is_one_statement || is_one_statement(rewriter_text(rewriter, range)));
	const char *line = rewriter_format(rewriter, "%s%s", rewriter_line_break(rewriter, begin),
	                                   is_on_header ? rewriter->unit : "");
	while (!opens_line && (text->items[begin - 1] == ' ' || text->items[begin - 1] == '\t'))
		begin--;
	rewriter_change(rewriter, (struct text_range){ begin, range.begin },
	                opening(rewriter, wrapping, line, has_braces) + (opens_line ? strlen(line) : 0));
	if (has_braces)
		indent_lines(rewriter, range, rewriter->unit);
	size_t end = rewriter_after_comment(rewriter, range.end);
	const char *outer = rewriter_line_break(rewriter, rewriter->facts->whole.begin);
	rewriter_change(rewriter, (struct text_range){ end, end },
	                rewriter_format(rewriter, "%s%s%s%s",
	                                lines_of(rewriter, wrapping->epilogue,
	                                         rewriter_format(rewriter, "%s%s", line, rewriter->unit)),
	                                lines_of(rewriter, has_braces ? "}" : NULL, line),
	                                lines_of(rewriter, wrapping->after, line),
	                                lines_of(rewriter, wrapping->closes_body ? "}" : NULL, outer)));
}
