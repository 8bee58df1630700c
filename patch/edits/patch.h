// patch/edits/patch.h: the plan's pragmas and parallel filters as a unified diff.
#pragma once

#include "analysis/verdicts/findings.h"

struct patch_summary {
	char *directory; // where the diff applies; NULL if it is empty
	VEC(const struct loop_finding *) loops;
};

/**
 * Reads the source files, and writes nothing to `out` if one has changed. `notes` gets the loops that were
 * left out. With `all`, it does not matter whether a loop pays. Free the summary either way.
 */
struct ph_error *patch_write(const struct loop_findings *findings, bool all, FILE *out, FILE *notes,
                             struct patch_summary *ret);
/** Says where and how to apply the diff, unless it is empty. */
void patch_print_usage(const struct patch_summary *summary, FILE *notes);
void patch_summary_free(struct patch_summary *summary);
