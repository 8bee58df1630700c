// patch/edits/patch.h: the plan's edits as a unified diff.
#pragma once

#include "analysis/verdicts/findings.h"

/** All zeros takes the loops that pay. */
struct patch_choice {
	bool all;                        // every outermost one that has an edit
	const struct loop_finding *only; // or NULL
	const struct nest_change *nest;  // or NULL; what that one gets in place of its edit
	// If there are any: of the edits that the above give, only those of these loops.
	const struct loop_finding *const *part;
	size_t part_count;
};

struct patch_summary {
	char *directory; // where the diff applies; NULL if it is empty
	VEC(const struct loop_finding *) loops;
	size_t nests; // among those, the ones that are rewritten
	bool has_directives;
};

/**
 * Reads the source files, and writes nothing to `out` if one has changed. `notes` gets the loops that were
 * left out. Free the summary either way.
 */
struct ph_error *patch_write(const struct loop_findings *findings, struct patch_choice choice, FILE *out,
                             FILE *notes, struct patch_summary *ret);
/** The test of its size that a loop's edit gets, or NULL. */
const char *patch_size_test(struct patch_choice choice, const struct loop_finding *loop);
/** Says where and how to apply the diff, unless it is empty. */
void patch_print_usage(const struct patch_summary *summary, FILE *notes);
void patch_summary_free(struct patch_summary *summary);
