// tracer/loops/period.h: spares the tracker the iterations that repeat earlier ones, as a solver's time steps
// do. A *period* is one iteration of a loop, or several short ones; and twice that where buffers take turns.
// One is put on tape, and the next is compared with it while it is analysed. If they are the same, address
// for address, then any further one that is the same can show no new dependence, and leaves the shadow memory
// as it finds it, but for being later. Such a period is only compared and counted. If it turns out to differ,
// the part before that is read from the tape.
#pragma once

#include "events/loop.h"
#include "tracer/loops/tape.h"

struct tracker;
struct level;

enum period_stage {
	PERIOD_NONE,
	PERIOD_WANTED,
	PERIOD_TAPING,
	PERIOD_DIFFERING, // this one differs, as a step that prints does; the next is checked against the
	                  // same tape
	PERIOD_CHECKING,
	PERIOD_SKIPPING,
};

enum { LEAST_PERIOD_COST = 40000 }; // as a tracker counts it

/** A tracker's running totals, or what a period adds to them. */
struct period_totals {
	uint64_t cost, bytes_read, bytes_written, tally;
	unsigned __int128 cost_squares, cost_moment; // of its level; what it adds, as if it began at tick 0
};

/** All zeros is idle. */
struct period {
	enum period_stage stage;
	unsigned level, length; // the index of the loop, and its iterations in a period
	bool takes_pairs;
	uint64_t part_begin; // of that level
	uint64_t end_tick;   // of the period that is being taped or checked
	struct period_totals totals;
	VEC(struct period_loop {
		struct source_loop *loop;
		struct loop_record record; // as it stood before the check; later what a period adds
		uint32_t peeled_bytes;
	}) loops;
	struct tape tape;
};

/** The level is ending an iteration that cost as much as the one before. */
void period_consider(struct tracker *tracker, const struct level *level, uint64_t cost);
/** After the tracker has read these records, which began under `caller`. */
void period_note_read(struct tracker *tracker, const uint64_t *record, const uint64_t *end,
                      const struct code_point *caller);
/**
 * While checking or skipping: returns where the records that match end, which may be at once. The tracker
 * reads them only in the first case. Call period_note_matched when they have been read.
 */
const uint64_t *period_match(struct tracker *tracker, const uint64_t *record, const uint64_t *end);
void period_note_matched(struct tracker *tracker);
/** Brings the tracker up to date, and goes idle. */
void period_abandon(struct tracker *tracker);

/** Then call period_note_read after each record. */
static inline bool period_takes_each_record(const struct period *period)
{
	return period->stage > PERIOD_NONE && period->stage < PERIOD_CHECKING;
}
