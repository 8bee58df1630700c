// tracer/loops/tasks.h: does the tasks of an agenda. The reader's pieces do the same for single records.
#pragma once

#include "tracer/loops/agenda.h"
#include "tracer/loops/loop_reader.h"

enum { TASKS_MOST_ROWS = 12 }; // more are cheaper by columns

typedef void task_reader(struct tracker *tracker, const struct task *task, ph_addr address);

/** By kind, for an access that is not passed over. */
extern task_reader *const task_readers[TASK_ACCESS_KINDS];

/** `words` are the mark's, after any tally. */
void task_take_mark(struct tracker *tracker, const struct probe *mark, const uint64_t *words);
/** False, doing nothing, unless the summary is short and its block has an agenda. `count` is its whole rows.
 */
bool tasks_take_summary(struct traced_thread *thread, struct block *block, const uint64_t *record,
                        uint64_t count);
/** The `chosen` probes, among them all that are no accesses, from a row on. False as above. */
bool tasks_take_rows(struct traced_thread *thread, const struct repeats *repeats, uint64_t from,
                     uint32_t chosen);
