// tracer/loops/level.h: a running loop, with the times and costs of its latest iterations.
#pragma once

#include "events/address.h"
#include "tracer/loops/cell.h"
#include "tracer/program/loop_map.h"

enum { REMEMBERED_ITERATIONS = 1024 };

/** One entry of a source loop. It may run in several parts: machine loops, and peeled accesses. */
struct level {
	uint64_t entry, part_begin, iteration_begin; // times
	uint64_t key;          // the same for the same stack of machine loops and frames
	struct cell kept, bit; // what a read keeps of a cell that was last read in it; and its own bit
	uint32_t displacement; // its place among the displaced reads
	uint32_t copies;       // as its machine loop's when it began, or 1
	struct source_loop *source;
	struct machine_loop *machine; // NULL for a peeled access
	uint64_t context;             // the same for the same stack of loops
	ph_addr cfa, sp;              // 0 for a leaf
	ph_addr floor;                // the stack below this is new in each iteration
	uint64_t fresh_bytes;         // of that, if it is the thread's own stack
	unsigned index;               // in the tracker
	uint64_t ticks;               // in this part
	uint64_t even_ticks;          // how many of those came at even times, with no loop inside
	uint64_t iterations;          // in the parts that have ended
	uint64_t cost_at_entry, cost_at_tick, read_at_entry, written_at_entry;
	unsigned __int128 cost_squares;          // over this part
	unsigned __int128 cost_moment;           // each tick weighed by its number
	uint64_t blocks_at_tick, last_blocks[2]; // as in struct tracker; the second is of the last two ticks
	uint64_t last_cost;                      // of a tick
	uint64_t last_read_ahead;                // the time that those reads were given
	bool is_settled;                         // see settling.h
	bool is_watched;                         // it or a level below is not
	bool is_recursive;                       // a level below is the same loop
	uint64_t tick_times[REMEMBERED_ITERATIONS]; // from the last even one on
};

/** Call it when the machine loop and the frame are known. */
static inline void level_set_key(struct level *level)
{
	level->key = u64_mix(level[-1].key + (uintptr_t)(level->machine ?: (void *)level->source) +
	                     level->is_settled + (level->fresh_bytes << 32 | level->fresh_bytes >> 32));
}

/** Of this part; one of the last REMEMBERED_ITERATIONS, or an even one. */
static inline uint64_t level_tick_time(const struct level *level, uint64_t tick)
{
	return tick <= level->even_ticks ? level->part_begin + tick * level->copies
	                                 : level->tick_times[tick % REMEMBERED_ITERATIONS];
}

/** False if the time lies before the last so many ticks, or too far back to tell its own. UINT16_MAX is all.
 */
static inline bool level_has_within(const struct level *level, uint64_t time, uint64_t ticks)
{
	enum { TOLD = REMEMBERED_ITERATIONS - 1 };
	if (ticks > TOLD && level->ticks - level->even_ticks >= TOLD)
		ticks = TOLD;
	return ticks && (ticks == UINT16_MAX ||
	                 time >= level_tick_time(level, level->ticks - ph_min(ticks, level->ticks)));
}

/** Charges the tick that is ending, and the next `count - 1` alike. */
static inline void level_charge_ticks(struct level *level, uint64_t cost, uint64_t count)
{
	level->cost_squares += (unsigned __int128)(cost * count) * cost;
	level->cost_moment += (unsigned __int128)cost * level->ticks * count;
	level->cost_moment += (unsigned __int128)(cost * count) * (count - 1) / 2;
	level->last_cost = cost;
}
