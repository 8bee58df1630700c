// events/playback.h: what a trace holds, besides its fragments, so that its run can be played back.
// docs/playback.md is the specification. Addresses are those of a run without address randomisation.
#pragma once

#include "events/fragment.h"
#include "events/playback_extents.h"

enum { FRAGMENT_PACKET_PLAYBACK = FRAGMENT_PACKET_FIRST_FREE, PLAYBACK_VERSION = 1 };
enum { ARGUMENT_VECTORS = 8, VECTOR_BYTES = 64 };
/** The words of rax, rcx, rdx, rsi, rdi and r8 to r11, and then those of xmm0 to xmm7. */
enum { SCRATCH_GPRS = 9, SCRATCH_WORDS = SCRATCH_GPRS + 2 * ARGUMENT_VECTORS };

/** Saved files depend on these numbers. */
enum result_class { RESULT_NONE, RESULT_INTEGER, RESULT_FLOATING, RESULT_OTHER };

struct play_function {
	char *name;
	uint64_t entry;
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

/** One fragment. Calls have the odd ids, and the code between them has the even ones. */
struct play_step {
	play_inputs inputs;
	extents outputs; // all that the later steps take from it; not saved
	uint64_t digest; // of those bytes
	byte_buffer
		given; // between calls: the bytes themselves, if they are few enough to count as arguments

	// Of a call:
	uint32_t function;
	extents writes; // outside its own frames
	uint64_t stack, return_address, result;
	byte_buffer arguments;     // its function's registers, packed
	uint64_t modes, flags_set; // the floating-point controls on entry, and the exception flags afterwards
	uint32_t changed_words;    // a bit for each scratch word that it changed
	byte_buffer leftovers;     // what it left in those
	uint64_t input_digest;     // if the leader has all its inputs and must check them; else 0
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
	uint64_t stack_limit, lowest_frame, thread_pointer;
	VEC(char *) arguments; // with the program's name
	VEC(struct play_variable) variables;
	struct play_stdin input;
	play_files files;
	VEC(struct play_function) functions;
	VEC(struct play_step) steps;
};

static inline bool step_is_call(size_t id)
{
	return id & 1;
}

static inline size_t function_argument_bytes(const struct play_function *function)
{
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
void playback_encode(const struct playback *playback, byte_buffer *out);
/** Call playback_free even if this fails. */
struct ph_error *playback_decode(const uint8_t *bytes, size_t size, struct playback *ret);

// playback_plan.c
struct play_plan {
	struct fragment_log log;
	struct playback playback;
};

struct ph_error *playback_emit(struct event_sink *sink, const struct playback *playback);
/** Refuses, with advice, all but a whole plan of a run that can be played. Free it even if this fails. */
struct ph_error *play_plan_read(const char *path, struct play_plan *ret);
void play_plan_free(struct play_plan *plan);
