// A hint in each form of report.
#include <jansson.h>

#include "tests/unit/analysis/list_script.h"
#include "tests/unit/report/rendered.h"

static void play_sorted_list(struct script *script, const char *name, const char *file)
{
	script_restart(script, OBJECT_VECTOR, file, 200);
	script->object.name = name;
	script_update_object(script);
	push(script, BACK, 200);
	sort(script);
	script_end(script);
}

static char *exported(struct script *script, struct ph_error *(*write)(const struct findings *, FILE *))
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	assert_null(write(analysis_finish(script->analysis), out));
	fclose(out);
	return text;
}

static json_t *parsed(char *text)
{
	json_t *json = json_loads(text, 0, NULL);
	free(text);
	return json;
}

static void the_text_leads_with_the_best(void **state)
{
	struct script *script = *state;
	play_sorted_list(script, "list", "src/a.cpp");
	char *text = rendered(script->analysis, &(struct text_style){ .width = 60, .all = true });
	const char *rest = text;
	static const char *const in_order[] = {
		"\nsrc/a.cpp:17: hint: list is sorted after 200 inserts, ",
		"[sort-after-insert]\n  no gain expected: ",
		"\nsrc/a.cpp:11: hint: ",
		"200 inserts, 1 sort\n",
		"67%  sort",
		"33%  insert back, 200",
	};
	for (size_t at = 0; rest && at < ARRAY_LENGTH(in_order); at++)
		rest = strstr(rest, in_order[at]);
	assert_non_null(rest);
	free(text);
}

static void many_hints_fit_one_screen(void **state)
{
	struct script *script = *state;
	for (uint32_t id = 1; id <= 30; id++) {
		char *name = ph_format("\x1b[2J%0*d", (int)id * 5, 0);
		script->stream.objects = id;
		emit_array(&script->stream, name, ELEMENT, 2000);
		emit_sweep(&script->stream, id, script->writes[OPERATION_NONE], 0, ELEMENT, 2000);
		free(name);
	}
	script_end(script);
	for (unsigned width = 60; width <= 160; width += 20) {
		char *text = rendered(script->analysis, &(struct text_style){ .width = width });
		assert_true(strstr(text, "No hint would pay; -all shows 30 minor ones.") &&
		            !strchr(text, '\x1b'));
		size_t rows = 0;
		for (char *rest = text, *line; (line = strsep(&rest, "\n")) && rest;)
			rows += 1 + (ph_max(strlen(line), 1) - 1) / width;
		assert_in_range(rows, 20, 40);
		free(text);
	}
}

static void json_has_every_field(void **state)
{
	play_sorted_list(*state, "list", "a.cpp");
	json_t *json = parsed(exported(*state, report_json));
	const char *kind, *class_name, *function, *file, *reason, *advice;
	int sorts, score, cores, line;
	double gain;
	assert_int_equal(
		json_unpack(json, "{s:[{s:{s:i}, s:[{s:s, s:i, s:f, s:i, s:s, s:s, s:s, s:i, s:s, s:s !}]}]}",
	                    "objects", "operations", "sort", &sorts, "hints", "kind", &kind, "score", &score,
	                    "gain", &gain, "cores", &cores, "class", &class_name, "function", &function,
	                    "file", &file, "line", &line, "reason", &reason, "advice", &advice),
		0);
	assert_string_equal(kind, "sort-after-insert");
	assert_true(sorts == 1 && score == HINT_FULL_SCORE && line == 17 && strstr(reason, "list is sorted"));
	json_decref(json);
}

static void sarif_refers_to_its_rules(void **state)
{
	play_sorted_list(*state, "rows[2]", "/my src/a#\xff.cpp");
	json_t *json = parsed(exported(*state, report_sarif)), *rules, *result;
	const char *version, *id, *text, *uri;
	int index, line;
	assert_int_equal(json_unpack(json, "{s:s, s:[{s:{s:{s:o}}, s:[o]}]}", "version", &version, "runs",
	                             "tool", "driver", "rules", &rules, "results", &result),
	                 0);
	assert_int_equal(json_unpack(result, "{s:s, s:i, s:{s:s}, s:[{s:{s:{s:s}, s:{s:i}}}]}", "ruleId", &id,
	                             "ruleIndex", &index, "message", "text", &text, "locations",
	                             "physicalLocation", "artifactLocation", "uri", &uri, "region",
	                             "startLine", &line),
	                 0);
	assert_string_equal(version, "2.1.0");
	assert_int_equal(json_array_size(rules), 11);
	assert_string_equal(json_string_value(json_object_get(json_array_get(rules, index), "id")), id);
	assert_string_equal(uri, "file:///my%20src/a%23%FF.cpp");
	assert_true(line == 17 && strstr(text, "rows\\[2\\] is sorted"));
	json_decref(json);
}

static void csv_is_rectangular_and_inert(void **state)
{
	play_sorted_list(*state, " =cmd(\"a\",1)\r\n", "@a.cpp");
	char *text = exported(*state, report_csv);
	assert_non_null(
		strstr(text, "\r\nhint,\"' =cmd(\"\"a\"\",1)??\",,sort-after-insert,\"'@a.cpp\",17,"));
	unsigned rows = 0, commas = 0;
	bool quoted = false;
	for (const char *at = text; *at; at++) {
		quoted ^= *at == '"';
		commas += *at == ',' && !quoted;
		if (*at == '\n')
			assert_int_equal(commas, 16 * ++rows);
	}
	assert_int_equal(rows, 5);
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPT_TEST(the_text_leads_with_the_best), SCRIPT_TEST(many_hints_fit_one_screen),
		SCRIPT_TEST(json_has_every_field),         SCRIPT_TEST(sarif_refers_to_its_rules),
		SCRIPT_TEST(csv_is_rectangular_and_inert),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
