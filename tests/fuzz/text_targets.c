// What users type, and the source text that phtrace reads without clang.
#include <assert.h>

#include "analysis/whatif/loop_text.h"
#include "cli/options.h"
#include "core/sizes.h"
#include "dwarf/select/selector.h"
#include "source/fortran/allocations.h"
#include "source/fortran/reader.h"
#include "source/fortran/syntax.h"
#include "source/nest_steps.h"
#include "source/text_loops.h"
#include "tests/fuzz/target.h"

enum { MOST_LOOPS_READ = 8, LARGEST_SIZE = 1 << 30 };

static bool run_expression(const uint8_t *bytes, size_t size)
{
	char *text = text_of(bytes, size), *padded = ph_format(" %s\t", text);
	bool is_accepted = succeeded(selector_check_syntax(text));
	assert(succeeded(selector_check_syntax(padded)) == is_accepted);
	free(padded);
	free(text);
	return is_accepted;
}

static void check_sizes(const char *text)
{
	uint64_t sizes[3];
	for (size_t at = sizes_parse(text, LARGEST_SIZE, sizes, ARRAY_LENGTH(sizes)); at-- > 0;)
		assert(sizes[at] <= LARGEST_SIZE);
}

/** A step is written as it would be parsed. */
static void check_steps(const char *text)
{
	struct nest_steps steps, again;
	if (succeeded(steps_parse(text, &steps)))
		vec_each(step, &steps.list) {
			char *written = step_text(step);
			assert(succeeded(steps_parse(written, &again)) && again.list.count == 1);
			assert(memcmp(again.list.items->numbers, step->numbers, sizeof(step->numbers)) == 0);
			steps_free(&again);
			free(written);
		}
	steps_free(&steps);
}

/** A word on each line. Each is also tried as sizes and as what-if steps. Nothing is run. */
static bool run_options(const uint8_t *bytes, size_t size)
{
	char *text = text_of(bytes, size), *rest = text;
	VEC(char *) words = { 0 };
	for (vec_push(&words, "phtrace"); rest && *rest;) {
		const char *word = *vec_push(&words, strsep(&rest, "\n"));
		check_sizes(word);
		check_steps(word);
	}
	vec_push(&words, NULL);
	struct options options;
	bool is_accepted = succeeded(options_parse((int)words.count - 1, words.items, &options));
	options_free(&options);
	vec_free(&words);
	free(text);
	return is_accepted;
}

static void scan_header(const struct source_text *text, const struct text_loop *loop, bool is_fortran)
{
	struct loop_finding finding = { .about = { .place.line = text_line(loop->begin),
		                                   .column = (uint32_t)loop->begin,
		                                   .last_line = text_line(loop->end),
		                                   .is_fortran = is_fortran } };
	struct loop_header header = loop_header_scan(text, &finding);
	span_mentions(source_text_span(text, finding.about.place.line, finding.about.last_line),
	              header.counter ?: "i");
	span_has_call(header.bound);
	span_has_names(header.start);
	source_text_statement_end(text, finding.about.place.line);
	free(header.counter);
}

static void check_loops(const char *path, const struct text_loops *loops, bool is_fortran)
{
	struct source_text text;
	source_text_read(path, &text);
	vec_each(loop, &loops->loops) {
		assert(loop->parent < loop - loops->loops.items && loop->begin <= loop->end);
		if (loop - loops->loops.items >= MOST_LOOPS_READ)
			continue;
		text_loop_at(loops, text_line(loop->end), 0);
		scan_header(&text, loop, is_fortran);
	}
	source_text_free(&text);
}

static bool run_c(const uint8_t *bytes, size_t size)
{
	char *path = scratch_file("source.c", bytes, size);
	struct text_loops loops;
	text_loops_of_c((const char *)bytes, size, &loops);
	check_loops(path, &loops, false);
	bool is_accepted = loops.loops.count;
	text_loops_free(&loops);
	free(path);
	return is_accepted;
}

/** It is in fixed form if it begins with C, as a comment there does. */
static bool run_fortran(const uint8_t *bytes, size_t size)
{
	char *path = scratch_file(size && *bytes == 'C' ? "source.f" : "source.f90", bytes, size);
	struct fortran_library *library = fortran_library_create();
	struct text_loops loops;
	struct allocation_text allocation;
	text_loops_of_fortran((const char *)bytes, size, source_form_of(path, NULL), &loops);
	check_loops(path, &loops, true);
	bool is_accepted = !library_file(library, path)->failure && loops.loops.count;
	fortran_allocation_at(path, loops.loops.count ? text_line(loops.loops.items[0].begin) - 1 : 1,
	                      &allocation);
	allocation_text_free(&allocation);
	text_loops_free(&loops);
	fortran_library_destroy(library);
	free(path);
	return is_accepted;
}

const struct target text_targets[] = {
	{ "expression", run_expression, false },
	{ "options", run_options, false },
	{ "c", run_c, false },
	{ "fortran", run_fortran, false },
	{ 0 },
};
