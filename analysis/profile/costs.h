// analysis/profile/costs.h: what work costs on a typical machine, in cycles. docs/internals/models.md lists
// the figures. They are never the measured ones, so that a trace has the same profile wherever it was made.
#pragma once

#include "events/machine.h"

enum { ALLOCATION_CYCLES = 50 }; // a malloc and its free

/** A typical machine's figure, with cycles in place of seconds. */
double typical_cycles(enum machine_figure figure);
/** To copy within an object of that footprint, as memmove does. */
double copy_cycles(double bytes, double footprint);
/** Of an access to any place in so many bytes. */
double scattered_cycles(double footprint);
