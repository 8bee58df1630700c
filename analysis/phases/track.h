// analysis/phases/track.h: one thread's accesses of one instance, parted into reads and writes.
// Each access passes through here, so the usual case is inline and has no division.
#pragma once

#include "analysis/phases/backlog.h"
#include "analysis/phases/site.h"
#include "analysis/phases/window.h"

/** The accesses of one kind. What waits in the window is older than what waits in the backlog. */
struct lane {
	struct monotone_run monotone;
	struct window window;
	uint64_t touched;             // elements, not counting the backlog
	uint64_t apart;               // elements of the sites that are apart
	uint32_t queued, queue_limit; // in the backlog; the limit is 0 while that is not in use
	struct backlog *backlog;      // or NULL
};

struct track {
	struct divisor element_size;
	bool wrote_last;
	bool may_queue;       // its indices fit a backlog
	bool watching;        // for accesses that belong to an edit; the backlogs are then out of use
	bool has_activity;    // else `activity` is NULL or left over from an earlier instance
	bool is_reordering;   // the same for `reorder`
	struct lane lanes[2]; // [write]
	uint64_t operations;  // rises with the other operations
	struct activity *activity;
	struct reorder *reorder;
};

/** `track` is all zeros or closed. `tallies` are the object's, for reads and for writes. */
void track_open(struct track *track, struct divisor element_size, uint64_t size, struct tally tallies[2]);
/** The instance has grown to `size` bytes. */
void track_resize(struct track *track, struct divisor element_size, uint64_t size);
/** The instance now has `length` elements. */
void track_set_length(struct track *track, uint64_t length);
/** Another operation came: a phase that goes on is not strict. */
void track_interrupt(struct track *track);
void track_begin_watching(struct track *track);
/** Ends the phases. The counts stay. */
void track_close(struct track *track);
void track_deinit(struct track *track);

/** Empties the lane's backlog and window into its monotone run. */
void lane_flush(struct lane *lane, const struct divisor *element_size);

/** Empties the backlogs. */
static inline void track_catch_up(struct track *track)
{
	for (int write = 0; write < 2; write++)
		if (ph_unlikely(track->lanes[write].queued))
			lane_flush(&track->lanes[write], &track->element_size);
}

static inline uint64_t lane_touched(const struct lane *lane)
{
	return lane->touched + lane->queued + lane->apart;
}

static inline uint64_t track_touched(const struct track *track)
{
	return lane_touched(&track->lanes[0]) + lane_touched(&track->lanes[1]);
}

/** Rises with all that keeps a phase of this kind from being strict. */
static inline uint64_t track_others(const struct track *track, bool write)
{
	return lane_touched(&track->lanes[!write]) + track->operations;
}

/** A phase that goes on is not strict. */
static inline void lane_interrupt(struct lane *lane, const struct divisor *element_size)
{
	if (ph_unlikely(lane->queued | lane->window.pieces.count))
		lane_flush(lane, element_size);
	if (lane->monotone.elements > 1)
		lane->monotone.flags |= MONOTONE_RUN_MIXED_IF_GROWN;
}

static inline void track_count_apart(struct track *track, bool write, uint64_t elements)
{
	track->lanes[write].apart += elements;
	lane_interrupt(&track->lanes[!write], &track->element_size);
}

/** Notes the kind of the next access, and tells whether the last was of the other. */
static inline bool track_switch_kind(struct track *track, bool write)
{
	bool interrupted = track->wrote_last != write;
	track->wrote_last = write;
	return interrupted;
}

/** Bypasses the backlog, which must be empty. */
__attribute__((always_inline)) static inline void track_add_element(struct track *track, bool write,
                                                                    int64_t element, uint32_t line)
{
	struct lane *lane = &track->lanes[write];
	if (ph_unlikely(lane->window.pieces.count))
		lane_flush(lane, &track->element_size);
	lane->touched++;
	monotone_run_add_element(&lane->monotone, element, line, track_switch_kind(track, write));
}

/** Any access, bypassing the backlogs, which must be empty. Returns the elements read plus those written. */
uint64_t track_add_now(struct track *track, const struct site *site, uint64_t offset, uint64_t size);

/**
 * Adds accesses from the first on, while they are of its instance and the backlogs can take them as they are.
 * Returns how many that was; each is of one element.
 */
size_t track_queue_accesses(struct track *track, const struct site *sites, const struct access *accesses,
                            size_t count);

/** track_add, even for a suspect site. The site is not tagged, and the track is not watching. */
uint64_t track_add_plain(struct track *track, const struct site *site, uint64_t offset);
/** track_add, for an access that the backlog cannot take as it is. */
uint64_t track_add_unqueued(struct track *track, const struct site *site, uint64_t offset);

/**
 * An access of the site's own size, by way of the backlog. Returns the elements read plus those written, or 0
 * if it declines because the site is tagged or suspect, or the track is watching.
 */
__attribute__((always_inline)) static inline uint64_t track_add(struct track *track, const struct site *site,
                                                                uint64_t offset)
{
	struct lane *lane = &track->lanes[site->write];
	uint64_t element = divide_by_reciprocal(offset, track->element_size.reciprocal);
	if (ph_unlikely(lane->queued == lane->queue_limit ||
	                offset + site->reach > (element + 1) * track->element_size.value))
		return track_add_unqueued(track, site, offset);
	lane->backlog->lines |= site->line_bits[site->write];
	backlog_set(lane->backlog, lane->queued++, element, site->line,
	            track_switch_kind(track, site->write));
	return 1;
}
