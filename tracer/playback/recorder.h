// tracer/playback/recorder.h: cuts each thread's accesses into fragments, and finds for each the earlier
// ones that wrote what it reads. Only that orders fragments: each node has a memory of its own.
#pragma once

#include "events/playback.h"
#include "tracer/playback/chunks.h"
#include "tracer/playback/marks.h"
#include "tracer/playback/writers.h"
#include "tracer/probes/fragment_probes.h"

enum { BETWEEN_CALLS = UINT32_MAX, STILL_OPEN = UINT32_MAX, NEVER = UINT32_MAX };

/** Known by its serial, its place in the order of opening. Its id is its place in the order of closing. */
struct recorded_fragment {
	uint32_t id;       // or STILL_OPEN
	uint32_t function; // or BETWEEN_CALLS
	uint32_t thread;
	ph_addr stack, return_address; // of a call
	uint64_t argument_key;         // of a call
	ph_addr frames_top;            // the stack below this is a call's own
	uint64_t accesses;
	struct play_stop stop;
	bool is_informed;   // between calls: it has used what some call made
	bool is_awaited;    // so chunks need it, whether or not they read its bytes
	play_inputs inputs; // producers are ids
	// Of a call:
	extents writes, slots_read, slots_written;
	byte_buffer allocations;
};

/** The first thread's code between calls stays on the first node. */
static inline bool fragment_is_pinned(const struct recorded_fragment *fragment)
{
	return fragment->function == BETWEEN_CALLS && !fragment->thread;
}

/** Where some code is in any run of the program. */
struct code_place {
	uint64_t inode, offset; // from the file's first mapping
};

struct recorder {
	VEC(char *) names;
	struct playback playback;       // its functions and obstacle are filled in on the way
	VEC(struct code_place) places;  // of each function
	struct code_place getenv_place; // zeros if there is none
	struct fragment_entries entries;
	struct chunker chunker;

	VEC(struct recorded_fragment *) opened, closed;
	VEC(struct strand *) strands; // by thread; NULL once it has ended
	const struct address_space *space;
	struct writers writers;
	struct u64_map heap_sizes; // by address
	uint32_t latest_mapper;    // the serial that answers for bytes which nobody was seen to write
	size_t gathered;           // the closed fragments before this have been gathered
	ph_addr stack_floor;       // all above is the first thread's stack
	uint32_t first_wary;       // see strand_grow_wary; or NEVER
	bool is_threaded;
	bool has_overlaps;     // a call was read from before it ended
	bool has_escapes;      // a call was left by an exception or a jump
	extents read, written; // scratch
};

/** One thread's way through its fragments. */
struct strand {
	struct marks marks;
	struct marks slots; // of a chunk; see struct play_slots
	uint64_t accesses;
	uint64_t cost;              // but for its tally
	struct fragment_loop *loop; // whose chunk is open, or NULL
	struct recorder *recorder;
	struct recorded_fragment *open;
	uint32_t serial;
	struct u64_map inputs; // by producer, to a place in `open->inputs` plus 1
	struct extent frames;  // where the open call's own can be; empty between calls
	ph_addr lowest_frame;  // that it has touched there since it was last settled
	ph_addr dead_below;    // between calls: the stack below this holds nothing; or 0
};

/** `names` has commas between them. */
struct recorder *recorder_create(const char *names, uint64_t stack_limit);
void recorder_destroy(struct recorder *recorder);
/** True for a read-only part of the program or a library, which every copy of it has. */
bool recorder_is_constant(const struct recorder *recorder, ph_addr address);

/** NULL for a thread of any process but the first. */
struct strand *strand_create(struct recorder *recorder, const struct address_space *space);
/** Takes NULL. */
void strand_destroy(struct strand *strand);

/** Also true in a chunk. */
static inline bool strand_is_in_call(const struct strand *strand)
{
	return strand->open->function != BETWEEN_CALLS;
}

/** Closes the open fragment, and returns the next. */
struct recorded_fragment *strand_next(struct strand *strand, uint32_t function);
/** For a call that has just begun. The stack below `top` is its own. */
void strand_own_frames(struct strand *strand, ph_addr top);
/** The open fragment becomes part of the code before it, which goes on. */
void strand_dissolve(struct strand *strand);
/** The open fragment cannot begin before that one has ended. */
void strand_await(struct strand *strand, uint32_t serial);
/** Makes the accesses so far count: what follows comes after them, also in other threads. */
void strand_settle(struct strand *strand);
/** The range has been handed out or given back, so that what was written there is gone. */
void strand_forget(struct strand *strand, struct extent range);
/** The bytes go to another address, as they are. Those that were never written still hold nothing. */
void strand_move(struct strand *strand, struct extent range, ph_addr to);
/** The stack pointer has risen to `sp`. */
void strand_pop_frames(struct strand *strand, ph_addr sp);
/** The kernel may read or write anything, or steer the program to: it needs all that calls have written. */
void strand_gather(struct strand *strand);
/** From here on, the code between calls may use their data in ways not recorded, so it always gathers. */
void strand_grow_wary(struct strand *strand);
/** Notes that the open call does what a played one must not. A chunk is dissolved instead. */
void strand_obstruct(struct strand *strand, const char *deed);
