#include "analysis/plans/tasks.h"
#include "report/skeletons.h"

static json_t *depths_json(const struct plan *plan, const struct recursion_finding *recursion)
{
	json_t *depths = json_array();
	for (unsigned depth = 0; depth <= WATCHED_DEPTHS && recursion_level(recursion, depth).calls;
	     depth++) {
		struct call_level level = recursion_level(recursion, depth);
		json_t *json = json_object();
		json_put_number(json, "calls", level.calls);
		json_put(json, "seconds", json_real(level.cycles * plan->machine.figures[MACHINE_CYCLE]));
		json_append(depths, json);
	}
	return depths;
}

static json_t *recursion_json(const struct plan *plan, const struct recursion_finding *recursion)
{
	const struct loop_finding *loop = &recursion->loop;
	const char *evidence = loop->assumption ? "observed" : "proved";
	json_t *json = json_object();
	json_put(json, "function", json_text_or_null(loop->about.place.function));
	json_put(json, "file", json_text_or_null(loop->about.place.file));
	json_put_number(json, "line", loop->about.place.line);
	json_put(json, "time_share", json_real(loop->time_share));
	json_put(json, "evidence", json_text_or_null(recursion->groups.count ? evidence : NULL));
	json_put(json, "reason", json_text_or_null(loop->reason));
	json_put(json, "task_levels", json_number_or_null(recursion->levels));
	json_put(json, "work", json_real(loop->farm.seconds));
	json_put(json, "span", json_real(recursion_span_seconds(recursion)));
	json_put(json, "depths", depths_json(plan, recursion));
	return json;
}

void set_recursions(json_t *report, const struct plan *plan)
{
	json_t *all = json_array();
	vec_each(recursion, &plan->recursions)
		json_append(all, recursion_json(plan, *recursion));
	json_put(report, "recursions", all);
}
