// tracer/loops/tracker.h: one thread's stack of running loops, and the dependences among its accesses.
// A clock ticks at each iteration of any loop. So the time of an earlier access says which of the running
// loops, if any, has gone round since; that loop carries the dependence. Threads are not compared.
#pragma once

#include "tracer/loops/calls.h"
#include "tracer/loops/level.h"
#include "tracer/loops/period.h"
#include "tracer/loops/shadow.h"
#include "tracer/loops/thread_state.h"
#include "tracer/probes/repeats.h"

enum {
	KNOWN_CONFLICTS = 4096,
	DISPLACED_READS = 1024,
	RECENT_SITES = 4096,
	RECENT_CALLS = 256,
	LESSON_SET_BITS = 12,
	TICKS_BETWEEN_LOOKS = 1024, // at whether a loop of short iterations repeats, or is settled
};

/** What became of a conflict like this the last time. */
struct known_conflict {
	uint64_t key;
	struct span span;
	bool is_on_heap;   // in a block of a known object
	unsigned streak;   // of such blocks in a row
	struct edge *edge; // NULL if it is no dependence
};

/** See lessons.h. */
struct lesson {
	uint64_t key;
	ph_addr lowest, highest;
	// An earlier access within so many ticks may yet shorten a distance.
	union {
		struct {
			uint16_t write, read, displaced;
			uint16_t displaced_level;
		};
		uint64_t any;
	} within;
};

struct tracker {
	uint64_t clock;
	uint64_t cost; // in quarters of a cycle
	uint64_t bytes_read, bytes_written;
	uint64_t blocks;       // a sum over the addresses that have been allocated
	struct level *top;     // only while there is one
	struct span unwatched; // where an access can concern no loop or call
	unsigned depth;
	bool has_paused_level; // the level above the top has been left, but may go on in another part
	bool is_sampled;
	bool compares_calls;
	bool is_plain;     // it watches, and neither of those two holds
	bool is_replaying; // what it has seen before, so no conflict is new
	bool has_read_too_early;
	const struct level *reading_ahead; // or NULL; see read_ahead.h
	struct span stack;
	struct thread_state thread_state;
	VEC(uint64_t) once_begins;    // of the static locals that are being initialised
	VEC(struct span) initialised; // the times of those that have been, ascending by their ends
	const struct loop_step *exit; // the branch that may just have left a loop
	struct survey *survey;
	struct traced_thread *thread;
	struct tracker *handler, *interrupted; // see handlers.h; either may be NULL
	ph_addr interrupted_sp;
	unsigned own_handlers; // that are running under this tracker
	struct cell outside;   // stands for the world beyond the system calls
	struct period period;
	struct call_watch calls;
	struct shadow shadow;
	struct known_conflict conflicts[KNOWN_CONFLICTS];
	struct displaced_read {
		ph_addr address;
		uint64_t read;
	} displaced[DISPLACED_READS];
	struct recent_site {
		const void *maker; // a probe, or the name of a function or system call
		const struct code_point *caller;
		uint16_t site;
	} recent_sites[RECENT_SITES]; // of library code, which has one for each caller
	struct recent_call {
		const struct code_point *caller;
		struct loop_step *step;
	} recent_calls[RECENT_CALLS];
	struct lesson (*lessons)[2]; // in the room, so that each set is one cache line
	char lesson_room[(sizeof(struct lesson[2]) << LESSON_SET_BITS) + CACHE_LINE_BYTES];
	unsigned unsure_lessons; // so far
	struct level ground;     // stands for the time before the outermost loop
	struct level levels[MAX_LEVELS];
};

/** An access, as one of the copies of an unrolled loop makes it. */
struct timed_access {
	ph_addr address;
	uint64_t size;
	uint64_t word;  // see touch_at
	uint64_t alike; // bytes beyond the first whose cells are just the same
	uint64_t salt;  // or 0; see lessons.h
};

// tracker.c
struct tracker *tracker_create(struct survey *survey, struct traced_thread *thread);
/** Ends its loops. */
void tracker_destroy(struct tracker *tracker);
/** The thread has come to a marked step. `cfa` and `sp` are 0 if the step knows its frame. */
void tracker_arrive(struct tracker *tracker, struct loop_step *step, ph_addr cfa, ph_addr sp);
/** The top loop has come to its header again. */
void tracker_tick(struct tracker *tracker);
/** As many more iterations of the top loop, which is a leaf, each at this cost. */
void tracker_tick_evenly(struct tracker *tracker, uint64_t count, uint64_t cost);
/** The last `count` iterations have come again. What they touched is now of the new ones. */
void level_repeat_ticks(struct level *level, unsigned count);
/** An exception or longjmp has set the stack pointer. */
void tracker_unwind(struct tracker *tracker, ph_addr sp);
/** The initialiser of a static local begins or ends. */
void tracker_note_once(struct tracker *tracker, bool begins);
/** False if there is no room. Else call tracker_leave_peeled after the accesses. */
bool tracker_enter_peeled(struct tracker *tracker, struct source_loop *source);
void tracker_leave_peeled(struct tracker *tracker, uint32_t bytes);

static inline struct level *tracker_top(struct tracker *tracker)
{
	return tracker->top;
}

/** False if no running loop wants dependences. */
static inline bool tracker_watches(const struct tracker *tracker)
{
	return tracker->top && tracker->top->is_watched;
}

/** Brings `is_plain` and `unwatched` up to date. */
static inline void tracker_note_change(struct tracker *tracker)
{
	tracker->is_plain = tracker_watches(tracker) && !tracker->is_sampled && !tracker->compares_calls;
	tracker->unwatched = tracker->compares_calls ? (struct span){ 0, 0 }
	                     : tracker_watches(tracker)
	                             ? (struct span){ tracker->stack.address, tracker->top->fresh_bytes }
	                             : (struct span){ 0, UINT64_MAX };
}

/** The innermost running loop that had begun by then, or the ground. */
static inline const struct level *level_or_ground(const struct tracker *tracker, uint64_t time)
{
	const struct level *level = tracker->top;
	while (time < level->entry)
		level--;
	return level;
}

/** The same for when a cell's word was set, or NULL. */
static inline const struct level *level_of(const struct tracker *tracker, uint64_t word)
{
	return touch_time(word) < tracker->levels[0].entry ? NULL
	                                                   : level_or_ground(tracker, touch_time(word));
}

/** As tracker_tick, where neither a period nor a sample is concerned. */
static inline void tracker_tick_plainly(struct tracker *tracker)
{
	struct level *level = tracker_top(tracker);
	uint64_t next = level->iteration_begin + level->copies, ticks = level->ticks;
	level_charge_ticks(level, tracker->cost - level->cost_at_tick, 1);
	level->cost_at_tick = tracker->cost;
	level->ticks = ticks + 1;
	if (level->even_ticks == ticks && next > tracker->clock) {
		level->even_ticks = ticks + 1;
	} else {
		next = ph_max(next, tracker->clock + 1);
		level->tick_times[ticks % REMEMBERED_ITERATIONS] = level->iteration_begin;
		level->tick_times[(ticks + 1) % REMEMBERED_ITERATIONS] = next;
	}
	level->iteration_begin = tracker->clock = next;
	tracker->has_paused_level = false;
	tracker->exit = NULL;
}

static inline void tracker_take_tally(struct tracker *tracker, uint64_t tally)
{
	tracker->cost += tally - tracker->thread->tally;
	tracker->thread->tally = tally;
}

static inline uint64_t probe_touched_bytes(const struct probe *probe)
{
	return probe->step && probe->step->is_widened ? probe->step->lane_bytes : probe->size;
}

static inline void tracker_count_bytes(struct tracker *tracker, uint64_t size, enum direction direction)
{
	if (direction & DIRECTION_READ)
		tracker->bytes_read += size;
	if (direction & DIRECTION_WRITE)
		tracker->bytes_written += size;
}

static inline void tracker_count_access(struct tracker *tracker, ph_addr address, uint64_t size,
                                        uint16_t site, enum direction direction)
{
	if (ph_unlikely(thread_state_holds(&tracker->thread_state, address)))
		thread_state_touch(tracker, address, site, direction);
	if (address - tracker->stack.address >= tracker->stack.size)
		tracker_count_bytes(tracker, size, direction);
}

// lessons.c. These need a running loop.
void cell_touch(struct tracker *tracker, struct cell *cell, const struct timed_access *touch,
                enum direction direction);
/** As shadow_touch, for an access that most likely has few cells. */
void shadow_apply(struct tracker *tracker, const struct timed_access *touch, enum direction direction);
/** Reads that are `like` this one, each so much further on as every `step`-th word of the list says. */
void shadow_read_listed(struct tracker *tracker, const uint64_t *listed, size_t step, size_t count,
                        const struct timed_access *like);
/** As shadow_touch, but it counts and samples the access too. */
void tracker_touch(struct tracker *tracker, const struct timed_access *touch, enum direction direction);

// ranges.c
void shadow_touch(struct tracker *tracker, const struct timed_access *whole, enum direction direction);

// holders.c
/** `site` is that of an access to it. `level` may be NULL. */
struct holder holder_at(struct tracker *tracker, const struct level *level, ph_addr address, uint16_t site);
/** As holder_at, but down to the member that holds the bytes, and with a heap block's origin. */
struct holder holder_in_detail(struct tracker *tracker, const struct level *level, struct span bytes,
                               uint16_t site);
/** True for data that the C++ library writes, and guards itself, while it serves streams that are not shared.
 */
bool is_cxx_librarys_upkeep(const struct tracker *tracker, ph_addr address, const struct loop_site *writer);

// columns.c
enum { FETCHED_AHEAD = 16 };

/** What is left to do. */
struct column_plan {
	uint32_t by_rows;  // a bit for each probe
	bool stands_still; // those touch the same bytes in each iteration
};

/** Asks for the cells early, so that their cache misses overlap. */
void tracker_prefetch_columns(const struct tracker *tracker, const struct repeats *repeats);

/** For the whole of a leaf that has just been entered, or of a loop that is not followed. Each probe must
 * have its site. */
struct column_plan tracker_take_columns(struct tracker *tracker, const struct repeats *repeats, bool is_leaf);

// strip.c
/** All as of now. */
void tracker_read_strided(struct tracker *tracker, const struct probe *probe, const struct column *column,
                          uint64_t count);
