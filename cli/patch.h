// cli/patch.h: what `phtrace patch` shares with its -check.
#pragma once

#include "cli/output.h"
#include "patch/check/compare.h"
#include "patch/edits/patch.h"

struct patch_options {
	const char *build, *loop, *diff_path;
	struct tolerance tolerance;
};

struct trace_patch {
	struct analysis *analysis;
	const struct findings *findings;
	struct patch_choice choice;
	struct patch_summary summary;
	char *diff;
};

/** Makes the diff that the options ask for, from traces of whole runs. Free `ret` either way. */
struct ph_error *trace_patch_make(const struct options *options, char *const *paths, size_t count,
                                  struct trace_patch *ret);
/** The same for findings and a choice that `patch` has already. */
struct ph_error *trace_patch_write(struct trace_patch *patch);
void trace_patch_free(struct trace_patch *patch);

struct ph_error *outputs_add_diff(struct outputs *outputs, struct output **ret);
/** To standard output, if no file was asked for. */
struct ph_error *output_diff(struct output *output, const char *diff);

/** `value` may be NULL. */
struct ph_error *patch_set_tolerance(struct options *options, char *value);
/** An error if the command line has no program. */
struct ph_error *patch_check_program(const struct options *options);
/** Makes the diff too, unless `patch` has one. The caller frees that either way. */
struct ph_error *patch_check(const struct options *options, struct trace_patch *patch,
                             struct trace_outcome *outcome);
