// opencl-shim/analyser/compile.h: turns a logged program into bitcode, with clang.
#pragma once

#include "events/launch_log.h"

/** Appends a blob of bitcode for each unit of a LOG_PROGRAM. An error's hint has clang's diagnostics. */
struct ph_error *compile_program(struct blob record, byte_buffer *out);
