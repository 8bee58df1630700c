// opencl-shim/analyser/isolate.h: runs work in a child process, since neither LLVM nor isl can be
// interrupted.
#pragma once

#include "events/launch_log.h"

struct isolation;

/** Hands over a result. The last one counts, even if the work then crashes or runs out of time. */
void isolation_deliver(struct isolation *isolation, const byte_buffer *result);

/** Fails only if there is no result. `what` begins the error's message. */
struct ph_error *isolate(const char *what, unsigned seconds,
                         struct ph_error *(*work)(struct isolation *isolation, const void *context),
                         const void *context, byte_buffer *ret);
void error_encode(const struct ph_error *err, byte_buffer *out);
