// tracer/playback/rank/exchange.h: parcels between ranks; the only MPI. A failure of MPI itself ends every
// rank. Sending never waits. A parcel is kept where it arrives until it is asked for.
#pragma once

#include "core/u64_map.h"
#include "core/vec.h"

struct parcel {
	uint64_t label; // distinct among those that one rank gets
	uint64_t size;
	uint8_t bytes[];
};

#define PARCEL_MAX_BYTES (UINT64_C(15) << 30)

struct exchange {
	int rank, ranks;
	VEC(struct flight) flights;
	long pause;             // in microseconds, until the flights are looked at again
	struct u64_map arrived; // by label
};

struct parcel *parcel_create(uint64_t label, uint64_t size);

void exchange_open(struct exchange *ret);
/** Takes over the parcel. */
void exchange_send(struct exchange *exchange, int rank, struct parcel *parcel);
/** Moves parcels along. Returns in how many microseconds it wants to do so again. */
long exchange_progress(struct exchange *exchange);
/** The caller frees it. */
struct parcel *exchange_await(struct exchange *exchange, uint64_t label);

// All ranks call these together.
uint64_t exchange_least(struct exchange *exchange, uint64_t number);
uint64_t exchange_sum(struct exchange *exchange, uint64_t number);
void exchange_close(struct exchange *exchange);

/** Ends all the ranks. */
void exchange_abort(int status);
