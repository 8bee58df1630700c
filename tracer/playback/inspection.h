// tracer/playback/inspection.h: while the timed run is stopped between two fragments, takes the values that
// playback needs, and checks that each input is still as its recorded producer left it. That catches a
// write which the traced run did not see. All does nothing once the playback has an obstacle.
#pragma once

#include "tracer/playback/call_state.h"
#include "tracer/playback/recorder.h"

/** The arguments of call `consumer` hold a value that call `producer` came up with. */
struct passed_value {
	uint32_t producer, consumer;
};

struct inspection {
	struct playback *playback;
	const struct recorder *recorder;
	uint32_t step;           // the one that is running
	struct call_state entry; // of the latest call
	VEC(struct inspected_step) steps;
	struct u64_map origins;          // by value: the call that gave it, or 0 for none; plus 1
	VEC(struct passed_value) passed; // by consumer
	byte_buffer bytes, part;
};

/** Makes the playback's steps out of the recorder's fragments. */
void inspection_begin(struct inspection *inspection, struct recorder *recorder);
void inspect_entry(struct inspection *inspection, struct replica *replica, uint32_t function,
                   ph_addr return_address);
void inspect_return(struct inspection *inspection, struct replica *replica);
/** The program has ended. */
void inspection_finish(struct inspection *inspection);
void inspection_free(struct inspection *inspection);
