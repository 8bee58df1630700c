#include "tracer/loops/tracker.h"

enum {
	COST_FOR_EACH_LOOP = 400, // a check copies the record of every loop so far
	MOST_FAILURES = 24,
	MOST_TURNS = 64,
};

static struct level *level_of_period(struct tracker *tracker)
{
	struct level *level = &tracker->levels[tracker->period.level];
	return tracker->period.level < tracker->depth && level->part_begin == tracker->period.part_begin
	               ? level
	               : NULL;
}

static struct period_totals totals_of(const struct tracker *tracker)
{
	const struct level *level = &tracker->levels[tracker->period.level];
	return (struct period_totals){ tracker->cost,          tracker->bytes_read, tracker->bytes_written,
		                       tracker->thread->tally, level->cost_squares, level->cost_moment };
}

/** Another thread would add to the same loops' records, and samples and recursions keep counts of their own.
 */
static bool is_possible(const struct tracker *tracker)
{
	return tracker->thread->process->trace->thread_count == 1 && tracker == tracker->thread->tracker &&
	       !tracker->interrupted && !tracker->is_sampled && !tracker->calls.recursion;
}

static void stop_skipping(struct tracker *tracker)
{
	struct period *period = &tracker->period;
	period->end_tick = tracker->levels[period->level].ticks + period->length;
	tracker->is_replaying = true;
	tape_replay(&period->tape, tracker->thread);
	tracker->is_replaying = false;
	period->stage = PERIOD_DIFFERING;
}

void period_abandon(struct tracker *tracker)
{
	struct period *period = &tracker->period;
	if (period->stage == PERIOD_SKIPPING)
		stop_skipping(tracker);
	period->stage = PERIOD_NONE;
	tape_free(&period->tape);
	vec_free(&period->loops);
}

void period_consider(struct tracker *tracker, const struct level *level, uint64_t cost)
{
	struct period *period = &tracker->period;
	struct source_loop *loop = level->source;
	unsigned index = level - tracker->levels;
	uint64_t turns = LEAST_PERIOD_COST / (cost + 1) + 1,
		 looks_cost = turns > 1 ? cost * TICKS_BETWEEN_LOOKS : cost;
	if ((period->stage && period->level <= index) || period->stage == PERIOD_SKIPPING ||
	    !level->machine || turns > MOST_TURNS || (turns > 1 && level->even_ticks == level->ticks) ||
	    looks_cost < COST_FOR_EACH_LOOP * tracker->survey->loops.count || !is_possible(tracker) ||
	    !shortcut_is_on(tracker->thread->process->trace->program.shortcuts, SHORTCUT_PERIODS))
		return;
	if (loop->period_wait) {
		loop->period_wait--;
		return;
	}
	period->stage = PERIOD_WANTED;
	tracker->thread->read_end = NULL;
	period->level = index;
	period->part_begin = level->part_begin;
	period->takes_pairs = loop->period_failures % 2;
	period->length = turns << period->takes_pairs;
	// It counts as a failure until it has paid.
	loop->period_wait = loop->period_failures % 2 ? 1U << loop->period_failures : 0;
	loop->period_failures =
		loop->period_failures == MOST_FAILURES ? MOST_FAILURES - 1 : loop->period_failures + 1;
}

static void begin_check(struct tracker *tracker)
{
	struct period *period = &tracker->period;
	period->stage = PERIOD_CHECKING;
	period->end_tick += period->length;
	period->totals = totals_of(tracker);
	period->loops.count = 0;
	vec_each(loop, &tracker->survey->loops)
		vec_push(&period->loops,
		         (struct period_loop){ *loop, (*loop)->record, (*loop)->peeled_bytes });
	tape_rewind(&period->tape, tracker->thread->tally);
}

void period_note_read(struct tracker *tracker, const uint64_t *record, const uint64_t *end,
                      const struct code_point *caller)
{
	struct period *period = &tracker->period;
	const struct level *level = level_of_period(tracker);
	if (!level || !is_possible(tracker) ||
	    (period->stage == PERIOD_TAPING &&
	     !tape_append(&period->tape, tracker->thread, record, end, caller))) {
		period_abandon(tracker);
	} else if (period->stage == PERIOD_WANTED) {
		period->stage = PERIOD_TAPING;
		period->end_tick = level->ticks + period->length;
		tape_begin(&period->tape, tracker->thread->tally);
	} else if (level->ticks >= period->end_tick) {
		begin_check(tracker);
	}
}

/** Adds `times` the counts of `more`, modulo 2^64. */
static void add_counts(struct loop_record *record, const struct loop_record *more, int times)
{
	record->entries += times * more->entries;
	record->iterations += times * more->iterations;
	record->cost += times * more->cost;
	record->cost_squares += times * more->cost_squares;
	record->cost_trend += times * more->cost_trend;
	record->mean_squares += times * more->mean_squares;
	record->bytes_read += times * more->bytes_read;
	record->bytes_written += times * more->bytes_written;
	record->early_exits += times * more->early_exits;
	for (uint32_t at = 0; at < more->other_parent_count; at++)
		record->other_parents[at].cost += times * more->other_parents[at].cost;
}

/** Leaves in `loops` those that ran in the checked period, with what they gained. */
static bool find_gains(struct tracker *tracker)
{
	struct period *period = &tracker->period;
	struct period_loop *kept = period->loops.items;
	if (period->loops.count != tracker->survey->loops.count)
		return false;
	vec_each(before, &period->loops) {
		struct period_loop gain = { before->loop, before->loop->record, before->loop->peeled_bytes };
		if (gain.peeled_bytes != before->peeled_bytes)
			return false;
		add_counts(&gain.record, &before->record, -1);
		if (gain.record.iterations || gain.record.cost || gain.record.early_exits ||
		    gain.record.bytes_read || gain.record.bytes_written)
			*kept++ = gain;
	}
	period->loops.count = kept - period->loops.items;
	struct period_totals now = totals_of(tracker), then = period->totals;
	period->totals = (struct period_totals){ now.cost - then.cost,
		                                 now.bytes_read - then.bytes_read,
		                                 now.bytes_written - then.bytes_written,
		                                 now.tally - then.tally,
		                                 now.cost_squares - then.cost_squares,
		                                 now.cost_moment - then.cost_moment -
		                                         (unsigned __int128)(now.cost - then.cost) *
		                                                 (period->end_tick - period->length) };
	return true;
}

static void count_period(struct tracker *tracker)
{
	struct period *period = &tracker->period;
	struct level *level = &tracker->levels[period->level];
	vec_each(gain, &period->loops)
		add_counts(&gain->loop->record, &gain->record, 1);
	tracker->cost += period->totals.cost;
	tracker->bytes_read += period->totals.bytes_read;
	tracker->bytes_written += period->totals.bytes_written;
	tracker->thread->tally += period->totals.tally;
	for (struct level *inner = level + 1; inner < tracker->levels + tracker->depth; inner++) {
		inner->cost_at_entry += period->totals.cost;
		inner->cost_at_tick += period->totals.cost;
		inner->read_at_entry += period->totals.bytes_read;
		inner->written_at_entry += period->totals.bytes_written;
	}
	level->cost_at_tick += period->totals.cost;
	level->cost_squares += period->totals.cost_squares;
	level->cost_moment +=
		period->totals.cost_moment + (unsigned __int128)period->totals.cost * level->ticks;
	level_repeat_ticks(level, period->length);
	level->source->period_wait = 0;
	level->source->period_failures = period->takes_pairs;
	tape_rewind(&period->tape, tracker->thread->tally);
}

const uint64_t *period_match(struct tracker *tracker, const uint64_t *record, const uint64_t *end)
{
	struct period *period = &tracker->period;
	const uint64_t *next =
		is_possible(tracker) ? tape_match(&period->tape, tracker->thread, record, end) : record;
	if (next != record || *record == RECORD_STAMP)
		return next;
	if (period->stage == PERIOD_SKIPPING)
		stop_skipping(tracker);
	else
		period_abandon(tracker);
	return next;
}

void period_note_matched(struct tracker *tracker)
{
	struct period *period = &tracker->period;
	if (period->stage < PERIOD_CHECKING || !tape_is_at_end(&period->tape))
		return;
	if (period->stage == PERIOD_SKIPPING) {
		count_period(tracker);
		return;
	}
	const struct level *level = level_of_period(tracker);
	if (!level || level->ticks != period->end_tick ||
	    level->even_ticks + period->length >= level->ticks || !is_possible(tracker) ||
	    !find_gains(tracker)) {
		period_abandon(tracker);
		return;
	}
	period->stage = PERIOD_SKIPPING;
	tape_rewind(&period->tape, tracker->thread->tally);
}
