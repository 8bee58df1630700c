#include "tracer/loops/skew.h"

enum { ROWS_FOR_A_STRIP = 6 }; // fewer are cheaper one by one

struct skew {
	const struct repeats *repeats;
	int64_t stride;
	size_t count;
	const struct strip *strips[BLOCK_MAX_PROBES]; // in the order in which they reach a cell
};

/** Whether all of an access has one time, unlike the lanes of a vector. */
static bool is_scalar(const struct strip *strip)
{
	const struct loop_step *step = strip->probe->step;
	return !step || (!step->peeled_from && !step->is_widened &&
	                 (step->copy == UNKNOWN_COPY || step->lane_bytes == strip->size));
}

static bool may_join(const struct skew *skew, const struct strip *strip)
{
	if (strip->column->stride != skew->stride || !strip_is_self_contained(strip) || !is_scalar(strip))
		return false;
	for (size_t at = 0; at < skew->count; at++) {
		const struct strip *other = skew->strips[at];
		int64_t gap = (int64_t)(strip->first - other->first);
		// A last part could then meet what no whole iteration does.
		bool barely_meet = (uint64_t)llabs(gap / skew->stride) - skew->repeats->count + 1 <= 2;
		if ((gap % skew->stride || strip->size != other->size || barely_meet) &&
		    !strips_are_apart(strip, other))
			return false;
	}
	return true;
}

static void join(struct skew *skew, const struct strip *strip)
{
	size_t at = skew->count++;
	for (; at && (skew->stride > 0 ? strip->first > skew->strips[at - 1]->first
	                               : strip->first < skew->strips[at - 1]->first);
	     at--)
		skew->strips[at] = skew->strips[at - 1];
	skew->strips[at] = strip;
}

static bool is_apart_from_all(const struct skew *skew, const struct strip *strip)
{
	for (size_t at = 0; at < skew->count; at++)
		if (!strips_are_apart(strip, skew->strips[at]))
			return false;
	return true;
}

static void set_tick(struct level *level, uint64_t tick)
{
	level->ticks = level->even_ticks = tick;
	level->iteration_begin = level->part_begin + tick * level->machine->copies;
}

/** On a cell of its own, since only the leaf's accesses matter. */
static void follow_address(struct tracker *tracker, const struct skew *skew, ph_addr address)
{
	struct level *level = tracker_top(tracker);
	struct cell cell = { 0 };
	for (size_t at = 0; at < skew->count; at++) {
		const struct strip *strip = skew->strips[at];
		const struct loop_step *step = strip->probe->step;
		int64_t gap = (int64_t)(address - strip->first);
		if (gap % skew->stride || (uint64_t)(gap / skew->stride) >= skew->repeats->count)
			continue;
		set_tick(level, gap / skew->stride);
		bool has_copy = step && step->copy != UNKNOWN_COPY && step->loop == level->machine;
		uint64_t word = touch_at(level->iteration_begin + (has_copy ? step->copy : 0),
		                         strip->probe->loop_site);
		cell_touch(tracker, &cell, &(struct timed_access){ address, strip->size, .word = word },
		           strip->probe->direction);
	}
	set_tick(level, 0);
}

/** Which strips reach a cell changes only where one of them begins or ends. */
static void follow_ends(struct tracker *tracker, const struct skew *skew)
{
	uint64_t length = skew->repeats->count * skew->stride;
	for (size_t at = 0; at < skew->count; at++) {
		uint64_t first = skew->strips[at]->first;
		if (at && first == skew->strips[at - 1]->first)
			continue;
		follow_address(tracker, skew, first);
		follow_address(tracker, skew, first + length);
	}
}

uint32_t skew_take(struct tracker *tracker, const struct repeats *repeats, const struct strip *strips,
                   uint32_t entangled)
{
	struct skew skew;
	uint32_t moving = 0;
	skew.repeats = repeats;
	skew.count = 0;
	skew.stride = 0;
	if (repeats->count < (uint64_t)ROWS_FOR_A_STRIP * __builtin_popcount(entangled))
		return 0;
	for (uint32_t left = entangled; left; left &= left - 1) {
		const struct strip *strip = &strips[__builtin_ctz(left)];
		if (strip->column->lowest == strip->column->highest)
			continue;
		skew.stride = skew.count ? skew.stride : strip->column->stride;
		if (!may_join(&skew, strip))
			return 0;
		join(&skew, strip);
		moving |= left & -left;
	}
	for (uint32_t still = entangled & ~moving; still; still &= still - 1)
		if (!is_apart_from_all(&skew, &strips[__builtin_ctz(still)]))
			return 0;
	follow_ends(tracker, &skew);
	for (size_t at = 0; at < skew.count; at++) {
		const struct strip *strip = skew.strips[at];
		tracker_count_access(tracker, strip->column->lowest, strip->size * repeats->count,
		                     strip->probe->loop_site, strip->probe->direction);
		strip_touch(tracker, repeats, strip);
	}
	return moving;
}
