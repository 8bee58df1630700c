#include "events/loop_edit.h"
#include "tests/unit/events/stream.h"

static byte_buffer encoded(const char *trips, const char *term_type, uint32_t hazards)
{
	struct edit_facts facts = { .hazards = hazards,
		                    .texts = { [TEXT_FIRST] = "0", [TEXT_TRIPS] = trips } };
	struct edit_object *sum =
		vec_push(&facts.objects, (struct edit_object){ .name = "s", .spelling = "s" });
	vec_push(&sum->mentions, (struct text_range){ 10, 11 });
	vec_push(&sum->terms, (struct fold_term){ { 10, 20 }, { 15, 19 }, term_type });
	byte_buffer bytes = { 0 };
	edit_facts_encode(&bytes, &facts);
	edit_facts_free(&facts);
	return bytes;
}

static bool decodes(byte_buffer bytes, size_t size)
{
	struct edit_facts facts;
	bool is_valid = edit_facts_decode((struct packed_facts){ bytes.items, size }, &facts);
	edit_facts_free(&facts);
	return is_valid;
}

static void absent_cut_or_multiline_facts_show_nothing(void **state)
{
	(void)state;
	byte_buffer good = encoded("n", "double", 0), bad = encoded("n\n#include <x>", "double", 0);
	for (size_t size = 0; size <= good.count; size++)
		assert_int_equal(decodes(good, size), size == good.count);
	assert_false(decodes(bad, bad.count));
	vec_free(&good);
	vec_free(&bad);
}

static void instances_keep_only_what_they_share(void **state)
{
	(void)state;
	byte_buffer one = encoded("n", "double", HAZARD_THROWS),
		    other = encoded("m", "float", HAZARD_MISCOUNT);
	struct edit_facts facts, more;
	assert_true(edit_facts_decode((struct packed_facts){ one.items, one.count }, &facts));
	assert_true(edit_facts_decode((struct packed_facts){ other.items, other.count }, &more));
	edit_facts_merge(&facts, &more);
	assert_int_equal(facts.hazards, HAZARD_THROWS | HAZARD_MISCOUNT);
	assert_string_equal(facts.texts[TEXT_FIRST], "0");
	assert_null(facts.texts[TEXT_TRIPS]);
	assert_int_equal(edit_object_named(&facts, "s")->mentions.count, 1);
	assert_int_equal(edit_object_named(&facts, "s")->terms.count, 0);
	edit_facts_free(&facts);
	edit_facts_free(&more);
	vec_free(&one);
	vec_free(&other);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(absent_cut_or_multiline_facts_show_nothing),
		cmocka_unit_test(instances_keep_only_what_they_share),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
