// analysis/phases/strided.h: adds any strided columns to a track, without walking most iterations.
#pragma once

#include "analysis/phases/run.h"

/** The backlogs must be empty. */
void track_add_strided(struct track *track, const struct instance_run *run);
