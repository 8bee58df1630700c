// Many iterations of one block: column by column where that hides no dependence, and else row by row.
#include "tracer/loops/read_ahead.h"
#include "tracer/loops/tasks.h"

enum { SETTLING_ROWS = 4, FEW_ROWS = 16 };

/** Once the first probe has been read: true if the block is all of the top loop, and that is not sampled. */
static bool is_top_loop(struct tracker *tracker, const struct block *block)
{
	const struct probe *first = block->probes;
	return first->kind == PROBE_MARK && first->step->has_one_path && tracker->depth &&
	       !tracker->is_sampled && tracker_top(tracker)->machine == first->step->loop;
}

/** A loop that is not followed, such as a library's, does all its work within one iteration of ours. */
static bool is_unfollowed(const struct tracker *tracker, const struct block *block)
{
	bool is_plain = block->probes->kind == PROBE_BASIC_BLOCK && !tracker->is_sampled;
	for (size_t at = 1; is_plain && at < block->probe_count; at++)
		is_plain = probe_is_plain_access(&block->probes[at]) &&
		           !(block->probes[at].step && block->probes[at].step->peeled_from);
	return is_plain;
}

static struct column_plan take_columns(struct traced_thread *thread, const struct repeats *repeats,
                                       bool is_leaf, uint32_t *others_ret)
{
	*others_ret = 0;
	for (size_t at = 0; at < repeats->block->probe_count; at++) {
		struct probe *probe = &repeats->block->probes[at];
		if (!probe_is_plain_access(probe))
			*others_ret |= 1U << at;
		else if (probe->is_shadowed && thread->tracker->depth)
			loops_prepare_probe(thread, probe, column_address(repeats, &repeats->columns[at], 0));
	}
	return tracker_watches(thread->tracker) ? tracker_take_columns(thread->tracker, repeats, is_leaf)
	                                        : (struct column_plan){ .stands_still = true };
}

static void skip_rows(struct tracker *tracker, bool is_leaf, uint64_t count, uint64_t cost)
{
	if (is_leaf)
		tracker_tick_evenly(tracker, count, cost);
	else
		tracker->cost += count * cost;
}

static void read_rest(struct traced_thread *thread, const struct repeats *repeats, uint64_t from,
                      uint32_t chosen)
{
	if (!tasks_take_rows(thread, repeats, from, chosen))
		for (uint64_t at = from; at < repeats->count; at++)
			loops_read_some(thread, repeats, at, chosen);
}

/** `cost` is the tracker's before the first probe, which has been read. */
static void read_by_columns(struct traced_thread *thread, const struct repeats *repeats, bool is_leaf,
                            uint64_t cost)
{
	struct tracker *tracker = thread->tracker;
	uint32_t others;
	struct column_plan plan = take_columns(thread, repeats, is_leaf, &others);
	uint32_t chosen = others | plan.by_rows;
	uint64_t rows =
		plan.stands_still ? ph_min(repeats->count, plan.by_rows ? SETTLING_ROWS : 1) : repeats->count;
	tracker->has_paused_level = false;
	loops_read_some(thread, repeats, 0, chosen & ~1U);
	// The rows that are left out go between the first and the rest, so that the last are the loop's last.
	skip_rows(tracker, is_leaf, repeats->count - rows, tracker->cost - cost);
	if (rows > 1)
		read_rest(thread, repeats, repeats->count - rows + 1, chosen);
}

static bool stands_still(const struct repeats *repeats)
{
	for (size_t at = 0; at < repeats->block->probe_count; at++) {
		const struct probe *probe = &repeats->block->probes[at];
		if (probe_is_plain_access(probe) && probe->is_shadowed &&
		    repeats->columns[at].lowest != repeats->columns[at].highest)
			return false;
	}
	return true;
}

/** For a loop that is sampled, or was interrupted. If all its rows are alike, a few stand for the rest. */
static void read_by_rows(struct traced_thread *thread, const struct repeats *repeats)
{
	struct tracker *tracker = thread->tracker;
	uint32_t all = (UINT64_C(1) << repeats->block->probe_count) - 1;
	bool may_skip = repeats->count > FEW_ROWS && thread_takes_shortcut(thread, SHORTCUT_COLUMNS) &&
	                stands_still(repeats);
	loops_read_some(thread, repeats, 0, all & ~1U);
	if (!may_skip) {
		read_rest(thread, repeats, 1, all);
		return;
	}
	for (uint64_t at = 1; at < repeats->count; at++) {
		uint64_t cost = tracker->cost;
		loops_read_some(thread, repeats, at, all);
		if (at < SETTLING_ROWS || repeats->count - at < FEW_ROWS)
			continue;
		bool is_leaf = is_top_loop(tracker, repeats->block) &&
		               tracker_top(tracker)->even_ticks == tracker_top(tracker)->ticks;
		if (is_leaf || !tracker->depth || is_unfollowed(tracker, repeats->block)) {
			skip_rows(tracker, is_leaf, repeats->count - SETTLING_ROWS - at,
			          tracker->cost - cost);
			at = repeats->count - SETTLING_ROWS;
		}
	}
}

/** A loop with listed addresses comes in pieces once it outgrows a segment of the ring. */
static void read_piece(struct traced_thread *thread, const struct repeats *repeats)
{
	struct tracker *tracker = thread->tracker;
	uint32_t all = (UINT64_C(1) << repeats->probe_count) - 1;
	loops_read_some(thread, repeats, 0, all & ~1U);
	uint32_t taken = read_ahead_columns(tracker, repeats);
	uint64_t cost = tracker->cost;
	loops_read_some(thread, repeats, 1, all & ~taken);
	if (repeats_are_all_taken(repeats, taken) &&
	    tracker_top(tracker)->even_ticks == tracker_top(tracker)->ticks)
		tracker_tick_evenly(tracker, repeats->count - 2, tracker->cost - cost);
	else
		read_rest(thread, repeats, 2, all & ~taken);
}

void loops_read_repeats(struct traced_thread *thread, const struct repeats *repeats)
{
	struct tracker *tracker = thread->tracker;
	const struct probe *first = repeats->block->probes;
	if (loops_pass_over(thread, repeats->block, repeats->count))
		return;
	if (first->has_tally)
		tracker_take_tally(tracker, repeats->record[first->word]);
	uint64_t cost = tracker->cost;
	tracker_prefetch_columns(tracker, repeats);
	loops_read_some(thread, repeats, 0, 1);
	bool may_take = thread_takes_shortcut(thread, SHORTCUT_COLUMNS),
	     is_top = is_top_loop(tracker, repeats->block);
	bool is_leaf = is_top && !tracker_top(tracker)->ticks;
	if (may_take && repeats->is_whole && (is_leaf || is_unfollowed(tracker, repeats->block)))
		read_by_columns(thread, repeats, is_leaf, cost);
	else if (may_take && is_top && repeats->count > FEW_ROWS && repeats->list_step &&
	         !stands_still(repeats))
		read_piece(thread, repeats);
	else
		read_by_rows(thread, repeats);
	if (ph_unlikely(!repeats->block->is_judged))
		loops_judge_block(repeats->block);
}

void loops_read_summary(struct traced_thread *thread, struct block *block, const uint64_t *record,
                        uint64_t count)
{
	struct repeats repeats;
	uint64_t partial = (uint16_t)(record[0] >> RECORD_PARTIAL_SHIFT);
	const uint64_t *list = record + block->words;
	if (count && !loops_pass_over(thread, block, count)) {
		repeats_begin(&repeats, block, count, record);
		repeats.has_last_part = record[0] >> RECORD_PARTIAL_SHIFT & SUMMARY_WAS_LEFT;
		repeats.is_whole = !partial || repeats.has_last_part;
		repeats_fill_from_summary(&repeats, list, 0);
		loops_read_repeats(thread, &repeats);
	}
	if (partial <= 1)
		return;
	repeats_begin(&repeats, block, 1, record);
	repeats.probe_count = partial - 1;
	repeats_fill_from_summary(&repeats, list + count * block->summary->list_words, count);
	loops_read_some(thread, &repeats, 0, (UINT64_C(1) << repeats.probe_count) - 1);
}
