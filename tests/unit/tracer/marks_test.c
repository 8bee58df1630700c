// The two tables behind -fragments, against plain arrays.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tracer/playback/marks.h"
#include "tracer/playback/writers.h"

enum { BASE = 1 << 20, SPACE = 5 * MARK_PAGE_BYTES };

static struct extent random_range(unsigned *seed)
{
	uint64_t size = rand_r(seed) % (rand_r(seed) % 8 ? 70 : SPACE / 2),
		 begin = BASE + rand_r(seed) % (SPACE - size);
	return (struct extent){ begin, begin + size };
}

static void assert_holds(extents *set, const bool *expected)
{
	bool members[SPACE] = { 0 };
	vec_each(range, set) {
		assert_true(range == set->items || range[-1].end < range->begin);
		memset(members + (range->begin - BASE), true, range->end - range->begin);
	}
	assert_memory_equal(members, expected, SPACE);
	vec_free(set);
}

static void a_read_counts_only_before_a_write(void **state)
{
	(void)state;
	struct marks marks = { 0 };
	for (unsigned round = 0, seed = 1; round < 200; round++) {
		bool read[SPACE] = { 0 }, written[SPACE] = { 0 };
		for (unsigned count = 0; count < round; count++) {
			struct extent range = random_range(&seed);
			enum direction direction = 1 + rand_r(&seed) % DIRECTION_UPDATE;
			marks_add(&marks, range.begin, range.end - range.begin, direction);
			for (uint64_t at = range.begin - BASE; at < range.end - BASE; at++) {
				read[at] |= direction & DIRECTION_READ && !written[at];
				written[at] |= direction & DIRECTION_WRITE;
			}
		}
		extents reads = { 0 }, writes = { 0 };
		marks_take(&marks, &reads, &writes);
		assert_holds(&reads, read);
		assert_holds(&writes, written);
	}
	marks_free(&marks);
}

static void each_byte_keeps_its_last_writer(void **state)
{
	(void)state;
	static uint32_t expected[SPACE];
	struct writers writers = { 0 };
	for (unsigned round = 0, seed = 1; round < 3000; round++) {
		struct extent range = random_range(&seed);
		uint32_t writer = rand_r(&seed) % 4;
		for (uint64_t at = range.begin; at < range.end; at++)
			expected[at - BASE] = writer;
		writers_set(&writers, range, writer);
		for (range = random_range(&seed); range.begin < range.end;) {
			uint64_t end;
			writer = writers_run(&writers, range, &end);
			assert_in_range(end, range.begin + 1, range.end);
			while (range.begin < end)
				assert_int_equal(expected[range.begin++ - BASE], writer);
		}
	}
	uint64_t end;
	writers_set(&writers, (struct extent){ BASE, BASE + SPACE }, 7);
	writers_set(&writers, (struct extent){ BASE + 1, UINT64_C(1) << 46 }, 0);
	assert_int_equal(writers_run(&writers, (struct extent){ BASE, BASE + SPACE }, &end), 7);
	assert_int_equal(end, BASE + 1);
	assert_int_equal(writers_run(&writers, (struct extent){ BASE + SPACE - 1, BASE + SPACE }, &end), 0);
	writers_free(&writers);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_read_counts_only_before_a_write),
		                            cmocka_unit_test(each_byte_keeps_its_last_writer) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
