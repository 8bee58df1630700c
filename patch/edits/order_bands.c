// A wavefront whose loops over rows may lie in other functions and files. All threads run the outer loop, and
// OpenMP gives each the same rows in every static loop of the region.
#include <strings.h>

#include "patch/edits/fortran.h"
#include "patch/edits/order.h"

static const char BANDS_COMMENT[] =
	"A wavefront: all threads run this loop, and each keeps its rows of the loops in it.";

/** Puts lines around the END DO. `before` may be NULL. */
static struct insertion fortran_ending(const struct edit_site *site, struct text_range whole,
                                       const char *before, const char *after)
{
	struct fortran_writer writer = { .loop = site->loop, .form = fortran_form_of(site->loop) };
	rewriter_open_lines(&writer.rewriter, site, line_start(site->text, whole.end - 1),
	                    line_end(site->text, whole.end - 1));
	struct output output = { &writer, writer.rewriter.out, "", 0 };
	if (before)
		output_put(&output, whole.begin, before);
	output_copy_lines(&output, writer.rewriter.start, writer.rewriter.end);
	output_put(&output, whole.begin, after);
	return rewriter_close(&writer.rewriter);
}

// Nothing may follow its END DO, and a label there may end another loop too.
static bool has_own_lines(const byte_buffer *text, struct text_range whole)
{
	size_t last = skip_all(text, line_start(text, whole.end - 1), " \t"), end = line_end(text, last);
	size_t after = skip_all(text, whole.end, " \t\r\n");
	return opens_its_line(text, whole.begin) && last > whole.begin && end - last > strlen("end") &&
	       strncasecmp((const char *)text->items + last, "end", strlen("end")) == 0 &&
	       !memchr(text->items + last, ';', end - last) && text->items[end - 1] == '\n' &&
	       (after >= end || text->items[after] == '!');
}

const char *edit_bands(const struct edit_site *site, struct insertion *ret)
{
	const struct loop_finding *loop = site->loop;
	struct text_range whole = loop->edits.facts.whole;
	if (loop->about.is_fortran && (whole.end > site->text->count || !has_own_lines(site->text, whole)))
		return "it needs an END DO on a line of its own";
	char *directive = region_directive(loop, !loop->about.is_fortran, ""),
	     *sentence = loop->assumption ? ph_format("%s It assumes, as in the traced run, that %s.",
	                                              BANDS_COMMENT, loop->assumption)
	                                  : ph_strdup(BANDS_COMMENT),
	     *comment = comment_for(loop, sentence);
	free(sentence);
	if (!loop->about.is_fortran) {
		*ret = (struct insertion){ .offset = loop->source->offset,
			                   .line = directive,
			                   .comment = comment };
		return NULL;
	}
	*ret = lines_before(site->text, whole.begin, fortran_form_of(loop), comment, directive);
	vec_push(site->others, fortran_ending(site, whole, NULL, "!$omp end parallel"));
	free(directive);
	free(comment);
	return NULL;
}

static const char *edit_fortran_pass(const struct edit_site *site, const struct band_pass *pass,
                                     insertion_list *ret)
{
	const byte_buffer *text = site->text;
	size_t begin = pass->whole.begin, body = line_end(text, pass->header_end - 1);
	struct fortran_writer writer = { .loop = site->loop, .form = fortran_form_of(site->loop) };
	struct output output = { &writer, .unit = "" };
	if (!has_own_lines(text, pass->whole))
		return "a loop over its rows needs an END DO on a line of its own";
	rewriter_open_lines(&writer.rewriter, site, line_start(text, begin), body);
	output.out = writer.rewriter.out;
	struct control control = fortran_control(&writer, (struct text_range){ begin, pass->header_end });
	if (pass->reversed)
		output_put(&output, begin, "! " DOWNWARD_COMMENT);
	output_put(&output, begin, pass->waits ? "!$omp do " STRIP_SCHEDULE : "!$omp do schedule(static)");
	if (pass->reversed)
		output_put(&output, begin,
		           fortran_format(&writer, "%s = %s, %s, -1", control.head, control.last,
		                          control.first));
	else
		output_copy_lines(&output, line_start(text, begin), body);
	if (pass->waits)
		output_put(&output, begin, "!$omp ordered");
	vec_push(ret, rewriter_close(&writer.rewriter));
	vec_push(ret, fortran_ending(site, pass->whole, pass->waits ? "!$omp end ordered" : NULL,
	                             "!$omp end do nowait"));
	return writer.why_not;
}

const char *edit_pass(const struct edit_site *site, const struct band_pass *pass, insertion_list *ret)
{
	const byte_buffer *text = site->text;
	size_t begin = pass->whole.begin, start = line_start(text, ph_min(begin, text->count));
	if (pass->whole.end > text->count || pass->header_end <= begin ||
	    pass->header_end >= pass->whole.end || pass->body < begin || pass->body >= pass->whole.end)
		return "the trace does not fit its text";
	if (site->loop->about.is_fortran)
		return edit_fortran_pass(site, pass, ret);
	char *directive =
		ph_format("#pragma omp for %s nowait", pass->waits ? STRIP_SCHEDULE : "schedule(static)");
	if (!pass->reversed) {
		vec_push(ret, (struct insertion){ .offset = begin, .line = directive });
		if (pass->waits)
			vec_push(ret, (struct insertion){ .offset = pass->body,
			                                  .line = ph_strdup("#pragma omp ordered") });
		return NULL;
	}
	const char *bytes = (const char *)text->items, *newline = newline_of(text, begin);
	size_t end = line_end(text, pass->header_end - 1);
	int indent = (int)(begin - start);
	char *comment = comment_for(site->loop, DOWNWARD_COMMENT),
	     *lines = ph_format("%.*s%s%s%.*s%s%s%.*s%s%.*s", indent, bytes + start, comment, newline, indent,
	                        bytes + start, directive, newline, indent, bytes + start, pass->reversed,
	                        (int)(end - pass->header_end), bytes + pass->header_end);
	vec_push(ret, (struct insertion){ start, lines, .is_verbatim = true, .end = end });
	free(comment);
	free(directive);
	return opens_its_line(text, begin) ? NULL : "a loop over its rows needs a line of its own";
}
