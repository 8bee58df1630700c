// `phtrace -fragments F,G -- PROG`.
#include "cli/run.h"
#include "events/figures.h"
#include "tracer/playback/record.h"

// Below this, what playback spends on each call eats most of the gain.
#define SHORT_CALL_SECONDS 200e-6

/** Fragments are of one whole run, which is made twice. */
static const char *conflicting_option(const struct options *options)
{
	return options->pid                      ? "-p"
	       : options->follow_children        ? "-f"
	       : options->pending                ? "-pending"
	       : options->seconds > 0            ? "-duration"
	       : options->function               ? "-function"
	       : options->loops                  ? "-loops"
	       : options->opencl                 ? "-opencl"
	       : options->tui                    ? "-tui"
	       : options->engine == ENGINE_WATCH ? "-engine watch"
	                                         : NULL;
}

static void print_summary(const struct fragment_summary *summary, bool is_saved)
{
	size_t fragments = summary->calls + summary->chunks;
	fprintf(stderr, "phtrace: recorded %s%s%s in %s: %s, and %s between them\n",
	        summary->calls ? figure_counted(summary->calls, "call", "calls").text : "",
	        summary->calls && summary->chunks ? " and " : "",
	        summary->chunks ? figure_counted(summary->chunks, "chunk of a loop", "chunks of loops").text
	                        : "",
	        figure_counted(summary->threads, "thread", "threads").text,
	        figure_duration((uint64_t)(summary->call_seconds * 1e9)).text,
	        figure_duration((uint64_t)(summary->other_seconds * 1e9)).text);
	if (summary->is_playable && summary->call_seconds < SHORT_CALL_SECONDS * (double)fragments)
		fputs("phtrace: these are too short to gain from playback; name a function or loop that "
		      "takes 1 "
		      "ms or more\n",
		      stderr);
	fprintf(stderr, "phtrace: %s: phtrace balance FILE -nodes N%s\n",
	        is_saved ? "next" : "save them with -o FILE, for", summary->is_playable ? " -o PLAN" : "");
}

static void show_timing(void *context, size_t done, size_t fragments)
{
	progress_show_timing(&((struct run *)context)->progress, done, fragments);
}

struct ph_error *run_for_fragments(struct run *run, struct trace_outcome *outcome)
{
	const char *conflict = conflicting_option(run->options);
	if (conflict)
		return ph_error_hint(ph_error_new("-fragments cannot be combined with %s", conflict),
		                     "it records one whole run: phtrace -fragments FUNCTION -o FILE -- PROG");
	struct fragment_summary summary;
	struct ph_error *err =
		fragments_record(run->options->fragments, &run->request,
	                         run->options->batch ? NULL : show_timing, run->sink, outcome, &summary);
	progress_clear(&run->progress);
	if (!err && summary.calls + summary.chunks)
		print_summary(&summary, run->options->trace_path);
	return err;
}
