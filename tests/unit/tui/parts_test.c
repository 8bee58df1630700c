#include "core/utf8.h"
#include "tests/unit/events/stream.h"
#include "tui/axis.h"
#include "tui/transcript.h"

static void expect_shown(const char *output, size_t most, const char *expected)
{
	struct transcript transcript;
	transcript_init(&transcript);
	transcript_add(&transcript, output, strlen(output));
	struct text text = transcript_tail(&transcript, most);
	char found[256] = "";
	vec_each(line, &text.lines)
		snprintf(found + strlen(found), sizeof(found) - strlen(found), "%s|", line->text);
	assert_string_equal(found, expected);
	text_free(&text);
	transcript_deinit(&transcript);
}

static void output_reads_as_on_a_terminal(void **state)
{
	(void)state;
	expect_shown("one\r\n\ntwo", 99, "one||two|");
	expect_shown("10%\r20%\r", 99, "20%|");
	expect_shown("ab\bc\td", 99, "ac      d|");
	expect_shown("\033[1;31mred\033(B\033[m \033]0;title\033\\on\033", 99, "red on|");
	expect_shown("\033]never ends\nnext", 99, "|next|");
	expect_shown("first\nsecond\nthird\n", 9, "third|");
}

static void wrapping_keeps_every_word_within_the_width(void **state)
{
	(void)state;
	struct text text = { 0 };
	text_add_labelled(&text, STYLE_PLAIN, "Label ",
	                  "some words, 漢字漢字漢字漢字, and_one_that_is_longer_than_any_row")
		->indent = 1;
	for (int width = 12; width < 80; width++) {
		struct text rows = text_wrapped(&text, width, NULL);
		char joined[256], *end = joined;
		vec_each(row, &rows.lines) {
			assert_in_range(row->indent + utf8_width(row->label ?: "") + utf8_width(row->text), 1,
			                width);
			for (const char *at = row->text; *at; at++)
				end = mempcpy(end, at, (size_t)(*at != ' '));
		}
		*end = 0;
		assert_string_equal(joined, "somewords,漢字漢字漢字漢字,and_one_that_is_longer_than_any_row");
		text_free(&rows);
	}
	text_free(&text);
}

static void an_axis_keeps_its_cursor_in_sight_and_in_range(void **state)
{
	(void)state;
	struct axis axis = { 0 };
	axis_bound(&axis, 0, 0);
	for (uint64_t seed = 0, round = 0; round < 20000; round++) {
		uint64_t low = random_below(&seed, 100), cursor = axis.cursor,
			 choice = random_below(&seed, 20);
		int parts = (random_below(&seed, 2) ? 1 : -1) * (int)(1 + random_below(&seed, 9));
		if (!choice)
			axis_bound(&axis, low, low + (UINT64_C(1) << random_below(&seed, 63)));
		else if (choice < 7)
			axis_pan(&axis, parts);
		else if (choice < 14)
			axis_step_cursor(&axis, parts);
		else
			axis_zoom(&axis, choice < 16, 4);
		assert_true(choice < 14 || axis.cursor == cursor);
		assert_in_range(axis.begin, axis.low, axis.cursor);
		assert_in_range(axis_end(&axis), axis.cursor + 1, axis.high);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(output_reads_as_on_a_terminal),
		                            cmocka_unit_test(wrapping_keeps_every_word_within_the_width),
		                            cmocka_unit_test(
						    an_axis_keeps_its_cursor_in_sight_and_in_range) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
