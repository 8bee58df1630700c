// events/file/trace_summary.h: bytes that follow a trace's end record, and are found from the end of the
// file.
#pragma once

#include "events/bytes.h"
#include "events/file/trace_file.h"

enum { TRACE_SUMMARY_FOOTER_BYTES = 8 }; // its frame's size, and a mark

/** Appends it, packed, to what is to be written. One that is too large is left out. */
void trace_summary_pack(byte_buffer *out, const byte_buffer *summary);
/** Empty unless the file has a sound one. The caller frees it. */
byte_buffer trace_summary_read(const char *path);
/** Does nothing unless the end record has been written. */
struct ph_error *trace_writer_add_summary(struct trace_writer *writer, const byte_buffer *summary);
