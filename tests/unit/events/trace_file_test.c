#include <signal.h>
#include <sys/resource.h>

#include "tests/unit/events/scratch_trace.h"

/** Sums up a stream in a way that does not depend on how its accesses are grouped. */
struct digest {
	struct event_sink sink;
	uint64_t hash, accesses;
	unsigned losses, last_thread;
	bool ended;
	char warning[256];
};

static void digest_access(struct digest *digest, struct access access)
{
	digest->hash = ((digest->hash * 31 + access.instance) * 31 + access.site) * 1000003 + access.offset;
	digest->accesses++;
}

static struct ph_error *digest_event(struct event_sink *sink, const struct event *event)
{
	struct digest *digest = (struct digest *)sink;
	const struct event_run *run = &event->run;
	for (uint32_t at = 0; event->kind == EVENT_ACCESSES && at < event->accesses.count; at++)
		digest_access(digest, event->accesses.items[at]);
	for (uint64_t at = 0; event->kind == EVENT_RUN && at < run->iterations; at++)
		for (const struct run_column *column = run->columns;
		     column < run->columns + run->column_count; column++)
			digest_access(digest, (struct access){ column->instance, column->site,
			                                       run_column_offset(column, at) });
	if (event->kind == EVENT_RANGE)
		digest_access(digest, event->range.access);
	for (uint64_t at = 0; event->kind == EVENT_COUNT && at < event->count.accesses; at++)
		digest_access(digest, (struct access){ event->count.instance, event->count.site, 0 });
	if (event->kind == EVENT_WARNING) {
		digest->losses += event->warning.accesses_lost;
		snprintf(digest->warning, sizeof(digest->warning), "%s", event->warning.text);
	}
	if (event->kind == EVENT_THREAD)
		digest->last_thread = ph_max(digest->last_thread, event->thread);
	digest->ended |= event->kind == EVENT_END;
	return NULL;
}

static struct digest digest_file(const char *path)
{
	struct digest digest = { .sink = { digest_event } };
	assert_null(trace_read(path, &digest.sink));
	return digest;
}

static void assert_error_says(struct ph_error *err, const char *words)
{
	assert_true(err && strstr(err->message, words));
	ph_error_free(err);
}

static void assert_refused(const char *path, const char *words)
{
	struct digest digest = { .sink = { digest_event } };
	assert_error_says(trace_read(path, &digest.sink), words);
}

static void write_random_trace(const char *path, uint64_t seed)
{
	struct trace_writer *writer = open_writer(path);
	emit_random_program(trace_writer_sink(writer), seed, false);
	assert_null(trace_writer_close(writer));
}

enum { MANY = 200000 };

static void emit_large_events(struct event_sink *sink)
{
	struct stream stream = stream_start(sink);
	uint32_t site = emit_site(&stream, DIRECTION_READ, 4, 6),
		 array = emit_array(&stream, "arr", 4, UINT64_C(1) << 40);
	struct access *batch = ph_calloc(MANY, sizeof(*batch));
	uint64_t *listed = ph_calloc(MANY, sizeof(*listed));
	for (uint64_t seed = 1, at = 0; at < MANY; at++) {
		listed[at] = random_below(&seed, UINT64_C(2) << at % 40);
		batch[at] = (struct access){ array, site, listed[at] };
	}
	emit(&stream, (struct event){ EVENT_ACCESSES, .accesses = { MANY, batch } });
	emit(&stream, (struct event){ EVENT_THREAD, .thread = 1 });
	emit_run(&stream, MANY / 2, 2,
	         (struct run_column[]){ { array, site, 8, 2, listed }, { array, site, 0, 4, NULL } });
	emit_sweep(&stream, array, site, 40000000, -8, 5000000);
	emit_end(&stream);
	free(batch);
	free(listed);
}

static void large_events_come_back_in_parts(void **state)
{
	struct digest live = { .sink = { digest_event } };
	emit_large_events(&live.sink);
	struct trace_writer *writer = open_writer(*state);
	emit_large_events(trace_writer_sink(writer));
	assert_null(trace_writer_close(writer));
	struct digest saved = digest_file(*state);
	assert_true(saved.ended && !saved.losses);
	assert_int_equal(saved.accesses, live.accesses);
	assert_int_equal(saved.hash, live.hash);
	struct digest outline = { .sink = { digest_event } };
	assert_null(trace_read_outline(*state, &outline.sink));
	assert_true(outline.ended && !outline.losses && !outline.accesses && outline.last_thread == 1);
}

static void every_cut_and_flip_is_noticed(void **state)
{
	uint8_t bytes[1 << 14];
	write_random_trace(*state, 3);
	struct digest whole = digest_file(*state);
	size_t size = read_file(*state, bytes, sizeof(bytes));
	for (size_t at = TRACE_MAGIC_BYTES; at < size; at++) {
		write_file(*state, bytes, at);
		struct digest cut = digest_file(*state);
		assert_true(cut.losses == 1 && !cut.ended);
		assert_true(at < size - 9 || cut.hash == whole.hash);
	}
	for (size_t at = TRACE_HEADER_BYTES; at < size; at++) {
		bytes[at] ^= 1;
		write_file(*state, bytes, size);
		bytes[at] ^= 1;
		struct digest flipped = digest_file(*state);
		assert_true(flipped.losses == 1 || flipped.hash == whole.hash);
	}
}

static void other_files_are_refused_by_name(void **state)
{
	assert_refused(*state, "run.pht: No such file");
	write_file(*state, "", 0);
	assert_refused(*state, "run.pht is empty");
	write_file(*state, "#!/bin/sh\necho hello\n", 20);
	assert_refused(*state, "run.pht is not a phtrace trace");
	write_file(*state, TRACE_MAGIC "\143\0\0\0", TRACE_HEADER_BYTES);
	assert_refused(*state, "run.pht is a trace of version 99");
}

// Spelled out, since files like it must open for ever. It also has a record and a field from the future.
#define CHUNK_PREFIX                                                                                         \
	"\0"                             /* chunk 0 */                                                       \
	"\1\11\2e\0\2c\0\7\0\0"          /* start */                                                         \
	"\2\13\0\4\1\0\2f\0\6\0\0\77"    /* site 0 reads 4 bytes; an unknown field */                        \
	"\100\2??"                       /* an unknown record */                                             \
	"\3\15\0\0\0\2a\0\0\0\0\0\4\0\0" /* object 0, of 4-byte elements */                                  \
	"\4\3\0\0\50"                    /* instance 0, of 40 bytes */
#define WRITE_CHUNK(path, records)                                                                           \
	write_chunk_file(path, CHUNK_PREFIX records, sizeof(CHUNK_PREFIX records) - 1)

static void version_1_stays_readable(void **state)
{
	WRITE_CHUNK(*state, "\7\5\2\0\10\0\7"     /* offsets 4 and 0 */
	                    "\11\6\12\1\0\0\0\10" /* 10 iterations of stride 4 */
	                    "\14\3\0\54\1"        /* reallocated to 44 bytes */
	                    "\15\6\0\0\0\12\1\13" /* an eleventh element inserted at the back */
	                    "\13\3\1\0\0");
	struct digest digest = digest_file(*state);
	assert_true(digest.ended && !digest.losses);
	assert_int_equal(digest.accesses, 12);
}

#define ASSERT_FAULT(path, records, words)                                                                   \
	do {                                                                                                 \
		WRITE_CHUNK(path, records);                                                                  \
		struct digest digest = digest_file(path);                                                    \
		assert_true(digest.losses == 1 && !digest.accesses && strstr(digest.warning, words));        \
	} while (0)

static void broken_promises_end_the_reading(void **state)
{
	ASSERT_FAULT(*state, "\7\3\1\0\112", "outside");           // offset 37
	ASSERT_FAULT(*state, "\7\3\1\2\0", "outside");             // site 1
	ASSERT_FAULT(*state, "\7\4\1\1\1\0", "outside");           // instance 1
	ASSERT_FAULT(*state, "\5\1\0\7\3\1\0\0", "outside");       // after its death
	ASSERT_FAULT(*state, "\11\6\13\1\0\0\0\10", "outside");    // an eleventh iteration
	ASSERT_FAULT(*state, "\11\6\2\1\0\0\1\1", "outside");      // listed at -1
	ASSERT_FAULT(*state, "\10\3\0\0\0", "outside");            // an empty range
	ASSERT_FAULT(*state, "\14\3\0\44\0", "change of size");    // it shrinks
	ASSERT_FAULT(*state, "\15\6\0\0\0\12\1\13", "outside");    // longer than its storage
	ASSERT_FAULT(*state, "\15\6\0\0\0\5\1\5", "outside");      // inserted past the end
	ASSERT_FAULT(*state, "\15\6\0\1\1\0\1\5", "outside");      // an edit from site 1
	ASSERT_FAULT(*state, "\15\6\0\0\6\0\1\5", "malformed");    // no such kind of edit
	ASSERT_FAULT(*state, "\4\3\0\0\1", "instance is invalid"); // born twice
	ASSERT_FAULT(*state, "\4\3\2\0\1", "instance is invalid"); // an id skipped
	ASSERT_FAULT(*state, "\3\15\0\0\0\2a\0\0\0\0\0\5\0\0", "element size changes");
	ASSERT_FAULT(*state, "\11\17\3\1\0\0\0\377\377\377\377\377\377\377\377\377\1",
	             "outside");                                                 // stride -2^63
	ASSERT_FAULT(*state, "\11\12\200\200\200\200\1\1\0\0\0\0", "malformed"); // 2^28 iterations
	ASSERT_FAULT(*state, "\12\4\2ab\0", "malformed");                        // a string without its NUL
	ASSERT_FAULT(*state, "\7\77\1", "malformed");                            // longer than its chunk
}

static void nothing_changes_before_the_start(void **state)
{
	char bytes[16];
	assert_null(trace_writer_close(open_writer(*state)));
	assert_int_equal(access(*state, F_OK), -1);
	write_file(*state, "precious", 8);
	assert_null(trace_writer_close(open_writer(*state)));
	assert_int_equal(read_file(*state, bytes, sizeof(bytes)), 8);

	chmod(*state, 0644);
	write_random_trace(*state, 1);
	struct stat status;
	assert_int_equal(stat(*state, &status), 0);
	assert_int_equal(status.st_mode & 0777, 0600);
	assert_true(digest_file(*state).ended);
}

static void an_unwritable_path_is_named(void **state)
{
	char *path = ph_format("%s/in/no/folder", (char *)*state);
	struct trace_writer *writer;
	assert_error_says(trace_writer_open(path, &writer), path);
	free(path);
}

struct error_counter {
	struct event_sink sink, *next;
	unsigned errors;
};

static struct ph_error *count_errors(struct event_sink *sink, const struct event *event)
{
	struct error_counter *counter = (struct error_counter *)sink;
	struct ph_error *err = counter->next->accept(counter->next, event);
	counter->errors += err != NULL;
	ph_error_free(err);
	return NULL;
}

static void a_full_disk_is_reported_once(void **state)
{
	struct rlimit usual;
	getrlimit(RLIMIT_FSIZE, &usual);
	signal(SIGXFSZ, SIG_IGN);
	struct trace_writer *writer = open_writer(*state);
	struct error_counter counter = { { count_errors }, trace_writer_sink(writer), 0 };
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 400000, usual.rlim_max });
	emit_large_events(&counter.sink);
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_null(trace_writer_close(writer));
	assert_int_equal(counter.errors, 1);
	struct digest digest = digest_file(*state);
	assert_true(digest.accesses && digest.losses == 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(large_events_come_back_in_parts), SCRATCH_TEST(every_cut_and_flip_is_noticed),
		SCRATCH_TEST(other_files_are_refused_by_name), SCRATCH_TEST(version_1_stays_readable),
		SCRATCH_TEST(broken_promises_end_the_reading), SCRATCH_TEST(nothing_changes_before_the_start),
		SCRATCH_TEST(an_unwritable_path_is_named),     SCRATCH_TEST(a_full_disk_is_reported_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
