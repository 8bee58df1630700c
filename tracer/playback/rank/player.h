// tracer/playback/rank/player.h: one rank of a playback, with its own copy of the program.
// docs/internals/playback.md explains it. Rank 0 leads: its copy runs the program, but for the calls of other
// ranks, and only it deals with the outside. The others' copies are loaded, and then run nothing but their
// calls.
#pragma once

#include "tracer/playback/chunk_state.h"
#include "tracer/playback/outside.h"
#include "tracer/playback/rank/exchange.h"
#include "tracer/playback/waypoint.h"

enum { LEADER = 0 };

/** All that a rank takes from one fragment. It travels once, and is put in place at its first use. */
struct route {
	uint32_t rank;
	extents bytes;
	bool is_delivered;
};

typedef VEC(struct route) routes;

struct player {
	struct play_plan plan;
	const struct playback *playback;
	struct replica_launch launch;
	struct exchange exchange;
	struct replica replica;
	struct outside outside;
	size_t checked_files;
	uint32_t step;  // the one that is running
	routes *routes; // by producer: those from and to this rank
	struct waypoint waypoint;
	bool has_entries;               // the named functions have breakpoints
	struct byte_reader allocations; // of the running step, that are not yet in the table
	byte_buffer scratch, table;
	size_t moved_calls;
	uint64_t moved_bytes;
};

static inline uint32_t player_owner(const struct player *player, uint32_t id)
{
	return player->plan.log.slots.items[id].node;
}

static inline bool player_owns(const struct player *player, uint32_t id)
{
	return player_owner(player, id) == (uint32_t)player->exchange.rank;
}

static inline const struct play_function *player_function(const struct player *player, uint32_t id)
{
	return &player->playback->functions.items[player->playback->steps.items[id].function];
}

// transfers.c
void transfers_plan(struct player *player);
void transfers_free(struct player *player);
/** Brings in what the running step reads. */
struct ph_error *transfers_obtain(struct player *player);
/** The same for what the leader takes from the call that it has just skipped, with its result. */
struct ph_error *transfers_obtain_result(struct player *player, struct call_result *ret);
/** Checks what the running step has written against the recording, and sends it on. `result` may be NULL. */
struct ph_error *transfers_publish(struct player *player, const struct call_result *result);

// player.c
/** Launches the copy, and runs it to the program's first instruction. */
struct ph_error *player_load(struct player *player);
/** Runs it to its next event, or for a while, and checks what it does outside. */
struct ph_error *player_await(struct player *player, enum replica_event *ret);
/** Runs it to its next breakpoint, or to its end. */
struct ph_error *player_advance(struct player *player);
/** Runs it to the running step's stop, or to its end. */
struct ph_error *player_run_to_stop(struct player *player);
/** The copy is at the entry of the running step's call, in this state and with its inputs. Runs that, and
 * publishes it. */
struct ph_error *player_run_call(struct player *player, const struct call_state *entry);
/** Says where the run has left the recording, and what to do. */
__attribute__((format(printf, 2, 3))) struct ph_error *player_diverged(const struct player *player,
                                                                       const char *format, ...);

// allocator.c
struct ph_error *allocator_install(struct player *player);
/** Before a call is run. */
void allocator_begin_step(struct player *player);
/** True if the copy has stopped for allocator_refill. */
bool allocator_is_starved(struct player *player);
struct ph_error *allocator_refill(struct player *player);
/** For a call that the leader skips. It changes the copy's registers, which were as in `state`. */
struct ph_error *allocator_repeat_step(struct player *player, const struct call_state *state);

// leader.c, follower.c
/** These return when the program has ended, and when the rank has run its last call. */
struct ph_error *player_lead(struct player *player);
struct ph_error *player_follow(struct player *player);

// admission.c
/** What can be checked before anything runs. Sets the launch up, but for its path, command and mask. */
struct ph_error *player_admit(struct player *player);

// verify.c
/** After the leader's run: repeats it sequentially and muted, and compares. */
struct ph_error *player_verify(struct player *player, double *seconds_ret);
