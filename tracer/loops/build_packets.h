// tracer/loops/build_packets.h: says how each unit that has a loop was built, as events/unit_build.h.
#pragma once

#include "tracer/loops/survey.h"

/** Call it after the loops' own packets. */
void survey_emit_builds(const struct survey *survey);
