// patch/check/steps.h: the commands that a check runs in its sandbox: patch, the build and the program.
#pragma once

#include "patch/check/check.h"
#include "patch/check/written.h"

struct check {
	struct sandbox *sandbox;
	const struct check_request *request;
	struct check_result *result;
};

/** What one run of the program left. */
struct run_record {
	struct subprocess_result printed;
	struct written written;
	double seconds;
};

/** Keeps what a step has printed, for the user to see with `err`. Returns `err`. */
struct ph_error *step_failed(const struct check *check, const struct subprocess_result *printed,
                             struct ph_error *err);
/** Opens a layer that starts from the user's files. Close it either way. */
struct ph_error *step_open(const struct check *check, struct layer *ret);
/** `side` names the copy in an error. */
struct ph_error *step_build(const struct check *check, const struct layer *layer, const char *side);
struct ph_error *step_apply(const struct check *check, const struct layer *layer, bool reversed);
/** Runs `command` with the request's input. Free `ret` either way. */
struct ph_error *step_command(const struct check *check, const struct layer *layer,
                              const char *const *command, struct subprocess_result *ret);
/** Runs the program in a new layer above `built`, so that each run starts alike. Free `ret` either way. */
struct ph_error *step_run(const struct check *check, const struct layer *built, struct run_record *ret);
void run_record_free(struct run_record *record);
