#include "analysis/plans/words.h"
#include "report/html/parts.h"
#include "report/text/launch_wording.h"

enum { MOST_ITEMS = 40, MOST_NAME_BYTES = 1000 };

static void shorten(json_t *list, size_t count)
{
	while (json_array_size(list) > count)
		json_array_remove(list, json_array_size(list) - 1);
}

static json_t *parsed_report(const struct findings *findings)
{
	struct findings without_launches = *findings;
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);
	without_launches.launches = NULL;
	if (!stream || report_json(&without_launches, stream) || fclose(stream))
		ph_out_of_memory();
	json_t *report = json_loadb(text, size, 0, NULL);
	free(text);
	if (!report)
		ph_out_of_memory();
	return report;
}

/** Keeps the beginning of each list, so that indices stay right. */
static void shorten_lists(json_t *report, size_t count)
{
	const char *key;
	json_t *value;
	json_object_foreach(report, key, value) shorten(value, count);
}

json_t *report_part(const struct exhibit *exhibit, size_t *budget)
{
	const struct findings *findings = exhibit->findings;
	json_t *report = parsed_report(findings), *objects = json_object_get(report, "objects"),
	       *loops = json_object_get(report, "loops");
	size_t most = json_array_size(objects) + json_array_size(loops) + MOST_ITEMS;
	for (size_t at = 0; at < json_array_size(objects); at++)
		shorten(json_object_get(json_array_get(objects, at), "phases"), MOST_ITEMS);
	for (size_t at = 0; at < json_array_size(loops); at++) {
		const struct loop_finding *loop = &findings->loops->loops.items[at];
		json_t *json = json_array_get(loops, at);
		shorten(json_object_get(json, "dependences"), MOST_ITEMS);
		json_put_number(json, "last_line", loop->about.last_line);
		json_put(json, "farm", json_taken_text(farm_summary(&findings->loops->plan, loop)));
	}
	json_object_del(report, "plan");
	// The page is passed on, and arguments may be secret.
	const char *command = findings->start.command;
	size_t name_length = findings->start.name_length ?: strcspn(command, " ");
	json_put(report, "command",
	         json_taken_text(ph_format("%.*s", (int)ph_min(name_length, MOST_NAME_BYTES), command)));
	json_put_number(report, "all_objects", json_array_size(objects));
	json_put_number(report, "all_loops", json_array_size(loops));
	while (most && json_bytes(report) > *budget)
		shorten_lists(report, most = most * 3 / 4);
	*budget -= ph_min(*budget, json_bytes(report));
	return report;
}

static json_t *lines_json(launch_lines *lines)
{
	json_t *list = json_array();
	vec_each(line, lines)
		json_append(list, json_pack("{so si sb}", "text", json_text_or_null(line->text), "indent",
		                            line->indent, "warns", line->ink == INK_WARNING));
	launch_lines_free(lines);
	return list;
}

json_t *launches_part(const struct findings *findings, size_t *budget)
{
	size_t count = findings->launches ? findings->launches->launches.count : 0, shown = 0;
	json_t *list = json_array(), *json;
	launch_lines lines = { 0 };
	for (; shown < count; shown++) {
		word_launch(findings->launches, shown, true, &lines);
		if (!(json = json_if_affordable(lines_json(&lines), budget)))
			break;
		json_append(list, json);
	}
	if (shown < count)
		vec_push(&lines,
		         (struct launch_line){
				 .text = ph_format(
					 "%zu more launches did not fit; phtrace report -all shows them",
					 count - shown) });
	else if (count)
		word_batches(findings->launches, MOST_ITEMS, &lines);
	if (lines.count)
		json_append(list, lines_json(&lines));
	vec_free(&lines);
	return list;
}
