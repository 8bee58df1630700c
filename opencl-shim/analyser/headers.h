// opencl-shim/analyser/headers.h: shows clang a unit's headers as they were when the host built it.
#pragma once

#include "core/words.h"
#include "events/launch_log.h"

/** Writes them to a new folder, if there are any, and adds options to `clang`, a command. */
struct ph_error *headers_lay_out(const struct program_unit *unit, owned_words *clang, char **folder_ret);
/** Takes NULL. */
void headers_remove(char *folder);
