#include "report/whatif.h"
#include "report/json/value.h"

enum { SCHEMA = 1 };

static void set_ruling(json_t *json, const struct ruling *ruling)
{
	json_t *dependence = ruling->has_dependence ? json_object() : json_null();
	if (ruling->has_dependence) {
		json_put(dependence, "kind", json_string(dependence_kind_name(ruling->dependence.kind)));
		json_put(dependence, "object", json_text_or_null(ruling->dependence.object));
		json_put(dependence, "source_line", json_number_or_null(ruling->dependence.source_line));
		json_put(dependence, "sink_line", json_number_or_null(ruling->dependence.sink_line));
	}
	json_put(json, "legality", json_string(legality_name(ruling->legality)));
	json_put(json, "reason", json_text_or_null(ruling->reason));
	json_put(json, "dependence", dependence);
}

static json_t *steps_json(const struct whatif *whatif)
{
	json_t *list = json_array();
	vec_each(step, &whatif->steps) {
		json_t *json = json_object();
		json_put(json, "step", json_text_or_null(step->text));
		set_ruling(json, &step->ruling);
		json_append(list, json);
	}
	return list;
}

static json_t *coverage_json(const struct coverage *coverage)
{
	json_t *json = json_object();
	json_put(json, "whole", json_boolean(coverage->is_whole));
	json_put_number(json, "entries", coverage->entries);
	json_put_number(json, "iterations", coverage->iterations);
	json_put_number(json, "accesses", coverage->accesses);
	json_put_number(json, "run_entries", coverage->run_entries);
	json_put_number(json, "run_iterations", coverage->run_iterations);
	return json;
}

static json_t *cuts_json(const struct cuts *cuts)
{
	json_t *json = json_object();
	json_put_number(json, "bytes_between_processors", cuts->between_processors);
	json_put_number(json, "peak_live_bytes", cuts->peak_live);
	json_put_number(json, "jumps", cuts->jumps);
	return json;
}

/** `judged` is NULL for the program's own order. */
static json_t *order_json(const struct nest *nest, const struct cuts *cuts, const struct whatif_loop *judged)
{
	json_t *order = cuts_json(cuts), *list = json_array();
	vec_each(loop, &nest->loops) {
		json_t *json = json_object();
		json_put(json, "name", json_text_or_null(loop->name));
		json_put(json, "line", json_number_or_null(loop->finding->about.place.line));
		json_put_number(json, "depth", loop->depth);
		json_put(json, "verdict",
		         json_string(verdict_name(judged ? judged->after : loop->finding->verdict)));
		if (judged)
			json_put(json, "carries", json_text_or_null(judged++->object));
		json_append(list, json);
	}
	json_put_number(order, "planes", nest->planes.count);
	json_put(order, "loops", list);
	return order;
}

static json_t *seconds_json(double seconds)
{
	return seconds > 0 ? json_real(seconds) : json_null();
}

static json_t *predicted_json(const struct text_answer *text)
{
	static const char *const origins[] = { "given", "source", "run", "guess" };
	if (!text->seconds_before)
		return json_null();
	json_t *json = json_object(), *sizes = json_array();
	vec_each(size, &text->sizes) {
		json_t *row = json_object();
		json_put(row, "name", json_text_or_null(size->name));
		json_put(row, "value", json_integer((json_int_t)size->value));
		json_put(row, "origin", json_string(origins[size->origin]));
		json_append(sizes, row);
	}
	json_put(json, "seconds_before", seconds_json(text->seconds_before));
	json_put(json, "seconds_after", seconds_json(text->seconds_after));
	json_put(json, "sizes", sizes);
	return json;
}

static json_t *patch_json(const struct text_answer *text)
{
	json_t *json = json_object();
	json_put(json, "possible", json_boolean(text->edit.lines));
	json_put(json, "reason", json_text_or_null(text->why_no_edit));
	json_put(json, "assumes", json_text_or_null(text->assumptions));
	return json;
}

static json_t *candidates_json(const struct whatif *whatif)
{
	json_t *list = json_array();
	vec_each(candidate, &whatif->candidates) {
		json_t *json = candidate->is_unrecorded ? json_object() : cuts_json(&candidate->cuts);
		json_put(json, "step", json_text_or_null(candidate->text));
		json_put(json, "legality", json_string(legality_name(candidate->legality)));
		json_put(json, "parallel_depth", json_number_or_null(candidate->parallel_depth));
		json_put(json, "seconds", seconds_json(candidate->seconds));
		json_put(json, "can_patch", json_boolean(candidate->seconds && !candidate->is_refused));
		json_append(list, json);
	}
	return list;
}

struct ph_error *whatif_json(const struct whatif *whatif, FILE *out)
{
	const struct source_place *place = &whatif->loop->about.place;
	json_t *root = json_object(), *json = json_object(), *conditions = json_array();
	json_put(json, "function", json_text_or_null(place->function));
	json_put(json, "file", json_text_or_null(place->file));
	json_put(json, "line", json_number_or_null(place->line));
	set_ruling(json, &whatif->ruling);
	vec_each(condition, &whatif->conditions)
		json_append(conditions, json_text_or_null(*condition));
	json_put(json, "conditions", conditions);
	json_put(json, "steps", steps_json(whatif));
	json_put(json, "recorded", coverage_json(&whatif->coverage));
	json_put(json, "measured",
	         coverage_json(whatif->before ? &whatif->before->coverage : &whatif->coverage));
	json_put_number(json, "processors", whatif->processors);
	json_put(json, "before",
	         whatif->before ? order_json(whatif->before, &whatif->cuts_before, NULL) : json_null());
	json_put(json, "after",
	         whatif->after ? order_json(whatif->after, &whatif->cuts_after, whatif->loops.items)
	                       : json_null());
	json_put(json, "predicted", predicted_json(&whatif->text));
	json_put(json, "patch", patch_json(&whatif->text));
	json_put(json, "candidates", candidates_json(whatif));
	json_put_number(root, "schema", SCHEMA);
	json_put(root, "whatif", json);
	return json_write(root, "JSON report", out);
}
