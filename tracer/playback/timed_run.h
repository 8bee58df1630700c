// tracer/playback/timed_run.h: the second run of -fragments, muted and at full speed, which times the
// calls and notes what the program takes from outside.
#pragma once

#include "tracer/playback/inspection.h"
#include "tracer/playback/outside.h"

struct timed_call {
	uint32_t function;
	uint64_t argument_key;
	double seconds, seconds_before; // the second is of the code since its thread's last call
};

struct timings {
	VEC(struct timed_call) calls;
	VEC(double) tails; // by thread: the seconds after its last call
};

struct timed_run {
	struct recorder *recorder;
	struct inspection *inspection;
	struct outside outside;
	double timeout; // the most seconds between two stops
	struct timings timings;
	void *context;
	void (*on_progress)(void *context, size_t done, size_t calls); // or NULL
};

/** An error says why it stopped early; what it has timed by then holds. */
struct ph_error *timed_run(struct timed_run *run, const struct replica_launch *launch);
