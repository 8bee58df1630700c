// dwarf/info/macros.h: the macro records that `gcc -g3` and `clang -fdebug-macro` write.
#pragma once

#include "dwarf/info/debug.h"
#include "events/unit_build.h"

/** Sets `build->macros`. They stay empty unless all of them can be read. */
void unit_read_macros(const struct unit *unit, struct unit_build *build);
