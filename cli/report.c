// `phtrace report`: the report of a saved trace.
#include "analysis/analysis.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/saved_traces.h"

static struct ph_error *run_report(const struct options *options, struct trace_outcome *outcome)
{
	(void)outcome;
	if (!options->operand_count)
		return ph_error_hint(ph_error_new("report needs a trace file"),
		                     "save one with: phtrace -o FILE -- PROG");
	struct outputs outputs = { .options = options };
	struct output *json;
	struct analysis *analysis = analysis_for(options);
	unsigned use = saved_traces_summarise(options->operands, options->operand_count, analysis);
	struct ph_error *err = outputs_add_json(&outputs, &json);
	err = err
	              ?: saved_traces_read(options, options->operands, options->operand_count, use,
	                                   analysis_sink(analysis));
	err = err ?: output_findings(analysis_finish(analysis), options, json, stdout);
	outputs_close(&outputs);
	analysis_destroy(analysis);
	return err;
}

const struct command command_report = {
	.name = "report",
	.usage = "report FILE...\treport from saved traces, merged",
	.example = "report -all run.pht",
	.manual = "phtrace",
	.shared = "threshold json all by-function cores reassociate devices cflags source-dir force",
	.run = run_report,
};
