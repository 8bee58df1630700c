#include "analysis/phases/run.h"

#include "analysis/phases/strided.h"

/** A strided column whose accesses each lie in one element, the same number of elements apart. */
struct plain_column {
	int64_t element, step;
	uint32_t line;
	bool write;
};

/** At most one for each lane. */
struct plain_run {
	unsigned count;
	struct plain_column columns[2];
};

static bool add_plain_column(struct plain_run *plain, struct plain_column column, bool write)
{
	if (plain->count == 2 || (plain->count && plain->columns[0].write == write))
		return false;
	column.write = write;
	plain->columns[plain->count++] = column;
	return true;
}

static bool find_plain_run(const struct instance_run *run, const struct divisor *element_size,
                           struct plain_run *ret)
{
	ret->count = 0;
	for (const struct bound_column *bound = run->columns; bound < run->columns + run->count; bound++) {
		const struct run_column *column = bound->column;
		const struct site *site = bound->site;
		int64_t size = (int64_t)element_size->value,
			element = (int64_t)divide(column->offset, element_size);
		int64_t step = (int64_t)divide(column->offset + column->stride, element_size) - element;
		struct plain_column plain = { .element = element, .step = step, .line = site->line };
		if (step * size != column->stride ||
		    column->offset + site->size > (uint64_t)(element + 1) * size ||
		    (site->direction & DIRECTION_READ && !add_plain_column(ret, plain, false)) ||
		    (site->direction & DIRECTION_WRITE && !add_plain_column(ret, plain, true)))
			return false;
	}
	return true;
}

/** Whether the column's next step will do just what all later ones do. */
static bool is_settled(const struct monotone_run *monotone, const struct plain_column *column)
{
	return !column->step ||
	       (monotone->quick_lines & line_bit(column->line) && column->step * monotone->heading >= 0);
}

static void add_plain_run(struct track *track, struct plain_run *plain, uint64_t iterations)
{
	struct plain_column *end = plain->columns + plain->count;
	uint64_t left = iterations;
	for (bool settled = false; left && !settled; left--) {
		settled = left != iterations;
		for (struct plain_column *column = plain->columns; column < end; column++) {
			settled &= is_settled(&track->lanes[column->write].monotone, column);
			track_add_element(track, column->write, column->element, column->line);
			column->element += column->step;
		}
	}
	for (struct plain_column *column = plain->columns; column < end; column++) {
		monotone_run_repeat_step(&track->lanes[column->write].monotone, column->step, left);
		track->lanes[column->write].touched += left;
	}
}

static bool try_skipping(struct track *track, const struct instance_run *run)
{
	for (unsigned at = 0; at < run->count; at++)
		if (run->columns[at].column->listed)
			return false;
	struct plain_run plain;
	bool is_plain = run->iterations > 2 && find_plain_run(run, &track->element_size, &plain);
	if (!is_plain && run->iterations < MIN_ITERATIONS_TO_SKIP)
		return false;
	track_catch_up(track);
	if (is_plain)
		add_plain_run(track, &plain, run->iterations);
	else
		track_add_strided(track, run);
	return true;
}

static void walk(struct track *track, const struct instance_run *run)
{
	for (uint64_t iteration = 0; iteration < run->iterations; iteration++)
		for (const struct bound_column *bound = run->columns; bound < run->columns + run->count;
		     bound++)
			track_add(track, bound->site, run_column_offset(bound->column, iteration));
}

uint64_t track_add_any_run(struct track *track, const struct instance_run *run)
{
	uint64_t before = track_touched(track);
	if (!try_skipping(track, run))
		walk(track, run);
	return track_touched(track) - before;
}

/** Fills the backlog from iteration `from` on, up to an access that is not of one element. Returns its
 * iteration. */
static inline uint64_t queue_listed(struct track *track, const struct bound_column *bound, uint64_t from,
                                    uint64_t to)
{
	// Copies, which the compiler can keep in registers.
	const struct run_column column = *bound->column;
	const struct site site = *bound->site;
	const struct divisor size = track->element_size;
	struct lane *lane = &track->lanes[site.write];
	struct backlog *backlog = lane->backlog;
	size_t first = lane->queued, at = first, end = first + ph_min(to - from, lane->queue_limit - first);
	if (first == end || track->wrote_last != site.write || site.reach > size.value)
		return from;
	for (int64_t index = (int64_t)from * column.stride; at < end; at++, index += column.stride) {
		uint64_t offset = column.offset + column.listed[index];
		uint64_t element = divide_by_reciprocal(offset, size.reciprocal);
		if (ph_unlikely(offset - element * size.value > size.value - site.reach))
			break;
		backlog_set(backlog, at, element, site.line, false);
	}
	backlog->lines |= line_bit(site.line);
	lane->queued = at;
	return from + (at - first);
}

/** The same for a site that reads and then writes. */
static uint64_t queue_listed_updates(struct track *track, const struct bound_column *bound, uint64_t from,
                                     uint64_t to)
{
	const struct run_column column = *bound->column;
	const struct site site = *bound->site;
	const struct divisor size = track->element_size;
	struct lane *reads = &track->lanes[0], *writes = &track->lanes[1];
	struct backlog *read_backlog = reads->backlog, *write_backlog = writes->backlog;
	size_t first_read = reads->queued, first_write = writes->queued, at = 0;
	size_t count =
		ph_min(to - from, ph_min(reads->queue_limit - first_read, writes->queue_limit - first_write));
	if (!count || !track->wrote_last || site.size > size.value)
		return from;
	for (int64_t index = (int64_t)from * column.stride; at < count; at++, index += column.stride) {
		uint64_t offset = column.offset + column.listed[index];
		uint64_t element = divide_by_reciprocal(offset, size.reciprocal);
		if (ph_unlikely(offset - element * size.value > size.value - site.size))
			break;
		backlog_set(read_backlog, first_read + at, element, site.line, true);
		backlog_set(write_backlog, first_write + at, element, site.line, true);
	}
	read_backlog->lines |= line_bit(site.line);
	write_backlog->lines |= line_bit(site.line);
	reads->queued += at;
	writes->queued += at;
	return from + at;
}

uint64_t track_add_listed_column(struct track *track, const struct bound_column *bound, uint64_t iterations)
{
	bool updates = bound->site->direction == DIRECTION_UPDATE;
	uint64_t touched = iterations << updates;
	for (uint64_t at = 0; (at = (updates ? queue_listed_updates : queue_listed)(track, bound, at,
	                                                                            iterations)) < iterations;
	     at++)
		touched += track_add_unqueued(track, bound->site, run_column_offset(bound->column, at)) -
		           (1 + updates);
	return touched;
}
