// opencl-shim/analyser/compile.h: turns a logged program into bitcode, with clang.
#pragma once

#include "events/launch_log.h"

/** Appends a blob of bitcode for each unit of a LOG_PROGRAM. An error's hint has clang's diagnostics. */
struct ph_error *compile_program(struct blob record, byte_buffer *out);
/** For a program with no device: the macros that it tests and a device may define, as a list; or NULL. */
char *compile_device_macros(struct blob record);
