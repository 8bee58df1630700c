// cli/saved_run.h: a saved trace, read once into all that whatif and the exports need.
#pragma once

#include "analysis/history/timeline.h"
#include "analysis/whatif/samples.h"
#include "cli/output.h"
#include "source/nest_reader.h"

enum saved_part {
	SAVED_OBJECTS = 1, // their findings; without these, reading takes no time for the accesses
	SAVED_SAMPLES = 2,
	SAVED_HISTORY = 4,
	SAVED_NESTS = 8,
	SAVED_BRIEFLY = 16, // of many samples, only the beginnings
};

struct saved_run {
	struct event_sink tee; // first
	const char *path;
	unsigned parts;
	struct analysis *analysis;
	const struct findings *findings;
	struct samples *samples;         // or NULL
	struct event_sink *sample_queue; // while the trace is read
	struct timeline *timeline;       // or NULL
	struct nest_reader nests;
	bool has_fragments;
};

/** `parts` are enum saved_part. Call saved_run_close even if this fails. */
struct ph_error *saved_run_read(const struct options *options, unsigned parts, struct saved_run *ret);
void saved_run_close(struct saved_run *run);
/** `place` is "SRC:LINE" or "LINE", or NULL, which gives an error that lists some loops. */
struct ph_error *saved_run_find_loop(const struct saved_run *run, const char *place, uint32_t *index_ret);
/** `name` may have its function before it, as in "main::arr". Of several, it takes the busiest. */
struct ph_error *saved_run_find_object(const struct saved_run *run, const char *name,
                                       const struct object_finding **ret);
/** For an error that quotes the target's names. Takes NULL. */
struct ph_error *error_made_printable(struct ph_error *err);
