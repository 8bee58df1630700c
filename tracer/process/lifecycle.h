// tracer/process/lifecycle.h: how the guardian takes processes on, reacts to their stops, and lets them go.
#pragma once

#include "tracer/process/driver.h"

// groups.c
struct tracee_group *group_create(struct guardian *guardian, pid_t pid, enum group_phase phase);
struct tracee *tracee_find_or_add(struct guardian *guardian, pid_t tid);
void tracee_join(struct tracee *tracee, struct tracee_group *group);
/** Tells the front, and ends its process if it was the last. */
void tracee_forget(struct guardian *guardian, struct tracee *tracee);
/** The threads of `group`, to be freed. The list stays good while they are forgotten. */
struct tracee **group_threads(struct tracee_group *group, size_t *count_ret);
/** Takes the engine's records from a group whose threads no longer run under it. */
void group_end_engine(struct tracee_group *group);

// takeover.c
/** Starts stopping every thread, in order to let go. `stopped`, unless NULL, is a thread that has stopped. */
void group_release(struct tracee_group *group, struct tracee *stopped);
/** The same, with a warning that says why. */
void group_give_up(struct tracee_group *group, struct tracee *stopped, const char *reason);
/** What follows every stop: runs the thread under the engine, or parks it. */
void tracee_proceed(struct tracee *tracee);
/** Sets the engine up, or lets go, if every thread is parked. The group may be gone afterwards. */
void group_advance(struct tracee_group *group);
/** Frees threads that have waited too long for the others. Returns the milliseconds until the next look, or
 * -1. */
int groups_end_long_holds(struct guardian *guardian);

// stops.c
void guardian_handle_stop(struct guardian *guardian, const struct stop *stop);

// system_calls.c
void system_call_entered(struct tracee *tracee);
void system_call_left(struct tracee *tracee);
uint64_t system_call_clone_flags(struct tracee *tracee);

// mapping_changes.c
/** At a system call's entry: it would change our mappings, or it would fail only because of them. */
bool mappings_wanted_by_call(const struct tracee *tracee);
bool mappings_exhaust_limit(const struct tracee *tracee);
/** After a call that succeeded. */
void mappings_follow_call(struct tracee *tracee);
/** Dependences are found by address, so memory with two addresses is a loss to whoever wants them. */
void mappings_check_aliases(struct tracee *tracee);

// waits.c
void wait_entered(struct tracee *tracee);
/** At a system call's exit, and at every pause. */
void wait_hide_interruption(struct tracee *tracee);
/** Returns the milliseconds until the next is due, or -1. */
int waits_end_overdue(struct guardian *guardian);

// io_ranges.c
void io_record_ranges(struct tracee *tracee, uint64_t result);

// loading.c
void loading_begin(struct tracee *tracee);
/** At a system call's exit: true once the loader has done its part. */
bool loading_is_over(struct tracee *tracee);

// start.c
struct ph_error *start_launch(struct guardian *guardian, const char *path, const sigset_t *program_mask);
struct ph_error *start_attach(struct guardian *guardian);
/** After the launched process has ended: reports it if the program could not be run. */
void start_check_exec(struct guardian *guardian);
