// patch/check/probe.h: one run that shows whether the patch takes part at all. Equal results would mean
// nothing if BUILD left PROG as it was, or compiled without OpenMP, or if the input never led to a parallel
// loop.
#pragma once

#include "patch/check/steps.h"

struct probe {
	struct subprocess_result printed;
	path_list binaries; // those with the patch in them that the run used
	bool has_openmp;    // one of those calls its runtime
	bool ran_in_parallel;
};

/** Free `ret` either way. */
struct ph_error *probe_run(const struct check *check, const struct layer *patched,
                           const struct layer *original, struct probe *ret);
/** NULL if patched code ran on several threads, or a rewritten nest was built into the program. */
struct ph_error *probe_judge(const struct check *check, const struct probe *probe);
void probe_free(struct probe *probe);
