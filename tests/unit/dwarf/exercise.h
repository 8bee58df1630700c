// tests/unit/dwarf/exercise.h: asks a module all that the tracer might, however damaged its file is.
#pragma once

#include "dwarf/debug_info.h"

void exercise_module(struct module *module);
