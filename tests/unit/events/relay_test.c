#include "events/relay.h"

#include "core/u64_map.h"
#include "tests/unit/events/stream.h"

enum { EVENTS = 40000, SITES = 8, LONGEST = 600, RISES_AT = 500000 };

/** Sums up the accesses, in their order. */
struct digest {
	struct event_sink sink;
	uint64_t hash, accesses, events, fails_at;
	bool has_ended;
};

static void add_number(struct digest *digest, uint64_t number)
{
	digest->hash = u64_mix(digest->hash + number);
}

static struct ph_error *add_event(struct event_sink *sink, const struct event *event)
{
	struct digest *digest = (struct digest *)sink;
	add_number(digest, event->kind);
	digest->has_ended = event->kind == EVENT_END;
	for (size_t at = 0; event->kind == EVENT_ACCESSES && at < event->accesses.count;
	     at++, digest->accesses++)
		add_number(digest, event->accesses.items[at].offset);
	for (size_t row = 0; event->kind == EVENT_RUN && row < event->run.iterations; row++)
		for (size_t at = 0; at < event->run.column_count; at++, digest->accesses++)
			add_number(digest, run_column_offset(&event->run.columns[at], row));
	if (event->kind == EVENT_WARNING)
		add_number(digest, (uint8_t)*event->warning.text);
	return ++digest->events == digest->fails_at ? ph_error_new("full") : NULL;
}

static enum apartness ask(void *context, uint32_t site)
{
	return site && ((struct digest *)context)->accesses > RISES_AT ? APART_MIXED : APART_NOT;
}

/** Reuses all that the event points to. */
static struct ph_error *send_event(struct event_sink *sink, uint64_t number)
{
	static struct access accesses[LONGEST];
	static uint64_t list[2 * LONGEST];
	static char text[2];
	uint64_t random = u64_mix(number), count = 1 + (random >> 32) % LONGEST;
	for (size_t at = 0; at < count; at++)
		list[2 * at] = list[2 * at + 1] = accesses[at].offset =
			random + (at * at << number % 3 * 16); // of each width
	struct run_column columns[] = { { .offset = 1, .stride = 2, .listed = list },
		                        { .offset = 9, .stride = 2, .listed = list },
		                        { .offset = random, .stride = -8 },
		                        { .stride = 1, .listed = list + 1 } };
	*text = (char)('a' + number % 26);
	struct event events[] = { { EVENT_ACCESSES, .accesses = { count, accesses } },
		                  { EVENT_RUN, .run = { count, ARRAY_LENGTH(columns), columns } },
		                  { EVENT_DEATH, .dead_instance = 3 },
		                  { EVENT_WARNING, .warning = { text, false } } };
	return sink->accept(sink, &events[number % 5000 ? (random >> 20) % 3 : 3]);
}

static void the_next_sink_gets_the_same_stream(void **state)
{
	(void)state;
	struct digest direct = { .sink = { add_event } }, relayed = direct;
	struct relay *relay = relay_create(&relayed.sink, ask, &relayed);
	for (uint64_t number = 0; number < EVENTS; number++) {
		assert_null(send_event(&direct.sink, number));
		assert_null(send_event(relay_sink(relay), number));
		uint32_t site = number % SITES;
		assert_true(relay_apartness(relay, site) <= ask(&direct, site));
	}
	relay_drain(relay);
	assert_int_equal(relayed.hash, direct.hash);
	assert_int_equal(relay_apartness(relay, 1), APART_MIXED);
	relay_stop(relay);
	assert_null(send_event(relay_sink(relay), 1));
	assert_int_equal(relayed.events, EVENTS + 1);
	relay_destroy(relay);
}

static void an_error_comes_back_once_and_only_the_end_follows(void **state)
{
	(void)state;
	struct digest digest = { .sink = { add_event }, .fails_at = EVENTS / 4 + 17 };
	struct relay *relay = relay_create(&digest.sink, NULL, NULL);
	struct ph_error *err = NULL;
	for (uint64_t number = 0; !err && number < EVENTS; number++)
		err = send_event(relay_sink(relay), number);
	assert_non_null(err);
	ph_error_free(err);
	emit_end(&(struct stream){ .sink = relay_sink(relay) });
	assert_true(digest.has_ended);
	assert_int_equal(digest.events, digest.fails_at + 1);
	relay_destroy(relay);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(the_next_sink_gets_the_same_stream),
		                            cmocka_unit_test(
						    an_error_comes_back_once_and_only_the_end_follows) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
