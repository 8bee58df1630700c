#include "report/check.h"

#include <errno.h>

#include "analysis/plans/words.h"

static void put_comparison(const struct check_report *report, FILE *out)
{
	const struct tally *tally = &report->result->tally;
	fprintf(out, "%s patched; the output is the same in %u runs",
	        figure_counted(report->loops, "loop", "loops").text, report->result->runs);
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

struct ph_error *check_text(const struct check_report *report, FILE *out)
{
	const struct check_result *result = report->result;
	put_comparison(report, out);
	put_omissions(result, out);
	fprintf(out, "original  %s\npatched   %s on %s\n",
	        figure_duration((uint64_t)(result->original_seconds * 1e9)).text,
	        figure_duration((uint64_t)(result->patched_seconds * 1e9)).text,
	        figure_counted(report->threads, "thread", "threads").text);
	fprintf(out, "speed-up  %s measured, %s predicted",
	        figure_speedup(result->original_seconds / result->patched_seconds).text,
	        figure_speedup(report->predicted_speedup).text);
	if (plan_extrapolates(report->plan, report->threads))
		fprintf(out, " by a model for more cores than the %u measured", report->plan->machine.cores);
	fputc('\n', out);
	return fflush(out) || ferror(out) ? ph_error_os(errno, "cannot write the result") : NULL;
}
