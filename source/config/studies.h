// source/config/studies.h: describes the places of one reading. Once that takes a while, other processes
// take some of the hot ones.
#pragma once

#include "source/config/reading.h"

/** Fills in those of the reading's facts whose flag is set. */
void study_places(struct unit *unit, const struct reading *reading, const bool *is_wanted, bool may_share);
