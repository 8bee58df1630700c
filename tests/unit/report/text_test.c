#include "core/utf8.h"
#include "events/figures.h"
#include "tests/unit/report/rendered.h"

static const struct text_style plain = { .width = 80 };

static int set_up(void **state)
{
	*state = analysis_create();
	return 0;
}

static int tear_down(void **state)
{
	analysis_destroy(*state);
	return 0;
}

static bool says(struct analysis *analysis, const struct text_style *style, const char *words)
{
	char *text = rendered(analysis, style);
	bool found = strstr(text, words);
	free(text);
	return found;
}

static void the_smallest_history(void **state)
{
	struct stream stream = emit_fill_then_reverse(*state, "arr");
	emit_end(&stream);
	char *text = rendered(*state, &plain);
	assert_string_equal(text,
	                    "phtrace: ./prog 7\n"
	                    "20 accesses to 1 object in 1.50 s (translate engine); exit status 0\n"
	                    "\n"
	                    "No hints.\n"
	                    "\n"
	                    "Time of the traced accesses, estimated, by function:\n"
	                    "  100%  main  a.c:6  on arr\n"
	                    "\n"
	                    "arr  int[]  a.c:4\n"
	                    "  10 reads, 10 writes (100% of all); 10 elements, static\n"
	                    "   50%  write forward, stride 1                         a.c:6\n"
	                    "   50%  read backward, stride 1                         a.c:8\n"
	                    "       9 |                 ''-....          |          ....-''\n"
	                    "   index |                      ''*++..     |     ..++*''\n"
	                    "       0 |                           ''*++. |..++*''\n"
	                    "         +- reads ------------------ time > +- writes ----------------- time >\n"
	                    "This object covers 100% of the traced accesses.\n"
	                    "\n"
	                    "flow: arr is written at a.c:6, then read once at a.c:8\n");
	free(text);
}

static void chance_is_no_pattern(void **state)
{
	struct stream stream = stream_start(analysis_sink(*state));
	for (uint64_t seed = 1, length = 4; length <= 40000; length *= 100) {
		uint32_t site = emit_site(&stream, DIRECTION_READ, 4, 6);
		uint32_t array = emit_array(&stream,
		                            length == 4     ? "tiny"
		                            : length == 400 ? "small"
		                                            : "large",
		                            4, length);
		for (int round = 0; round < 5000; round++)
			emit_access(&stream, array, site, 4 * random_below(&seed, length));
	}
	assert_true(analysis_finish(*state)->objects.items[0].phases.count > 0);
	assert_true(says(*state, &plain, "100%  in no long linear phase"));
	assert_false(says(*state, &plain, "ward"));
}

static void a_bound_is_not_a_length(void **state)
{
	struct stream stream = emit_fill_then_reverse(*state, "arr");
	struct event_object bounded = { .name = "arr", .element_size = 4, .length_is_bound = true };
	emit(&stream, (struct event){ EVENT_OBJECT, .object = bounded });
	assert_true(says(*state, &plain, "up to 10 elements"));
	assert_true(says(*state, &plain, "end not recorded"));
	assert_true(says(*state, &plain, "Incomplete"));
}

static void no_objects_gets_advice(void **state)
{
	struct stream stream = stream_start(analysis_sink(*state));
	emit(&stream, (struct event){ EVENT_END, .end = { ENDING_SIGNALLED, 11, 1000 } });
	assert_true(says(*state, &plain, "killed by SIGSEGV"));
	assert_true(says(*state, &plain, "phtrace vars"));
}

static void emit_crowd(struct analysis *analysis)
{
	struct stream stream = stream_start(analysis_sink(analysis));
	for (uint32_t line = 1; line <= 6; line++)
		emit_site(&stream, DIRECTION_UPDATE, 4, line);
	for (int number = 0; number < 100; number++) {
		char *text =
			ph_format("%d \x1b[2J\r\n\xc2\x9b\xe2\x80\xae\xff 配列 %0*d", number, 3 * number, 0);
		uint32_t array = emit_array(&stream, text, 4, 1000000);
		for (uint32_t site = 0; site < 6; site++)
			emit_sweep(&stream, array, site, 0, 4, 1000 * (number + 1));
		emit(&stream, (struct event){ EVENT_WARNING, .warning = { text, false } });
		free(text);
	}
}

/** Returns the number of lines. */
static size_t check_lines(struct analysis *analysis, struct text_style style)
{
	char *text = rendered(analysis, &style);
	size_t lines = 0;
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && rest; lines++) {
		char *printable = utf8_printable(line, style.unicode);
		assert_string_equal(line, printable);
		assert_in_range(utf8_width(line), 0, style.width);
		free(printable);
	}
	free(text);
	return lines;
}

static void a_hostile_crowd_fits_one_screen(void **state)
{
	emit_crowd(*state);
	for (unsigned width = 60; width <= 140; width += 20)
		for (int unicode = 0; unicode < 2; unicode++)
			assert_in_range(check_lines(*state, (struct text_style){ .width = width,
			                                                         .unicode = unicode }),
			                24, 40);
	assert_true(says(*state, &plain, "of the traced accesses; -all shows "));
	assert_true(says(*state, &(struct text_style){ .unicode = true }, "?[2J????? 配列"));
	assert_true(check_lines(*state, (struct text_style){ .width = 80, .all = true }) > 1000);
	assert_false(says(*state, &(struct text_style){ .all = true }, "-all"));
	assert_false(says(*state, &(struct text_style){ .colour = true }, "\x1b[2J"));
}

static void figures_round_honestly(void **state)
{
	(void)state;
	assert_string_equal(figure_count(99999).text, "99,999");
	assert_string_equal(figure_count(999499).text, "999k");
	assert_string_equal(figure_count(999500).text, "1.00M");
	assert_string_equal(figure_count(UINT64_MAX).text, "18.4E");
	assert_string_equal(figure_exact(1000005).text, "1,000,005");
	assert_string_equal(figure_share(999, 1000).text, ">99%");
	assert_string_equal(figure_share(1, 1000).text, "<1%");
	assert_string_equal(figure_duration(2500000).text, "2.5 ms");
}

static void invalid_utf8_is_replaced(void **state)
{
	(void)state;
	// Overlong, a surrogate, beyond Unicode, a sound one, and one cut short.
	char *text = utf8_printable("\xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xf0\x9f\x98\x80 \xe2\x82", true);
	assert_string_equal(text, "?? ??? ???? \xf0\x9f\x98\x80 ??");
	free(text);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_smallest_history),
		TEST(chance_is_no_pattern),
		TEST(a_bound_is_not_a_length),
		TEST(no_objects_gets_advice),
		TEST(a_hostile_crowd_fits_one_screen),
		cmocka_unit_test(figures_round_honestly),
		cmocka_unit_test(invalid_utf8_is_replaced),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
