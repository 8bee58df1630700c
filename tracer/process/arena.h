// tracer/process/arena.h: one piece of the code cache, as the front writes it and the guardian reads it.
// The target maps only the code, and cannot write it. Code is appended and never reused, so a thread may
// stay in a translation that has been dropped. Each arena begins with a copy of runtime.S.
#pragma once

#include "core/error.h"
#include "tracer/ring.h"

enum {
	ARENA_CODE_BYTES = 32 << 20,
	ARENA_MAX_STATES = 2 << 20,
	CONTROL_BYTES = CONTROL_PATH_MASK + 4096,
};

enum code_mode {
	MODE_RECORDING,
	MODE_QUIET,   // inside a known library function: no records, and its return is watched for
	MODE_OUTSIDE, // of what the function of -function calls: most accesses are left out
	MODE_SINGLE,  // one recorded instruction, then a stop
	MODE_COUNT,
};

/** Unless the thread is being stepped. */
static inline enum code_mode mode_of(const struct thread_area *area)
{
	return area->quiet.sp ? MODE_QUIET : area->inside_sp ? MODE_RECORDING : MODE_OUTSIDE;
}

static inline bool mode_is_ordinary(enum code_mode mode)
{
	return mode == MODE_RECORDING || mode == MODE_OUTSIDE;
}

/** From `offset` until the next state: how to get back to the program's own state. */
struct cache_state {
	ph_addr pc; // unless STATE_PC_IN_TARGET
	uint32_t offset;
	uint32_t block;   // of the record that is being written at the cursor, or 0
	uint16_t spilled; // these registers' values are in the spill slots
	uint8_t flags;
	uint8_t record_words, finished_probes;
	uint8_t stored_word, stored_bytes; // a PROBE_STORE whose value is still to be fetched
	uint8_t count_gpr, list_words;     // with STATE_IN_SUMMARY
	uint32_t unrun_slot; // in the thread's area, or 0: counts the times that it leaves before some
	                     // counted access
};

struct arena_file {
	uint8_t code[ARENA_CODE_BYTES];
	uint64_t state_count; // published after the states
	struct cache_state states[ARENA_MAX_STATES];
};

struct arena {
	struct arena_file *file;
	ph_addr address; // of the code in the target
};

struct ph_error *arena_map(int fd, ph_addr address, struct arena *ret);
void arena_unmap(struct arena *arena);
/** NULL if `address` is not in its code. */
const struct cache_state *arena_state_at(const struct arena *arena, ph_addr address);

/** A state of runtime.S. */
struct runtime_state {
	uint32_t offset;
	uint16_t spilled, flags;
};

extern const uint8_t runtime_begin[], runtime_end[];
extern const uint8_t runtime_branch[], runtime_quiet_branch[], runtime_outside_branch[], runtime_stop[];
extern const uint8_t runtime_lookup_miss[], runtime_ring_full[], runtime_inside_return[];
extern const uint8_t runtime_quiet_return[], runtime_quiet_resume[], runtime_after_doorbell[];
extern const struct runtime_state runtime_states_begin[], runtime_states_end[];

static inline ph_addr arena_routine(const struct arena *arena, const uint8_t *routine)
{
	return arena->address + ((uintptr_t)routine - (uintptr_t)runtime_begin);
}
