// tracer/process/puppet.h: a program that runs its own code at full speed, steadily (steady.h), and stops at
// breakpoints and system calls. It has no guardian: it is a copy that phtrace made, and it dies with phtrace.
// One at a time, in a process that has no other children and keeps SIGCHLD blocked in all its threads.
#pragma once

#include "events/bytes.h"
#include "events/playback_extents.h"
#include "tracer/process/tracee.h"

struct puppet_launch {
	const char *path;
	char *const *command;
	int streams[3]; // its standard ones; it inherits no other descriptor
	bool input_is_file;
	uint64_t stack_limit;
	const sigset_t *signal_mask;
};

struct puppet_thread {
	struct tracee tracee;
	uint32_t number; // in order of creation
	int signal;      // to deliver when it goes on
	bool is_at_breakpoint, is_in_kernel;
};

struct puppet {
	pid_t pid; // 0 once it has ended
	int memory, wait_status;
	uint64_t entry; // the program's first instruction, where the loader hands over
	bool is_steady, input_is_file;
	VEC(struct puppet_thread *) threads;
	struct puppet_thread *stopped; // the thread of the last event, until it goes on
	struct u64_map breakpoints;
	byte_buffer xsave;
};

enum puppet_event {
	PUPPET_NOTHING,
	PUPPET_BREAKPOINT,
	PUPPET_SYSTEM_CALL,
	PUPPET_SYSTEM_RETURN,
	PUPPET_SIGNAL, // it is delivered when the thread goes on
	PUPPET_THREAD_END,
	PUPPET_END,
};

/** Stops before the loader's first instruction, with a breakpoint at `entry`. Call puppet_end even if this
 * fails. */
struct ph_error *puppet_launch(const struct puppet_launch *launch, struct puppet *ret);
/** Kills it, unless it has ended. */
void puppet_end(struct puppet *puppet);
/** Lets the stopped thread go on, and waits for an event; but not much longer than this. */
enum puppet_event puppet_next(struct puppet *puppet, long microseconds);

/** A breakpoint stays until it has been lifted as often as it was planted. False if there is no such code. */
bool puppet_plant(struct puppet *puppet, uint64_t address);
void puppet_lift(struct puppet *puppet, uint64_t address);
/** Gives it zeros where it had no memory. Overwrites the code at `entry`, which must have no breakpoint. */
struct ph_error *puppet_map(struct puppet *puppet, struct extent range);

static inline struct user_regs_struct *puppet_regs(struct puppet *puppet)
{
	return tracee_regs(&puppet->stopped->tracee);
}

static inline struct user_regs_struct *puppet_regs_to_change(struct puppet *puppet)
{
	return tracee_regs_to_change(&puppet->stopped->tracee);
}

// puppet_state.c

/** The floating-point and vector state that a call can take or give. */
struct float_registers {
	uint8_t vectors[8][64];
	uint8_t x87[2][16];
	uint32_t mxcsr;
	uint16_t x87_control, x87_status;
	uint8_t x87_tags;
};

void puppet_get_floats(struct puppet *puppet, struct float_registers *ret);
/** After puppet_get_floats at the same stop. */
void puppet_set_floats(struct puppet *puppet, const struct float_registers *floats);
/** Replaces the content of `into`. These two are false if some of the memory is not there. */
bool puppet_read(const struct puppet *puppet, const extents *set, byte_buffer *into);
bool puppet_write(const struct puppet *puppet, const extents *set, const uint8_t *from);
