#include "analysis/phases/rows.h"

#include "analysis/phases/fixed_point.h"

enum { MOST_TRIES = 4 };

struct walk {
	struct instance *instance;
	const struct instance_rows *rows;
	uint64_t row;
	struct bound_column bound[2 * RUN_MAX_COLUMNS];
	struct run_column columns[2 * RUN_MAX_COLUMNS];
};

static uint64_t walk_row(struct walk *walk)
{
	const struct instance_rows *rows = walk->rows;
	for (unsigned at = 0; at < rows->column_count; at++)
		walk->columns[at].offset = rows->columns[at].offset + walk->row * rows->pitch;
	uint64_t touched = instance_add_run(
		walk->instance, &(struct instance_run){ rows->length, rows->inner_count, walk->bound });
	for (unsigned at = rows->inner_count; at < rows->column_count; at++)
		touched += instance_add(walk->instance, walk->bound[at].site, walk->columns[at].offset);
	track_catch_up(&walk->instance->track);
	walk->row++;
	return touched;
}

static bool is_plain(const struct walk *walk)
{
	return !walk->instance->track.watching &&
	       !run_has_operation(&(struct instance_run){ 1, walk->rows->column_count, walk->bound });
}

/** Returns the elements that the row touched, or 0 if it did not leave the track steady. */
static uint64_t walk_steadily(struct walk *walk, struct snapshot *before)
{
	struct track *track = &walk->instance->track;
	struct lane_motion motions[2] = { { true, 0 }, { true, 0 } };
	for (unsigned at = 0; at < walk->rows->column_count; at++) {
		if (walk->bound[at].site->direction & DIRECTION_READ)
			motions[0].bytes = walk->rows->pitch;
		if (walk->bound[at].site->direction & DIRECTION_WRITE)
			motions[1].bytes = walk->rows->pitch;
	}
	snapshot_take(before, track);
	uint64_t touched = walk_row(walk);
	return track_is_at_fixed_point(track, before, motions) ? touched : 0;
}

/** How many rows, from this one on, end no phase that could count as a scan from an end of the instance. */
static uint64_t rows_without_scans(const struct walk *walk)
{
	const struct instance_rows *rows = walk->rows;
	const struct track *track = &walk->instance->track;
	uint64_t count = rows->count - walk->row;
	if (!rows->pitch && !track->lanes[0].stretch.scans) // whole passes have no order to keep
		return count;
	int64_t size = (int64_t)track->element_size.value,
		end = (int64_t)track->lanes[0].stretch.length * size;
	int64_t near = SCAN_NEAR_ELEMENTS * size + 2 * llabs(rows->pitch);
	for (unsigned at = 0; at < rows->column_count; at++) {
		const struct site *site = walk->bound[at].site;
		int64_t first = (int64_t)(rows->columns[at].offset + walk->row * rows->pitch);
		int64_t last = first + (int64_t)(rows->length - 1) * rows->columns[at].stride;
		int64_t below = ph_min(first, last) - near,
			above = end - near - ph_max(first, last) - site->size;
		if (!(site->direction & DIRECTION_READ))
			continue;
		if (below < 0 || above < 0)
			return 0;
		if (rows->pitch)
			count = ph_min(count,
			               (uint64_t)((rows->pitch < 0 ? below : above) / llabs(rows->pitch)));
	}
	return count;
}

/** After a steady row that touched so many elements. It stops before an access that is to be drawn. */
static void skip_rows(struct walk *walk, struct snapshot *before, uint64_t touched)
{
	struct track *track = &walk->instance->track;
	struct picture *picture = &walk->instance->history->picture;
	bool ends_phases = !track_kept_stretches(track, before);
	uint64_t count = ends_phases ? rows_without_scans(walk) : walk->rows->count - walk->row;
	count = ph_min(count, (picture->next_sample - picture->clock) / touched);
	if (ends_phases && count) {
		// Each row ends the same phases, so one more is walked to tally them for all.
		snapshot_take(before, track);
		track_set_skipped(track, --count);
		walk_row(walk);
		track_set_skipped(track, 0);
	}
	track_extrapolate(track, before, count);
	picture->clock += count * touched;
	walk->row += count;
}

uint64_t instance_add_rows(struct instance *instance, const struct site *sites,
                           const struct instance_rows *rows)
{
	struct walk walk;
	walk.instance = instance;
	walk.rows = rows;
	walk.row = 0;
	if (rows->inner_count > rows->column_count)
		__builtin_unreachable();
	for (unsigned at = 0; at < rows->column_count; at++) {
		walk.columns[at] = rows->columns[at];
		walk.bound[at] = (struct bound_column){ &walk.columns[at], &sites[rows->columns[at].site] };
	}
	uint64_t began = instance->history->picture.clock;
	unsigned tries = llabs(rows->pitch) % instance->track.element_size.value ? 0 : MOST_TRIES;
	walk_row(&walk);
	while (walk.row < rows->count) {
		struct snapshot before;
		uint64_t touched;
		if (!tries || !is_plain(&walk))
			walk_row(&walk);
		else if ((touched = walk_steadily(&walk, &before)))
			skip_rows(&walk, &before, touched);
		else
			tries--;
	}
	return instance->history->picture.clock - began;
}
