// A traced run in the terminal view.
#include <float.h>

#include "cli/run.h"
#include "cli/view_launches.h"
#include "cli/view_streams.h"

struct viewed_run {
	struct run *run;
	struct trace_request plain; // as it would be without the view
	struct tui *tui;
	struct view_streams *streams; // NULL when attached
	atomic_bool has_ended;
};

static struct ph_error *start_view(void *context, pid_t pid)
{
	struct viewed_run *viewed = context;
	struct ph_error *err = viewed->streams ? view_streams_start(viewed->streams) : NULL;
	if (!err && viewed->plain.on_target)
		err = viewed->plain.on_target(viewed->plain.context, pid);
	return err ?: tui_start(viewed->tui);
}

static void show_notice(void *context, const char *text)
{
	struct viewed_run *viewed = context;
	if (tui_is_closed(viewed->tui))
		viewed->plain.on_notice(viewed->plain.context, text);
	else
		tui_notify(viewed->tui, text);
}

/** The tracer detaches when its time is up. A launched program is traced to its end, as without the view. */
static void stop_if_asked(void *context, double seconds, uint64_t unreported)
{
	(void)seconds;
	(void)unreported;
	struct viewed_run *viewed = context;
	if (!viewed->streams && tui_wants_stop(viewed->tui))
		viewed->run->request.seconds = DBL_MIN;
}

static void on_closed(void *context)
{
	struct viewed_run *viewed = context;
	if (!viewed->streams)
		return;
	static const char note[] =
		"phtrace: the report follows when the program ends; Ctrl-C interrupts it\n";
	if (!viewed->has_ended)
		transcript_add(&viewed->streams->transcript, note, strlen(note));
	view_streams_pass_on(viewed->streams);
}

static struct ph_error *run_under_view(struct viewed_run *viewed, struct trace_outcome *outcome)
{
	struct run *run = viewed->run;
	const struct options *options = run->options;
	struct trace_request *request = &run->request;
	request->context = viewed;
	request->on_target = start_view;
	request->on_notice = show_notice;
	request->on_progress = stop_if_asked;
	request->on_terminal_use = NULL;
	request->terminal_streams = 0;
	struct ph_error *err = trace_run(request, tui_sink(viewed->tui), outcome);
	viewed->has_ended = true;
	// Whoever gave a duration and did not ask for the view expects to be done by then.
	tui_finish(viewed->tui, !err && !outcome->stop_signal && (options->tui || !options->seconds));
	*request = viewed->plain;
	return err;
}

struct ph_error *run_with_view(struct run *run, struct trace_outcome *outcome)
{
	const struct options *options = run->options;
	struct view_streams streams;
	struct viewed_run viewed = { run, run->request, .streams = options->pid ? NULL : &streams };
	struct tui_options view = { .subject = options->pid ? TUI_ATTACHED : TUI_LAUNCHED,
		                    .analysis = run->analysis,
		                    .next = run->sink,
		                    .finds_loops = options->loops,
		                    .processors = options->cores,
		                    .word_launch = view_word_launch,
		                    .on_closed = on_closed,
		                    .context = &viewed };
	struct ph_error *err = tui_create(&view, &viewed.tui);
	if (err)
		return err;
	if (viewed.streams && !(err = view_streams_open(&streams)))
		tui_set_program(viewed.tui, &streams.transcript, streams.has_input ? streams.master : -1);
	if (!err)
		err = run_under_view(&viewed, outcome);
	tui_destroy(viewed.tui);
	if (viewed.streams)
		view_streams_close(&streams);
	return err;
}

bool run_wants_view(const struct options *options)
{
	bool prints_json = options->json_path && strcmp(options->json_path, "-") == 0;
	return options->tui || (options->pid && !options->batch && !prints_json && tui_suits_terminal());
}
