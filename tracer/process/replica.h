// tracer/process/replica.h: a program that runs its own code at full speed, laid out as fixed_layout.h says,
// and stops at breakpoints and system calls. It has no guardian: it is a copy that phtrace made, and it dies
// with phtrace. One at a time, in a process that has no other children and keeps SIGCHLD blocked in all its
// threads.
#pragma once

#include "events/bytes.h"
#include "events/playback_extents.h"
#include "tracer/process/tracee.h"

struct replica_launch {
	const char *path;
	char *const *command;
	int streams[3]; // its standard ones; it inherits no other descriptor
	bool input_is_file;
	uint64_t stack_limit;
	const sigset_t *signal_mask;
};

struct replica_thread {
	struct tracee tracee;
	uint32_t number; // in order of creation
	int signal;      // to deliver when it goes on
	bool is_at_breakpoint, is_in_kernel;
};

struct replica {
	pid_t pid; // 0 once it has ended
	int memory, wait_status;
	ph_addr entry; // the program's first instruction, where the loader hands over
	bool has_fixed_layout, input_is_file;
	VEC(struct replica_thread *) threads;
	struct replica_thread *stopped; // the thread of the last event, until it goes on
	struct u64_map breakpoints;
	byte_buffer xsave;
};

enum replica_event {
	REPLICA_NOTHING,
	REPLICA_BREAKPOINT,
	REPLICA_SYSTEM_CALL,
	REPLICA_SYSTEM_RETURN,
	REPLICA_SIGNAL, // it is delivered when the thread goes on
	REPLICA_THREAD_END,
	REPLICA_END,
};

/** Stops before the loader's first instruction, with a breakpoint at `entry`. Call replica_end even if this
 * fails. */
struct ph_error *replica_launch(const struct replica_launch *launch, struct replica *ret);
/** Kills it, unless it has ended. */
void replica_end(struct replica *replica);
/** Lets the stopped thread go on, and waits for an event; but not much longer than this. */
enum replica_event replica_next(struct replica *replica, long microseconds);

/** A breakpoint stays until it has been lifted as often as it was planted. False if there is no such code. */
bool replica_plant(struct replica *replica, ph_addr address);
void replica_lift(struct replica *replica, ph_addr address);
/** At a breakpoint's stop: gives it zeros where it has no memory. `protection` is as for mmap. */
struct ph_error *replica_map(struct replica *replica, struct extent range, int protection);

static inline struct user_regs_struct *replica_regs(struct replica *replica)
{
	return tracee_regs(&replica->stopped->tracee);
}

static inline struct user_regs_struct *replica_regs_to_change(struct replica *replica)
{
	return tracee_regs_to_change(&replica->stopped->tracee);
}

// replica_state.c

/** The floating-point and vector state. Saved chunks depend on this layout. */
struct float_registers {
	uint8_t vectors[32][64];
	uint64_t masks[8];
	uint8_t x87[8][16];
	uint32_t mxcsr;
	uint16_t x87_control, x87_status;
	uint8_t x87_tags, unused[7];
};

void replica_get_floats(struct replica *replica, struct float_registers *ret);
/** After replica_get_floats at the same stop. */
void replica_set_floats(struct replica *replica, const struct float_registers *floats);
/** Replaces the content of `into`. These two are false if some of the memory is not there. */
bool replica_read(const struct replica *replica, const extents *set, byte_buffer *into);
bool replica_write(const struct replica *replica, const extents *set, const uint8_t *from);
