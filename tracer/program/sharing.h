// tracer/program/sharing.h: what machine code that has not run would share with its other calls.
#pragma once

#include "disasm/flow/routine.h"

bool names_stream_function(const char *name);
/** Of the library: one that does input or output, or keeps state from call to call. NULL gives false. */
bool names_sharing_function(const char *name);
/** By block. The others end the program, which is harmless in any order. The caller frees it. */
bool *routine_returning_blocks(const struct routine *routine);
/** To a variable or an element of an array. */
bool step_writes_static(const struct routine *routine, const struct step *step);
/** See `shares` of struct call_effects. */
bool routine_shares(const struct routine *routine);
