// `phtrace -opencl`: the host logs its launches through the shim, while the analyser follows that log.
#include "cli/run.h"
#include "opencl-shim/host/process.h"
#include "opencl-shim/host/session.h"

struct shim_run {
	const struct trace_request *request;
	struct shim_session session;
};

static struct ph_error *on_target(void *context, pid_t pid)
{
	const struct shim_run *shim = context;
	return shim->request->on_target(shim->request->context, pid);
}

static void on_tick(void *context)
{
	struct shim_run *shim = context;
	shim_session_poll(&shim->session);
}

static bool traces_host(const struct options *options)
{
	return options->variables.count || options->loops;
}

static struct ph_error *check_options(const struct options *options)
{
	if (options->pid)
		return ph_error_hint(
			ph_error_new(
				"-opencl cannot attach, since the shim must see the programs being built"),
			"start the host with: phtrace -opencl -- PROG");
	const char *idle = options->function ? "-function" : options->seconds > 0 ? "-duration" : NULL;
	if (idle && !traces_host(options))
		return ph_error_hint(
			ph_error_new("%s limits the tracing of the host, not its launches", idle),
			"add -var or -loops, or leave it out");
	if (options->tui)
		return ph_error_hint(ph_error_new("-opencl has no live view"),
		                     "save the run with -o FILE, then: phtrace tui FILE");
	return NULL;
}

static struct ph_error *run_host(struct run *run, struct shim_run *shim, struct trace_outcome *outcome)
{
	if (traces_host(run->options))
		return trace_run(&run->request, &shim->session.sink, outcome);
	struct host_request request = { run->request.command, shim, on_target, on_tick };
	return host_run(&request, &shim->session.sink, outcome);
}

struct ph_error *run_with_shim(struct run *run, struct trace_outcome *outcome)
{
	struct ph_error *err = check_options(run->options);
	if (err)
		return err;
	struct shim_run shim = { .request = &run->request };
	const struct options *options = run->options;
	struct split_settings split = { options->split,
		                        (options->split_auto ? SPLIT_AUTO : 0) |
		                                (options->verify ? SPLIT_VERIFIES : 0) |
		                                (options->reassociate ? SPLIT_MAY_ROUND : 0) };
	err = shim_session_open(&split, run->sink, &shim.session) ?: run_host(run, &shim, outcome);
	shim_session_close(&shim.session);
	return err;
}
