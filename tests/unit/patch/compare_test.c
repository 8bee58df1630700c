// What -check compares in a text, and what it leaves out.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "patch/check/compare.h"

enum outcome { PASSES, DIFFERS, SHOWS_NOTHING };

struct example {
	const char *texts[3]; // two runs of the original, and one of the patched program
	enum outcome outcome;
};

static void check_all(const struct example *examples, size_t count, struct tolerance tolerance)
{
	for (const struct example *example = examples; example < examples + count; example++) {
		struct tally tally = { 0 };
		struct comparison comparison = { "it", tolerance, 2.0, 2, 3, .tally = &tally };
		struct text texts[3];
		for (size_t at = 0; at < ARRAY_LENGTH(texts); at++)
			texts[at] = (struct text){ example->texts[at], strlen(example->texts[at]) };
		struct ph_error *err = compare_texts(&comparison, "", texts);
		enum outcome outcome = err ? DIFFERS : tally_shows_results(&tally) ? PASSES : SHOWS_NOTHING;
		if (outcome != example->outcome)
			fail_msg("\"%s\" gives %d, not %d", example->texts[2], outcome, example->outcome);
		ph_error_free(err);
		tally_free(&tally);
	}
}

static void only_what_varies_is_left_out(void **state)
{
	(void)state;
	static const struct example examples[] = {
		{ { "sum=7 t=0.31\n", "sum=7 t=0.35\n", "sum=7 t=0.2\n" }, PASSES },
		{ { "sum=7 t=0.31\n", "sum=7 t=0.35\n", "sum=8 t=0.2\n" }, DIFFERS },
		{ { "0.31,7\r\n", "0.35,7\r\n", "0.2,8\r\n" }, DIFFERS },
		{ { " 980us 7\n", "1.02ms 7\n", "  17us 7\n" }, PASSES },
		{ { "pid 5 ok 3fa9\n", "pid 6 ok 3fa9\n", "pid 7 ok 3fa8\n" }, DIFFERS },
		{ { "7 .. 9\n", "7 ... 9\n", "7 . 9\n" }, PASSES },
		{ { "7 .. 9\n", "7 ... 9\n", "7 . 8\n" }, DIFFERS },
		{ { "7 .. 9\n", "7 ... 9\n", "6 . 9\n" }, DIFFERS },
		{ { "n 1\n.\n.\n7\n", "n 1\n.\n.\n.\n7\n", "n 1\n.\n.\n.\n.\n7\n" }, PASSES },
		{ { "n 1\n.\n.\n7\n", "n 1\n.\n.\n.\n7\n", "n 1\n.\n.\n8\n" }, DIFFERS },
		{ { "7 0.1\n.\n.\n", "7 0.2\n.\n", "8 0.3\n.\n" }, DIFFERS },
		{ { "n 1\n.\n7\n", "n 1\n.\n.\n7\n", "n 1\n" }, DIFFERS },
		{ { "1.0000000000001\n", "1.0000000000002\n", "1.0000000000005\n" }, PASSES },
		{ { "1.0000000000001\n", "1.0000000000002\n", "1.5\n" }, DIFFERS },
		{ { "1\n2\n", "1\n2\n", "1\n" }, DIFFERS },
		{ { "1\n", "1\n", "1\n2\n" }, DIFFERS },
		{ { "1 2\n", "1 2\n", "1  2\n" }, DIFFERS },
		{ { "1\n", "1\n", "1" }, DIFFERS },
		{ { "built Jan  2 2027 10:00:59\n7", "built Jan  2 2027 10:00:59\n7",
		    "built Jan  2 2027 10:01:00\n7" },
		  PASSES },
		{ { "built 10:00:59 7", "built 10:00:59 7", "built 10:01:00 8" }, DIFFERS },
		{ { "sunrise 10:00:59 7", "sunrise 10:00:59 7", "sunrise 10:01:00 7" }, DIFFERS },
		{ { "7 -O2\n", "7 -O2\n", "7 -O3\n" }, DIFFERS },
	};
	check_all(examples, ARRAY_LENGTH(examples), (struct tolerance){ 0 });
}

static void a_coarse_timing_is_known_by_its_words(void **state)
{
	(void)state;
	static const struct example examples[] = {
		{ { "7 in 0.02 s\n", "7 in 0.02 s\n", "7 in 0.01 s\n" }, PASSES },
		{ { "7 Time in seconds = 0.5\n", "7 Time in seconds = 0.5\n", "7 Time in seconds = 0.3\n" },
		  PASSES },
		{ { "7 time_ms=12\n", "7 time_ms=12\n", "7 time_ms=6\n" }, PASSES },
		{ { "time 500.5\n", "time 500.5\n", "time 400.5\n" }, DIFFERS },
		{ { "time averaged 0.5\n", "time averaged 0.5\n", "time averaged 0.4\n" }, DIFFERS },
		{ { "n=1 s=2\n", "n=1 s=2\n", "n=0 s=2\n" }, DIFFERS },
		{ { "1.5 m/s\n", "1.5 m/s\n", "1.4 m/s\n" }, DIFFERS },
	};
	check_all(examples, ARRAY_LENGTH(examples), (struct tolerance){ 0 });
}

static void some_result_must_be_the_same(void **state)
{
	(void)state;
	static const struct example examples[] = {
		{ { "", "", "" }, SHOWS_NOTHING },
		{ { "done in 0.5 s\n", "done in 0.5 s\n", "done in 0.5 s\n" }, SHOWS_NOTHING },
		{ { "pi is 3.1\n", "pi is 3.2\n", "pi is 9\n" }, SHOWS_NOTHING },
		{ { "verified in 0.5 s\n", "verified in 0.6 s\n", "verified in 0.3 s\n" }, PASSES },
	};
	check_all(examples, ARRAY_LENGTH(examples), (struct tolerance){ 0 });
}

static void tolerance_allows_last_digits(void **state)
{
	(void)state;
	static const struct example examples[] = {
		{ { "2.718\n", "2.718\n", "2.719\n" }, PASSES },
		{ { "2.718\n", "2.718\n", "2.720\n" }, DIFFERS },
		{ { "0.9999D+03\n", "0.9999D+03\n", "0.1000D+04\n" }, PASSES },
		{ { "3\n", "3\n", "3.0000000000000004\n" }, PASSES },
		{ { "0.5\n", "0.5\n", "0.6\n" }, DIFFERS },
		{ { "100000000001\n", "100000000001\n", "100000000002\n" }, DIFFERS },
		{ { "1.5\n", "1.5\n", "-1.5\n" }, DIFFERS },
		{ { "1.5\n", "1.5\n", "nan\n" }, DIFFERS },
		{ { "1.5\n", "1.5\n", "1.5e999\n" }, DIFFERS },
	};
	check_all(examples, ARRAY_LENGTH(examples), (struct tolerance){ 1e-9, true });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_what_varies_is_left_out),
		cmocka_unit_test(a_coarse_timing_is_known_by_its_words),
		cmocka_unit_test(some_result_must_be_the_same),
		cmocka_unit_test(tolerance_allows_last_digits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
