// `phtrace patch`: an OpenMP diff for the loops of saved traces that pay.
#include "patch/check/check.h"

#include "cli/commands.h"
#include "events/file/trace_file.h"
#include "patch/edits/patch.h"

struct patch_options {
	const char *build;
};

struct ph_error *patch_read_traces(const struct options *options, char *const *paths, size_t count,
                                   struct analysis **analysis_ret, const struct loop_findings **ret)
{
	*analysis_ret = analysis_for(options);
	struct ph_error *err = trace_read_all(paths, count, analysis_sink(*analysis_ret));
	if (err)
		return err;
	const struct findings *findings = analysis_finish(*analysis_ret);
	// What is missing may be just the dependence that makes a loop unsafe.
	if (!findings->ended)
		return ph_error_hint(ph_error_new("the trace is cut short or damaged"),
		                     "trace the program again");
	if (!(*ret = findings->loops))
		return ph_error_hint(ph_error_new("the trace holds no loops"),
		                     "trace with: phtrace -loops -o FILE -- PROG");
	return NULL;
}

static struct ph_error *print_patch(const struct options *options)
{
	struct analysis *analysis;
	const struct loop_findings *loops = NULL;
	struct patch_summary summary = { 0 };
	struct ph_error *err =
		patch_read_traces(options, options->operands, options->operand_count, &analysis, &loops);
	if (!err && !(err = patch_write(loops, options->all, stdout, stderr, &summary)))
		patch_print_usage(&summary, stderr);
	patch_summary_free(&summary);
	analysis_destroy(analysis);
	return err;
}

static struct ph_error *run_patch(const struct options *options, struct trace_outcome *outcome)
{
	const struct patch_options *own = options->own;
	if (own->build)
		return patch_check(options, own->build, outcome);
	if (options->json_path || options->compiler_flags)
		return ph_error_new("-%s applies to patch only with -check",
		                    options->json_path ? "json" : "cflags");
	if (!options->operand_count)
		return ph_error_hint(ph_error_new("patch takes one or more trace files"),
		                     "save one with: phtrace -loops -o FILE -- PROG");
	return print_patch(options);
}

static const struct option_row rows[] = {
	{ "check", "BUILD", "build a patched copy with this command, run it, and compare",
	  .field = offsetof(struct patch_options, build) },
	{ 0 },
};

const struct command command_patch = {
	.name = "patch",
	.usage = "patch FILE...\tprint an OpenMP diff for the loops that pay\n"
		 "patch [FILE...] -check BUILD -- PROG\ttry that diff on a copy",
	.example = "patch run.pht | patch -p1",
	.manual = "phtrace-patch",
	.rewordings = { { "all", "also the safe loops that are not expected to pay" } },
	.shared = "all cores cflags json source-dir",
	.rows = rows,
	.own_size = sizeof(struct patch_options),
	.run = run_patch,
};
