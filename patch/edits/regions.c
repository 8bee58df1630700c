#include "patch/edits/regions.h"

#include "patch/edits/fortran_text.h"

static size_t start_of(const struct loop_finding *loop, const byte_buffer *text)
{
	return line_start(text, loop->source->offset);
}

static size_t end_of(const struct loop_finding *loop, const byte_buffer *text)
{
	return line_end(text, loop->edits.facts.whole.end - 1);
}

static bool is_at(const byte_buffer *text, size_t at, const char *word)
{
	return text->count - at >= strlen(word) && memcmp(text->items + at, word, strlen(word)) == 0;
}

/** Past blanks and comments, but no further than the first that ends after `limit`. */
static size_t skip_to_code(const struct loop_finding *loop, const byte_buffer *text, size_t at, size_t limit)
{
	while (at < limit) {
		size_t next = skip_all(text, at, " \t\r\n");
		if (next > at || next == text->count) {
			at = ph_min(next, limit);
		} else if (loop->about.is_fortran) {
			bool is_comment = text->items[at] == '!' ||
			                  (fortran_form_of(loop).is_fixed && text->items[at] &&
			                   at == line_start(text, at) && strchr("cC*", text->items[at]));
			if (!is_comment || is_at(text, at + 1, "$"))
				break;
			at = line_end(text, at);
		} else if (is_at(text, at, "//")) {
			at = line_end(text, at);
		} else if (is_at(text, at, "/*")) {
			const uint8_t *end = memmem(text->items + at + 2, text->count - at - 2, "*/", 2);
			at = end ? (size_t)(end + 2 - text->items) : text->count;
		} else {
			break;
		}
	}
	return at;
}

static bool can_share(const struct loop_finding *loop, const byte_buffer *text)
{
	const struct edit_facts *facts = &loop->edits.facts;
	if (!loop->farm.is_brief || !loop->pragma || loop->farm.packet_pragma || loop->farm.goes_down ||
	    loop->conditions.count || facts->hazards & HAZARD_LONE_STATEMENT ||
	    facts->whole.end <= loop->source->offset || facts->whole.end > text->count)
		return false;
	size_t start = start_of(loop, text), end = end_of(loop, text);
	return skip_all(text, start, " \t") == loop->source->offset && text->items[end - 1] == '\n' &&
	       skip_to_code(loop, text, facts->whole.end, end) == end;
}

/** Of a size test, the part before its threshold. */
static size_t size_length(const struct loop_finding *loop)
{
	return strrchr(loop->farm.size_test, '>') + 1 - loop->farm.size_test;
}

static bool follows(const struct loop_finding *loop, const struct loop_finding *before,
                    const byte_buffer *text)
{
	size_t gap = end_of(before, text), start = start_of(loop, text);
	return gap <= start && skip_to_code(loop, text, gap, start) == start &&
	       !memchr(text->items + gap, '\\', start - gap) &&
	       strncmp(loop->farm.size_test, before->farm.size_test, size_length(loop)) == 0;
}

// Takes over `line`, which may be NULL.
static void put_before(const struct loop_finding *loop, const byte_buffer *text, char *line, FILE *out)
{
	size_t start = start_of(loop, text), offset = loop->source->offset;
	if (line && loop->about.is_fortran) {
		struct layout layout = layout_at(text, offset, fortran_form_of(loop));
		(line[1] == '$' ? layout_directive : layout_comment)(&layout, line, out);
		free((char *)layout.indent);
	} else if (line) {
		fprintf(out, "%.*s%s%s", (int)(offset - start), text->items + start, line,
		        newline_of(text, offset));
	}
	free(line);
}

static const char *least_test(const struct loop_finding *const *loops, size_t count)
{
	const char *least = loops[0]->farm.size_test;
	size_t length = size_length(loops[0]);
	for (size_t at = 1; at < count; at++)
		if (strtol(loops[at]->farm.size_test + length, NULL, 10) < strtol(least + length, NULL, 10))
			least = loops[at]->farm.size_test;
	return least;
}

static struct insertion region_around(const struct loop_finding *const *loops, size_t count,
                                      const byte_buffer *text)
{
	const struct loop_finding *first = loops[0];
	bool is_fortran = first->about.is_fortran;
	struct insertion region = { .offset = start_of(first, text), .is_verbatim = true };
	size_t size;
	FILE *out = open_memstream(&region.line, &size);
	if (!out)
		ph_out_of_memory();
	put_before(
		first, text,
		ph_format("%somp parallel if(%s)", is_fortran ? "!$" : "#pragma ", least_test(loops, count)),
		out);
	put_before(first, text, is_fortran ? NULL : ph_strdup("{"), out);
	region.end = region.offset;
	for (const struct loop_finding *const *loop = loops; loop < loops + count; loop++) {
		size_t start = start_of(*loop, text);
		fwrite(text->items + region.end, 1, start - region.end, out);
		put_before(*loop, text, assumption_comment(*loop), out);
		put_before(*loop, text, shared_loop_directive(*loop), out);
		region.end = end_of(*loop, text);
		fwrite(text->items + start, 1, region.end - start, out);
	}
	put_before(first, text, ph_strdup(is_fortran ? "!$omp end parallel" : "}"), out);
	if (fclose(out) != 0)
		ph_out_of_memory();
	return region;
}

static void replace_insertions(insertion_list *insertions, struct insertion region)
{
	size_t at = 0;
	while (insertions->items[at].offset < region.offset)
		at++;
	while (at < insertions->count && insertions->items[at].offset < region.end) {
		free(insertions->items[at].line);
		free(insertions->items[at].comment);
		vec_remove(insertions, at);
	}
	vec_insert(insertions, at, region);
}

static bool holds_other_edit(const struct loop_finding *loop, const loop_list *loops)
{
	vec_each(other, loops)
		if ((*other)->source->offset > loop->source->offset &&
		    (*other)->source->offset < loop->edits.facts.whole.end)
			return true;
	return false;
}

static int by_offset(const void *left, const void *right)
{
	uint64_t a = (*(const struct loop_finding *const *)left)->source->offset,
		 b = (*(const struct loop_finding *const *)right)->source->offset;
	return (a > b) - (a < b);
}

void share_regions(const loop_list *loops, const byte_buffer *text, insertion_list *insertions)
{
	loop_list brief = { 0 };
	vec_each(loop, loops)
		if (can_share(*loop, text) && !holds_other_edit(*loop, loops))
			vec_push(&brief, *loop);
	vec_sort(&brief, by_offset);
	for (size_t first = 0, end; first < brief.count; first = end) {
		for (end = first + 1;
		     end < brief.count && follows(brief.items[end], brief.items[end - 1], text);)
			end++;
		if (end - first > 1)
			replace_insertions(insertions, region_around(brief.items + first, end - first, text));
	}
	vec_free(&brief);
}
