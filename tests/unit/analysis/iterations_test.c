// Random two-deep nests, as samples. Each ruling is compared with running the nest in the other order.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "analysis/whatif/whatif.h"
#include "core/u64_map.h"

enum { TRIPS = 6, REACH = 2, SIDE = TRIPS + 2 * REACH, TILE = 4, FIRST_LINE = 10, ROUNDS = 300 };

struct reference {
	unsigned array;
	int row, column;
};

/** Two statements, each of which writes one element and reads another. */
struct program {
	struct reference written[2], read[2];
};

struct instance {
	int i, j, statement;
};

static uint64_t seed;

static unsigned random_below(unsigned limit)
{
	return (u64_mix(++seed) >> 32) % limit;
}

static struct reference random_reference(void)
{
	return (struct reference){ random_below(3), (int)random_below(2 * REACH + 1) - REACH,
		                   (int)random_below(2 * REACH + 1) - REACH };
}

static unsigned element_of(struct reference reference, struct instance at)
{
	return (at.i + REACH + reference.row) * SIDE + at.j + REACH + reference.column;
}

static void put(byte_buffer *out, struct sample_item item)
{
	sample_item_encode(out, &item);
}

static void put_statement(byte_buffer *out, const struct program *program, struct instance at)
{
	struct reference read = program->read[at.statement], written = program->written[at.statement];
	put(out, (struct sample_item){ SAMPLE_READ,
	                               .access = { read.array, at.statement, 8 * element_of(read, at), 8 } });
	put(out, (struct sample_item){ SAMPLE_WRITE, .access = { written.array, at.statement,
	                                                         8 * element_of(written, at), 8 } });
}

static byte_buffer packet_of(const struct program *program)
{
	static const char *const names[] = { "a", "b", "c" };
	byte_buffer out = { 0 };
	append_number(&out, LOOP_PACKET_SAMPLE);
	for (unsigned at = 0; at < 3; at++) {
		put(&out, (struct sample_item){ SAMPLE_VARIABLE,
		                                .variable = { names[at], MEDIUM_STATIC, 8, SIDE } });
		put(&out, (struct sample_item){ SAMPLE_SITE,
		                                .site = { .place = { "f", "f.c", FIRST_LINE + 2 + at } } });
	}
	put(&out, (struct sample_item){ SAMPLE_ENTER, .loop = 0 });
	for (int i = 0; i < TRIPS; i++) {
		put(&out, (struct sample_item){ .kind = SAMPLE_ITERATE });
		put(&out, (struct sample_item){ SAMPLE_ENTER, .loop = 1 });
		for (int j = 0; j < TRIPS; j++) {
			put(&out, (struct sample_item){ .kind = SAMPLE_ITERATE });
			put_statement(&out, program, (struct instance){ i, j, 0 });
			put_statement(&out, program, (struct instance){ i, j, 1 });
		}
		put(&out, (struct sample_item){ .kind = SAMPLE_ITERATE });
		put(&out, (struct sample_item){ SAMPLE_LEAVE, .was_test = true });
	}
	put(&out, (struct sample_item){ .kind = SAMPLE_LEAVE });
	return out;
}

static struct samples *load(const byte_buffer *packet)
{
	struct samples *samples = samples_create();
	struct event_sink *sink = samples_sink(samples);
	assert_null(sink->accept(sink, &(struct event){ EVENT_PACKET, .packet = { TOPIC_LOOPS, packet->count,
	                                                                          packet->items } }));
	return samples;
}

static struct loop_finding findings[] = {
	{ { 0,
	    NO_LOOP,
	    { "f", "f.c", FIRST_LINE },
	    .last_line = FIRST_LINE + 4,
	    .entries = 1,
	    .iterations = TRIPS },
	  .verdict = VERDICT_DEPENDENT },
	{ { 1,
	    0,
	    { "f", "f.c", FIRST_LINE + 1 },
	    .last_line = FIRST_LINE + 4,
	    .entries = TRIPS,
	    .iterations = (uint64_t)TRIPS * TRIPS },
	  .depth = 1,
	  .verdict = VERDICT_DEPENDENT },
};
static const struct loop_findings loops = { { findings, 2, 2 }, { (uint32_t[]){ 0, 1 }, 2, 2 }, .runs = 1 };

static struct program random_program(void)
{
	struct program program;
	for (unsigned at = 0; at < 2; at++) {
		program.written[at] = random_reference();
		program.read[at] = random_reference();
	}
	return program;
}

static const char *const steps[] = { "",
	                             "interchange",
	                             "reverse",
	                             "reverse 11",
	                             "tile 4",
	                             "distribute 11",
	                             "interchange reverse",
	                             "unroll 11 2" };

/** When an instance runs under each of `steps`, as digits. */
static int time_of(unsigned step, struct instance at)
{
	int i = at.i, j = at.j, last = TRIPS - 1;
	const int outer[] = {
		i, j, last - i, i, i / TILE * 10 + j / TILE, i * 10 + at.statement, last - j, i
	};
	const int inner[] = { j, i, j, last - j, i * 10 + j, j, i, j };
	return (outer[step] * 100 + inner[step]) * 2 + at.statement;
}

static int by_time(const void *left, const void *right, void *step)
{
	return time_of(*(unsigned *)step, *(const struct instance *)left) -
	       time_of(*(unsigned *)step, *(const struct instance *)right);
}

/** A digest of every value that is computed, and of the arrays at the end. */
static uint64_t run(const struct program *program, unsigned step)
{
	struct instance order[2 * TRIPS * TRIPS];
	uint64_t memory[3][SIDE * SIDE] = { 0 }, digest = 0;
	for (int at = 0; at < 2 * TRIPS * TRIPS; at++)
		order[at] = (struct instance){ at / 2 / TRIPS, at / 2 % TRIPS, at % 2 };
	qsort_r(order, ARRAY_LENGTH(order), sizeof(*order), by_time, &step);
	for (const struct instance *at = order; at < order + ARRAY_LENGTH(order); at++) {
		struct reference read = program->read[at->statement],
				 written = program->written[at->statement];
		digest += memory[written.array][element_of(written, *at)] =
			u64_mix(memory[read.array][element_of(read, *at)] + time_of(0, *at) + 1);
	}
	for (unsigned at = 0; at < 3 * SIDE * SIDE; at++)
		digest += u64_mix(memory[at % 3][at / 3] + at);
	return digest;
}

static void rulings_agree_with_running_it(void **state)
{
	(void)state;
	unsigned illegal = 0;
	for (unsigned round = 0; round < ROUNDS; round++) {
		struct program program = random_program();
		byte_buffer packet = packet_of(&program);
		struct samples *samples = load(&packet);
		for (unsigned step = 0; step < ARRAY_LENGTH(steps); step++) {
			struct whatif *whatif;
			assert_null(whatif_try(samples, &loops, 0, steps[step], 2, &whatif));
			assert_int_equal(whatif->ruling.legality, run(&program, step) == run(&program, 0)
			                                                  ? LEGALITY_LEGAL
			                                                  : LEGALITY_ILLEGAL);
			assert_int_equal(whatif->after->accesses.count, 4 * TRIPS * TRIPS);
			illegal += whatif->ruling.has_dependence;
			whatif_destroy(whatif);
		}
		samples_destroy(samples);
		vec_free(&packet);
	}
	assert_in_range(illegal, ROUNDS, 5 * ROUNDS);
}

static bool bin_shows(uint64_t first, uint64_t end, uint32_t bins, uint32_t bin, uint64_t low, uint64_t high)
{
	uint64_t start = grid_bin_start(first, end, bins, bin);
	return low < ph_max(grid_bin_start(first, end, bins, bin + 1), start + 1) && high >= start;
}

static unsigned marks_by_definition(const struct nest *nest, const struct grid_window *window,
                                    uint32_t across, uint32_t up)
{
	unsigned marks = 0;
	for (uint32_t plane = 0; plane < nest->planes.count; plane++)
		for (uint32_t at = nest->planes.items[plane].first_access; at < nest_plane_end(nest, plane);
		     at++) {
			const struct nest_access *access = &nest->accesses.items[at];
			if (bin_shows(window->first_plane, window->end_plane, window->plane_bins, across,
			              plane, plane) &&
			    bin_shows(window->first_position, window->end_position, window->position_bins, up,
			              access->position, access->position))
				marks |= access->is_write ? GRID_WRITE : GRID_READ;
		}
	vec_each(pole, &nest->poles)
		if (bin_shows(window->first_plane, window->end_plane, window->plane_bins, across, pole->from,
		              pole->to) &&
		    bin_shows(window->first_position, window->end_position, window->position_bins, up,
		              pole->position, pole->position + pole->count - 1))
			marks |= GRID_LIFETIME << pole->kind;
	return marks;
}

static void grids_have_what_lies_in_their_bins(void **state)
{
	(void)state;
	for (unsigned round = 0; round < ROUNDS / 4; round++) {
		struct program program = random_program();
		byte_buffer packet = packet_of(&program);
		struct samples *samples = load(&packet);
		struct nest *nest;
		assert_null(nest_open(samples, &loops, 0, 0, &nest));
		uint64_t plane = random_below(20), position = random_below(60);
		struct grid grid =
			nest_grid(nest, (struct grid_window){ plane, plane + 1 + random_below(30), position,
		                                              position + 1 + random_below(90),
		                                              1 + random_below(24), 1 + random_below(24) });
		for (uint32_t at = 0, width = grid.window.position_bins; at < grid.window.plane_bins * width;
		     at++)
			assert_int_equal(grid.marks[at] & ~GRID_BOTH,
			                 marks_by_definition(nest, &grid.window, at / width, at % width));
		grid_free(&grid);
		nest_destroy(nest);
		samples_destroy(samples);
		vec_free(&packet);
	}
}

// a[i][j] = a[i - 1][j]; b[i][j] = b[i][j]
static void a_row_crosses_the_cut_between_rows(void **state)
{
	(void)state;
	byte_buffer packet =
		packet_of(&(struct program){ { { 0, 0, 0 }, { 1, 0, 0 } }, { { 0, -1, 0 }, { 1, 0, 0 } } });
	struct samples *samples = load(&packet);
	struct nest *nest;
	uint32_t numbers[SAMPLES_MAX_DEPTH];
	assert_null(nest_open(samples, &loops, 0, 0, &nest));
	assert_int_equal(nest->planes.count, TRIPS * TRIPS);
	assert_int_equal(nest->planes.items[TRIPS].begins, 0);
	assert_int_equal(nest->planes.items[TRIPS + 1].begins, 1);
	assert_int_equal(nest_crossing(nest, TRIPS).written, 8 * TRIPS);
	assert_int_equal(nest_iteration(nest, 2 * TRIPS + 3, numbers), 2);
	assert_memory_equal(numbers, ((uint32_t[]){ 2, 3 }), 2 * sizeof(*numbers));
	uint64_t first = nest->arrays.items[1].first;
	struct grid grid = nest_grid(nest, (struct grid_window){ 0, 1, first, first + 1, 1, 1 });
	char *name = nest_element_name(nest, first);
	assert_int_equal(grid.marks[0], GRID_READ | GRID_WRITE | GRID_BOTH);
	assert_string_equal(name, "b[2][2]");
	free(name);
	grid_free(&grid);
	nest_destroy(nest);
	samples_destroy(samples);
	vec_free(&packet);
}

static void damaged_samples_give_an_answer_or_an_error(void **state)
{
	(void)state;
	static const char *const more[] = { "search",
		                            "fuse 11",
		                            "reroll 2",
		                            "distribute at 13",
		                            "tile 2 tile 3 interchange",
		                            "unroll 2 fuse 11 reverse" };
	unsigned damaged = 0, answered = 0;
	for (unsigned round = 0; round < 10 * ROUNDS; round++) {
		struct program program = random_program();
		byte_buffer packet = packet_of(&program);
		for (unsigned changes = 1 + random_below(4); changes--;)
			packet.items[1 + random_below(packet.count - 1)] =
				random_below(4) ? random_below(SAMPLE_KINDS) : random_below(256);
		struct samples *samples = load(&packet);
		struct whatif *whatif = NULL;
		struct ph_error *err = whatif_try(samples, &loops, random_below(2),
		                                  round % 2 ? steps[random_below(ARRAY_LENGTH(steps))]
		                                            : more[random_below(ARRAY_LENGTH(more))],
		                                  3, &whatif);
		assert_true(!err != !whatif);
		damaged += samples->is_damaged;
		answered += !err;
		ph_error_free(err);
		whatif_destroy(whatif);
		samples_destroy(samples);
		vec_free(&packet);
	}
	assert_true(damaged > ROUNDS && answered > ROUNDS);
}

static void steps_are_parsed_strictly(void **state)
{
	(void)state;
	static const char *const good[] = { "", "reverse,reverse i; tile i 4x8", "distribute at 3 5 fuse",
		                            "order 1 2 3" };
	static const char *const bad[] = { "i",
		                           "tile",
		                           "tile 4x",
		                           "tile -4",
		                           "unroll 2x2",
		                           "unroll 99999999999",
		                           "order i",
		                           "reverse i j",
		                           "distribute at",
		                           "distribute at x",
		                           "order a b c d e f g h i j k l m n o p q r s" };
	for (size_t at = 0; at < ARRAY_LENGTH(good); at++)
		assert_null(whatif_check_syntax(good[at]));
	for (size_t at = 0; at < ARRAY_LENGTH(bad); at++) {
		struct ph_error *err = whatif_check_syntax(bad[at]);
		assert_non_null(err);
		ph_error_free(err);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rulings_agree_with_running_it),
		cmocka_unit_test(grids_have_what_lies_in_their_bins),
		cmocka_unit_test(a_row_crosses_the_cut_between_rows),
		cmocka_unit_test(damaged_samples_give_an_answer_or_an_error),
		cmocka_unit_test(steps_are_parsed_strictly),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
