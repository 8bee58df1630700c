// tracer/playback/chunk_state.h: the registers and private slots with which a chunk begins and ends.
// Each call here needs the replica stopped at one of those places, in `state`.
#pragma once

#include "tracer/playback/call_state.h"

/** For the recording. False if a slot is not there. */
bool chunk_note_entry(struct play_step *step, const struct replica *replica, const struct call_state *state);
bool chunk_note_exit(struct play_step *step, const struct replica *replica, const struct call_state *state);

/** True if all that the loop reads is as recorded. Other registers may hold anything, such as a time. */
bool chunk_begins_alike(const struct play_step *step, const struct play_function *function,
                        const struct replica *replica, const struct call_state *state);
/** True if all that it hands on is. */
bool chunk_ends_alike(const struct play_step *step, const struct play_function *function,
                      const struct replica *replica, const struct call_state *state);

/** These change `state` and the slots: to the recorded entry, and as if the chunk had run. */
bool chunk_prepare(const struct play_step *step, const struct play_function *function,
                   const struct replica *replica, struct call_state *state);
bool chunk_skip(const struct play_step *step, const struct play_function *function,
                const struct replica *replica, struct call_state *state);
