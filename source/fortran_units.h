// source/fortran_units.h: reads a run's Fortran units.
#pragma once

#include "source/run_units.h"

/** Answers their places. */
void fortran_units_read(struct run_units *run);
