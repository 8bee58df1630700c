#include "report/check.h"

#include <errno.h>

#include "analysis/plans/words.h"
#include "core/utf8.h"

static void put_comparison(const struct trial *trial, FILE *out)
{
	const struct tally *tally = &trial->result.tally;
	fprintf(out, "%s patched; the output is the same in %u runs",
	        figure_counted(trial->loop_count, "loop", "loops").text, trial->result.runs);
	if (tally->unsteady_lines)
		fprintf(out, ", but for %s that the original changes too",
		        figure_counted(tally->unsteady_lines, "line", "lines").text);
	fputs(".\n", out);
	if (tally->files)
		fprintf(out, "That includes %s that it wrote.\n",
		        figure_counted(tally->files, "file", "files").text);
	if (tally->tolerated)
		fprintf(out, "Within -tolerance: numbers on %s, with a relative difference of up to %.2g.\n",
		        figure_counted(tally->tolerated, "line", "lines").text, tally->largest_error);
}

static void put_omissions(const struct check_result *result, FILE *out)
{
	const struct tally *tally = &result->tally;
	size_t more = tally->unsteady_lines + tally->unsteady_files - tally->examples.count;
	vec_each(example, &tally->examples)
		fprintf(out, "Not compared: %s.\n", *example);
	if (more)
		fprintf(out, "Not compared: what varies in %s.\n",
		        figure_counted(more, "more line or file", "more lines and files").text);
	if (!result->has_seen_existing)
		fputs("You have no binary of your own there, so the rebuild was not compared with one.\n",
		      out);
}

static void put_result(const struct check_report *report, const struct trial *trial, FILE *out)
{
	const struct check_result *result = &trial->result;
	put_comparison(trial, out);
	put_omissions(result, out);
	fprintf(out, "original  %s\npatched   %s on %s\n",
	        figure_duration((uint64_t)(result->original_seconds * 1e9)).text,
	        figure_duration((uint64_t)(result->patched_seconds * 1e9)).text,
	        figure_counted(report->threads, "thread", "threads").text);
	fprintf(out, "speed-up  %s measured, %s predicted", figure_speedup(trial_speedup(trial)).text,
	        figure_speedup(trial->predicted_speedup).text);
	if (plan_extrapolates(report->plan, report->threads))
		fprintf(out, " by a model for more cores than the %u measured", report->plan->machine.cores);
	fputc('\n', out);
}

static void put_printable(const char *text, FILE *out)
{
	char *printable = utf8_printable(text, true);
	fputs(printable, out);
	free(printable);
}

static void put_dropped(const struct dropped_edit *edit, FILE *out)
{
	fputs("Dropped the edit at ", out);
	put_printable(edit->loop->about.place.file ?: "?", out);
	fprintf(out, ":%u: ", edit->loop->about.place.line);
	if (edit->with->failure)
		put_printable(edit->with->failure->message, out);
	else if (edit->companions)
		fprintf(out,
		        "it is one of %zu on small loops that are slower together, %s measured with them and "
		        "%s without",
		        edit->companions + 1, figure_speedup(trial_speedup(edit->with)).text,
		        figure_speedup(trial_speedup(edit->without)).text);
	else
		fprintf(out, "it is slower, %s measured with it and %s without; %s and %s predicted",
		        figure_speedup(trial_speedup(edit->with)).text,
		        figure_speedup(trial_speedup(edit->without)).text,
		        figure_speedup(edit->with->predicted_speedup).text,
		        figure_speedup(edit->without ? edit->without->predicted_speedup : 1).text);
	fputc('\n', out);
}

static void put_search(const struct tuning *tuning, FILE *out)
{
	const struct trial *whole = tuning->trials.items[0];
	fprintf(out, "The whole diff, of %s, ", figure_counted(whole->loop_count, "edit", "edits").text);
	if (whole->failure)
		fputs("fails.\n", out);
	else
		fprintf(out, "is slower than the original: %s measured, %s predicted.\n",
		        figure_speedup(trial_speedup(whole)).text,
		        figure_speedup(whole->predicted_speedup).text);
	vec_each(edit, &tuning->dropped)
		put_dropped(edit, out);
	if (tuning->is_finished)
		fprintf(out, "%s after %s.\n",
		        tuning->kept                                ? "The rest passes"
		        : tuning->dropped.count < whole->loop_count ? "Nothing that runs in parallel is left"
		                                                    : "No edit is left",
		        figure_counted(tuning->trials.count, "trial", "trials").text);
}

struct ph_error *check_text(const struct check_report *report, FILE *out)
{
	const struct tuning *tuning = report->tuning;
	if (tuning->is_finished && !tuning->kept && !tuning_found_failure(tuning))
		put_result(report, tuning_outcome(tuning), out);
	if (tuning->dropped.count)
		put_search(tuning, out);
	if (tuning->is_finished && tuning->kept)
		put_result(report, tuning->kept, out);
	if (tuning->is_finished && tuning->kept && !trial_clearly_gains(tuning->kept))
		fprintf(out, "That %s. A larger input would tell.\n",
		        trial_speedup(tuning->kept) < 1
		                ? "loss is within the noise, so no edit was dropped for it"
		                : "gain is within the noise");
	return fflush(out) || ferror(out) ? ph_error_os(errno, "cannot write the result") : NULL;
}
