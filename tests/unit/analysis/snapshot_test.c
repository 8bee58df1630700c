#include "tests/unit/analysis/summary.h"

/** Gives one analysis all events and takes a snapshot after each; gives another the first few, and a third
 * all. */
struct trial {
	struct event_sink sink;
	struct analysis *watched, *stopped, *undisturbed;
	unsigned left;
	char *predicted;
};

static void give(struct analysis *analysis, const struct event *event)
{
	assert_null(analysis_sink(analysis)->accept(analysis_sink(analysis), event));
}

static struct ph_error *give_all(struct event_sink *sink, const struct event *event)
{
	struct trial *trial = (struct trial *)sink;
	give(trial->watched, event);
	give(trial->undisturbed, event);
	struct analysis *snapshot = analysis_snapshot(trial->watched);
	const struct findings *findings = analysis_finish(snapshot);
	assert_true(findings->complete);
	if (trial->left) {
		trial->left--;
		give(trial->stopped, event);
		free(trial->predicted);
		trial->predicted = summarise_findings(findings);
	}
	analysis_destroy(snapshot);
	return NULL;
}

static void expect_summary(struct analysis *analysis, char *expected)
{
	char *found = summarise_findings(analysis_finish(analysis));
	assert_string_equal(found, expected);
	free(found);
	free(expected);
	analysis_destroy(analysis);
}

static void a_snapshot_is_the_run_so_far_and_changes_nothing(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 1500; seed++) {
		struct trial trial = { { give_all },      analysis_create(), analysis_create(),
			               analysis_create(), 18 + seed % 13,    NULL };
		emit_random_program(&trial.sink, seed, false);
		emit_end(&(struct stream){ .sink = analysis_sink(trial.stopped) });
		expect_summary(trial.stopped, trial.predicted);
		expect_summary(trial.watched, summarise_findings(analysis_finish(trial.undisturbed)));
		analysis_destroy(trial.undisturbed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		a_snapshot_is_the_run_so_far_and_changes_nothing) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
