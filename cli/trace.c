// `phtrace -- PROG` and `phtrace -p PID`.
#include "cli/commands.h"
#include "cli/run.h"

static struct ph_error *check_options(const struct options *options)
{
	if (!options->pid == !options->operand_count)
		return ph_error_hint(
			ph_error_new(options->pid ? "give a program or -p, not both" : "nothing to trace"),
			"try: phtrace -- PROG, or: phtrace -p PID; phtrace -help says more");
	if (!options->loops && (options->compiler_flags || options->sample || options->cores))
		return ph_error_new("-%s needs -loops", options->cores    ? "cores"
		                                        : options->sample ? "sample"
		                                                          : "cflags");
	if (options->split && !options->opencl)
		return ph_error_new("-split needs -opencl");
	if (options->verify && !options->split)
		return ph_error_new("-verify needs -split");
	if (options->engine == ENGINE_WATCH && options->loops)
		return ph_error_hint(ph_error_new("the watch engine cannot do -loops"),
		                     "use the default engine");
	if (options->engine == ENGINE_WATCH && !options->variables.count)
		return ph_error_hint(ph_error_new("the watch engine needs -var"),
		                     "it covers up to four scalars or elements, as in -var 'arr[2]'");
	if (options->engine == ENGINE_WATCH && (options->function || options->pending))
		return ph_error_hint(ph_error_new("the watch engine cannot do -%s",
		                                  options->function ? "function" : "pending"),
		                     "use the default engine");
	return NULL;
}

static struct ph_error *run_in_mode(struct run *run, struct trace_outcome *outcome)
{
	if (run->options->fragments)
		return run_for_fragments(run, outcome);
	if (run->options->opencl)
		return run_with_shim(run, outcome);
	if (run_wants_view(run->options))
		return run_with_view(run, outcome);
	return trace_run(&run->request, run->sink, outcome);
}

static struct ph_error *run_trace(const struct options *options, struct trace_outcome *outcome)
{
	struct ph_error *err = check_options(options);
	if (err)
		return err;
	struct run run;
	err = run_open(options, &run);
	run.outcome = outcome;
	if (!err)
		err = run_report(&run, outcome, run_in_mode(&run, outcome));
	run_close(&run);
	return err;
}

const struct command command_trace = {
	.usage = "[OPTION...] -- PROG [ARG...]\trun, trace, report\n"
		 "[OPTION...] -p PID\tattach, trace, detach, report",
	.example = "-loops -o run.pht -- ./prog input.txt",
	.manual = "phtrace",
	.shared = "p var loops cflags source-dir sample cores reassociate function fragments opencl devices "
		  "split verify duration f "
		  "pending engine o threshold json all by-function tui batch force",
	.run = run_trace,
};
