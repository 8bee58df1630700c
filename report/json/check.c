#include "report/check.h"

#include "report/json/value.h"

enum { SCHEMA = 1 };

static void put_times(json_t *json, const struct trial *trial)
{
	const struct check_result *result = &trial->result;
	if (!trial->failure) {
		json_put(json, "original_seconds", json_real(result->original_seconds));
		json_put(json, "patched_seconds", json_real(result->patched_seconds));
		json_put(json, "measured_speedup", json_real(trial_speedup(trial)));
	}
	json_put(json, "predicted_speedup", json_real(trial->predicted_speedup));
}

static json_t *trial_json(const struct trial *trial)
{
	json_t *json = json_object();
	json_put_number(json, "patched_loops", trial->loop_count);
	json_put(json, "failure", json_text_or_null(trial->failure ? trial->failure->message : NULL));
	put_times(json, trial);
	return json;
}

static void put_tuning(json_t *json, const struct tuning *tuning)
{
	json_t *dropped = json_array();
	vec_each(edit, &tuning->dropped) {
		json_t *row = trial_json(edit->with);
		json_put(row, "file", json_text_or_null(edit->loop->about.place.file));
		json_put_number(row, "line", edit->loop->about.place.line);
		json_array_append_new(dropped, row);
	}
	json_put(json, "whole", trial_json(tuning->trials.items[0]));
	json_put_number(json, "trials", tuning->trials.count);
	json_put(json, "dropped", dropped);
	json_put_number(json, "kept_loops", tuning->kept ? tuning->kept->loop_count : 0);
}

struct ph_error *check_json(const struct check_report *report, FILE *out)
{
	const struct trial *trial = tuning_outcome(report->tuning);
	const struct check_result *result = &trial->result;
	json_t *json = json_object();
	json_put_number(json, "schema", SCHEMA);
	json_put_number(json, "threads", report->threads);
	json_put_number(json, "patched_loops", trial->loop_count);
	json_put_number(json, "runs", result->runs);
	json_put_number(json, "unsteady_lines", result->tally.unsteady_lines);
	json_put_number(json, "files", result->tally.files + result->tally.unsteady_files);
	json_put_number(json, "unsteady_files", result->tally.unsteady_files);
	json_put_number(json, "tolerated_lines", result->tally.tolerated);
	json_put(json, "largest_error", json_real(result->tally.largest_error));
	json_put(json, "existing_compared", json_boolean(result->has_seen_existing));
	put_times(json, trial);
	put_tuning(json, report->tuning);
	return json_write(json, "result", out);
}
