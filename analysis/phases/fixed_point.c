#include "analysis/phases/fixed_point.h"

#include <assert.h>

void snapshot_take(struct snapshot *snapshot, const struct track *track)
{
	snapshot->wrote_last = track->wrote_last;
	for (int write = 0; write < 2; write++) {
		const struct lane *lane = &track->lanes[write];
		struct lane_snapshot *copy = &snapshot->lanes[write];
		copy->monotone = lane->monotone;
		copy->touched = lane->touched;
		copy->piece_count = lane->window.pieces.count;
		assert(copy->piece_count <= WINDOW_MAX_PIECES);
		for (size_t at = 0; at < copy->piece_count; at++)
			copy->pieces[at] = lane->window.pieces.items[at];
	}
}

static bool same_window(const struct lane *lane, const struct lane_snapshot *before, int64_t moved)
{
	if (lane->window.pieces.count != before->piece_count)
		return false;
	for (size_t at = 0; at < before->piece_count; at++) {
		const struct piece *now = &lane->window.pieces.items[at], *then = &before->pieces[at];
		if (now->site != then->site || now->interrupted != then->interrupted ||
		    now->begin != then->begin + moved || now->end != then->end + moved)
			return false;
	}
	return true;
}

static bool same_lead(const struct monotone_run_lead *now, const struct monotone_run_lead *then, bool in_step)
{
	return now->elements == then->elements && now->accesses == then->accesses &&
	       now->flags == then->flags && (!in_step || now->stride == then->stride);
}

static bool same_shape(const struct monotone_run *now, const struct monotone_run *then, bool in_step)
{
	return now->heading == then->heading && now->extra == then->extra && now->flags == then->flags &&
	       now->line == then->line && now->familiar_lines == then->familiar_lines &&
	       (!in_step || now->stride == then->stride) &&
	       (!(now->flags & MONOTONE_RUN_HAS_LEAD) || same_lead(&now->lead, &then->lead, in_step));
}

/** Either monotone runs end as fast as they begin, or one goes on and is past every threshold on its size. */
static bool size_is_at_fixed_point(const struct monotone_run *now, const struct monotone_run *then,
                                   uint64_t touched)
{
	if (now->accesses == then->accesses)
		return now->elements == then->elements && now->retouches == then->retouches;
	if (now->accesses != then->accesses + touched)
		return false;
	if (now->elements == then->elements)
		return now->low == then->low;
	uint64_t lead = then->flags & MONOTONE_RUN_HAS_LEAD ? then->lead.elements : 0;
	return then->elements - lead >= PHASE_MIN_ELEMENTS && now->retouches == then->retouches;
}

static bool lane_is_at_fixed_point(const struct lane *lane, const struct lane_snapshot *before,
                                   struct lane_motion motion, uint64_t element_size)
{
	const struct monotone_run *now = &lane->monotone, *then = &before->monotone;
	if (motion.in_step && (now->low - then->low) * (int64_t)element_size != motion.bytes)
		return false;
	return size_is_at_fixed_point(now, then, lane->touched - before->touched) &&
	       same_shape(now, then, motion.in_step) && same_window(lane, before, motion.bytes);
}

bool track_is_at_fixed_point(const struct track *track, const struct snapshot *before,
                             const struct lane_motion motions[2])
{
	uint64_t element_size = track->element_size.value;
	return track->wrote_last == before->wrote_last &&
	       lane_is_at_fixed_point(&track->lanes[0], &before->lanes[0], motions[0], element_size) &&
	       lane_is_at_fixed_point(&track->lanes[1], &before->lanes[1], motions[1], element_size);
}

bool track_kept_its_runs(const struct track *track, const struct snapshot *before)
{
	for (int write = 0; write < 2; write++) {
		const struct lane *lane = &track->lanes[write];
		const struct lane_snapshot *then = &before->lanes[write];
		if (lane->monotone.accesses - then->monotone.accesses != lane->touched - then->touched)
			return false;
	}
	return true;
}

static uint64_t extrapolated(uint64_t now, uint64_t then, uint64_t times)
{
	return now + (now - then) * times;
}

static void extrapolate_lane(struct lane *lane, const struct lane_snapshot *before, uint64_t times)
{
	struct monotone_run *now = &lane->monotone;
	const struct monotone_run *then = &before->monotone;
	now->low = extrapolated(now->low, then->low, times);
	now->stride = extrapolated(now->stride, then->stride, times);
	now->lead.stride = extrapolated(now->lead.stride, then->lead.stride, times);
	now->elements = extrapolated(now->elements, then->elements, times);
	now->accesses = extrapolated(now->accesses, then->accesses, times);
	now->retouches = extrapolated(now->retouches, then->retouches, times);
	lane->touched = extrapolated(lane->touched, before->touched, times);
	for (size_t at = 0; at < before->piece_count; at++) {
		struct piece *piece = &lane->window.pieces.items[at];
		piece->begin = extrapolated(piece->begin, before->pieces[at].begin, times);
		piece->end = extrapolated(piece->end, before->pieces[at].end, times);
	}
}

void track_extrapolate(struct track *track, const struct snapshot *before, uint64_t times)
{
	extrapolate_lane(&track->lanes[0], &before->lanes[0], times);
	extrapolate_lane(&track->lanes[1], &before->lanes[1], times);
}
