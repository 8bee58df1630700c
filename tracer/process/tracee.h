// tracer/process/tracee.h: the guardian's records of threads and processes, and ptrace on one thread.
// A ptrace call fails only when its thread has just been killed, which the next wait reports; so most
// of these return nothing. Guardian only.
#pragma once

#include <signal.h>

#include "core/u64_map.h"
#include "core/vec.h"
#include "tracer/process/protocol.h"
#include "tracer/ring.h"
#include "tracer/spin_wait.h"

enum { SYSCALL_LENGTH = 2 };

enum group_phase {
	PHASE_BEFORE_EXEC, // launched, or sharing its parent's memory: runs freely until it execs
	PHASE_LOADING,     // the loader is at work
	PHASE_GATHERING,   // its threads are being stopped, to set the engine up
	PHASE_TRACING,
	PHASE_RELEASING, // its threads are being stopped, to let them go
};

struct byte_range {
	ph_addr begin, end;
};

struct known_code {
	struct byte_range range;
	uint64_t inode; // or 0
};

/** A process, from one exec to the next. */
struct tracee_group {
	struct guardian *guardian;
	pid_t pid;
	enum group_phase phase;
	bool announced, threaded, has_aliases;
	int memory;
	size_t thread_count, parked_count;
	uint64_t held_since;    // when the first of its parked threads was parked
	uint64_t program_relro; // see loading.c
	struct byte_range loader_code;
	ph_addr stub;                    // see stub.h
	ph_addr program_break;           // 0 until it is known
	VEC(struct known_code) code;     // what the front's answers depend on
	VEC(struct byte_range) injected; // our mappings in it
	VEC(struct ring) spare_rings;
	uint64_t ring_serial; // gives a distinct address to each ring that is not in the target
	struct watchpoint watchpoints[WATCHPOINTS];
	const struct driver *driver; // NULL until an engine has changed anything
	void *driver_data;
};

/** What a signal handler interrupted. */
struct suspended_call {
	ph_addr rip, rsp;
	struct quiet_call quiet;
};

struct tracee {
	pid_t tid;
	struct tracee_group *group; // NULL for a new thread whose creator has not yet reported it
	struct user_regs_struct regs;
	bool regs_known, regs_changed;
	bool at_event_stop; // the one kind of stop at which all registers may be changed freely
	bool group_stopped;
	bool parked;
	bool dying;          // killed while stopped, as by another thread's exec; the process may live on
	bool following;      // see struct reply
	bool owes_pause;     // it must come to a pause before it runs on
	bool trap_unblocked; // by us: see trap_mask.c
	bool pushes_flags;
	uint64_t stepped_from;
	uint64_t step_record[1 + STEP_MAX_WORDS]; // to append once that instruction has run
	uint8_t step_words;
	ph_addr inherited_gs_base; // ours, from its creator
	ph_addr former_gs_base;    // a killed phtrace's, or 0
	ph_addr rseq_area;         // 0 until it is known
	uint32_t doorbell;         // why it last left the cache: a REASON_
	struct {
		long number; // -1 outside a system call
		uint64_t args[6];
		ph_addr address;
		bool cancelled;
	} call;
	struct {
		uint64_t began, deadline; // the deadline is 0 unless the call was restarted
	} wait;
	struct ring ring;
	VEC(struct suspended_call) suspended;
};

struct guardian {
	const struct trace_request *request;
	enum engine engine;
	int socket, child_signals;
	struct spin_wait spin_wait;
	unsigned long steps;
	bool front_gone, stopping;
	bool front_is_late; // so it is asked nothing more
	bool running;       // the first process has been handed to an engine
	uint64_t began;     // when that was
	pid_t front, root;
	bool root_ended, root_stopped;
	uint64_t next_deadline; // no restarted wait is due before this; 0 if there is none
	int exec_failure;       // a pipe that brings errno if the launched program cannot be run
	struct u64_map tracees;
	VEC(struct tracee_group *) groups;
};

enum stop_kind {
	STOP_GONE,
	STOP_SYSTEM_CALL,
	STOP_SIGNAL,
	STOP_PAUSED,
	STOP_NEW_TASK,
	STOP_EXEC,
	STOP_EXITING
};

struct stop {
	enum stop_kind kind;
	pid_t tid;
	int signal;         // STOP_SIGNAL, and a group stop
	bool group_stopped; // STOP_PAUSED
	int wait_status;    // STOP_GONE
};

/** Looks at `tid`, or at all if that is 0. A stop is left unreaped, so that its signal survives our death. */
bool stop_poll(pid_t tid, struct stop *ret);
/** So that it is not reported again. False if the thread has been killed since, and waits at its exit. */
bool stop_reap(const struct stop *stop);
/** False once a task has ended and been reaped or let go. */
bool task_is_ours(pid_t tid);
/** Returns an errno value, or 0. */
int tracee_seize(pid_t tid);

struct user_regs_struct *tracee_regs(struct tracee *tracee);
struct user_regs_struct *tracee_regs_to_change(struct tracee *tracee);
/** Changed registers otherwise reach the thread only when it is restarted. */
void tracee_flush_regs(struct tracee *tracee);
void tracee_vectors(struct tracee *tracee, struct vector_registers *ret);
/** Fills `call` and returns true at a system call's entry. Compatibility calls get the number -1. */
bool tracee_enters_system_call(struct tracee *tracee);
/** True if the kernel will go back to an interrupted system call, so that RIP must be left alone. */
bool tracee_will_restart(struct tracee *tracee);
/** True if the kernel will abort what the thread is doing, because of this stop. Needs Linux 5.13. */
bool tracee_is_in_restartable_sequence(struct tracee *tracee);
/** Does that now. */
void tracee_abort_restartable_sequence(struct tracee *tracee);
/** True if it has asked for SIGSYS in place of its system calls, as Wine does. Needs Linux 6.4. */
bool tracee_dispatches_system_calls(struct tracee *tracee);
uint64_t tracee_event_message(struct tracee *tracee);

bool tracee_signal_info(struct tracee *tracee, siginfo_t *ret);
void tracee_set_signal_info(struct tracee *tracee, const siginfo_t *info);
uint64_t tracee_signal_mask(struct tracee *tracee);
void tracee_set_signal_mask(struct tracee *tracee, uint64_t mask);
/** True if a step's or watchpoint's SIGTRAP is still queued. */
bool tracee_has_debug_trap_queued(struct tracee *tracee);
uint64_t tracee_debug_register(struct tracee *tracee, int number);
/** Returns an errno value, or 0. */
int tracee_set_debug_register(struct tracee *tracee, int number, uint64_t value);

/** Runs to the next system call or signal. */
void tracee_resume(struct tracee *tracee, int signal);
/** Delivers `signal`, if any, and comes to STOP_PAUSED before the next instruction. */
void tracee_resume_to_pause(struct tracee *tracee, int signal);
void tracee_step(struct tracee *tracee);
void tracee_interrupt(struct tracee *tracee);
/** Leaves a group-stopped thread stopped until SIGCONT. */
void tracee_listen(struct tracee *tracee);
void tracee_detach(struct tracee *tracee);
