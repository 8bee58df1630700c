// tracer/program/origin.h: the file and the inlined calls behind one of a point's lines.
#pragma once

#include "events/site_origin.h"
#include "tracer/program/program.h"

/** Sends a packet of TOPIC_SITES, unless `place` is no line of `point`. `point` may be NULL. */
struct ph_error *origin_send(struct code_point *point, const struct source_place *place,
                             struct event_sink *sink);
