// The table that weighs what the text and the run show of one storage.
#include "analysis/verdicts/storage.h"
#include "tests/unit/events/stream.h"

static bool is_safe(enum text_class text, enum run_class run)
{
	return remedy_for(text, run).remedy < REMEDY_HAND_OVER;
}

static bool text_is_proof(enum text_class text)
{
	return text == TEXT_DISJOINT || text == TEXT_INDUCTION || text == TEXT_PRIVATE || text == TEXT_FOLD ||
	       text == TEXT_SCATTER;
}

static void only_the_text_proves(void **state)
{
	(void)state;
	for (enum text_class text = 0; text < TEXT_CLASSES; text++)
		for (enum run_class run = 0; run < RUN_SWITCHED_OFF; run++)
			assert_true(!remedy_for(text, run).is_proved ||
			            (text_is_proof(text) && is_safe(text, run)));
}

static void a_flow_that_the_text_does_not_explain_always_blocks(void **state)
{
	(void)state;
	for (enum text_class text = 0; text < TEXT_CLASSES; text++)
		assert_int_equal(remedy_for(text, RUN_CARRIED).remedy, REMEDY_BLOCKED);
}

static void nothing_is_safe_without_source_or_against_it(void **state)
{
	(void)state;
	for (enum run_class run = 0; run < RUN_SWITCHED_OFF; run++) {
		assert_false(is_safe(TEXT_UNREAD, run));
		assert_false(is_safe(TEXT_CARRIED, run));
	}
}

static void code_that_never_ran_is_judged_by_its_text(void **state)
{
	(void)state;
	for (enum text_class text = 0; text < TEXT_CLASSES; text++)
		assert_int_equal(is_safe(text, RUN_NEVER_RAN), text_is_proof(text));
}

static void a_run_that_showed_no_dependence_accuses_nothing(void **state)
{
	static const enum run_class silent[] = { RUN_NEVER_RAN, RUN_UNSEEN, RUN_DISJOINT, RUN_SUSPECT };
	(void)state;
	for (enum text_class text = 0; text < TEXT_CLASSES; text++)
		for (size_t at = 0; at < ARRAY_LENGTH(silent); at++)
			assert_int_not_equal(remedy_for(text, silent[at]).remedy, REMEDY_BLOCKED);
}

static void typical_rows(void **state)
{
	static const struct {
		enum text_class text;
		enum run_class run;
		struct resolution wanted;
	} rows[] = {
		{ TEXT_DISJOINT, RUN_DISJOINT, { REMEDY_SHARED, true } },   // a[i] = 0
		{ TEXT_DISJOINT, RUN_OWN_FLOW, { REMEDY_BLOCKED, false } }, // the text was misread
		{ TEXT_APART, RUN_DISJOINT, { REMEDY_SHARED, false } },     // p[i] = q[i + 1]
		{ TEXT_APART, RUN_UNSEEN, { REMEDY_DOUBTED, false } },      // and the loads are gone
		{ TEXT_UNKNOWN, RUN_DISJOINT, { REMEDY_SHARED, false } },   // a[index[i]] = 0
		{ TEXT_UNKNOWN,
		  RUN_UNSEEN,
		  { REMEDY_DOUBTED, false } }, // a callee that was inlined at link time
		{ TEXT_FOLD, RUN_REGISTER, { REMEDY_REDUCTION, true } }, // if (c) changed = 1
		{ TEXT_FOLD, RUN_UNSEEN, { REMEDY_REDUCTION, true } },   // count++, which became a counter
		{ TEXT_ALIASED_FOLD, RUN_UNSEEN, { REMEDY_DOUBTED, false } },
		{ TEXT_SCATTER, RUN_FOLD, { REMEDY_REDUCTION, true } },       // bins[key[i]]++
		{ TEXT_INDUCTION, RUN_OWN_FLOW, { REMEDY_INDUCTION, true } }, // *out++ twice
		{ TEXT_REUSED, RUN_PRIVATE, { REMEDY_PRIVATE, false } },
		{ TEXT_REUSED, RUN_REGISTER, { REMEDY_BLOCKED, false } },
		{ TEXT_CARRIED, RUN_PRIVATE, { REMEDY_BLOCKED, false } },    // scratch on the heap
		{ TEXT_ABSENT, RUN_PRIVATE, { REMEDY_BLOCKED, false } },     // another unit's scratch
		{ TEXT_UNKNOWN, RUN_SWITCHED_OFF, { REMEDY_SWITCH, true } }, // if (verbose) printf(...)
		{ TEXT_ABSENT, RUN_PER_THREAD, { REMEDY_HAND_OVER, false } },
	};
	(void)state;
	for (size_t at = 0; at < ARRAY_LENGTH(rows); at++) {
		struct resolution got = remedy_for(rows[at].text, rows[at].run);
		assert_int_equal(got.remedy, rows[at].wanted.remedy);
		assert_int_equal(got.is_proved, rows[at].wanted.is_proved);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_text_proves),
		cmocka_unit_test(a_flow_that_the_text_does_not_explain_always_blocks),
		cmocka_unit_test(nothing_is_safe_without_source_or_against_it),
		cmocka_unit_test(code_that_never_ran_is_judged_by_its_text),
		cmocka_unit_test(a_run_that_showed_no_dependence_accuses_nothing),
		cmocka_unit_test(typical_rows),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
