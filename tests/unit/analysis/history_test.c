#include <malloc.h>

#include "analysis/history/timeline.h"
#include "tests/unit/analysis/summary.h"

enum { COLUMNS = 64, ROWS = 32, READ = 1 << ACTION_READ, WRITE = 1 << ACTION_WRITE };

struct both {
	struct event_sink sink;
	struct timeline *timeline;
	struct analysis *analysis;
	struct stream stream;
};

static struct ph_error *to_both(struct event_sink *sink, const struct event *event)
{
	struct both *both = (struct both *)sink;
	struct event_sink *one = timeline_sink(both->timeline), *other = analysis_sink(both->analysis);
	return one->accept(one, event) ?: other->accept(other, event);
}

static void begin(struct both *both, struct timeline_options options, uint64_t length)
{
	*both = (struct both){ { to_both }, timeline_create(&options), analysis_create(), { 0 } };
	both->stream = stream_start(&both->sink);
	emit_array(&both->stream, "a", 4, length);
}

static void end(struct both *both)
{
	timeline_destroy(both->timeline);
	analysis_destroy(both->analysis);
}

static struct excerpt excerpt_of(struct both *both, uint64_t from, uint64_t to)
{
	return timeline_excerpt(both->timeline, &analysis_finish(both->analysis)->objects.items->about, from,
	                        to);
}

/** Returns whether it was sampled. */
static bool draw(struct both *both, struct window_bounds window, uint16_t cells[ROWS][COLUMNS])
{
	struct excerpt excerpt = excerpt_of(both, window.begin, window.end);
	memset(cells, 0, sizeof(uint16_t[ROWS][COLUMNS]));
	excerpt_draw(&excerpt, &(struct plot){ window, COLUMNS, ROWS, cells[0] });
	excerpt_free(&excerpt);
	return excerpt.is_sampled;
}

struct plain_access {
	uint64_t element;
	unsigned action;
};
typedef VEC(struct plain_access) plain_accesses;

static void emit_random_columns(struct stream *stream, uint64_t *seed, plain_accesses *all)
{
	uint64_t iterations = 1 + random_below(seed, 40), listed[40];
	for (size_t at = 0; at < ARRAY_LENGTH(listed); at++)
		listed[at] = 4 * (random_below(seed, 3) ? at : random_below(seed, 200));
	struct run_column columns[3];
	uint32_t count = 1 + random_below(seed, 3);
	for (uint32_t at = 0; at < count; at++) {
		bool is_listed = random_below(seed, 4) == 0;
		columns[at] =
			(struct run_column){ 0, random_below(seed, 2), 4 * (400 + random_below(seed, 200)),
			                     is_listed ? 1 : 4 * ((int64_t)random_below(seed, 19) - 9),
			                     is_listed ? listed : NULL };
	}
	emit_run(stream, iterations, count, columns);
	for (uint64_t nth = 0; nth < iterations * count; nth++)
		vec_push(all,
		         (struct plain_access){ run_column_offset(&columns[nth % count], nth / count) / 4,
		                                columns[nth % count].site ? WRITE : READ });
}

static bool covers(uint64_t place, uint64_t length, uint64_t count, uint64_t cell)
{
	uint64_t first = place * count / length;
	return cell == first || (length < count && cell > first && cell < (place + 1) * count / length);
}

static void plots_equal_those_of_single_accesses(void **state)
{
	(void)state;
	for (uint64_t round = 0; round < 300; round++) {
		struct both both;
		plain_accesses all = { 0 };
		uint64_t seed = round;
		begin(&both, (struct timeline_options){ 0 }, 1000);
		emit_site(&both.stream, DIRECTION_READ, 4, 1);
		emit_site(&both.stream, DIRECTION_WRITE, 4, 2);
		for (int run = 0; run < 8; run++)
			emit_random_columns(&both.stream, &seed, &all);
		struct window_bounds window = { .begin = random_below(&seed, all.count),
			                        .low = 300 + random_below(&seed, 200) };
		uint64_t length = 1 + random_below(&seed, 300),
			 height = 1 + random_below(&seed, round % 2 ? 40 : 500);
		window.end = window.begin + length;
		window.high = window.low + height;
		uint16_t drawn[ROWS][COLUMNS], expected[ROWS][COLUMNS] = { 0 };
		assert_false(draw(&both, window, drawn));
		for (uint64_t time = window.begin; time < ph_min(window.end, all.count); time++)
			for (unsigned cell = 0;
			     cell < ROWS * COLUMNS && all.items[time].element - window.low < height; cell++)
				if (covers(time - window.begin, length, COLUMNS, cell % COLUMNS) &&
				    covers(all.items[time].element - window.low, height, ROWS,
				           cell / COLUMNS))
					expected[cell / COLUMNS][cell % COLUMNS] |= all.items[time].action;
		assert_memory_equal(drawn, expected, sizeof(drawn));
		vec_free(&all);
		end(&both);
	}
}

/** One write pass, then random reads of the lower half. */
static void emit_scatter(struct both *both, uint64_t reads)
{
	uint64_t seed = 1;
	emit_sweep(&both->stream, 0, emit_site(&both->stream, DIRECTION_WRITE, 4, 1), 0, 4, 1024);
	uint32_t site = emit_site(&both->stream, DIRECTION_READ, 4, 2);
	while (reads--)
		emit_access(&both->stream, 0, site, 4 * random_below(&seed, 512));
}

static size_t count_cells(uint16_t cells[ROWS][COLUMNS], unsigned action)
{
	size_t count = 0;
	for (unsigned cell = 0; cell < ROWS * COLUMNS; cell++)
		count += (cells[cell / COLUMNS][cell % COLUMNS] & action) != 0;
	return count;
}

static void the_past_is_sampled_and_the_present_is_exact(void **state)
{
	(void)state;
	struct both both;
	uint16_t cells[ROWS][COLUMNS];
	size_t before = mallinfo2().uordblks;
	begin(&both, (struct timeline_options){ .keeps_recent = true, .detail = 2048 }, 1024);
	emit_scatter(&both, 1000000);
	assert_in_range(mallinfo2().uordblks - before, 0, 1000000);
	uint64_t now = timeline_now(both.timeline);
	assert_true(draw(&both, (struct window_bounds){ 0, now, 0, 1024 }, cells));
	assert_int_equal(count_cells(cells, WRITE), ROWS);
	assert_in_range(count_cells(cells, READ), ROWS * COLUMNS / 4, ROWS * COLUMNS / 2);
	assert_false(draw(&both, (struct window_bounds){ now - COLUMNS, now, 0, 1024 }, cells));
	assert_int_equal(count_cells(cells, READ), COLUMNS);
	end(&both);
}

static void a_window_of_the_past_is_kept_whole(void **state)
{
	(void)state;
	struct both both;
	uint16_t cells[ROWS][COLUMNS];
	struct window_bounds window = { 5000, 5000 + COLUMNS, 0, 1024 };
	begin(&both, (struct timeline_options){ .detail = 64, .window = window }, 1024);
	emit_scatter(&both, 20000);
	assert_false(draw(&both, window, cells));
	assert_int_equal(count_cells(cells, READ), COLUMNS);
	end(&both);
}

static void many_sites_share_a_budget(void **state)
{
	(void)state;
	struct both both;
	begin(&both, (struct timeline_options){ .keeps_recent = true }, 1024);
	static uint64_t listed[16000];
	for (uint64_t at = 0, seed = 0; at < ARRAY_LENGTH(listed); at++)
		listed[at] = 4 * random_below(&seed, 1024);
	size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
	for (int site = 0; site < 300; site++)
		emit_run(&both.stream, ARRAY_LENGTH(listed), 1,
		         &(struct run_column){ 0, emit_site(&both.stream, DIRECTION_READ, 4, 1), 0, 1,
		                               listed });
	assert_in_range(mallinfo2().uordblks + mallinfo2().hblkhd - before, 0, 48 << 20);
	uint16_t cells[ROWS][COLUMNS];
	draw(&both, (struct window_bounds){ 0, timeline_now(both.timeline), 0, 1024 }, cells);
	assert_int_equal(count_cells(cells, READ), ROWS * COLUMNS);
	end(&both);
}

static void expect_phases(struct both *both, uint64_t resolution, const char *expected)
{
	struct excerpt excerpt = excerpt_of(both, 0, UINT64_MAX);
	phase_spans spans =
		excerpt_phases(&excerpt, analysis_finish(both->analysis)->objects.items, resolution);
	char found[512] = "";
	vec_each(span, &spans)
		snprintf(found + strlen(found), sizeof(found) - strlen(found), "%s %zu-%zu x%zu; ",
		         phase_kind_name(span->phase->kind), (size_t)span->begin, (size_t)span->end,
		         (size_t)span->passes);
	assert_string_equal(found, expected);
	vec_free(&spans);
	excerpt_free(&excerpt);
}

static void phases_have_their_times(void **state)
{
	(void)state;
	struct both both;
	begin(&both, (struct timeline_options){ 0 }, 100);
	uint32_t write = emit_site(&both.stream, DIRECTION_WRITE, 4, 1),
		 read = emit_site(&both.stream, DIRECTION_READ, 4, 2);
	for (int pass = 0; pass < 2; pass++) {
		emit_sweep(&both.stream, 0, write, 0, 4, 100);
		for (uint64_t at = 100; at--;)
			emit_access(&both.stream, 0, read, 4 * at);
	}
	expect_phases(&both, 1,
	              "linear-write-forward 0-100 x1; linear-read-backward 100-200 x1; "
	              "linear-write-forward 200-300 x1; linear-read-backward 300-400 x1; ");
	expect_phases(&both, 1000, "linear-write-forward 0-300 x2; linear-read-backward 100-400 x2; ");
	end(&both);
}

static void edits_make_phases_too(void **state)
{
	(void)state;
	struct both both;
	begin(&both, (struct timeline_options){ 0 }, 100);
	uint32_t push = emit_site(&both.stream, DIRECTION_WRITE, 4, 1),
		 pop = emit_site(&both.stream, DIRECTION_READ, 4, 2);
	for (uint64_t at = 0; at < 50; at++)
		emit(&both.stream,
		     (struct event){ EVENT_EDIT, .edit = { 0, push, EDIT_INSERT, at, 1, at + 1 } });
	for (uint64_t left = 50; left-- > 10;)
		emit(&both.stream, (struct event){ EVENT_EDIT, .edit = { 0, pop, EDIT_DELETE, 0, 1, left } });
	expect_phases(&both, 1, "insert-back 0-50 x1; delete-front 50-90 x1; ");
	end(&both);
}

static struct event_object emit_scalar(struct stream *stream, const char *name)
{
	struct event_object scalar = { stream->objects++, OBJECT_SCALAR, .name = name, .element_size = 4 };
	emit(stream, (struct event){ EVENT_OBJECT, .object = scalar });
	emit_birth(stream, scalar.id, scalar.id, 4);
	return scalar;
}

static void a_traced_scalar_keeps_its_place_in_time(void **state)
{
	(void)state;
	struct both both;
	begin(&both, (struct timeline_options){ 0 }, 1000);
	struct event_object total = emit_scalar(&both.stream, "total");
	uint32_t site = emit_site(&both.stream, DIRECTION_READ, 4, 1);
	emit_sweep(&both.stream, 0, site, 0, 4, 1000);
	emit_sweep(&both.stream, total.id, site, 0, 0, 50);
	struct time_span span = timeline_span(both.timeline, &total);
	assert_int_equal(span.begin, 1000);
	assert_int_equal(span.end, 1050);
	end(&both);
}

static void a_counted_scalar_lies_between_two_readings(void **state)
{
	(void)state;
	struct both both;
	begin(&both, (struct timeline_options){ 0 }, 1000);
	struct event_object scalars[] = { emit_scalar(&both.stream, "early"),
		                          emit_scalar(&both.stream, "late") };
	uint32_t read = emit_site(&both.stream, DIRECTION_READ, 4, 1), counted = both.stream.sites++;
	emit(&both.stream,
	     (struct event){ EVENT_SITE, .site = { counted, 4, DIRECTION_READ, .use = USE_COUNTED } });
	for (size_t at = 0; at < ARRAY_LENGTH(scalars); at++) {
		emit_sweep(&both.stream, 0, read, 0, 4, 1000);
		emit(&both.stream, (struct event){ EVENT_COUNT, .count = { scalars[at].id, counted, 5000 } });
	}
	for (size_t at = 0; at < ARRAY_LENGTH(scalars); at++) {
		struct time_span span = timeline_span(both.timeline, &scalars[at]);
		assert_int_equal(span.begin, at * 1001);
		assert_int_equal(span.end, (at + 1) * 1001);
	}
	end(&both);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plots_equal_those_of_single_accesses),
		cmocka_unit_test(the_past_is_sampled_and_the_present_is_exact),
		cmocka_unit_test(a_window_of_the_past_is_kept_whole),
		cmocka_unit_test(many_sites_share_a_budget),
		cmocka_unit_test(phases_have_their_times),
		cmocka_unit_test(edits_make_phases_too),
		cmocka_unit_test(a_traced_scalar_keeps_its_place_in_time),
		cmocka_unit_test(a_counted_scalar_lies_between_two_readings),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
