// patch/check/tuning.h: checks a diff and, if it fails or is slower, finds the edits to drop.
// A *trial* is one check of a set of edits. Halves are added to those that have passed so far, and a half
// that does harm is halved again. So k bad edits among n take about k log n builds, and what is kept has
// passed a trial as a whole. An edit is dropped only after a trial that differs from a good one by that edit
// alone, unless it is one of a slow group whose loops take next to none of the time.
#pragma once

#include "patch/check/check.h"
#include "patch/edits/patch.h"

struct whole_patch {
	const struct loop_findings *findings;
	struct patch_choice choice;
	const struct patch_summary *summary;
};

struct trial {
	struct patch_summary summary;
	struct check_diff diff;
	struct check_result result;
	struct ph_error *failure; // or NULL; that the edits caused
	size_t loop_count;
	double predicted_speedup;
};

struct dropped_edit {
	const struct loop_finding *loop;
	const struct trial *with, *without; // the second is NULL for the original
	size_t companions;                  // that were dropped with it, and are also in `with`
};

struct tuning {
	VEC(struct trial *) trials; // the first is of the whole diff
	VEC(struct dropped_edit) dropped;
	const struct trial *kept;          // NULL if nothing is left that ran in parallel
	const struct check_result *failed; // or NULL; where the first failure, or the error, was met
	bool is_finished;                  // every edit was judged
};

/** It is an error if an edit fails and nothing is kept. `ret` is all zeros at first; free it either way. */
struct ph_error *tune_patch(struct sandbox *sandbox, const struct check_request *request,
                            const struct whole_patch *whole, struct tuning *ret);
/** Whether the whole diff is wrong, and not just slow. */
bool tuning_found_failure(const struct tuning *tuning);
/** After no error: the trial of what is kept or, if all of a right diff is too slow, of that. */
const struct trial *tuning_outcome(const struct tuning *tuning);
/** As measured. NULL stands for the original. */
double trial_speedup(const struct trial *trial);
/** By more than noise could give. */
bool trial_clearly_gains(const struct trial *trial);
void tuning_free(struct tuning *tuning);
