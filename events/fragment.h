// events/fragment.h: the packets of TOPIC_FRAGMENTS that describe a run's fragments, and a plan for them.
// Each packet begins with a number for its kind. docs/internals/packets.md is the specification.
#pragma once

#include "events/bytes.h"

/** Saved files depend on these numbers. Balancing passes over other kinds, and copies them into a plan. */
enum fragment_packet_kind {
	FRAGMENT_PACKET_RECORD = 1,
	FRAGMENT_PACKET_MORE_NEEDS = 2, // of the latest record
	FRAGMENT_PACKET_PLAN = 3,
	FRAGMENT_PACKET_SLOTS = 4,
	FRAGMENT_PACKET_FIRST_FREE = 16,
};

enum { PLAN_VERSION = 1, MOST_NODES = 1 << 16, MOST_FRAGMENTS = 1 << 30 };

// Bounds that keep every sum finite.
#define MOST_SECONDS 1e15
#define LEAST_BANDWIDTH 1e-3

struct fragment_need {
	uint32_t producer; // the id of an earlier fragment
	uint64_t bytes;    // 0 if only the order matters
};

/** A fragment's id is the number of records before it. Each node runs its fragments in that order. */
struct fragment_record {
	const char *function; // NULL for the code between calls
	double seconds;
	uint32_t node; // where it ran; below MOST_NODES
	bool pinned;   // it must stay there
	size_t need_count;
	const struct fragment_need *needs;
};

struct plan_slot {
	uint32_t node;
	double start; // predicted
};

struct plan_record {
	const char *algorithm;
	uint32_t nodes; // a rank each
	double latency, bandwidth, makespan;
	size_t slot_count;
	const struct plan_slot *slots; // by fragment id
	uint32_t cores;                // so many ranks in a row share a machine
	double start_seconds,
		deal_seconds; // what playback was taken to cost; no time above includes the first
};

// Each sends as many packets as it takes.
struct ph_error *fragment_emit(struct event_sink *sink, const struct fragment_record *record);
/** Comes after the last fragment. */
struct ph_error *plan_emit(struct event_sink *sink, const struct plan_record *plan);

/** 0 if the packet is of another topic, or empty. */
uint64_t fragment_packet_kind(const struct event_packet *packet);

/** Gathers the records of a stream, and owns all that they point to. All zeros is empty. */
struct fragment_log {
	VEC(struct fragment_record) records;
	bool has_plan;
	struct plan_record plan;
	VEC(struct plan_slot) slots;
};

/** Takes any packet, and checks those that it knows. */
struct ph_error *fragment_log_add(struct fragment_log *log, const struct event_packet *packet);
/** Call after the last packet. Checks that a plan places every fragment, and no pinned one elsewhere. */
struct ph_error *fragment_log_finish(struct fragment_log *log);
void fragment_log_free(struct fragment_log *log);
