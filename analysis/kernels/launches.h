// analysis/kernels/launches.h: what the OpenCL launches of a run read and write.
#pragma once

#include "analysis/kernels/findings.h"

/** Creates `*launches` on first use. Returns false if the packet is malformed. */
bool launches_add(struct launch_findings **launches, const struct event_packet *packet);
// These two take NULL.
void launches_finish(struct launch_findings *launches, unsigned devices);
void launches_destroy(struct launch_findings *launches);
