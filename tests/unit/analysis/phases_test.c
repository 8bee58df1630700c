// Each case is a history of one array of 4-byte elements, and the phases that a user would expect.
#include "tests/unit/analysis/summary.h"

enum { R = DIRECTION_READ, W = DIRECTION_WRITE, U = DIRECTION_UPDATE, MOST_STATEMENTS = 8, MOST_LOOPS = 6 };

/** A site of its own. All but `line` count elements. */
struct statement {
	int direction;
	uint32_t line;
	uint64_t first;
	int64_t step;
	uint32_t width; // 0 means 1
};

struct loop {
	uint64_t iterations;
	struct statement body[MOST_STATEMENTS];
};

struct history_case {
	const char *name, *phases;
	struct loop loops[MOST_LOOPS];
};

#define TRILLION 1000000000000

// clang-format off
static struct history_case cases[] = {
	{ "fill, then read back", "write-forward strict @6 x1 n10 s1; read-backward strict @8 x1 n10 s1",
	  { { 10, { { W, 6, 0, 1, 0 } } }, { 10, { { R, 8, 9, -1, 0 } } } } },
	{ "three elements are no phase", "", { { 3, { { R, 6, 0, 1, 0 }, { R, 6, 0, 1, 0 } } } } },
	{ "one element is no phase", "", { { TRILLION, { { R, 6, 5, 0, 0 }, { W, 6, 5, 0, 0 } } } } },
	{ "a stride", "read-backward strict @6 x1 n4 s7", { { 4, { { R, 6, 21, -7, 0 } } } } },
	{ "a stride that varies", "read-forward strict @6 x1 n10 s0",
	  { { 5, { { R, 6, 0, 3, 0 }, { R, 6, 1, 3, 0 } } } } },
	{ "passes fold", "read-forward strict @6 x2 n20 s1",
	  { { 10, { { R, 6, 0, 1, 0 } } }, { 10, { { R, 6, 0, 1, 0 } } } } },
	{ "up and down on one line", "read-forward strict @6 x1 n10 s1; read-backward strict @6 x1 n10 s1",
	  { { 10, { { R, 6, 0, 1, 0 } } }, { 10, { { R, 6, 9, -1, 0 } } } } },
	{ "up, a fill, and down",
	  "read-forward strict @6 x1 n10 s1; write-forward strict @7 x1 n10 s1; read-backward strict @8 x1 n10 s1",
	  { { 10, { { R, 6, 0, 1, 0 } } }, { 10, { { W, 7, 0, 1, 0 } } }, { 10, { { R, 8, 9, -1, 0 } } } } },
	{ "the next loop carries on", "write-forward strict @6 x1 n10 s1; write-forward strict @8 x1 n5 s1",
	  { { 10, { { W, 6, 0, 1, 0 } } }, { 5, { { W, 8, 10, 1, 0 } } } } },
	{ "strays around a loop", "read-forward strict @6 x1 n10 s1",
	  { { 1, { { R, 4, 3, 0, 0 }, { W, 5, 0, 0, 0 } } }, { 10, { { R, 6, 20, 1, 0 } } }, { 1, { { R, 7, 90, 0, 0 } } } } },
	{ "strays on a loop's ends", "read-forward strict @6 x1 n10 s1",
	  { { 1, { { R, 4, 0, 0, 0 }, { W, 5, 0, 0, 0 } } }, { 10, { { R, 6, 0, 1, 0 } } }, { 1, { { R, 7, 9, 0, 0 } } } } },
	{ "fields on several lines", "read-forward strict @6 x1 n30 s1",
	  { { 10, { { R, 6, 0, 1, 0 }, { R, 7, 0, 1, 0 }, { R, 8, 0, 1, 0 } } } } },
	{ "a re-read from another line", "read-forward strict @6 x1 n21 s1",
	  { { 10, { { R, 6, 0, 1, 0 } } }, { 1, { { R, 7, 9, 0, 0 } } }, { 10, { { R, 6, 10, 1, 0 } } } } },
	{ "unrolled by hand", "write-forward strict @7 x1 n20 s1",
	  { { 10, { { W, 6, 0, 2, 0 }, { W, 7, 1, 2, 0 } } } } },
	{ "an update", "read-forward relaxed @6 x1 n1000000000000 s1; write-forward relaxed @6 x1 n1000000000000 s1",
	  { { TRILLION, { { U, 6, 0, 1, 0 } } } } },
	{ "a vectorised update", "read-forward relaxed @6 x1 n80 s1; write-forward relaxed @6 x1 n80 s1",
	  { { 10, { { R, 6, 0, 8, 4 }, { R, 6, 4, 8, 4 }, { W, 6, 0, 8, 4 }, { W, 6, 4, 8, 4 } } } } },
	// Sites like these are followed apart from their 283rd access on.
	{ "a stencil", "read-forward strict @6 x4 n3999999998872 s1",
	  { { TRILLION, { { R, 6, 1, 1, 0 }, { R, 6, 201, 1, 0 }, { R, 6, 100, 1, 0 }, { R, 6, 102, 1, 0 } } } } },
	{ "a reversal in place", "read-forward strict @6 x1 n999999999718 s1; read-backward strict @6 x1 n999999999718 s1",
	  { { TRILLION, { { R, 6, 0, 1, 0 }, { R, 6, 2 * TRILLION, -1, 0 } } } } },
	{ "a row against a pivot", "write-forward relaxed @6 x1 n1000000000000 s1; read-forward relaxed @6 x1 n999999999718 s1",
	  { { TRILLION, { { R, 6, 5000, 0, 0 }, { R, 6, 0, 1, 0 }, { W, 6, 0, 1, 0 } } } } },
	{ "a lone wide access", "write-forward strict @6 x2 n600 s1", { { 2, { { W, 6, 0, 0, 300 } } } } },
	{ "a clear, then a loop", "write-forward strict @6 x1 n30 s1; write-backward strict @7 x1 n30 s1",
	  { { 1, { { W, 6, 0, 0, 30 } } }, { 30, { { W, 7, 29, -1, 0 } } } } },
	{ "vectors backward, and a remainder", "write-backward strict @6 x1 n43 s1",
	  { { 10, { { W, 6, 39, -4, 4 } } }, { 3, { { W, 6, 2, -1, 0 } } } } },
	{ "clang's backward sum", "read-backward strict @6 x1 n80 s1",
	  { { 10, { { R, 6, 72, -8, 4 }, { R, 6, 76, -8, 4 } } } } },
	{ "gcc's swapped stores", "write-forward strict @6 x1 n8000000000000 s1",
	  { { TRILLION, { { W, 6, 2, 8, 2 }, { W, 6, 0, 8, 2 }, { W, 6, 6, 8, 2 }, { W, 6, 4, 8, 2 } } } } },
	{ "unrolled whole and shuffled", "write-forward strict @6 x1 n10 s1",
	  { { 1, { { W, 6, 0, 0, 4 }, { W, 6, 8, 0, 2 }, { W, 6, 4, 0, 4 } } } } },
	{ "unrolled whole, backward", "write-backward strict @6 x1 n12 s1",
	  { { 1, { { W, 6, 8, 0, 4 }, { W, 6, 4, 0, 4 }, { W, 6, 0, 0, 4 } } } } },
};
// clang-format on

static void emit_loop(struct stream *stream, const struct loop *loop)
{
	struct run_column columns[MOST_STATEMENTS];
	uint32_t count = 0;
	for (const struct statement *at = loop->body; at->direction; at++) {
		uint32_t site = emit_site(stream, at->direction, 4 * ph_max(at->width, 1), at->line);
		columns[count++] = (struct run_column){ 0, site, 4 * at->first, 4 * at->step, NULL };
	}
	emit_run(stream, loop->iterations, count, columns);
}

static void check_case(void **state)
{
	const struct history_case *history = *state;
	struct analysis *analysis = analysis_create();
	struct stream stream = stream_start(analysis_sink(analysis));
	emit_array(&stream, "arr", 4, 8 * TRILLION);
	for (const struct loop *loop = history->loops; loop->iterations; loop++)
		emit_loop(&stream, loop);
	char *phases = summarise_phases(&analysis_finish(analysis)->objects.items[0]);
	assert_string_equal(phases, history->phases);
	free(phases);
	analysis_destroy(analysis);
}

int main(void)
{
	struct CMUnitTest tests[ARRAY_LENGTH(cases)];
	for (size_t at = 0; at < ARRAY_LENGTH(cases); at++)
		tests[at] = (struct CMUnitTest){ .name = cases[at].name,
			                         .test_func = check_case,
			                         .initial_state = &cases[at] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
