// tracer/loops/read_ahead.h: takes many iterations' reads at once, where they are of an object that stays
// unchanged. The cells get the present time. That hides no dependence and moves none to another loop,
// provided that the loop has gone round since the last write, and does so again before the next.
#pragma once

#include "tracer/loops/tracker.h"

enum { READ_AHEAD_MOST_WRITES = 32 };

struct read_ahead {
	struct tracker *tracker;
	struct level *level; // whose iterations they are
	size_t write_count;  // may be more than fit
	struct {
		ph_addr lowest, highest;
	} writes[READ_AHEAD_MOST_WRITES]; // addresses of bytes
};

static inline void read_ahead_begin(struct read_ahead *ahead, struct tracker *tracker, struct level *level)
{
	ahead->tracker = tracker;
	ahead->level = level;
	ahead->write_count = 0;
}

/** First give it all that runs meanwhile. */
void read_ahead_note_all(struct read_ahead *ahead, const struct repeats *repeats);

/** Rows `from` to `to` of the `chosen` probes. Returns those that it took. */
uint32_t read_ahead_columns(struct read_ahead *ahead, const struct repeats *repeats, uint32_t chosen,
                            uint64_t from, uint64_t to);
