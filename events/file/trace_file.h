// events/file/trace_file.h: saves the event stream in a file, and plays it back. See
// docs/internals/trace-format.md.
#pragma once

#include "events/event.h"

struct trace_writer;

/**
 * Fails at once if `path` cannot be written. A file that exists is left as it is until EVENT_START; one
 * that this creates is removed on closing if that never came. The caller must ignore SIGPIPE and SIGXFSZ
 * to get those failures as errors.
 */
struct ph_error *trace_writer_open(const char *path, struct trace_writer **ret);
/** The sink returns a write error once, and drops what follows. The file stays readable. */
struct event_sink *trace_writer_sink(struct trace_writer *writer);
/** Writes what is pending and frees the writer, which may be NULL. */
struct ph_error *trace_writer_close(struct trace_writer *writer);

/**
 * Gives `sink` the file's events, checked against all that events/event.h promises. Accesses may be grouped
 * differently than they were written. A cut or damaged file is no error: it ends with an EVENT_WARNING that
 * has `accesses_lost`, and without EVENT_END (or even EVENT_START). An error from the sink ends the reading.
 */
struct ph_error *trace_read(const char *path, struct event_sink *sink);
/** The same without instances, their accesses and edits, and many times faster. */
struct ph_error *trace_read_outline(const char *path, struct event_sink *sink);
/** Whether the trace is one that `balance` has made a plan of. It reads no more than a plan would hold. */
bool trace_is_plan(const char *path);
/** The same as trace_read for several files, as one run with the first one's start. Packets pass as they are.
 */
struct ph_error *trace_read_all(char *const *paths, size_t count, struct event_sink *sink);
