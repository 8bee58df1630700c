// tracer/playback/chunks.h: cuts loops into chunks of iterations, which are recorded as calls are.
// That is done to a loop that -fragments names, and to any loop whose fragments prove to be many and short.
// Short fragments that no loop can batch are passed over: they become part of the code between calls.
// Only a program with one thread is cut. Costs are in quarters of a cycle, as struct effect estimates them.
#pragma once

#include "tracer/probes/fragment_loops.h"

struct strand;

enum { LEAST_CHAINS = 4 }; // after which an entry is one chunk

struct loop_progress {
	uint32_t function; // its number in the playback plus 1, once it has had a chunk
	bool is_running, is_batched;
	bool has_results;                      // what follows it needs all its chunks
	const char *carried;                   // or NULL; what makes each chunk need the one before
	const char *deed;                      // the latest reason for abandoning a chunk
	size_t chunks, abandoned;              // the first includes the second
	uint32_t first_serial, earlier_serial; // of this entry, and of the one before
	// In a chain, each chunk needs the one before it, and none of the entry before. So cutting it gains
	// nothing.
	bool is_chain, was_cut;             // of this entry
	unsigned chains;                    // the entries in a row that were cut and proved so
	uint64_t began, entry_cost;         // of this entry, and of the one before
	uint64_t seen_cost, seen_fragments; // at its latest marker
	struct {
		uint64_t batchings, cost, fragments;
	} trial; // since some loop was last batched, or this one judged
};

/** All zeros is the start. */
struct chunker {
	VEC(struct fragment_loop *) cut; // those that have had a chunk
	VEC(struct arrivals) calls;      // by function
	uint64_t gap_number, chunk_number, batchings;
	uint64_t chunk_began;
	uint32_t informed; // the serial of the latest code between calls that is, plus 1
	bool chunk_has_calls;
	bool gap_has_calls; // that are no fragments, since they were passed over or in an abandoned chunk
	struct {
		uint64_t debt, cost; // what fragments have cost beyond their work, and as of when
		bool is_on;          // the debt has grown too large
		uint64_t count;      // of the fragments that were passed over
		ph_addr stack;       // of the one that is running, or 0
		const struct fragment_loop *loop; // of that one, if it is a chunk
	} passing;
};

/** `cost` is the thread's so far. */
void chunks_pass_marker(struct strand *strand, struct loop_marker *marker, ph_addr sp, uint64_t cost);
/** At each entry of a named function. True if a fragment begins with it. */
bool chunks_admit_call(struct strand *strand, uint32_t function, ph_addr sp, uint64_t cost);
/** The stack pointer is now `sp`. */
void chunks_leave_frames(struct strand *strand, ph_addr sp);
/** Before the open fragment gives way to one of `next`, or to none. */
void chunks_end_fragment(struct strand *strand, uint32_t next);
void chunks_end_program(struct strand *strand);
/** The open chunk does what a played one must not, so it becomes code between calls. */
void chunk_abandon(struct strand *strand, const char *deed);
void chunker_free(struct chunker *chunker);
