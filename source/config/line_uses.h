// source/config/line_uses.h: where the number of a line may get into a program's output. A patch that adds
// lines must keep those numbers.
#pragma once

#include "source/config/names.h"

/** Fills the unit's `line_uses`. The message of a branch that ends the program does not count. */
void note_line_uses(struct unit *unit, struct names *names);
