// tracer/playback/system_call_kinds.h: which system calls a muted program may make.
#pragma once

#include <sys/types.h>

#include "core/memory.h"

/** It changes nothing but process `pid` itself, and what that has open. */
bool system_call_is_contained(pid_t pid, long number, const uint64_t *args);
/** It removes, renames or otherwise changes a file without opening it, and gives 0 if that works. */
bool system_call_changes_files(long number);
