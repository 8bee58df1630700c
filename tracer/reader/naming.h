// tracer/reader/naming.h: finds the variable that receives a heap block.
// The first block from each calling context stops the thread. It is then followed for a few instructions
// in each of the context's frames, and the variables are searched for its address. Until it has a name,
// the thread's records wait in the ring, since the name brings the element size.
// After each call here, the engine heeds the thread's `wants_step` and `wanted_returns`.
#pragma once

#include "tracer/reader/reader.h"

/** The thread has just returned from an allocator; `call` is the record that is about to be written. */
void naming_begin(struct traced_thread *thread, const struct user_regs_struct *regs,
                  const struct library_call_record *call);
/** The thread has just returned from an allocator of the program's own. */
void naming_begin_carved(struct traced_thread *thread, const struct user_regs_struct *regs);
/** Call at any stop in the program's own state, while there are pending names. */
void naming_visit(struct traced_thread *thread, const struct user_regs_struct *regs);
/** The ring is full, so the records can wait no longer. */
void naming_stop_holding(struct traced_thread *thread, const struct user_regs_struct *regs);
/** The thread has stopped at these probes. */
void naming_look(struct traced_thread *thread, const variable_probes *probes, uint64_t bias,
                 const struct user_regs_struct *regs);
void naming_abandon(struct traced_thread *thread);
/** Naming may take a fixed time and a share of the run; beyond that, only new allocation sites are examined.
 */
bool naming_has_time(const struct trace *trace);
