#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "events/fragment.h"

struct logger {
	struct event_sink sink;
	struct fragment_log log;
	byte_buffer last;
};

static struct ph_error *log_packet(struct event_sink *sink, const struct event *event)
{
	struct logger *logger = (struct logger *)sink;
	assert_true(event->packet.size <= PACKET_MAX_BYTES);
	vec_reserve(&logger->last, event->packet.size);
	memcpy(logger->last.items, event->packet.bytes, logger->last.count = event->packet.size);
	return fragment_log_add(&logger->log, &event->packet);
}

static int begin(void **state)
{
	struct logger *logger = *state = ph_new(struct logger);
	logger->sink.accept = log_packet;
	return 0;
}

static int end(void **state)
{
	struct logger *logger = *state;
	fragment_log_free(&logger->log);
	vec_free(&logger->last);
	free(logger);
	return 0;
}

static void assert_refused(struct ph_error *err, const char *message)
{
	assert_string_equal(err ? err->message : "no error", message);
	ph_error_free(err);
}

static struct ph_error *add_bytes(struct logger *logger, const void *bytes, size_t size)
{
	return fragment_log_add(&logger->log, &(struct event_packet){ TOPIC_FRAGMENTS, size, bytes });
}

static void the_encoding_is_the_documented_one(void **state)
{
	struct logger *logger = *state;
	static const uint8_t expected[] = { 1,    2,    'f',  0, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80,
		                            0x80, 0x80, 0x40, 3, 1,    1,    0,    0xac, 2 };
	struct fragment_need need = { 0, 300 };
	assert_null(fragment_emit(&logger->sink, &(struct fragment_record){ 0 }));
	assert_null(fragment_emit(&logger->sink, &(struct fragment_record){ "f", 2, 3, true, 1, &need }));
	assert_int_equal(logger->last.count, sizeof(expected));
	assert_memory_equal(logger->last.items, expected, sizeof(expected));
	const struct fragment_record *records = logger->log.records.items;
	assert_null(records[0].function);
	assert_string_equal(records[1].function, "f");
	assert_true(records[1].seconds == 2 && records[1].node == 3 && records[1].pinned);
	assert_int_equal(records[1].needs[0].bytes, 300);
}

static void long_lists_span_packets(void **state)
{
	enum { COUNT = 500000 };
	struct logger *logger = *state;
	struct fragment_need *needs = ph_calloc(COUNT, sizeof(*needs));
	struct plan_slot *slots = ph_calloc(COUNT + 1, sizeof(*slots));
	for (uint32_t id = 0; id < COUNT; id++) {
		assert_null(fragment_emit(&logger->sink, &(struct fragment_record){ 0 }));
		needs[id] = (struct fragment_need){ id, UINT64_MAX - id };
		slots[id] = (struct plan_slot){ id % 7, id };
	}
	assert_null(fragment_emit(&logger->sink,
	                          &(struct fragment_record){ .need_count = COUNT, .needs = needs }));
	assert_null(plan_emit(&logger->sink, &(struct plan_record){ "heft", 7, 0, 1, 9, COUNT + 1, slots }));
	assert_null(fragment_log_finish(&logger->log));
	const struct fragment_record *last = &vec_last(&logger->log.records);
	assert_int_equal(last->need_count, COUNT);
	for (uint32_t id = 0; id < COUNT; id++) {
		assert_true(last->needs[id].producer == id && last->needs[id].bytes == UINT64_MAX - id);
		assert_true(logger->log.plan.slots[id].node == id % 7 &&
		            logger->log.plan.slots[id].start == id);
	}
	free(needs);
	free(slots);
}

static void bad_records_are_refused_by_name(void **state)
{
	struct logger *logger = *state;
	struct fragment_need need = { 1, 0 };
	assert_refused(add_bytes(logger, "\2\0", 2), "needs come before the first fragment");
	assert_refused(fragment_emit(&logger->sink, &(struct fragment_record){ .seconds = -1 }),
	               "fragment 0 has an impossible time, -1 s");
	assert_refused(
		fragment_emit(&logger->sink, &(struct fragment_record){ .need_count = 1, .needs = &need }),
		"fragment 1 needs 1, which is not an earlier one");
	assert_null(fragment_emit(&logger->sink, &(struct fragment_record){ "f", .seconds = 1 }));
	for (size_t size = 1; size < logger->last.count; size++) {
		fragment_log_free(&logger->log);
		assert_refused(add_bytes(logger, logger->last.items, size), "fragment 0 is malformed");
	}
	assert_null(add_bytes(logger, "\x10\xff", 2));
}

static void bad_plans_are_refused(void **state)
{
	struct logger *logger = *state;
	struct plan_slot slot = { 1, 0 };
	struct plan_record plan = { "lpt", 2, 0, 1, 1, 1, &slot };
	assert_refused(add_bytes(logger, "\3\2", 2),
	               "the plan is of version 2, and this phtrace reads up to 1");
	assert_refused(add_bytes(logger, "\4\0", 2), "slots come before their plan");
	assert_null(plan_emit(&logger->sink, &plan));
	assert_refused(fragment_log_finish(&logger->log), "the plan places 1 fragments, not 0");
	assert_null(fragment_emit(&logger->sink, &(struct fragment_record){ .pinned = true }));
	assert_refused(fragment_log_finish(&logger->log), "the plan moves fragment 0, which is pinned");
	assert_refused(plan_emit(&logger->sink, &plan), "there are two plans");
	assert_refused(add_bytes(logger, "\4\1\2\0", 4), "the plan is malformed");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(the_encoding_is_the_documented_one, begin, end),
		cmocka_unit_test_setup_teardown(long_lists_span_packets, begin, end),
		cmocka_unit_test_setup_teardown(bad_records_are_refused_by_name, begin, end),
		cmocka_unit_test_setup_teardown(bad_plans_are_refused, begin, end),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
