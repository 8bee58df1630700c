// tracer/playback/waypoint.h: runs a replica with one thread to a struct play_stop.
// A loop's counter does that at full speed. Without one, each arrival is a breakpoint's stop.
#pragma once

#include "events/playback.h"
#include "tracer/playback/counter_code.h"
#include "tracer/process/replica.h"

/** All zeros is one that is not set. */
struct waypoint {
	struct play_stop stop;              // with the arrivals that are still to come
	const struct play_counter *counter; // or NULL
	uint8_t covered[COUNTER_JUMP_BYTES];
	struct u64_map counters; // by address: those that have been mapped, or could not be
};

/** `function` is that of the step, or of the next. False, setting nothing, if the thread is there already. */
bool waypoint_set(struct waypoint *waypoint, struct replica *replica, struct play_stop stop,
                  const struct play_function *function);
/** Call at each breakpoint's stop. Once it is reached, it is no longer set. */
bool waypoint_is_reached(struct waypoint *waypoint, struct replica *replica);
void waypoint_free(struct waypoint *waypoint);
