#include "cli/run.h"

#include <signal.h>

#include "analysis/calibration/calibration.h"
#include "analysis/summary.h"
#include "core/clock.h"
#include "core/program_path.h"
#include "events/file/trace_summary.h"
#include "source/loop_sources.h"
#include "tracer/program/own_modules.h"

enum { DEFAULT_SAMPLE = 250000 };

/** A short run is played again in no time. A long one's file gets its history, and later its summary. */
static struct ph_error *save(struct run *run, const struct event *event)
{
	enum { LEAST_ACCESSES = 1 << 23 };
	struct event_sink *file = &run->trace.sink, *history = timeline_sink(run->timeline);
	struct ph_error *err = history->accept(history, event);
	if (event->kind == EVENT_END) {
		run->is_long = analysis_access_count(run->analysis) >= LEAST_ACCESSES;
		err = err ?: run->is_long ? timeline_send(run->timeline, file) : NULL;
	}
	return err ?: file->accept(file, event);
}

static struct ph_error *save_and_analyse(struct event_sink *sink, const struct event *event)
{
	struct run *run = (struct run *)sink;
	struct event_sink *analysis = analysis_sink(run->analysis);
	struct ph_error *err = analysis->accept(analysis, event);
	if (!err && (err = save(run, event)))
		analysis->accept(
			analysis,
			&(struct event){
				EVENT_WARNING,
				.warning = { "tracing stopped early: the trace could not be saved", true } });
	return err;
}

static struct ph_error *open_trace_file(void *context, pid_t pid)
{
	struct run *run = context;
	const char *pattern = run->options->trace_path;
	return pattern && !run->trace.output ? trace_output_open(&run->trace, &run->outputs, pattern, pid)
	                                     : NULL;
}

static void print_notice(void *context, const char *text)
{
	progress_clear(&((struct run *)context)->progress);
	fprintf(stderr, "phtrace: %s\n", text);
}

static void show_progress(void *context, double seconds, uint64_t unreported)
{
	struct run *run = context;
	progress_show(&run->progress, seconds, unreported ?: analysis_access_count(run->analysis));
}

static void yield_terminal(void *context)
{
	progress_yield(&((struct run *)context)->progress);
}

static enum apartness apartness_of(void *analysis, uint32_t site)
{
	return analysis_apartness(analysis, site);
}

static struct trace_request request_for(struct run *run)
{
	const struct options *options = run->options;
	return (struct trace_request){
		.command = options->pid ? NULL : options->operands,
		.pid = options->pid,
		.engine = options->engine,
		.may_fall_back = !options->engine_given,
		.variables = options->variables.items,
		.variable_count = options->variables.count,
		.function = options->function,
		.seconds = options->seconds,
		.follow_children = options->follow_children,
		.pending = options->pending,
		.finds_loops = options->loops,
		.sample_limit = options->trace_path || run_wants_view(options)
		                        ? options->sample ?: DEFAULT_SAMPLE
		                        : 0,
		.context = run,
		.on_target = open_trace_file,
		.on_notice = print_notice,
		.on_progress = options->batch ? NULL : show_progress,
		.apartness_of = apartness_of,
		.analysis = run->analysis,
		.on_terminal_use = yield_terminal,
		.terminal_streams = options->batch || options->pid ? 0 : progress_shared_streams(),
	};
}

// The tracer holds these signals back. Ctrl-C is the usual end of an attach; after any other signal that
// ended the trace, the source gets only a moment.
static bool must_stop_reading(void *context)
{
	enum { GRACE_SECONDS = 3 };
	struct run *run = context;
	int signal = run->outcome ? run->outcome->stop_signal : 0;
	sigset_t pending;
	sigpending(&pending);
	run->reading_began = run->reading_began ?: monotonic_seconds();
	return sigismember(&pending, SIGINT) || sigismember(&pending, SIGQUIT) ||
	       sigismember(&pending, SIGTERM) || sigismember(&pending, SIGHUP) ||
	       (signal && !(signal == SIGINT && run->options->pid) &&
	        monotonic_seconds() > run->reading_began + GRACE_SECONDS);
}

struct ph_error *run_open(const struct options *options, struct run *ret)
{
	*ret = (struct run){ .tee = { save_and_analyse },
		             .options = options,
		             .analysis = analysis_for(options),
		             .outputs.options = options,
		             .trace = trace_output_none(),
		             .timeline = options->trace_path
		                                 ? timeline_create(&(struct timeline_options){ 0 })
		                                 : NULL };
	ret->sink = options->trace_path ? &ret->tee : analysis_sink(ret->analysis);
	if (options->loops) {
		ret->sink = ret->machine = machine_sink_create(ret->sink);
		ret->sink = ret->loop_sources =
			loop_sources_create(ret->sink, READ_LIVE_RUN, options->compiler_flags);
		loop_sources_stop_if(ret->loop_sources, must_stop_reading, ret);
	}
	ret->request = request_for(ret);
	if (!options->pid)
		ph_error_free(
			find_program(options->operands[0], &ret->program_path)); // the tracer reports that
	outputs_add_input(&ret->outputs, ret->program_path);
	struct ph_error *err = outputs_add_json(&ret->outputs, &ret->json);
	// A name with a launched program's id has to wait for that.
	if (!err && options->trace_path && (options->pid || !strstr(options->trace_path, "%p")))
		err = open_trace_file(ret, options->pid);
	return err;
}

static struct ph_error *save_summary(struct run *run)
{
	if (!run->trace.writer || !run->is_long)
		return NULL;
	byte_buffer summary = analysis_summary(run->analysis);
	struct ph_error *err =
		output_error(run->trace.output, trace_writer_add_summary(run->trace.writer, &summary));
	vec_free(&summary);
	return err;
}

struct ph_error *run_report(struct run *run, const struct trace_outcome *outcome, struct ph_error *err)
{
	progress_clear(&run->progress);
	if (outcome->started)
		err = ph_error_first(err, save_summary(run));
	err = ph_error_first(err, trace_output_close(&run->trace));
	if (outcome->started)
		err = ph_error_first(err, output_findings(analysis_finish(run->analysis), run->options,
		                                          run->json, run->options->pid ? stdout : stderr));
	return err;
}

void run_close(struct run *run)
{
	loop_sources_destroy(run->loop_sources);
	free(run->machine);
	timeline_destroy(run->timeline);
	outputs_close(&run->outputs);
	analysis_destroy(run->analysis);
	free(run->program_path);
}
