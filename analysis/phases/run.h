// analysis/phases/run.h: gives a track the columns of a run that fall on its instance.
// The result is always that of adding each access in turn. Strided columns usually take O(columns).
#pragma once

#include "analysis/phases/track.h"

/** So many iterations of strided columns are never walked, so a suspect site among them is no obstacle. */
enum { MIN_ITERATIONS_TO_SKIP = 8 };

struct bound_column {
	const struct run_column *column;
	const struct site *site;
};

/** Some columns of a run, in order, all on one instance. */
struct instance_run {
	uint64_t iterations;
	unsigned count;
	const struct bound_column *columns;
};

/** Whether a site is tagged or suspect. */
static inline bool run_has_operation(const struct instance_run *run)
{
	bool found = false;
	for (unsigned at = 0; at < run->count; at++)
		found |= run->columns[at].site->tagged | run->columns[at].site->suspect;
	return found;
}

// The rest are otherwise only for runs without an operation, while the track is not watching.
// These return the elements read plus those written.
uint64_t track_add_listed_column(struct track *track, const struct bound_column *bound, uint64_t iterations);
uint64_t track_add_any_run(struct track *track, const struct instance_run *run);

/** Whether a strided column just carries on the monotone run, as the rows of a matrix do. If so, adds it. */
static inline bool track_try_continuing(struct track *track, const struct bound_column *bound,
                                        uint64_t iterations)
{
	const struct site *site = bound->site;
	struct lane *lane = &track->lanes[site->write];
	struct monotone_run *monotone = &lane->monotone;
	uint64_t size = track->element_size.value, stride = monotone->stride;
	uint64_t within = bound->column->offset - (monotone->low + stride) * size;
	if (within >= size || within + site->reach > size ||
	    (uint64_t)bound->column->stride != stride * size || !stride || monotone->retouches ||
	    monotone->line != site->line || !monotone->quick_lines || lane->queued ||
	    lane->window.pieces.count || track->wrote_last != site->write)
		return false;
	monotone_run_repeat_step(monotone, monotone->stride, iterations);
	lane->touched += iterations;
	return true;
}

__attribute__((always_inline)) static inline uint64_t track_add_run(struct track *track,
                                                                    const struct instance_run *run)
{
	if (run->count == 1 && run->columns->column->listed)
		return track_add_listed_column(track, run->columns, run->iterations);
	if (run->count == 1 && track_try_continuing(track, run->columns, run->iterations))
		return run->iterations;
	return track_add_any_run(track, run);
}
