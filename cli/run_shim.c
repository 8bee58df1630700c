// `phtrace -opencl`: the host logs its launches through the shim, while the analyser follows that log.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include "cli/host.h"
#include "cli/run.h"
#include "core/companion.h"
#include "opencl-shim/host/analyser.h"

struct shim_run {
	struct event_sink sink; // first
	struct event_sink *next;
	struct trace_request inner; // the run's own callbacks
	struct analyser analyser;
	struct ph_error *error;
};

static struct ph_error *add_launches(struct event_sink *sink, const struct event *event)
{
	struct shim_run *run = (struct shim_run *)sink;
	if (event->kind != EVENT_END)
		return run->next->accept(run->next, event);
	struct ph_error *err = run->error ?: analyser_finish(&run->analyser, run->next, true);
	return ph_error_first(err, run->next->accept(run->next, event));
}

static struct ph_error *on_target(void *context, pid_t pid)
{
	const struct shim_run *run = context;
	return run->inner.on_target(run->inner.context, pid);
}

static void on_progress(void *context, double seconds)
{
	struct shim_run *run = context;
	(void)seconds;
	run->error = run->error ?: analyser_forward(&run->analyser, run->next);
}

/** Without the loader, say, nothing could use the shim in either way. */
static bool loader_has_layers(void)
{
	static const char variable[] = "OPENCL_LAYERS";
	void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
	struct link_map *map = NULL;
	byte_buffer file = { 0 };
	bool lacks_them = loader && dlinfo(loader, RTLD_DI_LINKMAP, &map) == 0 &&
	                  read_whole_file(map->l_name, &file) == 0 &&
	                  !memmem(file.items, file.count, variable, strlen(variable));
	vec_free(&file);
	if (loader)
		dlclose(loader);
	return !lacks_them;
}

static void add_to_list(const char *variable, const char *path)
{
	const char *old = getenv(variable) ?: "";
	char *list = ph_format("%s%s%s", old, *old ? ":" : "", path);
	if (!strstr(old, SHIM_LIBRARY))
		setenv(variable, list, true);
	free(list);
}

static struct ph_error *set_environment(const char *log_path)
{
	char *shim;
	struct ph_error *err = companion_find(SHIM_LIBRARY, &shim);
	if (err)
		return err;
	bool has_layers = loader_has_layers();
	if (strpbrk(shim, has_layers ? ":" : ": "))
		err = ph_error_hint(ph_error_new("%s cannot be put in a list of libraries", shim),
		                    "install phtrace under a path with no colon or space");
	// A layer also sees hosts that use dlopen, and is loaded into no process that does not use OpenCL.
	add_to_list("OPENCL_LAYERS", shim);
	if (!has_layers)
		add_to_list("LD_PRELOAD", shim);
	setenv(LAUNCH_LOG_VARIABLE, log_path, true);
	free(shim);
	return err;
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
		return trace_run(&run->request, &shim->sink, outcome);
	struct trace_request request = { .command = run->request.command,
		                         .context = shim,
		                         .on_target = on_target,
		                         .on_progress = on_progress };
	return host_run(&request, &shim->sink, outcome);
}

struct ph_error *run_with_shim(struct run *run, struct trace_outcome *outcome)
{
	struct ph_error *err = check_options(run->options);
	if (err)
		return err;
	const char *folder = getenv("TMPDIR");
	char *log_path = ph_format("%s/phtrace-launches-XXXXXX", folder && *folder == '/' ? folder : "/tmp");
	int log = mkostemp(log_path, O_CLOEXEC);
	if (log < 0) {
		err = ph_error_hint(ph_error_os(errno, "cannot create %s", log_path),
		                    "set TMPDIR to a folder that can be written");
	} else {
		struct shim_run shim = { { add_launches }, run->sink, .inner = run->request };
		if (!(err = analyser_start(log, &(struct analyser_settings){ 0 }, &shim.analyser)) &&
		    !(err = set_environment(log_path)))
			err = run_host(run, &shim, outcome);
		analyser_close(&shim.analyser);
		unlink(log_path);
		close(log);
	}
	free(log_path);
	return err;
}
