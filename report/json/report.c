#include "report/report.h"
#include "report/json/functions.h"
#include "report/launches.h"
#include "report/loops.h"

enum { SCHEMA = 1 };

static json_t *phase_json(const struct phase_finding *phase)
{
	json_t *json = json_object();
	json_put(json, "kind", json_string(phase_kind_name(phase->kind)));
	json_put(json, "strict", json_boolean(phase->strict));
	json_put_number(json, "repeats", phase->all.repeats);
	json_put_number(json, "accesses", phase->all.accesses);
	json_put(json, "stride", json_number_or_null(phase->all.stride));
	json_put_number(json, "longest", phase->all.longest);
	json_put_number(json, "long_repeats", phase->long_ones.repeats);
	json_put_number(json, "long_accesses", phase->long_ones.accesses);
	json_put_place(json, &phase->place);
	json_put(json, "via", json_text_or_null(phase->via));
	return json;
}

static void set_description(json_t *json, const struct event_object *about)
{
	json_put(json, "name", json_text_or_null(about->name));
	json_put(json, "kind", json_string(object_kind_name(about->kind)));
	json_put(json, "type", json_text_or_null(about->type));
	json_put(json, "storage", json_string(storage_name(about->storage)));
	json_put_place(json, &about->place);
	json_put_number(json, "element_size", about->element_size);
	json_put(json, "row_length", json_number_or_null(about->row_length));
	json_put(json, "length_is_bound", json_boolean(about->length_is_bound));
}

static json_t *operations_json(const struct work *work)
{
	json_t *json = json_object();
	for (enum action action = 0; action < ACTION_KINDS; action++)
		json_put_number(json, action_name(action), work->actions[action].times);
	return json;
}

static json_t *hint_json(const struct hint *hint)
{
	json_t *json = json_object();
	char *reason = ph_format("%s %s", hint->object->about.name ?: "?", hint->reason);
	json_put(json, "kind", json_string(hint->kind->id));
	json_put_number(json, "score", hint->score);
	json_put(json, "gain", json_real(hint->gain));
	json_put(json, "cores", json_number_or_null(hint->cores));
	json_put(json, "class", json_text_or_null(hint->class_name));
	json_put_place(json, &hint->place);
	json_put(json, "reason", json_text_or_null(reason));
	json_put(json, "advice", json_text_or_null(hint->advice));
	free(reason);
	return json;
}

static json_t *object_json(const struct object_finding *object)
{
	json_t *json = json_object(), *phases = json_array();
	set_description(json, &object->about);
	json_put_number(json, "length", object->length);
	json_put_number(json, "instances", object->instances);
	json_put_number(json, "reads", object->reads);
	json_put_number(json, "writes", object->writes);
	json_put(json, "operations", operations_json(&object->work));
	json_put_number(json, "reallocations", object->reallocations.times);
	vec_each(phase, &object->phases)
		json_append(phases, phase_json(phase));
	json_put(json, "phases", phases);
	json_put(json, "hints", json_array());
	return json;
}

static json_t *use_json(const struct findings *findings, const struct object_finding *object,
                        const struct phase_finding *phase)
{
	json_t *json = json_object();
	json_put(json, "object", json_text_or_null(object->about.name));
	json_put_number(json, "index", object - findings->objects.items);
	json_put(json, "phase", json_string(phase_kind_name(phase->kind)));
	json_put_place(json, &phase->place);
	return json;
}

static json_t *relations_json(const struct findings *findings)
{
	json_t *relations = json_array();
	vec_each(relation, &findings->relations) {
		json_t *json = json_object();
		json_put(json, "kind",
		         json_string(relation->kind == RELATION_IN_STEP ? "in-step" : "producer-consumer"));
		json_put(json, "from", use_json(findings, relation->from, relation->from_phase));
		json_put(json, "to", use_json(findings, relation->to, relation->to_phase));
		json_put_number(json, "repeats", relation->to_phase->long_ones.repeats);
		json_put_number(json, "accesses", relation->accesses);
		json_append(relations, json);
	}
	return relations;
}

static json_t *end_json(const struct event_end *end)
{
	static const char *const endings[] = {
		[ENDING_DETACHED] = "detached", [ENDING_EXITED] = "exited", [ENDING_SIGNALLED] = "signalled"
	};
	json_t *json = json_object();
	json_put(json, "how", json_string(endings[end->how]));
	json_put(json, "code", end->how == ENDING_DETACHED ? json_null() : json_integer(end->code));
	json_put(json, "seconds", json_real((double)end->nanoseconds / 1e9));
	return json;
}

static void set_run(json_t *json, const struct findings *findings)
{
	json_put(json, "engine", json_text_or_null(findings->start.engine));
	json_put(json, "command", json_text_or_null(findings->start.command));
	json_put(json, "pid", json_number_or_null(findings->start.pid));
	json_put(json, "attached", json_boolean(findings->start.attached));
	json_put(json, "partial", json_boolean(findings->start.partial));
	json_put(json, "end", findings->ended ? end_json(&findings->end) : json_null());
	json_put_number(json, "accesses", findings->accesses);
	json_put(json, "complete", json_boolean(findings->complete));
}

static json_t *findings_json(const struct findings *findings)
{
	json_t *json = json_object(), *warnings = json_array(), *objects = json_array();
	json_put_number(json, "schema", SCHEMA);
	set_run(json, findings);
	vec_each(warning, &findings->warnings)
		json_append(warnings, json_text_or_null(*warning));
	json_put(json, "warnings", warnings);
	vec_each(object, &findings->objects)
		json_append(objects, object_json(object));
	vec_each(hint, &findings->hints) {
		json_t *object = json_array_get(objects, hint->object - findings->objects.items);
		json_append(json_object_get(object, "hints"), hint_json(hint));
	}
	json_put(json, "objects", objects);
	json_put(json, "relations", relations_json(findings));
	set_functions(json, findings);
	if (findings->loops)
		set_loops(json, findings->loops);
	if (findings->launches)
		set_launches(json, findings->launches);
	return json;
}

struct ph_error *report_json(const struct findings *findings, FILE *out)
{
	return json_write(findings_json(findings), "JSON report", out);
}
