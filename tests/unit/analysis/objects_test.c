// Objects, instances, threads, pictures and the state of the run.
#include "analysis/phases/divisor.h"
#include "tests/unit/analysis/summary.h"

struct fixture {
	struct analysis *analysis;
	struct stream stream;
	uint32_t read, write; // sites of 4 bytes
};

static int set_up(void **state)
{
	struct fixture *f = *state = ph_new(struct fixture);
	f->analysis = analysis_create();
	f->stream = stream_start(analysis_sink(f->analysis));
	f->read = emit_site(&f->stream, DIRECTION_READ, 4, 6);
	f->write = emit_site(&f->stream, DIRECTION_WRITE, 4, 7);
	return 0;
}

static int tear_down(void **state)
{
	analysis_destroy(((struct fixture *)*state)->analysis);
	free(*state);
	return 0;
}

static const struct object_finding *only_object(struct fixture *f)
{
	const struct findings *findings = analysis_finish(f->analysis);
	assert_int_equal(findings->objects.count, 1);
	return findings->objects.items;
}

static void assert_phases(struct fixture *f, const char *expected)
{
	char *phases = summarise_phases(only_object(f));
	assert_string_equal(phases, expected);
	free(phases);
}

static void equal_objects_merge_under_their_last_name(void **state)
{
	struct fixture *f = *state;
	emit_sweep(&f->stream, emit_array(&f->stream, "arr", 4, 10), f->read, 0, 4, 10);
	emit_sweep(&f->stream, emit_array(&f->stream, "a.c:4", 4, 30), f->read, 0, 4, 30);
	emit_array(&f->stream, "untouched", 4, 5);
	struct event_object renamed = {
		.id = 1, .name = "arr", .type = "int[]", .place = { NULL, "a.c", 4 }, .element_size = 4
	};
	emit(&f->stream, (struct event){ EVENT_OBJECT, .object = renamed });
	assert_phases(f, "read-forward strict @6 x2 n40 s1");
	assert_int_equal(only_object(f)->length, 30);
	assert_int_equal(only_object(f)->instances, 2);
}

static void blocks_without_a_type_merge_whatever_their_first_access(void **state)
{
	struct fixture *f = *state;
	for (uint64_t size = 1; size <= 4; size *= 4) {
		uint32_t id = emit_array(&f->stream, "a.c:4", size, 40);
		emit(&f->stream,
		     (struct event){ EVENT_OBJECT, .object = { id, .name = "a.c:4", .element_size = size } });
		emit_access(&f->stream, id, f->read, 0);
	}
	assert_int_equal(only_object(f)->instances, 2);
}

static void a_phase_ends_with_its_instance(void **state)
{
	struct fixture *f = *state;
	emit_sweep(&f->stream, emit_array(&f->stream, "arr", 4, 10), f->read, 0, 4, 5);
	emit(&f->stream, (struct event){ EVENT_DEATH, .dead_instance = 0 });
	emit_birth(&f->stream, 0, 0, 40);
	emit_sweep(&f->stream, 0, f->read, 20, 4, 5);
	assert_phases(f, "read-forward strict @6 x2 n10 s1");
}

static void threads_do_not_disturb_each_other(void **state)
{
	struct fixture *f = *state;
	emit_array(&f->stream, "arr", 4, 100);
	for (uint64_t at = 0; at < 30; at++) {
		uint32_t thread = at % 3;
		emit(&f->stream, (struct event){ EVENT_THREAD, .thread = thread });
		emit_access(&f->stream, 0, thread ? f->read : f->write, 4 * (thread * 20 + at / 3));
	}
	assert_phases(f, "read-forward strict @6 x2 n20 s1; write-forward strict @7 x1 n10 s1");
}

static void a_run_is_complete_only_with_its_end_and_no_loss(void **state)
{
	struct fixture *f = *state;
	for (int twice = 0; twice < 2; twice++)
		emit(&f->stream, (struct event){ EVENT_WARNING, .warning = { "a remark", false } });
	emit_end(&f->stream);
	assert_true(analysis_finish(f->analysis)->complete);
	assert_int_equal(analysis_finish(f->analysis)->warnings.count, 1);

	struct analysis *endless = analysis_create();
	assert_false(analysis_finish(endless)->complete);
	assert_int_equal(analysis_finish(endless)->warnings.count, 1);
	analysis_destroy(endless);
}

static void a_loss_makes_the_run_incomplete(void **state)
{
	struct fixture *f = *state;
	emit(&f->stream, (struct event){ EVENT_WARNING, .warning = { "lost", true } });
	emit_end(&f->stream);
	assert_false(analysis_finish(f->analysis)->complete);
}

/** Written upward in the first half of the time, and read downward in the second. */
static void check_picture(struct fixture *f, uint64_t length)
{
	emit_sweep(&f->stream, emit_array(&f->stream, "arr", 4, length), f->write, 0, 4, length);
	emit_sweep(&f->stream, 0, f->read, 4 * (length - 1), -4, length);
	const struct picture *picture = only_object(f)->picture;
	uint64_t bottom = 1, top = UINT64_C(1) << (PICTURE_ROWS - 1),
		 lower_half = (1 << PICTURE_ROWS / 2) - 1;
	assert_true(picture_slice(picture, true, 0, 10) & bottom);
	assert_false(picture_slice(picture, true, 0, 10) & ~lower_half);
	assert_false(picture_slice(picture, true, 6, 10));
	assert_false(picture_slice(picture, false, 3, 10));
	assert_true(picture_slice(picture, false, 5, 10) & top);
	assert_false(picture_slice(picture, false, 5, 10) & lower_half);
	assert_true(picture_slice(picture, false, 9, 10) & bottom);
}

static void a_picture_of_twenty_accesses(void **state)
{
	check_picture(*state, 10);
}

static void a_picture_of_a_billion(void **state)
{
	check_picture(*state, 500000000);
}

static void division_is_exact(void **state)
{
	(void)state;
	for (uint64_t seed = 1, round = 0; round < 100000; round++) {
		uint64_t size = 1 + random_below(&seed, UINT64_C(1) << round % 41);
		uint64_t limit = 1 + random_below(&seed, UINT64_C(1) << round % 49);
		struct divisor divisor = divisor_up_to(divisor_of(size), limit);
		uint64_t edge = ph_max(limit / size * size, 1);
		assert_int_equal(divide(edge, &divisor), edge / size);
		assert_int_equal(divide(edge - 1, &divisor), (edge - 1) / size);
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static void a_crowd_of_short_instances_is_only_counted(void **state)
{
	enum { INSTANCES = 5000, LENGTH = 4 };
	struct fixture *f = *state;
	uint32_t instance = emit_array(&f->stream, "a", sizeof(int), LENGTH);
	for (int at = 1; at <= INSTANCES; at++) {
		if (at % 1000 == 0)
			emit_sweep(&f->stream, instance, f->write, 0, sizeof(int), LENGTH);
		emit(&f->stream, (struct event){ EVENT_DEATH, .dead_instance = instance });
		if (at < INSTANCES)
			emit(&f->stream,
			     (struct event){ EVENT_BIRTH, .birth = { instance, 0, LENGTH * sizeof(int) } });
	}
	assert_phases(f, "write-forward strict @7 x4 n16 s1");
	assert_int_equal(only_object(f)->writes, 5 * LENGTH);
	assert_int_equal(only_object(f)->instances, INSTANCES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_crowd_of_short_instances_is_only_counted),
		TEST(equal_objects_merge_under_their_last_name),
		TEST(blocks_without_a_type_merge_whatever_their_first_access),
		TEST(a_phase_ends_with_its_instance),
		TEST(threads_do_not_disturb_each_other),
		TEST(a_run_is_complete_only_with_its_end_and_no_loss),
		TEST(a_loss_makes_the_run_incomplete),
		TEST(a_picture_of_twenty_accesses),
		TEST(a_picture_of_a_billion),
		cmocka_unit_test(division_is_exact),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
