// `phtrace tui`: a saved trace in the terminal view.
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/saved_traces.h"
#include "cli/view_launches.h"

struct reading {
	struct event_sink sink; // first
	struct tui *tui;
};

/** The view opens at the first event, so that a file that is no trace just gets its error. */
static struct ph_error *show_event(struct event_sink *sink, const struct event *event)
{
	struct tui *tui = ((struct reading *)sink)->tui;
	if (tui_wants_stop(tui))
		return ph_error_new("the view has closed");
	return tui_start(tui) ?: tui_sink(tui)->accept(tui_sink(tui), event);
}

static struct ph_error *browse(const struct options *options, unsigned use, struct tui *tui,
                               struct trace_outcome *outcome)
{
	struct reading reading = { { show_event }, tui };
	struct ph_error *err =
		saved_traces_read(options, options->operands, options->operand_count, use, &reading.sink);
	if (tui_wants_stop(tui)) {
		ph_error_free(err);
		err = NULL;
	}
	outcome->stop_signal = tui_finish(tui, !err && !tui_wants_stop(tui));
	return err;
}

static bool can_be_read_again(const struct options *options)
{
	struct stat status;
	return options->operand_count == 1 && stat(options->operands[0], &status) == 0 &&
	       S_ISREG(status.st_mode);
}

static struct ph_error *run_tui(const struct options *options, struct trace_outcome *outcome)
{
	if (!options->operand_count)
		return ph_error_hint(
			ph_error_new("tui needs a trace file"),
			"save one with: phtrace -o FILE -- PROG; or watch a run with: phtrace -tui -- PROG");
	struct analysis *analysis = analysis_for(options);
	unsigned use = saved_traces_summarise(options->operands, options->operand_count, analysis);
	struct tui_options view = { .subject = TUI_FILE,
		                    .analysis = analysis,
		                    .next = analysis_sink(analysis),
		                    .path = can_be_read_again(options) ? options->operands[0] : NULL,
		                    .is_outline = use & TRACES_IN_OUTLINE,
		                    .processors = options->cores,
		                    .word_launch = view_word_launch };
	struct tui *tui = NULL;
	struct ph_error *err = tui_create(&view, &tui) ?: browse(options, use, tui, outcome);
	tui_destroy(tui);
	analysis_destroy(analysis);
	return err;
}

const struct command command_tui = {
	.name = "tui",
	.usage = "tui FILE...\tbrowse saved traces",
	.example = "tui run.pht",
	.manual = "phtrace-tui",
	.shared = "threshold cores reassociate devices cflags source-dir",
	.run = run_tui,
};
