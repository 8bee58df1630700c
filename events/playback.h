// events/playback.h: what a trace holds, besides its fragments, so that its run can be played back.
// docs/internals/packets.md is the specification. Addresses are those of a run without address
// randomisation.
#pragma once

#include "events/fragment.h"
#include "events/playback_extents.h"

enum { FRAGMENT_PACKET_PLAYBACK = FRAGMENT_PACKET_FIRST_FREE, PLAYBACK_VERSION = 2 };
enum { ARGUMENT_VECTORS = 8, VECTOR_BYTES = 64 };
/** The words of rax, rcx, rdx, rsi, rdi and r8 to r11, and then those of xmm0 to xmm7. */
enum { SCRATCH_GPRS = 9, SCRATCH_WORDS = SCRATCH_GPRS + 2 * ARGUMENT_VECTORS };

/** Saved files depend on these numbers. */
enum result_class { RESULT_NONE, RESULT_INTEGER, RESULT_FLOATING, RESULT_OTHER };

/** Every register: the general ones, the flags, and then as in struct float_registers. */
enum { CHUNK_REGISTER_BYTES = 2392 };

/** A counter's code has a page, and the count begins the next. */
enum { COUNTER_PAGE_BYTES = 4096 };

/** Code that counts the arrivals at a loop's header down without stopping, once the header jumps to it. */
struct play_counter {
	ph_addr address, trap; // the second is reached when the count is 0
	byte_buffer code;      // empty if there is no counter
};

/** The sets of registers have a bit for each enum place. */
struct play_loop {
	uint64_t reads;      // that it may read before it writes them
	uint64_t writes;     // that it may change
	uint64_t reductions; // that it folds values into
	struct play_counter counter;
};

/** Or a loop, whose chunks stand in the place of calls, and whose entry is its header. */
struct play_function {
	char *name;
	ph_addr entry;
	bool is_loop;
	struct play_loop loop;
	uint16_t gprs;        // a bit for each register that it reads, in encoding order
	uint8_t vectors;      // the same for the vector registers
	uint8_t vector_bytes; // how much of each of those counts
	uint8_t result;       // enum result_class
	uint8_t result_bytes; // of an integer or floating one: at most 8
};

/** The bytes that a fragment reads as an earlier one left them. */
struct play_input {
	uint32_t producer;
	extents bytes;
};

typedef VEC(struct play_input) play_inputs;

/** Saved files depend on these numbers. */
enum allocator_kind { ALLOCATOR_PLAIN, ALLOCATOR_ZEROES, ALLOCATOR_THROUGH, ALLOCATOR_RELEASES };

/** A function such as malloc. */
struct play_allocator {
	ph_addr entry;
	enum allocator_kind kind;
};

/** One call of it. */
struct allocation {
	uint64_t allocator, args[3];
	uint64_t block;  // or 0
	uint64_t copied; // bytes, from the block in args[0]
};

/** Where a step ends: at its n-th arrival at an address. Its first instruction can be an arrival too. */
struct play_stop {
	ph_addr address;   // 0 for the program's end
	uint64_t arrivals; // 0 if it ends at a return, or at the next call
};

/** Bytes of a frame that only their own function can reach. They are treated as registers are. */
struct play_slots {
	extents where;
	byte_buffer bytes;
};

/** One fragment. Calls and chunks have the odd ids, and the code between them has the even ones. */
struct play_step {
	struct play_stop stop;
	play_inputs inputs;
	extents outputs; // all that the later steps take from it; not saved
	uint64_t digest; // of those bytes
	byte_buffer
		given; // between calls: the bytes themselves, if they are few enough to count as arguments

	// Of a call:
	uint32_t function;
	extents writes; // outside its own frames
	ph_addr stack, return_address;
	uint64_t result;
	byte_buffer arguments;     // its function's registers, packed
	uint64_t modes, flags_set; // the floating-point controls on entry, and the exception flags afterwards
	uint32_t changed_words;    // a bit for each scratch word that it changed
	byte_buffer leftovers;     // what it left in those
	uint64_t input_digest;     // if the leader has all its inputs and must check them; else 0
	byte_buffer allocations;   // see allocation_append

	// A chunk has all its registers before in `arguments`, and afterwards in `leftovers`.
	struct play_slots slots_read, slots_written;
};

struct play_file {
	char *path;
	uint64_t digest;
	uint32_t step; // that first reads it
};

typedef VEC(struct play_file) play_files;

struct play_variable {
	char *name;
	uint64_t digest; // 0 if it was not set
};

struct play_stdin {
	bool is_read, is_file;
	bool is_whole; // nothing may follow these bytes
	uint64_t size, digest;
};

/** Owns all that it points to. All zeros is empty. */
struct playback {
	char *obstacle; // why the run cannot be played; if it is not NULL, nothing else is saved
	uint64_t program_digest, layout_digest;
	uint64_t stack_limit;
	ph_addr lowest_frame, thread_pointer;
	VEC(char *) arguments; // with the program's name
	VEC(struct play_variable) variables;
	struct play_stdin input;
	play_files files;
	VEC(struct play_function) functions;
	VEC(struct play_allocator) allocators;
	VEC(struct play_step) steps;
};

static inline bool step_is_call(size_t id)
{
	return id & 1;
}

static inline size_t function_argument_bytes(const struct play_function *function)
{
	if (function->is_loop)
		return CHUNK_REGISTER_BYTES;
	return __builtin_popcount(function->gprs) * sizeof(uint64_t) +
	       __builtin_popcount(function->vectors) * (size_t)function->vector_bytes;
}

/** Keeps the first. */
__attribute__((format(printf, 2, 3))) void playback_obstruct(struct playback *playback, const char *format,
                                                             ...);
/** Fills in each step's `outputs`. */
void playback_find_outputs(struct playback *playback);
void play_inputs_free(play_inputs *inputs);
void play_files_free(play_files *files);
void playback_free(struct playback *playback);

// playback_encoding.c
void allocation_append(byte_buffer *out, const struct allocation *allocation);
struct allocation allocation_get(struct byte_reader *in);
void playback_encode(const struct playback *playback, byte_buffer *out);
/** Call playback_free even if this fails. */
struct ph_error *playback_decode(const uint8_t *bytes, size_t size, struct playback *ret);

// playback_plan.c
struct play_plan {
	struct fragment_log log;
	struct playback playback;
};

struct ph_error *playback_emit(struct event_sink *sink, const struct playback *playback);
/** Of the first of its packets. */
bool playback_begins_playable(const struct event_packet *packet);
/** Refuses, with advice, all but a whole plan of a run that can be played. Free it even if this fails. */
struct ph_error *play_plan_read(const char *path, struct play_plan *ret);
void play_plan_free(struct play_plan *plan);
