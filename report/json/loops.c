#include "report/loops.h"
#include "report/skeletons.h"
#include "report/time_shares.h"
#include "report/words.h"

static json_t *dependence_json(const struct carried_record *carried)
{
	json_t *json = json_object();
	json_put(json, "kind", json_string(dependence_kind_name(carried->kind)));
	json_put(json, "object", json_text_or_null(carried->object));
	json_put(json, "through", json_string(medium_name(carried->medium)));
	json_put(json, "distance", json_number_or_null(carried->distance));
	json_put(json, "source_file", json_text_or_null(carried->source.file));
	json_put(json, "source_line", json_number_or_null(carried->source.line));
	json_put(json, "sink_file", json_text_or_null(carried->sink.file));
	json_put(json, "sink_line", json_number_or_null(carried->sink.line));
	return json;
}

static json_t *variable_json(const struct loop_variable *variable)
{
	json_t *json = json_object();
	json_put(json, "name", json_text_or_null(variable->name));
	json_put(json, "sharing", json_string(sharing_name(variable->sharing)));
	json_put(json, "operator",
	         variable->sharing == SHARING_REDUCTION ? json_string(reduction_operator(variable->reduction))
	                                                : json_null());
	return json;
}

static json_t *storage_json(const struct storage_row *row)
{
	json_t *json = json_object();
	char *title = storage_title(row);
	json_put(json, "name", json_text_or_null(title));
	json_put(json, "line", json_number_or_null(row->line));
	json_put(json, "role", json_string(storage_role_name(row)));
	json_put(json, "remedy", json_text_or_null(remedy_name(row->resolution.remedy)));
	json_put(json, "evidence",
	         json_text_or_null(row->resolution.remedy < REMEDY_DOUBTED
	                                   ? evidence_name(row->resolution.is_proved)
	                                   : NULL));
	free(title);
	return json;
}

static json_t *count_json(const struct loop_record *about, uint64_t count)
{
	return about->has_unsure_count ? json_null() : json_integer((json_int_t)count);
}

static void set_measures(json_t *json, const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	json_put(json, "function", json_text_or_null(about->place.function));
	json_put(json, "file", json_text_or_null(about->place.file));
	json_put(json, "line", json_number_or_null(about->place.line));
	json_put(json, "column", json_number_or_null(about->column));
	json_put(json, "via", json_text_or_null(about->via));
	json_put(json, "parent", about->parent == NO_LOOP ? json_null() : json_integer(about->parent));
	json_put_number(json, "depth", loop->depth);
	json_put_number(json, "entries", about->entries);
	json_put(json, "iterations", count_json(about, about->iterations));
	json_put(json, "longest", count_json(about, about->longest));
	json_put(json, "time_share", json_real(loop->time_share));
	json_put(json, "instruction_share", json_real(loop_instruction_share(loop)));
	json_put(json, "cost_spread", json_real(loop->cost_spread));
	json_put_number(json, "early_exits", about->early_exits);
	json_put(json, "settled", json_boolean(about->doubts & DOUBT_SETTLED));
}

static json_t *loop_json(const struct plan *plan, const struct loop_finding *loop)
{
	json_t *json = json_object(), *dependences = json_array(), *variables = json_array();
	set_measures(json, loop);
	json_put(json, "verdict", json_string(verdict_name(loop->verdict)));
	json_put(json, "evidence",
	         json_text_or_null(verdict_is_safe(loop->verdict) ? evidence_name(!loop->assumption) : NULL));
	json_put(json, "assumption", json_text_or_null(loop->assumption));
	json_put(json, "reason", json_text_or_null(loop->reason));
	json_put(json, "pragma", json_text_or_null(loop->pragma));
	json_put(json, "why_no_pragma", json_text_or_null(loop->why_no_pragma));
	json_put(json, "outermost_safe", json_boolean(loop->is_outermost_safe));
	set_farm(json, plan, loop);
	vec_each(variable, &loop->variables)
		json_append(variables, variable_json(variable));
	json_put(json, "variables", variables);
	json_t *storage = json_array();
	vec_each(row, &loop->storage)
		json_append(storage, storage_json(row));
	json_put(json, "storage", storage);
	vec_each(carried, &loop->dependences)
		json_append(dependences, dependence_json(carried));
	json_put(json, "dependences", dependences);
	return json;
}

static json_t *time_json(const struct loop_findings *loops)
{
	static const char *const keys[TIME_KINDS] = { "parallel", "after_edit", "blocked", "outside_loops" };
	struct time_shares shares = time_shares_of(loops);
	json_t *json = json_object();
	for (size_t kind = 0; kind < TIME_KINDS; kind++)
		json_put(json, keys[kind],
		         json_real((double)shares.kinds[kind] / (double)ph_max(shares.whole, 1)));
	return json;
}

void set_loops(json_t *report, const struct loop_findings *loops)
{
	json_t *list = json_array();
	vec_each(loop, &loops->loops)
		json_append(list, loop_json(&loops->plan, loop));
	json_put(report, "loops", list);
	json_put(report, "time_shares", time_json(loops));
	set_plan(report, &loops->plan);
}
