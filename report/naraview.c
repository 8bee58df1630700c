// The log of NaraView (Okuda, Nakanishi, Sasakura, Joe and Fukuda): name:R|W:index1;index2:iteration.
#include <ctype.h>
#include <errno.h>

#include "analysis/whatif/nest.h"
#include "core/utf8.h"
#include "report/digits.h"
#include "report/exports.h"

enum { MOST_LINES = 20000000 }; // of one loop; one call of memset may make millions

/** The format has no quoting. Nor may a spreadsheet find a formula, wherever it cuts the line into cells. */
static char *field_for(const char *name)
{
	char *field = utf8_printable(*name ? name : "_", true);
	for (char *at = field; *at; at++)
		if (isascii(*at) && !isalnum(*at) && !strchr("_.[]()*>", *at) &&
		    !(*at == '-' && at > field && at[1] == '>'))
			*at = '_';
	return field;
}

static void put_access(const struct nest *nest, const struct nest_access *access, const char *name,
                       uint64_t iteration, FILE *out)
{
	uint64_t row_length = nest->arrays.items[access->array].row_length,
		 first = nest_element_index(nest, access->position);
	for (uint64_t index = first; index < first + access->count && !ferror_unlocked(out); index++) {
		fputs_unlocked(name, out);
		fputs_unlocked(access->is_write ? ":W:" : ":R:", out);
		if (row_length)
			put_number(index / row_length, ';', out);
		put_number(row_length ? index % row_length : index, ':', out);
		put_number(iteration, '\n', out);
	}
}

static void put_nest(const struct nest *nest, uint64_t *iteration, FILE *out)
{
	VEC(char *) names = { 0 };
	vec_each(array, &nest->arrays)
		vec_push(&names, field_for(array->name));
	for (uint64_t plane = 0; plane < nest->planes.count; plane++) {
		++*iteration;
		for (uint32_t at = nest->planes.items[plane].first_access;
		     names.count && at < nest_plane_end(nest, plane); at++)
			put_access(nest, &nest->accesses.items[at],
			           names.items[nest->accesses.items[at].array], *iteration, out);
	}
	vec_each(name, &names)
		free(*name);
	vec_free(&names);
}

static struct ph_error *check_length(const struct nest *nest)
{
	uint64_t lines = 0;
	vec_each(access, &nest->accesses)
		lines += ph_min(access->count, MOST_LINES + 1);
	if (lines <= MOST_LINES)
		return NULL;
	return ph_error_hint(ph_error_new("the log of the loop on line %u would have over 20 million lines",
	                                  nest->loop->about.place.line),
	                     "choose another with -loop, or trace a smaller input");
}

static struct ph_error *put_loop(const struct exhibit *exhibit, uint32_t index, uint64_t *iteration,
                                 FILE *out)
{
	struct nest *nest;
	struct ph_error *err = nest_open(exhibit->samples, exhibit->findings->loops, index, 0, &nest);
	if (err)
		return err;
	if (!(err = check_length(nest)))
		put_nest(nest, iteration, out);
	if (!err && !nest->coverage.is_whole) {
		char *part = coverage_words(&nest->coverage);
		char *text = ph_format("of the loop on line %u, the log has %s", nest->loop->about.place.line,
		                       part);
		exhibit->notify(text);
		free(text);
		free(part);
	}
	nest_destroy(nest);
	return err;
}

struct ph_error *export_naraview(const struct exhibit *exhibit, FILE *out)
{
	const struct loop_findings *loops = exhibit->findings->loops;
	struct ph_error *err = NULL;
	uint64_t iteration = 0;
	for (uint32_t index = 0; loops && !err && index < loops->loops.count; index++)
		if (exhibit->loop == NO_LOOP ? !loops->loops.items[index].depth &&
		                                       nest_is_recorded(exhibit->samples, loops, index)
		                             : index == exhibit->loop)
			err = put_loop(exhibit, index, &iteration, out);
	if (!err && !iteration)
		return ph_error_hint(ph_error_new("the log lists iterations, and the trace has none"),
		                     "save them with: phtrace -loops -o FILE -- PROG");
	return err || (!fflush(out) && !ferror(out)) ? err : ph_error_os(errno, "cannot write the log");
}
