// tracer/objects/counters.h: accesses to a static scalar at a fixed address leave no record. Their block adds
// to a counter in the thread's area, which is read now and then. Each access has a counter too, of the times
// that the guardian took the thread out of the block just before it.
#pragma once

#include "tracer/objects/traced.h"

/** For those of the probes that are countable. Returns the block's slot in a thread's area, or 0. */
int counters_add(struct traced_process *process, const struct probe *probes, size_t count);
/** Sends the accesses that have been counted since the last time. Unless `is_last`, a few may wait. */
void counters_read(struct traced_process *process, bool is_last);

/** Of the block's `nth` counted access, from 0. */
static inline int counter_slot_of_access(int block_slot, size_t nth)
{
	return block_slot - (int)((nth + 1) * sizeof(uint64_t));
}

/** The marks and the counters fill one space from its two ends. */
static inline size_t process_mark_room(const struct traced_process *process)
{
	return RING_MARKS - process->marks.count - process->counters.count * sizeof(uint64_t);
}
