// tracer/program/traits.h: what the program may do that concerns every thread which a patch would add.
#pragma once

#include "events/loop_run.h"
#include "tracer/program/program.h"

/** A set of enum program_trait, from the modules that are not the system's. */
uint32_t program_traits(const struct program *program);
/** True for a library function that reads errno for its caller. `name` may be NULL. */
bool function_reports_errno(const char *name);
