// Launch packets on their way to the reports, whole and damaged.
#include "events/launch.h"
#include "tests/unit/report/rendered.h"

/** Four groups of two work-items. Each group writes its own 8 bytes of `out`, from `start` on. */
static byte_buffer launch_packet(uint64_t allocation, int64_t start)
{
	struct launch launch = { ph_strdup("fill"),
		                 .shape = { 1, .global = { 8, 1, 1 }, .local = { 2, 1, 1 } },
		                 .groups_independent = ANSWER_YES };
	struct launch_argument *out =
		vec_push(&launch.arguments,
	                 (struct launch_argument){ ph_strdup("out"), ph_strdup("int*"), .used = true,
	                                           .element_size = 4, .memory = { allocation, .size = 64 } });
	vec_push(&launch.sites, (struct launch_site){ .line = 3, .writes = true });
	struct linear_system system = { DIMENSIONS, .high = { 3 }, .address = { start, { 8 } } };
	vec_push(&launch.regions, region_pack(&system, 0, true, 8));
	out->whole = footprint_of(&launch, &launch.regions, 0, NULL, 1);
	byte_buffer packet = { 0 };
	append_number(&packet, LAUNCH_PACKET_LAUNCH);
	launch_encode(&launch, &packet);
	launch_free(&launch);
	return packet;
}

static void send_packet(struct analysis *analysis, const uint8_t *bytes, size_t size)
{
	struct event_sink *sink = analysis_sink(analysis);
	sink->accept(sink, &(struct event){ EVENT_PACKET, .packet = { TOPIC_LAUNCHES, size, bytes } });
}

/** Makes the JSON too, and frees the analysis. */
static char *text_of(struct analysis *analysis)
{
	analysis_set_machine(analysis, 0, 2);
	analysis_sink(analysis)->accept(analysis_sink(analysis), &(struct event){ .kind = EVENT_END });
	free(rendered(analysis, NULL));
	char *text = rendered(analysis, &(struct text_style){ .all = true });
	analysis_destroy(analysis);
	return text;
}

static void only_disjoint_launches_could_run_at_once(void **state)
{
	(void)state;
	struct analysis *analysis = analysis_create();
	byte_buffer packets[] = { launch_packet(1, 0), launch_packet(1, 32), launch_packet(2, 0),
		                  launch_packet(1, 28) };
	for (size_t at = 0; at < ARRAY_LENGTH(packets); at++) {
		send_packet(analysis, packets[at].items, packets[at].count);
		vec_free(&packets[at]);
	}
	const uint8_t sequence[] = { LAUNCH_PACKET_SEQUENCE, 0, 5, 1, 1, 2, 1, 3, 1 };
	send_packet(analysis, sequence, sizeof(sequence));
	char *text = text_of(analysis);
	assert_non_null(strstr(text, "8 OpenCL launches, 4 distinct"));
	assert_non_null(strstr(text, "could run at once:\n  #1 fill, #2 fill, #3 fill\n"));
	assert_non_null(strstr(text, "W: 00000001.11111110\n"));
	assert_non_null(strstr(
		text, "device 1: groups 2-3, send 0 B, fetch 16 B\n      fetch out: elements 11-14\n"));
	free(text);
}

static void a_cut_packet_is_refused_and_a_changed_one_does_no_harm(void **state)
{
	(void)state;
	static const uint8_t changes[] = { 0, 1, 3, 0x7f, 0x80, 0xff };
	byte_buffer packet = launch_packet(1, 4);
	for (size_t at = 0; at < packet.count; at++) {
		struct analysis *analysis = analysis_create();
		send_packet(analysis, packet.items, at);
		uint8_t old = packet.items[at];
		for (size_t change = 0; change < ARRAY_LENGTH(changes); change++) {
			packet.items[at] = changes[change];
			send_packet(analysis, packet.items, packet.count);
		}
		packet.items[at] = old;
		char *text = text_of(analysis);
		assert_non_null(strstr(text, "malformed"));
		free(text);
	}
	vec_free(&packet);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_disjoint_launches_could_run_at_once),
		cmocka_unit_test(a_cut_packet_is_refused_and_a_changed_one_does_no_harm),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
