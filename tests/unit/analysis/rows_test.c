// A nest of even rows has the findings of its accesses one by one.
#include "events/nest.h"
#include "tests/unit/analysis/summary.h"

enum { MOST_ROWS = 40, LONGEST_ROW = 24, MOST_COLUMNS = 4 };

struct random_nest {
	struct event_nest nest;
	struct run_column columns[2][MOST_COLUMNS]; // [is_outer]
	uint32_t lengths[MOST_ROWS];
	const uint64_t *shifts[MOST_COLUMNS];
	uint64_t shift_values[MOST_COLUMNS][MOST_ROWS], listed[MOST_COLUMNS][MOST_ROWS * LONGEST_ROW];
};

/** Gives a column of the first row its later ones, now and then with a jump. */
static void spread(struct random_program *program, struct random_nest *made, unsigned index, int64_t pitch)
{
	struct run_column *column = &made->columns[0][index];
	uint64_t rows = made->nest.outer.iterations, length = made->lengths[0];
	uint64_t odd_row = pick(program, 8) ? rows : 1 + pick(program, rows);
	bool is_listed = !pick(program, 4);
	for (uint64_t row = 0; row < rows; row++) {
		uint64_t start = (row - (row >= odd_row)) * pitch;
		made->shift_values[index][row] = start - row * length * column->stride;
		for (uint64_t at = 0; at < length; at++)
			made->listed[index][row * length + at] = start + at * column->stride;
	}
	made->shifts[index] = is_listed ? NULL : made->shift_values[index];
	column->listed = is_listed ? made->listed[index] : NULL;
	column->stride = is_listed ? 1 : column->stride;
}

/** Moves the columns up, to lie at the start of their instances, or at the end, or between. */
static void place(struct random_program *program, struct random_nest *made, int64_t lowest, int64_t highest)
{
	int64_t room = RANDOM_BYTES / program->element_size * program->element_size - (highest - lowest);
	int64_t bases[] = { 0, room, room / 2 }, base = bases[pick(program, ARRAY_LENGTH(bases))] - lowest;
	for (unsigned at = 0; at < MOST_COLUMNS; at++) {
		made->columns[0][at].offset += base;
		made->columns[1][at].offset += base;
	}
}

static void make_nest(struct random_program *program, struct random_nest *made)
{
	int64_t rows = 1 + (int64_t)pick(program, MOST_ROWS),
		length = 1 + (int64_t)pick(program, LONGEST_ROW);
	uint32_t counts[2] = { 1 + pick(program, MOST_COLUMNS), pick(program, 2) * pick(program, 3) };
	int64_t stride = random_stride(program, counts[0]), size = (int64_t)program->element_size;
	int64_t pitches[] = { 0, size, -size, stride * length, (length + 2) * stride, 9 * size, 4 };
	int64_t usual = pitches[pick(program, ARRAY_LENGTH(pitches))], lowest = 0, highest = 0;
	*made = (struct random_nest){ .nest = { { rows * length, counts[0], made->columns[0] },
		                                { rows, counts[1], made->columns[1] },
		                                made->lengths,
		                                made->shifts } };
	for (int64_t row = 0; row < rows; row++)
		made->lengths[row] = length;
	usual = llabs(usual * rows) < RANDOM_BYTES / 3 ? usual : size;
	for (int is_outer = 0; is_outer < 2; is_outer++)
		for (unsigned at = 0; at < counts[is_outer]; at++) {
			int64_t pitch = pick(program, 16) ? usual : size,
				first = (int64_t)pick(program, 4) * size;
			int64_t step = pick(program, 4) ? stride : random_stride(program, counts[0]);
			int64_t across = is_outer ? 0 : step * (length - 1), down = pitch * (rows - 1);
			uint32_t site = pick(program, RANDOM_SITES);
			made->columns[is_outer][at] = (struct run_column){ pick(program, 8) == 0, site, first,
				                                           is_outer ? pitch : step, NULL };
			if (!is_outer)
				spread(program, made, at, pitch);
			lowest = ph_min(lowest, first + ph_min(across, 0) + ph_min(down, 0));
			highest = ph_max(highest, first + ph_max(across, 0) + ph_max(down, 0) +
			                                  program->site_sizes[site]);
		}
	place(program, made, lowest, highest);
}

/** No row is skipped while its object's picture is young, nor while a site is a suspect. */
static void age(struct stream *stream)
{
	for (uint32_t instance = 0; instance < RANDOM_OBJECTS; instance++)
		emit_sweep(stream, instance, 0, 0, 0, 20000000);
	for (uint32_t site = 0; site < RANDOM_SITES; site++)
		emit_sweep(stream, 0, site, 0, 0, 250);
}

static char *findings_of(uint64_t seed, bool unrolls)
{
	static const uint64_t element_sizes[] = { 4, 4, 8, 1, 12 };
	struct analysis *analysis = analysis_create();
	struct random_program program = { .stream = stream_start(analysis_sink(analysis)), .seed = seed };
	program.element_size = element_sizes[pick(&program, ARRAY_LENGTH(element_sizes))];
	emit_random_sites(&program, seed % 5 == 0);
	emit_array(&program.stream, "a", program.element_size, RANDOM_BYTES / program.element_size);
	emit_array(&program.stream, "b", program.element_size, RANDOM_BYTES / program.element_size);
	age(&program.stream);
	for (uint64_t left = 1 + pick(&program, 6); left; left--) {
		struct random_nest made;
		make_nest(&program, &made);
		if (unrolls)
			assert_null(nest_unroll(program.stream.sink, &made.nest));
		else
			emit(&program.stream, (struct event){ EVENT_NEST, .nest = made.nest });
	}
	emit_end(&program.stream);
	char *text = summarise_findings(analysis_finish(analysis));
	analysis_destroy(analysis);
	return text;
}

static void nests_mean_the_same_as_their_rows(void **state)
{
	(void)state;
	const char *wanted = getenv("PHTRACE_TEST_SEEDS");
	for (uint64_t seed = 0, seeds = wanted ? strtoul(wanted, NULL, 10) : 300; seed < seeds; seed++) {
		char *expected = findings_of(seed, true), *found = findings_of(seed, false);
		if (strcmp(expected, found) != 0)
			print_error("seed %lu\n", seed);
		assert_string_equal(expected, found);
		free(expected);
		free(found);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(nests_mean_the_same_as_their_rows) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
