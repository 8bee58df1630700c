// tracer/objects/counters.h: accesses to a static scalar at a fixed address leave no record. Their block adds
// to a counter in the thread's area, which is read now and then. A signal inside the block may count it
// twice.
#pragma once

#include "tracer/objects/traced.h"

/** Gives a counter to those of the probes that can do with one. Returns its place in a thread's area, or 0.
 */
int counters_add(struct traced_process *process, const struct probe *probes, size_t count);
/** Sends the accesses that have been counted since the last time. */
void counters_read(struct traced_process *process);

/** The marks and the counters fill one space from its two ends. */
static inline size_t process_mark_room(const struct traced_process *process)
{
	return RING_MARKS - process->marks.count - process->counters.count * sizeof(uint64_t);
}
