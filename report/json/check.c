#include "report/check.h"

#include "report/json/value.h"

enum { SCHEMA = 1 };

struct ph_error *check_json(const struct check_report *report, FILE *out)
{
	const struct check_result *result = report->result;
	json_t *json = json_object();
	json_put_number(json, "schema", SCHEMA);
	json_put_number(json, "threads", report->threads);
	json_put_number(json, "patched_loops", report->loops);
	json_put_number(json, "runs", result->runs);
	json_put_number(json, "unsteady_lines", result->tally.unsteady_lines);
	json_put_number(json, "files", result->tally.files + result->tally.unsteady_files);
	json_put_number(json, "unsteady_files", result->tally.unsteady_files);
	json_put_number(json, "tolerated_lines", result->tally.tolerated);
	json_put(json, "largest_error", json_real(result->tally.largest_error));
	json_put(json, "existing_compared", json_boolean(result->has_seen_existing));
	json_put(json, "original_seconds", json_real(result->original_seconds));
	json_put(json, "patched_seconds", json_real(result->patched_seconds));
	json_put(json, "measured_speedup", json_real(result->original_seconds / result->patched_seconds));
	json_put(json, "predicted_speedup", json_real(report->predicted_speedup));
	return json_write(json, "result", out);
}
