// patch/check/steps.h: the commands that a check runs in its sandbox: patch, the build and the program.
#pragma once

#include "patch/check/check.h"
#include "patch/check/written.h"

struct check {
	struct sandbox *sandbox;
	const struct check_request *request;
	struct check_result *result;
	const struct check_diff *diff; // NULL while tracing
	double most_patched_seconds;   // a patched run that takes longer is taken to hang
};

/** What one run of the program left. */
struct run_record {
	struct subprocess_result printed;
	struct written written;
};

/** Keeps what a step has printed, for the user to see with `err`. Returns `err`. */
struct ph_error *step_failed(const struct check *check, const struct subprocess_result *printed,
                             struct ph_error *err);
/** Notes that the edits have caused `err`, unless the system or the user has. Takes NULL; returns `err`. */
struct ph_error *step_blame_patch(const struct check *check, struct ph_error *err);
void step_show(const struct check *check, const char *step);
/** Opens a layer that starts from the user's files. Close it either way. */
struct ph_error *step_open(const struct check *check, struct layer *ret);
/** `side` names the copy in an error. */
struct ph_error *step_build(const struct check *check, const struct layer *layer, const char *side);
/** Makes the files of the whole diff look new, so that make compiles the same ones in every layer. */
struct ph_error *step_touch(const struct check *check, const struct layer *layer);
struct ph_error *step_apply(const struct check *check, const struct layer *layer);
/** Runs `command` with the request's input, for `seconds` at most unless that is 0. Free `ret` either way. */
struct ph_error *step_command(const struct check *check, const struct layer *layer,
                              const char *const *command, double seconds, struct subprocess_result *ret);
/** Runs the program in a new layer above `built`, so that each run starts alike. Free `ret` either way. */
struct ph_error *step_run(const struct check *check, const struct layer *built, double seconds,
                          struct run_record *ret);
/** Also removes the files. */
void run_record_free(struct run_record *record);
