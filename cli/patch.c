// `phtrace patch`: an OpenMP diff for the loops of saved traces that pay.
#include "cli/patch.h"

#include <errno.h>

#include "cli/commands.h"
#include "cli/saved_run.h"
#include "cli/saved_traces.h"

static struct ph_error *read_traces(const struct options *options, char *const *paths, size_t count,
                                    struct trace_patch *patch)
{
	patch->analysis = analysis_for(options);
	struct ph_error *err = saved_traces_read(
		options, paths, count, TRACES_TO_EDIT | saved_traces_summarise(paths, count, patch->analysis),
		analysis_sink(patch->analysis));
	if (err)
		return err;
	patch->findings = analysis_finish(patch->analysis);
	// What is missing may be just the dependence that makes a loop unsafe.
	if (!patch->findings->ended)
		return ph_error_hint(ph_error_new("the trace is cut short or damaged"),
		                     "trace the program again");
	if (!patch->findings->loops)
		return ph_error_hint(ph_error_new("the trace holds no loops"),
		                     "trace with: phtrace -loops -o FILE -- PROG");
	return NULL;
}

static struct ph_error *find_loop(const struct trace_patch *patch, const char *path, const char *place,
                                  const struct loop_finding **ret)
{
	if (!place)
		return NULL;
	uint32_t index;
	struct ph_error *err = saved_run_find_loop(
		&(struct saved_run){ .path = path, .findings = patch->findings }, place, &index);
	*ret = err ? NULL : &patch->findings->loops->loops.items[index];
	return error_made_printable(err);
}

struct ph_error *trace_patch_write(struct trace_patch *patch)
{
	size_t size;
	FILE *out = open_memstream(&patch->diff, &size);
	if (!out)
		ph_out_of_memory();
	struct ph_error *err =
		patch_write(patch->findings->loops, patch->choice, out, stderr, &patch->summary);
	fclose(out);
	return err;
}

struct ph_error *trace_patch_make(const struct options *options, char *const *paths, size_t count,
                                  struct trace_patch *ret)
{
	const struct patch_options *own = options->own;
	*ret = (struct trace_patch){ .choice.all = options->all };
	return read_traces(options, paths, count, ret) ?: find_loop(ret, paths[0], own->loop, &ret->choice.only) ?: trace_patch_write(ret);
}

void trace_patch_free(struct trace_patch *patch)
{
	free(patch->diff);
	patch_summary_free(&patch->summary);
	if (patch->analysis)
		analysis_destroy(patch->analysis);
}

struct ph_error *outputs_add_diff(struct outputs *outputs, struct output **ret)
{
	const struct patch_options *own = outputs->options->own;
	return outputs_add(outputs, "-o", own->diff_path, FILE_DIFF, ret);
}

static struct ph_error *write_diff(const void *diff, FILE *out)
{
	if (out != stdout && *(const char *)diff)
		fputs(DIFF_HEADING, out);
	fputs(diff, out);
	return fflush(out) || ferror(out) ? ph_error_os(errno, "cannot write the patch") : NULL;
}

struct ph_error *output_diff(struct output *output, const char *diff)
{
	return output->path ? output_write(output, write_diff, diff) : write_diff(diff, stdout);
}

static struct ph_error *print_patch(const struct options *options)
{
	struct outputs outputs = { .options = options };
	struct output *output;
	struct trace_patch patch = { 0 };
	struct ph_error *err =
		outputs_add_diff(&outputs, &output)
			?: trace_patch_make(options, options->operands, options->operand_count, &patch);
	err = err ?: output_diff(output, patch.diff);
	outputs_close(&outputs);
	if (!err)
		patch_print_usage(&patch.summary, stderr);
	trace_patch_free(&patch);
	return err;
}

static struct ph_error *check_patch_of_run(const struct options *options, struct trace_outcome *outcome)
{
	struct trace_patch patch = { 0 };
	struct ph_error *err = patch_check_program(options) ?: patch_check(options, &patch, outcome);
	trace_patch_free(&patch);
	return err;
}

static struct ph_error *run_patch(const struct options *options, struct trace_outcome *outcome)
{
	const struct patch_options *own = options->own;
	if (own->build)
		return check_patch_of_run(options, outcome);
	if (own->tolerance.relative)
		return ph_error_new("-tolerance applies to patch only with -check");
	if (options->json_path)
		return ph_error_new("-json applies to patch only with -check");
	if (!options->operand_count)
		return ph_error_hint(ph_error_new("patch takes one or more trace files"),
		                     "save one with: phtrace -loops -o FILE -- PROG");
	return print_patch(options);
}

static const struct option_row rows[] = {
	{ "loop", "SRC:LINE", "change only this loop, whether it pays or not",
	  .field = offsetof(struct patch_options, loop) },
	{ "o", "FILE", "save the diff; with -check, the edits that pass",
	  .field = offsetof(struct patch_options, diff_path) },
	{ "check", "BUILD", "build a patched copy with this, and drop edits that fail or lose",
	  .field = offsetof(struct patch_options, build) },
	{ "tolerance", "[X]", "let -check pass last digits, or a relative difference of X",
	  .set = patch_set_tolerance, .may_lack_number = true },
	{ 0 },
};

const struct command command_patch = {
	.name = "patch",
	.usage = "patch FILE...\tprint an OpenMP diff for the loops that pay\n"
		 "patch [FILE...] -check BUILD -- PROG\ttry that diff on a copy",
	.example = "patch run.pht | patch -p1",
	.manual = "phtrace-patch",
	.rewordings = { { "all", "also the safe loops that are not expected to pay" } },
	.shared = "all cores reassociate cflags json source-dir force",
	.rows = rows,
	.own_size = sizeof(struct patch_options),
	.run = run_patch,
};
