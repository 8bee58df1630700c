// patch/check/check.h: builds and runs a program with and without a diff, and compares the two.
// All of it happens in a sandbox, so the user's files stay as they are. It passes only if it has shown that
// the patched code took part, and gave the same results. See docs/check.md.
#pragma once

#include <signal.h>

#include "patch/check/compare.h"
#include "patch/check/sandbox.h"

struct check_request {
	const char *build;          // for the shell
	const char *const *program; // and its arguments; ends with NULL
	byte_buffer input;
	const char *diff, *project; // the second is where the first applies
	const char *size_test;      // or NULL; if every edit has one, an example with its place
	unsigned threads;
	int usual_status; // an exit status that is no failure of the original, beside 0
	struct tolerance tolerance;
	const volatile sig_atomic_t *stop; // once it is not 0, no further step is begun
	void (*show_step)(const char *trial, const char *step);
};

/** The request's diff, or a part of it. */
struct check_diff {
	char *text, *directory;
	char *name;    // for show_step
	bool has_nest; // a rewritten one, which takes part on one thread too
};

struct check_result {
	unsigned runs;                            // of the patched program
	double original_seconds, patched_seconds; // the fastest of each
	double usual_original_seconds;            // the median
	bool has_seen_existing;                   // the user's own binary, which behaves as the rebuild does
	bool took_part;                           // on threads, or as a nest; a part of the diff need not
	struct tally tally;
	bool timed_out;            // a run of the patched program
	bool is_patch_to_blame;    // after an error: it was no fault of the original or of the commands
	byte_buffer failed_output; // after an error: what the step that failed has printed
};

/**
 * A difference is an error. `original` and `result` are all zeros at first; close and free them either way.
 * The first call is for the whole diff, and builds `original`. Later ones are for parts, and use it again.
 */
struct ph_error *check_patch(struct sandbox *sandbox, const struct check_request *request,
                             const struct check_diff *diff, struct layer *original,
                             struct check_result *result);
/**
 * Builds the unpatched program and runs `tracer`, a command that is to save `trace_path` in the scratch
 * folder. The request needs no diff yet.
 */
struct ph_error *check_trace(struct sandbox *sandbox, const struct check_request *request,
                             const char *const *tracer, const char *trace_path, struct check_result *result);
void check_result_free(struct check_result *result);
