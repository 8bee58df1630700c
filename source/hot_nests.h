// source/hot_nests.h: searches a run's costly nests for a faster order, which the plan may then take.
#pragma once

#include "source/run_units.h"

/** After run_units_group: gives the places of those nests their questions. */
void hot_nests_ask(struct run_units *run);
/** A LOOP_PACKET_NEST for one of the place's loops. It is empty unless the answer is a faster order. */
byte_buffer hot_nest_packet(const struct run_place *place, uint32_t loop);
