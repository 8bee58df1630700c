// tracer/process/driver.h: an engine's half in the guardian, and what the guardian offers it.
#pragma once

#include "tracer/process/tracee.h"

struct driver {
	bool rings_in_target;
	/** With all threads paused, and one of them lent. On failure `end_group` still follows. */
	struct ph_error *(*begin_group)(struct tracee *tracee);
	/** At the thread's first stop, after its ring is made and the front has sent the watchpoints. */
	struct ph_error *(*begin_thread)(struct tracee *tracee);
	/** Sets the thread running under the engine. Returns false, with it still stopped, to give the
	 * process up. */
	bool (*run)(struct tracee *tracee);
	/** Makes the thread's state what it would be with no engine, as a signal or the kernel must see it.
	 */
	void (*leave)(struct tracee *tracee);
	/** True if the system call that it is entering or leaving is the engine's. May be NULL. */
	bool (*owns_system_call)(struct tracee *tracee);
	/** True if this SIGTRAP is the engine's, and so is not passed on. May be NULL. */
	bool (*owns_trap)(struct tracee *tracee, const siginfo_t *info);
	/** True if the engine may have caused this fault. The instruction is then run again. May be NULL. */
	bool (*owns_fault)(struct tracee *tracee, const siginfo_t *info);
	/** The front has forgotten some code. May be NULL. */
	void (*code_changed)(struct tracee_group *group);
	/** After `leave`, before the thread is let go. May be NULL. */
	void (*end_thread)(struct tracee *tracee);
	/** Frees `driver_data`. May be NULL. */
	void (*end_group)(struct tracee_group *group);
};

extern const struct driver translate_driver, step_driver, watch_driver;

// front_link.c
/** Fills in who asks. If the front has gone, or is too late, the reply is REPLY_REFUSE. */
struct reply front_ask(struct tracee *tracee, struct message *message, int fd);
struct reply front_ask_about(struct tracee_group *group, struct message *message, int fd);
__attribute__((format(printf, 3, 4))) void front_tell(struct guardian *guardian, enum message_kind kind,
                                                      const char *format, ...);
void front_tell_number(struct guardian *guardian, enum message_kind kind, int number);
/** `signal` has stopped the launched program, or it goes on if that is 0. See job_control.h. */
void front_tell_root_stop(struct guardian *guardian, int signal);
/** Frees `err`. */
void front_tell_failure(struct guardian *guardian, struct ph_error *err, int status);
/** Takes what the front sent unasked, or notes that it has gone. */
void front_listen(struct guardian *guardian);
/** Waits for room in the ring if need be. */
void front_record(struct tracee *tracee, const void *record, size_t size);

// mapping_changes.c
/** From now on the front hears when the code that `reply` is about changes. */
void group_note_code(struct tracee *tracee, const struct reply *reply);

// inject.c
/**
 * Maps `size` bytes of new shared memory into the target, at `*address` unless that is 0. The file is
 * `file_size` bytes, and `*fd_ret` is ours to close. The thread ends at STOP_PAUSED, otherwise unchanged.
 */
struct ph_error *inject_mapping(struct tracee *tracee, ph_addr *address, size_t size, size_t file_size,
                                int protection, int *fd_ret);
void inject_unmap_all(struct tracee *tracee);
/** As /proc shows our mappings. */
#define INJECTED_PATH "/memfd:phtrace"

// trap_mask.c
/** The kernel resets a blocked or ignored SIGTRAP's handling when it forces one on a thread. */
struct ph_error *trap_check_usable(struct tracee *tracee);
void trap_unblock(struct tracee *tracee);
void trap_restore(struct tracee *tracee);
