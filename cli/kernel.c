// `phtrace kernel`: one launch that the options describe, or those in a log that the shim has written.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/trace_output.h"
#include "core/sizes.h"
#include "opencl-shim/host/analyser.h"

enum { MOST_EFFORT = 1000 };

struct kernel_options {
	const char *name, *global, *local, *offset, *group, *item, *log;
	unsigned effort;
	byte_buffer build; // quoted compiler options
	VEC(struct request_argument) arguments;
};

struct kernel_run {
	struct event_sink sink; // first
	struct analysis *analysis;
	struct trace_output trace;
};

/** `least` also fills the dimensions that are not given. `*dimensions` is 0 if any count will do. */
static struct ph_error *parse_sizes(const char *option, const char *text, uint64_t least,
                                    unsigned *dimensions, uint64_t ret[DIMENSIONS])
{
	ret[1] = ret[2] = least;
	unsigned count = sizes_parse(text, LAUNCH_MOST_ITEMS, ret, DIMENSIONS);
	if (!count || ph_min(ret[0], ph_min(ret[1], ret[2])) < least)
		return ph_error_new("%s needs one to three numbers from %" PRIu64
		                    " to 2^48, as in 32,8 or 32x8 or 1M, not \"%s\"",
		                    option, least, text);
	if (*dimensions && count != *dimensions)
		return ph_error_new("%s needs as many numbers as -global, which has %u", option, *dimensions);
	*dimensions = count;
	return NULL;
}

static struct ph_error *parse_shape(const struct kernel_options *own, struct launch_shape *shape)
{
	if (!own->global)
		return ph_error_hint(ph_error_new("kernel needs -global"),
		                     "give the number of work-items, as in: -global 1024 -local 64");
	struct ph_error *err = parse_sizes("-global", own->global, 1, &shape->dimensions, shape->global);
	if (!err && own->local)
		err = parse_sizes("-local", own->local, 1, &shape->dimensions, shape->local);
	if (!err && own->offset)
		err = parse_sizes("-offset", own->offset, 0, &shape->dimensions, shape->offset);
	return err;
}

static struct ph_error *parse_focus(const char *option, const char *text, unsigned dimensions, char **ret)
{
	uint64_t ids[DIMENSIONS];
	struct ph_error *err = text ? parse_sizes(option, text, 0, &dimensions, ids) : NULL;
	*ret = text && !err ? ph_format("%" PRIu64 ",%" PRIu64 ",%" PRIu64, ids[0], ids[1], ids[2]) : NULL;
	return err;
}

static struct ph_error *add_named(struct options *options, char *text, bool is_size)
{
	struct kernel_options *own = options->own;
	size_t length = strcspn(text, "=");
	const char *value = text + length + (text[length] == '=');
	uint64_t size = 0;
	if (!length || !*value || (is_size && !sizes_parse(value, LAUNCH_MOST_ITEMS, &size, 1)))
		return ph_error_new(
			is_size ? "-size needs NAME=BYTES, as in input=4096 or input=1M, not \"%s\""
				: "-arg needs NAME=VALUE, as in count=20, not \"%s\"",
			text);
	vec_push(&own->arguments,
	         (struct request_argument){ ph_format("%.*s", (int)length, text), value, .is_memory = is_size,
	                                    .memory.size = (int64_t)size });
	return NULL;
}

static struct ph_error *add_value(struct options *options, char *text)
{
	return add_named(options, text, false);
}

static struct ph_error *add_size(struct options *options, char *text)
{
	return add_named(options, text, true);
}

static struct ph_error *add_build_option(byte_buffer *build, const char *option, const char *value)
{
	append_bytes(build, option, strlen(option));
	vec_push(build, '"');
	for (; *value; value++) {
		if (*value == '"' || *value == '\\')
			vec_push(build, '\\');
		vec_push(build, *value);
	}
	append_bytes(build, "\" ", 2);
	return NULL;
}

static struct ph_error *add_macro(struct options *options, char *text)
{
	return add_build_option(&((struct kernel_options *)options->own)->build, "-D", text);
}

static struct ph_error *remove_macro(struct options *options, char *text)
{
	return add_build_option(&((struct kernel_options *)options->own)->build, "-U", text);
}

static struct ph_error *add_folder(struct options *options, char *text)
{
	return add_build_option(&((struct kernel_options *)options->own)->build, "-I", text);
}

static struct ph_error *set_language(struct options *options, char *text)
{
	return add_build_option(&((struct kernel_options *)options->own)->build, "-cl-std=", text);
}

static struct ph_error *set_effort(struct options *options, char *text)
{
	return parse_count("-effort", text, MOST_EFFORT, &((struct kernel_options *)options->own)->effort);
}

static struct ph_error *encode_program(const char *path, const struct kernel_options *own, byte_buffer *out)
{
	byte_buffer source = { 0 }, build = { 0 };
	int cause = read_whole_file(path, &source);
	char *copy = ph_strdup(path);
	add_build_option(&build, "-I", dirname(copy));
	append_bytes(&build, own->build.items, own->build.count);
	vec_push(&build, '\0');
	append_string(out, NULL);
	unit_encode(&(struct program_unit){ { source.items, source.count },
	                                    path,
	                                    .options = (const char *)build.items },
	            out);
	free(copy);
	vec_free(&source);
	vec_free(&build);
	return cause ? ph_error_os(cause, "cannot read %s", path) : NULL;
}

static struct ph_error *write_request(const struct options *options, int log, unsigned *dimensions_ret)
{
	const struct kernel_options *own = options->own;
	struct launch_request request = { .kernel = own->name ?: "",
		                          .arguments = { own->arguments.items, own->arguments.count, 0 } };
	byte_buffer program = { 0 }, launch = { 0 };
	struct ph_error *err =
		encode_program(options->operands[0], own, &program) ?: parse_shape(own, &request.shape);
	request.program = blob_id(program.items, program.count);
	request_encode(&request, &launch);
	int cause = err ? 0 : record_write(log, LOG_PROGRAM, &program) ?: record_write(log, LOG_LAUNCH, &launch);
	*dimensions_ret = request.shape.dimensions;
	vec_free(&program);
	vec_free(&launch);
	return cause ? ph_error_os(cause, "cannot ask the kernel analyser") : err;
}

static struct ph_error *check_log(const struct kernel_options *own, int log)
{
	struct record_stream stream = { .fd = log };
	struct blob body = { 0 };
	uint64_t kind = 0;
	bool is_log = record_next(&stream, &kind, &body) && kind == LOG_HELLO &&
	              memmem(body.bytes, body.size, LAUNCH_LOG_MAGIC, sizeof(LAUNCH_LOG_MAGIC));
	vec_free(&stream.buffer);
	if (own->name || own->global || own->local || own->offset || own->arguments.count || own->build.count)
		return ph_error_new("with -log, the kernels and their arguments are those of the log");
	return is_log ? NULL
	              : ph_error_hint(ph_error_new("%s is not a log of launches", own->log),
	                              "the shim writes one where " LAUNCH_LOG_VARIABLE
	                              " says; see phtrace-opencl(1)");
}

static struct ph_error *save_and_collect(struct event_sink *sink, const struct event *event)
{
	struct kernel_run *run = (struct kernel_run *)sink;
	struct event_sink *analysis = analysis_sink(run->analysis), *file = &run->trace.sink;
	return analysis->accept(analysis, event) ?: file->accept(file, event);
}

static struct ph_error *analyse(const char *input, int log, const struct analyser_settings *settings,
                                struct event_sink *sink)
{
	struct analyser analyser;
	struct ph_error *err = analyser_start(log, settings, &analyser);
	err = err ?: sink->accept(sink, &(struct event){ EVENT_START, .start = { .engine = "", input } });
	err = err ?: analyser_finish(&analyser, sink, false);
	analyser_close(&analyser);
	return err ?: sink->accept(sink, &(struct event){ EVENT_END, .end.how = ENDING_EXITED });
}

static struct ph_error *report_on(const struct options *options, const char *input, int log,
                                  const struct analyser_settings *settings)
{
	struct options shown = *options;
	shown.all |= settings->group || settings->item;
	struct kernel_run run = { { save_and_collect }, analysis_for(options), trace_output_none() };
	struct outputs outputs = { .options = options };
	struct output *json;
	outputs_add_input(&outputs, input);
	struct ph_error *err = outputs_add_json(&outputs, &json);
	if (!err && options->trace_path)
		err = trace_output_open(&run.trace, &outputs, options->trace_path, getpid());
	err = err ?: analyse(input, log, settings, &run.sink);
	err = ph_error_first(err, trace_output_close(&run.trace));
	err = err ?: output_findings(analysis_finish(run.analysis), &shown, json, stdout);
	outputs_close(&outputs);
	analysis_destroy(run.analysis);
	return err;
}

static struct ph_error *run_kernel(const struct options *options, struct trace_outcome *outcome)
{
	(void)outcome;
	const struct kernel_options *own = options->own;
	if (options->operand_count != !own->log)
		return ph_error_hint(ph_error_new("kernel takes one OpenCL source file, or else -log"),
		                     "try: phtrace kernel FILE.cl -name KERNEL -global 1024 -local 64");
	const char *input = own->log ?: options->operands[0];
	int log = own->log ? open(input, O_RDONLY | O_CLOEXEC) : memfd_create("phtrace-request", MFD_CLOEXEC);
	if (log < 0)
		return ph_error_os(errno, "cannot read %s", input);
	unsigned dimensions = 0;
	char *group = NULL, *item = NULL;
	struct ph_error *err = own->log ? check_log(own, log) : write_request(options, log, &dimensions);
	err = err ?: parse_focus("-group", own->group, dimensions, &group);
	err = err ?: parse_focus("-item", own->item, dimensions, &item);
	err = err
	              ?: report_on(
				 options, input, log,
				 &(struct analyser_settings){ own->effort, !own->log, group, .item = item });
	free(group);
	free(item);
	close(log);
	return err;
}

static void free_own(void *context)
{
	struct kernel_options *own = context;
	vec_each(argument, &own->arguments)
		free((char *)argument->name);
	vec_free(&own->arguments);
	vec_free(&own->build);
}

#define FIELD(name) .field = offsetof(struct kernel_options, name)

static const struct option_row rows[] = {
	{ "name", "KERNEL", "the kernel, if the file has several", FIELD(name) },
	{ "global", "N[,N[,N]]", "the global size, as in 32,8 or 32x8 or 1M", FIELD(global) },
	{ "local", "N[,N[,N]]", "the local size; without it, any that a driver may choose", FIELD(local) },
	{ "offset", "N[,N[,N]]", "the global offset", FIELD(offset) },
	{ "arg", "NAME=VALUE", "a scalar's value; for a vector or struct, its numbers", .set = add_value },
	{ "size", "NAME=BYTES", "a buffer's size, to check its bounds", .set = add_size },
	{ "D", "NAME[=VALUE]", "define a macro", .set = add_macro, .may_be_joined = true },
	{ "U", "NAME", "say that the device does not define a macro", .set = remove_macro,
	  .may_be_joined = true },
	{ "I", "FOLDER", "look for headers here too", .set = add_folder, .may_be_joined = true },
	{ "cl-std", "VERSION", "the language, such as CL2.0", .set = set_language },
	{ "group", "N[,N[,N]]", "also show this work-group by itself", FIELD(group) },
	{ "item", "N[,N[,N]]", "also show the work-item with this global id", FIELD(item) },
	{ "effort", "N", "allow N times the work before settling for a superset", .set = set_effort },
	{ "log", "FILE", "analyse the launches in this log of the shim's instead", FIELD(log) },
	{ 0 },
};

const struct command command_kernel = {
	.name = "kernel",
	.usage = "kernel FILE.cl -global N[,N[,N]]\tanalyse one OpenCL launch",
	.example = "kernel blur.cl -name blur -global 512x512 -arg width=512",
	.manual = "phtrace-opencl",
	.rewordings = { { "o", "save the result as a trace" } },
	.shared = "devices json all o force",
	.rows = rows,
	.own_size = sizeof(struct kernel_options),
	.free_own = free_own,
	.run = run_kernel,
};
