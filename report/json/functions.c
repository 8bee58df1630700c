#include "report/json/functions.h"

static json_t *share_json(double cycles, const struct profile *profile)
{
	return json_real(profile->cycles ? cycles / profile->cycles : 0);
}

static json_t *caller_json(const struct caller *caller, const struct profile *profile)
{
	json_t *json = json_object();
	json_put_place(json, &caller->place);
	json_put(json, "inlined", json_boolean(caller->is_inlined));
	json_put(json, "share", caller->is_inlined ? share_json(caller->cycles, profile) : json_null());
	return json;
}

static json_t *function_json(const struct function_finding *function, const struct findings *findings)
{
	const struct profile *profile = &findings->profile;
	json_t *json = json_object(), *callers = json_array(), *objects = json_array();
	json_put_place(json, &function->place);
	json_put(json, "share", share_json(function->cycles, profile));
	json_put(json, "inlined_share", share_json(function->inlined_cycles, profile));
	json_put(json, "loop_share", findings->loops ? json_real(function->loop_share) : json_null());
	json_put_number(json, "loads", function->loads);
	json_put_number(json, "stores", function->stores);
	vec_each(share, &function->objects)
		json_append(objects, json_integer(share->object - findings->objects.items));
	json_put(json, "objects", objects);
	vec_each(caller, &function->callers)
		json_append(callers, caller_json(caller, profile));
	json_put(json, "callers", callers);
	return json;
}

void set_functions(json_t *report, const struct findings *findings)
{
	json_t *list = json_array();
	vec_each(function, &findings->profile.functions)
		json_append(list, function_json(function, findings));
	json_put(report, "functions", list);
}
