// opencl-shim/analyser/service.h: answers the records of a launch log.
// A program is compiled once, a kernel's model is built once, and equal launches are analysed once.
#pragma once

#include "opencl-shim/analyser/analyse.h"

struct service {
	int out;
	unsigned effort;
	struct focus focus;
	bool is_strict;                   // a launch that cannot be analysed is an error
	bool has_socket;                  // for the shim's questions
	bool is_hurried;                  // new launches are no longer analysed
	bool has_failed;                  // the answers cannot be written, or a refusal has been
	struct u64_map programs, kernels; // by id
	struct u64_map numbers;           // of launches sent, by the id of a record or of what matters in it
	struct u64_map results;           // packets, by what matters apart from which buffers they are
	struct u64_map plans;             // encoded, by launch and shares
	uint32_t launch_count;
	byte_buffer sequence, runs; // packets that are still open
	uint32_t streak_launch, streak_length;
};

void service_take(struct service *service, uint64_t kind, struct blob body);
/** Answers a question of events/launch_plan.h, about a launch that has yet to run. */
const byte_buffer *service_plan(struct service *service, struct blob question);
/** Sends the sequence so far. */
void service_flush(struct service *service);
void service_warn(struct service *service, const char *text, bool launches_lost);
