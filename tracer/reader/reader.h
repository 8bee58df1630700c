// tracer/reader/reader.h: what an engine does with a traced process: begin and end its threads, and read
// their rings.
#pragma once

#include "tracer/objects/traced.h"

// lifetimes.c
/** Call process_destroy on `*ret` even if this fails. */
struct ph_error *process_create(struct trace *trace, pid_t pid, struct traced_process **ret);
void process_destroy(struct traced_process *process);
/** Copies into `child` what a fork by `thread` leaves it. */
void process_inherit(struct traced_process *child, const struct traced_thread *thread);
/** Catches up with libraries that were loaded or unloaded. */
void process_notice_images(struct traced_process *process);
struct traced_thread *process_thread(const struct traced_process *process, pid_t tid);
struct traced_thread *thread_create(struct traced_process *process, pid_t tid);
void thread_destroy(struct traced_thread *thread);

// gaps.c
/** Only the first call for an image says anything. */
void warn_of_gaps(struct traced_process *process, struct image *image);

// reader.c
/** Reads a little, in an order that respects the threads' stamps. False if there was nothing. */
bool reader_read_some(struct traced_process *process);
/** Reads all that has been committed and is not held. */
void reader_catch_up(struct traced_process *process);
/** Reads until half of the thread's ring is free. */
void reader_make_room(struct traced_thread *thread);
