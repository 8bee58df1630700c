#include <jansson.h>

#include "events/file/trace_encode.h"
#include "tests/unit/events/scratch_trace.h"
#include "tests/unit/report/rendered.h"

static void has_the_documented_fields(void **state)
{
	(void)state;
	struct analysis *analysis = analysis_create();
	struct stream stream = emit_fill_then_reverse(analysis, "a\xff\xc3\xa9\x1b");
	emit_end(&stream);
	char *text = rendered(analysis, NULL);
	json_t *actual = json_loads(text, 0, NULL);
	json_t *expected = json_loads(
		"{\"schema\":1,\"engine\":\"translate\",\"command\":\"./prog "
		"7\",\"pid\":42,\"attached\":false,\"partial\":false,"
		"\"end\":{\"how\":\"exited\",\"code\":0,\"seconds\":1.5},\"accesses\":20,\"complete\":true,"
		"\"warnings\":[],\"objects\":[{\"name\":\"a\\ufffd\\u00e9\\u001b\",\"kind\":\"array\","
		"\"type\":\"int[]\",\"storage\":\"static\",\"function\":null,\"file\":\"a.c\",\"line\":4,"
		"\"element_size\":4,\"row_length\":null,\"length_is_bound\":false,\"length\":10,"
		"\"instances\":1,"
		"\"operations\":{\"read\":10,\"write\":10,\"insert\":0,\"delete\":0,\"search\":0,"
		"\"clear\":0,\"copy\":0,\"reverse\":0,\"sort\":0,\"for-each\":1},\"reallocations\":0,"
		"\"reads\":10,\"writes\":10,\"hints\":[],\"phases\":["
		"{\"kind\":\"linear-write-forward\",\"strict\":true,\"repeats\":1,\"accesses\":10,\"stride\":"
		"1,"
		"\"longest\":10,\"long_repeats\":1,\"long_accesses\":10,\"function\":\"main\",\"file\":\"a."
		"c\","
		"\"line\":6,\"via\":null},"
		"{\"kind\":\"linear-read-backward\",\"strict\":true,\"repeats\":1,\"accesses\":10,\"stride\":"
		"1,"
		"\"longest\":10,\"long_repeats\":1,\"long_accesses\":10,\"function\":\"main\",\"file\":\"a."
		"c\","
		"\"line\":8,\"via\":null}]}],"
		"\"relations\":[{\"kind\":\"producer-consumer\",\"repeats\":1,\"accesses\":20,"
		"\"from\":{\"object\":\"a\\ufffd\\u00e9\\u001b\",\"index\":0,"
		"\"phase\":\"linear-write-forward\",\"function\":\"main\",\"file\":\"a.c\",\"line\":6},"
		"\"to\":{\"object\":\"a\\ufffd\\u00e9\\u001b\",\"index\":0,"
		"\"phase\":\"linear-read-backward\",\"function\":\"main\",\"file\":\"a.c\",\"line\":8}}],"
		"\"functions\":[{\"function\":\"main\",\"file\":\"a.c\",\"line\":6,\"share\":1.0,"
		"\"inlined_share\":0.0,\"loop_share\":null,\"loads\":10,\"stores\":10,\"objects\":[0],"
		"\"callers\":[]}]}",
		0, NULL);
	assert_true(json_equal(actual, expected));
	json_decref(actual);
	json_decref(expected);
	free(text);
	analysis_destroy(analysis);
}

static void write_errors_are_returned(void **state)
{
	(void)state;
	struct analysis *analysis = analysis_create();
	char little[8];
	for (int json = 0; json < 2; json++) {
		FILE *out = fmemopen(little, sizeof(little), "w");
		const struct findings *findings = analysis_finish(analysis);
		struct ph_error *err = json ? report_json(findings, out)
		                            : report_text(findings, &(struct text_style){ 0 }, out);
		assert_non_null(err);
		ph_error_free(err);
		fclose(out);
	}
	analysis_destroy(analysis);
}

static char *json_of_file(const char *path)
{
	struct analysis *analysis = analysis_create();
	assert_null(trace_read(path, analysis_sink(analysis)));
	free(rendered(analysis, &(struct text_style){ .unicode = true }));
	char *text = rendered(analysis, NULL);
	analysis_destroy(analysis);
	return text;
}

static void a_saved_trace_reports_the_same(void **state)
{
	for (uint64_t seed = 0; seed < 200; seed++) {
		unlink(*state);
		struct analysis *analysis = analysis_create();
		struct trace_writer *writer = open_writer(*state);
		emit_random_program(analysis_sink(analysis), seed, false);
		emit_random_program(trace_writer_sink(writer), seed, false);
		assert_null(trace_writer_close(writer));
		char *live = rendered(analysis, NULL), *saved = json_of_file(*state);
		assert_string_equal(live, saved);
		free(live);
		free(saved);
		analysis_destroy(analysis);
	}
}

struct recorder {
	struct event_sink sink;
	struct chunk_encoder chunk;
};

static struct ph_error *record(struct event_sink *sink, const struct event *event)
{
	chunk_encoder_add(&((struct recorder *)sink)->chunk, event);
	return NULL;
}

/** The checksum is right, so only the reader's own checks stand between the bytes and the analysis. */
static void altered_records_still_give_a_report(void **state)
{
	struct recorder recorder = { { record }, { .bytes = ph_calloc(TRACE_MAX_CHUNK_BYTES, 1) } };
	const char *wanted = getenv("PHTRACE_TEST_SEEDS");
	for (uint64_t round = 0, rounds = wanted ? strtoul(wanted, NULL, 10) : 500; round < rounds; round++) {
		chunk_encoder_begin(&recorder.chunk, 0);
		emit_random_program(&recorder.sink, round, false);
		for (uint64_t seed = round, left = 1 + round % 3; left; left--) {
			size_t at = random_below(&seed, recorder.chunk.size);
			recorder.chunk.bytes[at] ^= 1 << random_below(&seed, 8);
		}
		write_chunk_file(*state, recorder.chunk.bytes, recorder.chunk.size);
		char *text = json_of_file(*state);
		json_t *json = json_loads(text, 0, NULL);
		assert_true(json_is_array(json_object_get(json, "objects")));
		json_decref(json);
		free(text);
	}
	free(recorder.chunk.bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(has_the_documented_fields),
		cmocka_unit_test(write_errors_are_returned),
		SCRATCH_TEST(a_saved_trace_reports_the_same),
		SCRATCH_TEST(altered_records_still_give_a_report),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
