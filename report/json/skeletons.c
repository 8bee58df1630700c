#include "report/skeletons.h"
#include "analysis/plans/words.h"

enum scope { OF_LOOP, OF_PROGRAM_WITH_LOOP, OF_PLAN };

static json_t *speedups_json(const struct plan *plan, const struct loop_finding *loop, enum scope scope)
{
	json_t *json = json_object();
	for (unsigned at = 0; at < plan->core_count_count; at++) {
		unsigned cores = plan->core_counts[at];
		char *key = ph_format("%u", cores);
		json_put(json, key,
		         json_real(scope == OF_LOOP   ? loop_speedup(plan, loop, cores)
		                   : scope == OF_PLAN ? plan_speedup(plan, cores)
		                                      : program_speedup(plan, &loop, 1, cores)));
		free(key);
	}
	return json;
}

static void put_other_speedup(json_t *json, const struct plan *plan, double speedup)
{
	json_put(json, plan->reassociates ? "same_bits_speedup" : "reassociated_speedup",
	         speedup ? json_real(speedup) : json_null());
}

void set_farm(json_t *json, const struct plan *plan, const struct loop_finding *loop)
{
	const struct farm *farm = &loop->farm;
	json_put(json, "skeleton", json_text_or_null(skeleton_name(farm->skeleton)));
	json_put(json, "seconds", json_real(farm->seconds));
	json_put(json, "memory_bytes", json_real(farm->memory_bytes));
	json_put(json, "chunk", json_number_or_null(farm->chunk));
	json_put(json, "limit", json_text_or_null(limit_name(farm->limit)));
	json_put(json, "threaded", json_boolean(farm->is_threaded));
	json_put(json, "size_test", json_text_or_null(farm->is_patched ? farm->size_test : NULL));
	json_put(json, "rewrite", json_text_or_null(farm->nest ? farm->nest->steps : NULL));
	json_put(json, "pays", json_boolean(farm->pays));
	json_put(json, "speedup", speedups_json(plan, loop, OF_LOOP));
	put_other_speedup(json, plan, farm->other_speedup);
	json_put(json, "program_speedup", speedups_json(plan, loop, OF_PROGRAM_WITH_LOOP));
}

static json_t *mention_json(const struct loop_finding *loop)
{
	json_t *json = json_object();
	json_put(json, "loop", loop->recursion ? json_null() : json_integer(loop->about.id));
	json_put(json, "file", json_text_or_null(loop->about.place.file));
	json_put(json, "line", json_number_or_null(loop->about.place.line));
	json_put(json, "skeleton", json_text_or_null(skeleton_name(loop->farm.skeleton)));
	return json;
}

static json_t *step_json(const struct plan_step *step)
{
	json_t *json = mention_json(step->loop);
	char *action = farm_action(step->loop);
	json_put(json, "action", json_text_or_null(action));
	json_put(json, "patched", json_boolean(step->loop->farm.is_patched));
	json_put(json, "program_speedup", json_real(step->program_speedup));
	free(action);
	return json;
}

static json_t *stage_json(const struct pipeline *pipeline, const struct stage *stage)
{
	json_t *json = json_object(), *loops = json_array();
	json_put(json, "skeleton", json_text_or_null(skeleton_name(stage->skeleton)));
	for (unsigned at = stage->first; at < stage->first + stage->count; at++)
		json_append(loops, json_integer(pipeline->loops[at]->about.id));
	json_put(json, "loops", loops);
	json_put_number(json, "first_line", stage->first_line);
	json_put_number(json, "last_line", stage->last_line);
	json_put(json, "seconds", json_real(stage->seconds));
	json_put_number(json, "workers", stage->workers);
	json_put(json, "output", json_text_or_null(stage->output));
	return json;
}

static json_t *network_json(const struct pipeline *pipeline, const struct network *network)
{
	json_t *json = json_object(), *stages = json_array();
	for (unsigned at = 0; at < network->count; at++)
		json_append(stages, stage_json(pipeline, &network->stages[at]));
	json_put(json, "stages", stages);
	json_put(json, "speedup", json_real(network->speedup));
	return json;
}

static json_t *rewrite_json(const struct rewrite *rewrite)
{
	json_t *json = json_object();
	json_put_number(json, "rule", rewrite->rule);
	json_put(json, "name", json_string(rule_name(rewrite->rule)));
	json_put(json, "left", mention_json(rewrite->left));
	json_put(json, "right", mention_json(rewrite->right));
	json_put(json, "gain", json_real(rewrite->gain));
	json_put(json, "warning", json_text_or_null(rewrite->rule == RULE_SWAP ? SWAP_WARNING : NULL));
	return json;
}

static json_t *pipeline_json(const struct pipeline *pipeline)
{
	json_t *json = json_object(), *loops = json_array(), *rewrites = json_array();
	for (unsigned at = 0; at < pipeline->loop_count; at++)
		json_append(loops, mention_json(pipeline->loops[at]));
	vec_each(rewrite, &pipeline->rewrites)
		json_append(rewrites, rewrite_json(rewrite));
	json_put(json, "loops", loops);
	json_put_number(json, "cores", pipeline->cores);
	json_put(json, "seconds", json_real(pipeline->seconds));
	json_put(json, "written", network_json(pipeline, &pipeline->written));
	json_put(json, "rewrites", rewrites);
	json_put(json, "rewritten", network_json(pipeline, &pipeline->rewritten));
	return json;
}

static json_t *machine_json(const struct machine *machine)
{
	static const char *const calibrations[] = { "none", "busy", "quiet" };
	json_t *json = json_object();
	json_put(json, "calibration", json_string(calibrations[machine->calibration]));
	json_put_number(json, "measured_cores", machine->cores);
	for (unsigned at = 0; at < MACHINE_FIGURES; at++)
		json_put(json, machine_figure_name(at), json_real(machine->figures[at]));
	return json;
}

void set_plan(json_t *report, const struct plan *plan)
{
	json_t *json = json_object(), *steps = json_array(), *pipelines = json_array(),
	       *modelled = json_array();
	vec_each(step, &plan->steps)
		json_append(steps, step_json(step));
	vec_each(pipeline, &plan->pipelines)
		json_append(pipelines, pipeline_json(pipeline));
	for (unsigned at = 0; at < plan->core_count_count; at++)
		if (plan_extrapolates(plan, plan->core_counts[at]))
			json_append(modelled, json_integer(plan->core_counts[at]));
	json_put_number(json, "cores", plan->cores);
	json_put(json, "seconds", json_real(plan->seconds));
	json_put(json, "speedup", speedups_json(plan, NULL, OF_PLAN));
	json_put(json, "large_input_speedup", json_real(plan->larger_speedup));
	put_other_speedup(json, plan, plan->other_speedup);
	json_put(json, "modelled_cores", modelled);
	json_put(json, "steps", steps);
	json_put(json, "pipelines", pipelines);
	json_put(json, "machine", machine_json(&plan->measured));
	json_put(report, "plan", json);
	set_recursions(report, plan);
}
