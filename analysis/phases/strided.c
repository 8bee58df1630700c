// Strided columns repeat one pattern, so a few iterations are walked until the track is at a fixed point, and
// the rest are multiplied. Columns of unequal strides keep their pattern only until two of them cross, so
// such a run is cut at the crossings.
#include "analysis/phases/strided.h"

#include <assert.h>

#include "analysis/phases/fixed_point.h"

/** A run of strided columns, and how far it has got. */
struct cursor {
	struct track *track;
	const struct instance_run *run;
	uint64_t at;
	uint64_t period;               // iterations in which every column moves by whole elements
	struct lane_motion motions[2]; // in one iteration
};

static void walk_to(struct cursor *cursor, uint64_t end)
{
	const struct bound_column *columns = cursor->run->columns,
				  *columns_end = columns + cursor->run->count;
	for (; cursor->at < end; cursor->at++)
		for (const struct bound_column *bound = columns; bound < columns_end; bound++)
			track_add_now(cursor->track, bound->site,
			              run_column_offset(bound->column, cursor->at), bound->site->size);
}

static bool is_in_step(const struct cursor *cursor)
{
	return cursor->motions[0].in_step && cursor->motions[1].in_step;
}

static bool walk_reaches_fixed_point(struct cursor *cursor, uint64_t span, struct snapshot *before)
{
	struct lane_motion motions[2] = { cursor->motions[0], cursor->motions[1] };
	motions[0].bytes *= (int64_t)span;
	motions[1].bytes *= (int64_t)span;
	snapshot_take(before, cursor->track);
	walk_to(cursor, cursor->at + span);
	return track_is_at_fixed_point(cursor->track, before, motions);
}

/** Passes over `spans` more like the one at the fixed point that began at `before`. */
static void skip_spans(struct cursor *cursor, uint64_t span, uint64_t spans, struct snapshot *before)
{
	if (!track_kept_its_runs(cursor->track, before)) {
		// Each span ends the same phases, so one more is walked to tally them for all.
		snapshot_take(before, cursor->track);
		track_set_skipped(cursor->track, --spans);
		walk_to(cursor, cursor->at + span);
		track_set_skipped(cursor->track, 0);
	}
	track_extrapolate(cursor->track, before, spans);
	cursor->at += span * spans;
}

/** Iterations from `begin` up to `end`. */
struct interval {
	uint64_t begin, end;
};

/** The iterations, from `at` on, in which two columns are so near that their order may change. */
static struct interval meeting(const struct run_column *a, const struct run_column *b, uint64_t at,
                               int64_t element_size)
{
	int64_t gap = run_column_offset(b, at) - run_column_offset(a, at), closing = a->stride - b->stride;
	int64_t near = llabs(a->stride) + llabs(b->stride) + element_size;
	if (closing < 0) {
		gap = -gap;
		closing = -closing;
	}
	if (!closing || gap < -near)
		return (struct interval){ UINT64_MAX, UINT64_MAX };
	return (struct interval){ at + ph_max(gap - near, 0) / closing, at + (gap + near) / closing + 1 };
}

/** The next iterations whose phases may touch an end of the instance, and so count as scans from it. */
static struct interval next_scans(const struct cursor *cursor, uint64_t span)
{
	enum { NEAR_SPANS = 3 };
	const struct instance_run *run = cursor->run;
	uint64_t size = cursor->track->element_size.value;
	const struct run_column ends[] = { { 0 },
		                           { .offset = cursor->track->lanes[0].monotone.length * size } };
	struct interval first = { UINT64_MAX, UINT64_MAX };
	for (const struct bound_column *bound = run->columns; bound < run->columns + run->count; bound++)
		for (size_t at = 0; bound->site->direction & DIRECTION_READ && at < ARRAY_LENGTH(ends);
		     at++) {
			uint64_t near = SCAN_NEAR_ELEMENTS * size + bound->site->size +
			                NEAR_SPANS * span * llabs(bound->column->stride);
			struct interval met = meeting(bound->column, &ends[at], cursor->at, (int64_t)near);
			first = met.begin < first.begin ? met : first;
		}
	return first;
}

/** No two columns cross before `end`. */
static void skip_to(struct cursor *cursor, uint64_t end)
{
	// The state may take several periods to come round.
	static const uint8_t periods[] = { 1, 1, 1, 1, 1, 2, 2, 6, 12, 60 };
	// Where gaps change, two steps can be equal by chance in any one iteration. That must decide neither
	// what is multiplied nor the state that the run leaves, so more is walked on both sides.
	unsigned spare = is_in_step(cursor) ? 0 : 2;
	walk_to(cursor, ph_min(cursor->at + 2, end));
	for (size_t try = 0; try < ARRAY_LENGTH(periods); try++) {
		uint64_t span = cursor->period * periods[try];
		if (end - cursor->at < span * (3 + 2 * spare))
			break;
		struct snapshot before;
		bool is_fixed = walk_reaches_fixed_point(cursor, span, &before);
		for (unsigned again = 0; is_fixed && again < spare; again++)
			is_fixed = walk_reaches_fixed_point(cursor, span, &before);
		if (!is_fixed)
			continue;
		struct interval scans = track_kept_its_runs(cursor->track, &before)
		                                ? (struct interval){ end, end }
		                                : next_scans(cursor, span);
		uint64_t spans = (ph_min(scans.begin, end) - cursor->at) / span;
		if (spans > spare)
			skip_spans(cursor, span, spans - spare, &before);
		walk_to(cursor, ph_min(scans.end, end));
		if (cursor->at < end)
			skip_to(cursor, end);
		return;
	}
	walk_to(cursor, end);
}

static struct interval next_meeting(const struct cursor *cursor)
{
	const struct instance_run *run = cursor->run;
	struct interval first = { run->iterations, run->iterations };
	for (const struct bound_column *a = run->columns; a < run->columns + run->count; a++) {
		for (const struct bound_column *b = run->columns; b < a; b++) {
			if (!(a->site->direction & b->site->direction))
				continue;
			struct interval met =
				meeting(a->column, b->column, cursor->at, cursor->track->element_size.value);
			if (met.begin < first.begin)
				first = (struct interval){ met.begin, ph_min(met.end, run->iterations) };
		}
	}
	return first;
}

static uint64_t remainder_of(uint64_t bytes, const struct divisor *element_size)
{
	return bytes - divide(bytes, element_size) * element_size->value;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

static uint64_t period_of(const struct instance_run *run, const struct divisor *element_size)
{
	uint64_t unit = element_size->value;
	for (unsigned at = 0; at < run->count; at++)
		unit = common_divisor(unit,
		                      remainder_of(llabs(run->columns[at].column->stride), element_size));
	return unit == element_size->value ? 1 : element_size->value / unit;
}

/** Whether each access of a strided column lies within one element. */
static bool is_narrow(const struct bound_column *bound, const struct divisor *element_size)
{
	uint64_t unit =
		common_divisor(element_size->value, remainder_of(llabs(bound->column->stride), element_size));
	return bound->column->offset % unit + bound->site->size <= unit;
}

/** Returns false if the lane's columns have no pattern that can be multiplied. */
static bool find_motion(struct cursor *cursor, bool write)
{
	const struct instance_run *run = cursor->run;
	enum direction direction = write ? DIRECTION_WRITE : DIRECTION_READ;
	const struct run_column *first = NULL;
	bool in_step = true;
	for (const struct bound_column *bound = run->columns; bound < run->columns + run->count; bound++) {
		if (bound->site->direction & direction) {
			first = first ? first : bound->column;
			in_step &= bound->column->stride == first->stride;
		}
	}
	cursor->motions[write] = (struct lane_motion){ in_step, first && in_step ? first->stride : 0 };
	for (const struct bound_column *bound = run->columns; !in_step && bound < run->columns + run->count;
	     bound++)
		if (bound->site->direction & direction && !is_narrow(bound, &cursor->track->element_size))
			return false;
	return true;
}

void track_add_strided(struct track *track, const struct instance_run *run)
{
	assert(!track->lanes[0].queued && !track->lanes[1].queued);
	struct cursor cursor = { .track = track, .run = run, .period = period_of(run, &track->element_size) };
	if (!find_motion(&cursor, false) || !find_motion(&cursor, true))
		walk_to(&cursor, run->iterations);
	else if (is_in_step(&cursor))
		skip_to(&cursor, run->iterations);
	while (cursor.at < run->iterations) {
		struct interval met = next_meeting(&cursor);
		skip_to(&cursor, met.begin);
		walk_to(&cursor, met.end);
	}
}
