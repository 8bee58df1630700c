#include "cli/shared_options.h"

#include <limits.h>
#include <math.h>

#include "events/launch.h"
#include "source/moved_sources.h"

enum { MOST_CORES = 4096, MOST_DEVICES = 1024, MOST_SAMPLED = 100000000 };

static struct ph_error *set_pid(struct options *options, char *value)
{
	char *end;
	long pid = strtol(value, &end, 10);
	if (end == value || end[strspn(end, " \t\r\n")] || pid <= 0 || pid > INT_MAX)
		return ph_error_new("-p needs one process id, not \"%s\"", value);
	options->pid = (pid_t)pid;
	return NULL;
}

static struct ph_error *add_variable(struct options *options, char *value)
{
	vec_push(&options->variables, value);
	return NULL;
}

static struct ph_error *set_engine(struct options *options, char *value)
{
	options->engine_given = true;
	for (options->engine = 0; options->engine < ENGINE_COUNT; options->engine++)
		if (strcmp(value, engine_name(options->engine)) == 0)
			return NULL;
	return ph_error_hint(ph_error_new("there is no engine named \"%s\"", value),
	                     "choose translate, step or watch");
}

static const char *engine_choice(size_t at)
{
	return at < ENGINE_COUNT ? engine_name(at) : NULL;
}

static struct ph_error *set_duration(struct options *options, char *value)
{
	char *end;
	options->seconds = strtod(value, &end);
	if (end == value || (*end && strcmp(end, "s") != 0) || !isfinite(options->seconds) ||
	    options->seconds <= 0)
		return ph_error_new(
			"-duration needs a number of seconds above 0, such as 2 or 0.5, not \"%s\"", value);
	return NULL;
}

static struct ph_error *set_threshold(struct options *options, char *value)
{
	return thresholds_set(&options->thresholds, value);
}

static struct ph_error *set_cores(struct options *options, char *value)
{
	return parse_count("-cores", value, MOST_CORES, &options->cores);
}

static struct ph_error *set_devices(struct options *options, char *value)
{
	return parse_count("-devices", value, MOST_DEVICES, &options->devices);
}

static struct ph_error *set_split(struct options *options, char *value)
{
	options->split = LAUNCH_MOST_DEVICES;
	options->split_auto = strcmp(value, "auto") == 0;
	struct ph_error *err = options->split_auto
	                               ? NULL
	                               : parse_count("-split", value, LAUNCH_MOST_DEVICES, &options->split);
	return err ? ph_error_hint(err, "-split auto picks the number") : NULL;
}

static struct ph_error *set_sample(struct options *options, char *value)
{
	return parse_count("-sample", value, MOST_SAMPLED, &options->sample);
}

static struct ph_error *add_source_dir(struct options *options, char *value)
{
	(void)options;
	return moved_sources_add(value);
}

#define FIELD(name) .field = offsetof(struct options, name)

const struct option_row shared_options[] = {
	{ "p", "PID", "attach to this process", .set = set_pid },
	{ "var", "EXPR", "trace only this; repeatable: arr, func::arr, p->items, *p@100",
	  .set = add_variable },
	{ "loops", NULL, "also say which loops can run in parallel", FIELD(loops) },
	{ "cflags", "FLAGS", "the -D and -I options that the loops' source needs", FIELD(compiler_flags),
	  .may_be_empty = true },
	{ "source-dir", "DIR", "where the sources have moved to, or OLD=NEW; repeatable",
	  .set = add_source_dir },
	{ "sample", "N", "save N/2 iterations of each loop, for whatif and the views", .set = set_sample },
	{ "cores", "N", "plan for this many cores", .set = set_cores },
	{ "reassociate", NULL, "let a patch or a split change floating-point rounding", FIELD(reassociate) },
	{ "function", "NAME", "trace only while this function is on the stack", FIELD(function) },
	{ "fragments", "F[,G]", "record these functions, or SRC:LINE loops; runs PROG twice",
	  FIELD(fragments) },
	{ "opencl", NULL, "analyse each OpenCL launch", FIELD(opencl) },
	{ "devices", "N", "show how each launch splits over this many devices", .set = set_devices },
	{ "split", "N|auto", "run each launch that allows it on this many devices", .set = set_split },
	{ "verify", NULL, "also run each distinct split launch whole, and compare", FIELD(verify) },
	{ "duration", "SECONDS", "stop tracing after this long; the program goes on", .set = set_duration },
	{ "f", NULL, "follow child processes (threads are always followed)", FIELD(follow_children) },
	{ "pending", NULL, "the code to trace comes later, by dlopen or exec", FIELD(pending) },
	{ "engine", "NAME", "translate (the default), step or watch", .set = set_engine,
	  .choice = engine_choice },
	{ "o", "FILE", "save the trace (%p: process id, %r: MPI rank)", FIELD(trace_path) },
	{ "threshold", "NAME=N", "change when a hint is given; repeatable", .set = set_threshold,
	  .choice = threshold_name },
	{ "json", "FILE", "also write the report as JSON; - is standard output", FIELD(json_path) },
	{ "force", NULL, "let an output replace a file of another kind", FIELD(force) },
	{ "all", NULL, "show everything in detail, not just one screen", FIELD(all) },
	{ "by-function", NULL, "show the time by function and caller instead", FIELD(by_function) },
	{ "tui", NULL, "show the live view", FIELD(tui) },
	{ "batch", NULL, "show nothing while tracing", FIELD(batch) },
	{ "help", NULL, "print this", FIELD(help) },
	{ "h", NULL, NULL, FIELD(help) },
	{ "version", NULL, "print the version", FIELD(version) },
	{ 0 },
};
