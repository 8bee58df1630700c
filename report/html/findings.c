#include "analysis/plans/words.h"
#include "report/html/parts.h"
#include "report/launches.h"
#include "report/loops.h"
#include "report/text/functions.h"
#include "report/text/hints.h"
#include "report/text/launch_wording.h"
#include "report/text/object.h"
#include "report/text/relations.h"
#include "report/text/run.h"
#include "report/words.h"

enum { MOST_NAME_BYTES = 1000, PASSAGE_BYTES = 200000 };

static json_t *place_json(const struct findings *findings, const struct source_place *place)
{
	return json_pack(
		"{so si so}", "file", json_text_or_null(place->file), "line", place->line, "text",
		json_taken_text(short_place_words(&findings->profile.files, place) ?: ph_strdup("")));
}

/** A number to sort by, and its words. */
static json_t *figure_json(double value, const char *text)
{
	return json_pack("{sf so}", "value", value, "text", json_text_or_null(text));
}

static json_t *object_json(const struct findings *findings, const struct object_finding *object)
{
	const struct event_object *about = &object->about;
	json_t *json = json_object(), *hints = json_array();
	json_put(json, "name", json_text_or_null(about->name ?: "?"));
	json_put(json, "type", json_text_or_null(about->type));
	json_put(json, "function", json_text_or_null(about->place.function));
	json_put(json, "place", place_json(findings, &about->place));
	json_put(json, "reads", figure_json((double)object->reads, figure_count(object->reads).text));
	json_put(json, "writes", figure_json((double)object->writes, figure_count(object->writes).text));
	struct page page = page_begin_unbroken(findings, false);
	put_main_kind(&page, object);
	json_put(json, "mostly", json_text_or_null(page.text.items + strspn(page.text.items, " ")));
	page_free(&page);
	page = page_begin_unbroken(findings, true);
	put_object_in_words(&page, object, findings->accesses);
	for (size_t at = 0; object->hint_count && at < findings->hints.count; at++) {
		const struct hint *hint = &findings->hints.items[at];
		if (hint->object != object)
			continue;
		put_hint(&page, hint);
		json_append(hints, json_pack("{ss so}", "kind", hint->kind->id, "place",
		                             place_json(findings, &hint->place)));
	}
	json_put(json, "hints", hints);
	json_put(json, "words", passage_of(&page));
	return json;
}

static json_t *dependence_json(const struct findings *findings, const struct carried_record *carried)
{
	return json_pack("{ss so ss so so so}", "kind", dependence_kind_name(carried->kind), "object",
	                 json_text_or_null(carried->object), "through", medium_name(carried->medium),
	                 "source", place_json(findings, &carried->source), "sink",
	                 place_json(findings, &carried->sink), "distance",
	                 json_text_or_null(carried->distance ? figure_exact(carried->distance).text : "?"));
}

static json_t *loop_json(const struct findings *findings, const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	json_t *json = json_object(), *dependences = json_array();
	bool is_counted = about->iterations && !about->has_unsure_count;
	json_put(json, "place", place_json(findings, &about->place));
	json_put_number(json, "lastLine", about->last_line);
	json_put(json, "function", json_text_or_null(about->place.function));
	json_put(json, "parent", about->parent == NO_LOOP ? json_null() : json_integer(about->parent));
	json_put_number(json, "depth", loop->depth);
	json_put_number(json, "entries", about->entries);
	json_put(json, "iterations",
	         figure_json((double)about->iterations,
	                     is_counted ? figure_count(about->iterations).text : "?"));
	json_put(json, "time",
	         figure_json(loop->time_share, figure_share(loop_cycles(loop), loop->run_cycles).text));
	json_put(json, "verdict", json_string(verdict_name(loop->verdict)));
	json_put(json, "skeleton", json_text_or_null(skeleton_name(loop->farm.skeleton)));
	json_put(json, "pragma", json_text_or_null(loop->pragma));
	vec_each(carried, &loop->dependences)
		json_append(dependences, dependence_json(findings, carried));
	json_put(json, "dependences", dependences);
	struct page page = page_begin_unbroken(findings, true);
	put_loop_verdict(&page, 0, &findings->loops->plan, loop);
	json_put(json, "words", passage_of(&page));
	return json;
}

/** What the text report has before its objects. A launch may have a fault, so launches come first. */
static void put_story(struct page *page, const struct findings *findings)
{
	put_outcome(page, findings);
	if (findings->launches)
		put_launches(page, findings->launches);
	if (findings->loops)
		put_loops(page, findings->loops);
	if (!findings->objects.count) {
		put_nothing_found(page, findings);
		return;
	}
	put_hints(page, findings, SIZE_MAX);
	put_main_functions(page, findings);
	put_relations(page, findings, SIZE_MAX);
}

static void put_minor_hints(struct page *page, const struct findings *findings)
{
	vec_each(hint, &findings->hints)
		if (!hint->is_shown)
			put_hint(page, hint);
}

static json_t *passage_by(void (*put)(struct page *, const struct findings *),
                          const struct findings *findings, size_t *budget)
{
	struct page page = page_begin_unbroken(findings, false);
	size_t share = ph_min(*budget, PASSAGE_BYTES);
	*budget -= share;
	put(&page, findings);
	json_t *passage = passage_within(&page, &share);
	*budget += share;
	return passage;
}

json_t *report_part(const struct exhibit *exhibit, size_t *budget)
{
	const struct findings *findings = exhibit->findings;
	json_t *report = json_object(), *objects = json_array(), *loops = json_array(), *json;
	// The page is passed on, and arguments may be secret.
	const char *command = findings->start.command;
	size_t name_length = findings->start.name_length ?: strcspn(command, " ");
	json_put(report, "command",
	         json_taken_text(ph_format("%.*s", (int)ph_min(name_length, MOST_NAME_BYTES), command)));
	json_put(report, "story", passage_by(put_story, findings, budget));
	json_put(report, "minorHints", passage_by(put_minor_hints, findings, budget));
	json_put(report, "functions", passage_by(put_functions, findings, budget));
	// Each list keeps its beginning, so that indices stay right.
	size_t loop_count = findings->loops ? findings->loops->loops.count : 0, kept = *budget / 3;
	*budget -= kept;
	for (size_t at = 0;
	     at < loop_count &&
	     (json = json_if_affordable(loop_json(findings, &findings->loops->loops.items[at]), budget));
	     at++)
		json_append(loops, json);
	*budget += kept;
	for (size_t at = 0;
	     at < findings->objects.count &&
	     (json = json_if_affordable(object_json(findings, &findings->objects.items[at]), budget));
	     at++)
		json_append(objects, json);
	json_put(report, "objects", objects);
	json_put(report, "loops", loops);
	json_put_number(report, "allObjects", findings->objects.count);
	json_put_number(report, "allLoops", loop_count);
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
		word_batches(findings->launches, SIZE_MAX, &lines);
	if (lines.count)
		json_append(list, lines_json(&lines));
	vec_free(&lines);
	return list;
}
