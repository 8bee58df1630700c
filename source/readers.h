// source/readers.h: has phtrace-source read a run's units, several at a time.
#pragma once

#include "source/run_units.h"

/** Gives each place an answer, or else its unit a `why_unread`. A unit that has one already is left alone. */
void readers_run(struct run_units *run);
/** The same for one unit, which need not be among the run's. */
void readers_run_unit(struct run_units *run, struct run_unit *unit);
