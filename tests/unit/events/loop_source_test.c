#include "events/loop_source.h"
#include "tests/unit/events/stream.h"

static bool decode(const uint8_t *bytes, size_t size, struct loop_source *ret)
{
	struct byte_reader in = { .at = bytes, .end = bytes + size };
	assert_int_equal(get_number(&in), LOOP_PACKET_SOURCE);
	return loop_source_decode(&in, ret);
}

// Saved files hold these bytes.
static const uint8_t saved[] = { 3, 7, 0, 9, 40, 2,  'w', 0, 12, 5,   1,   2,   'c', 0, 2,
	                         3, 1, 0, 1, 4,  10, 11,  6, 5,  'c', '[', 'i', ']', 0, 8 };

static void keeps_its_format(void **state)
{
	(void)state;
	struct loop_source source;
	assert_true(decode(saved, sizeof(saved), &source));
	assert_true(source.loop == 7 && !source.unread && source.digest == 9 && source.offset == 40 &&
	            source.leaving_line == 12);
	assert_true(source.is_counted && !source.hides_writes && source.may_alias);
	const struct written *written = source.written.items;
	assert_true(written->form == WRITTEN_INDIRECT && written->role == ROLE_REDUCTION &&
	            written->reduction == REDUCTION_SUM);
	assert_true(!written->read_later && written->is_conditional && written->is_floating &&
	            !written->is_reachable);
	assert_string_equal(written->element, "c[i]");
	byte_buffer again = { 0 };
	loop_source_encode(&again, &source);
	assert_int_equal(again.count, sizeof(saved));
	assert_memory_equal(again.items, saved, sizeof(saved));
	vec_free(&again);
	loop_source_free(&source);
	assert_int_equal(loop_source_digest("a", 1), 0xaf63dc4c8601ec8cU);
}

static void refuses_a_cut_packet(void **state)
{
	(void)state;
	for (size_t size = 1; size < sizeof(saved); size++) {
		struct loop_source source;
		assert_false(decode(saved, size, &source));
		loop_source_free(&source);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(keeps_its_format),
		                            cmocka_unit_test(refuses_a_cut_packet) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
