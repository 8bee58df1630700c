// analysis/phases/fixed_point.h: recognises that some iterations left a track as they found it, but for
// having moved along. More of the same iterations will do the same, so their effect is a multiplication.
#pragma once

#include "analysis/phases/track.h"

/** A phase that comes no nearer to an end of its instance is no scan. */
enum { SCAN_NEAR_ELEMENTS = 8 };

struct lane_snapshot {
	struct monotone_run monotone;
	uint64_t touched;
	size_t piece_count;
	struct piece pieces[WINDOW_MAX_PIECES];
};

struct snapshot {
	bool wrote_last;
	struct lane_snapshot lanes[2];
};

/** How a lane's columns move during the iterations in question. */
struct lane_motion {
	bool in_step;  // they all move alike, so the gaps between them stay
	int64_t bytes; // how far, if so: a whole number of elements, and 0 for a lane without columns
};

/** The backlogs must be empty, here and below. */
void snapshot_take(struct snapshot *snapshot, const struct track *track);
bool track_is_at_fixed_point(const struct track *track, const struct snapshot *before,
                             const struct lane_motion motions[2]);
/** Whether a track at a fixed point has ended no monotone run since `before`. */
bool track_kept_its_runs(const struct track *track, const struct snapshot *before);
/** Each phase that ends from now on also stands for so many more. */
static inline void track_set_skipped(struct track *track, uint64_t skipped)
{
	track->lanes[0].monotone.tally->skipped = track->lanes[1].monotone.tally->skipped = skipped;
}

/** Applies the change since `before` another `times` times. The phases that they end are not tallied. */
void track_extrapolate(struct track *track, const struct snapshot *before, uint64_t times);
