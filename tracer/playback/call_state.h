// tracer/playback/call_state.h: the registers through which a call takes and gives values, as a
// recording keeps them and as they travel between ranks.
#pragma once

#include "events/playback.h"
#include "tracer/process/replica.h"

struct call_state {
	struct user_regs_struct general;
	struct float_registers floats;
};

/** The registers that can carry a result, but for the x87's. */
struct result_registers {
	uint64_t rax, rdx;
	uint8_t vectors[2][VECTOR_BYTES];
};

/** What a call left in the result registers. The bytes that it spared may hold its caller's values. */
struct call_result {
	struct result_registers before, after;
	uint8_t x87[2][16];
	uint16_t x87_status;
	uint8_t x87_tags;
};

/** Of the stopped thread. */
struct call_state call_state_get(struct replica *replica);
/** After call_state_get at the same stop. */
void call_state_set(struct replica *replica, const struct call_state *state);

/** Replaces the content of `into`. */
void call_pack_arguments(const struct call_state *state, const struct play_function *function,
                         byte_buffer *into);
/** Makes the state that of the step's entry. Registers that should not matter get values that show if they
 * do. */
void call_prepare(struct call_state *state, const struct play_function *function,
                  const struct play_step *step);
/** Of the bytes that it is about to read; never 0. */
uint64_t call_input_digest(const struct replica *replica, const struct play_step *step, byte_buffer *scratch);
uint64_t call_modes(const struct call_state *state);

/** Notes in the step what its call has done to the registers. */
void call_note_return(struct play_step *step, const struct play_function *function, struct call_state *entry,
                      struct call_state *exit);
/** Returns at once. Even what later code should ignore is as recorded, since a call may seem to read it. */
void call_skip(struct call_state *state, const struct play_step *step);
/** An integer or floating result's bits; else 0. */
uint64_t call_result_bits(const struct call_state *state, const struct play_function *function);
struct call_result call_result_between(const struct call_state *entry, const struct call_state *exit);
/** After call_skip. */
void call_apply_result(struct call_state *state, const struct call_result *result);
