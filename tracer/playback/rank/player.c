// What every rank does with its copy of the program.
#include "tracer/playback/rank/player.h"

#include <sys/wait.h>

#include "tracer/playback/digest.h"

struct ph_error *player_diverged(const struct player *player, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *how = ph_vformat(format, args);
	va_end(args);
	uint32_t id = player->step, call = id | 1;
	struct ph_error *err =
		call < player->playback->steps.count
			? ph_error_new("the run has left the recording %s %s %u, of %s: %s",
	                               id == call ? "in" : "before",
	                               player_function(player, call)->is_loop ? "chunk" : "call",
	                               call / 2 + 1, player_function(player, call)->name, how)
			: ph_error_new("the run has left the recording after its last call: %s", how);
	free(how);
	return ph_error_hint(
		err, "a plan repeats one run exactly; record this one, and keep the time and random numbers "
		     "out of its calls");
}

static struct ph_error *check_new_files(struct player *player)
{
	for (; player->checked_files < player->outside.files.count; player->checked_files++) {
		const play_files *recorded = &player->playback->files;
		const struct play_file *file = &player->outside.files.items[player->checked_files];
		if (player->checked_files == recorded->count)
			return player_diverged(player, "it reads %s, which is new input", file->path);
		const struct play_file *expected = &recorded->items[player->checked_files];
		if (file->digest == expected->digest)
			continue;
		return ph_error_hint(strcmp(file->path, expected->path) == 0
		                             ? ph_error_new("%s has changed since the recording", file->path)
		                             : ph_error_new("the input has changed: the program reads %s, "
		                                            "unlike the recorded %s",
		                                            file->path, expected->path),
		                     "record the run again");
	}
	return NULL;
}

static struct ph_error *on_event(struct player *player, enum replica_event event)
{
	struct outside *outside = &player->outside;
	struct ph_error *err = NULL;
	// A real allocator asks the kernel for memory.
	if (event == REPLICA_SYSTEM_CALL && step_is_call(player->step) &&
	    !(player->exchange.rank == LEADER &&
	      player->playback->steps.items[player->step].allocations.count))
		return player_diverged(player, "it makes a system call");
	if (event == REPLICA_SYSTEM_CALL)
		err = outside_enter(outside, &player->replica) ?: check_new_files(player);
	else if (event == REPLICA_SYSTEM_RETURN)
		outside_leave(outside, &player->replica);
	else if (event == REPLICA_SIGNAL)
		outside_signal(outside, &player->replica);
	if (!err && outside->reads_input && !player->playback->input.is_read)
		return player_diverged(player, "it reads its standard input");
	return err || !outside->obstacle ? err : player_diverged(player, "%s", outside->obstacle);
}

struct ph_error *player_await(struct player *player, enum replica_event *ret)
{
	*ret = replica_next(&player->replica, exchange_progress(&player->exchange));
	return on_event(player, *ret);
}

struct ph_error *player_advance(struct player *player)
{
	struct ph_error *err;
	enum replica_event event;
	while (!(err = player_await(player, &event)) && event != REPLICA_END)
		if (event == REPLICA_BREAKPOINT &&
		    (!allocator_is_starved(player) || (err = allocator_refill(player))))
			break;
	return err;
}

struct ph_error *player_run_to_stop(struct player *player)
{
	const struct play_step *steps = player->playback->steps.items;
	uint32_t call = player->step | 1;
	struct ph_error *err = NULL;
	if (waypoint_set(&player->waypoint, &player->replica, steps[player->step].stop,
	                 call < player->playback->steps.count ? player_function(player, call) : NULL))
		while (!(err = player_advance(player)) && player->replica.pid &&
		       !waypoint_is_reached(&player->waypoint, &player->replica))
			continue;
	return err;
}

struct ph_error *player_load(struct player *player)
{
	struct replica *replica = &player->replica;
	struct ph_error *err = replica_launch(&player->launch, replica);
	if (!err && !replica->has_fixed_layout)
		return ph_error_hint(
			ph_error_new("address randomisation cannot be turned off, or the environment is "
		                     "above 96 KiB"),
			"in a container, allow personality(2): docker run --security-opt seccomp=unconfined");
	if (err || (err = player_advance(player)))
		return err;
	if (!replica->pid)
		return ph_error_new("%s ended while it was being loaded", player->launch.path);
	if (digest_of_layout(replica->pid) != player->playback->layout_digest)
		return ph_error_hint(
			ph_error_new("the program and its libraries are not at their recorded addresses"),
			"record the run again, with the kernel, libraries and `ulimit -s` that the ranks "
			"have");
	replica_lift(replica, replica->entry);
	return NULL;
}

static struct ph_error *run_to_return(struct player *player, const struct play_step *step)
{
	struct replica *replica = &player->replica;
	if (!replica_plant(replica, step->return_address))
		return player_diverged(player, "its caller's code is not loaded");
	struct ph_error *err;
	while (!(err = player_advance(player)) && replica->pid && replica_regs(replica)->rsp <= step->stack)
		continue;
	replica_lift(replica, step->return_address);
	return err;
}

struct ph_error *player_run_call(struct player *player, const struct call_state *entry)
{
	const struct play_step *step = &player->playback->steps.items[player->step];
	const struct play_function *function = player_function(player, player->step);
	allocator_begin_step(player);
	struct ph_error *err = function->is_loop ? player_run_to_stop(player) : run_to_return(player, step);
	if (err || !player->replica.pid)
		return err
		               ?: player_diverged(player, "the program was killed (%s)",
		                                  strsignal(WTERMSIG(player->replica.wait_status)));
	struct call_state exit = call_state_get(&player->replica);
	// The leader goes on with its own values, and the others must have found the recorded ones.
	if (function->is_loop && player->exchange.rank != LEADER &&
	    !chunk_ends_alike(step, function, &player->replica, &exit))
		return player_diverged(player, "it ends with other values");
	struct call_result result = call_result_between(entry, &exit);
	// An optimiser may have dropped a result that nobody uses.
	uint64_t bits = call_result_bits(&exit, function);
	if (bits != step->result && bits != call_result_bits(entry, function))
		return player_diverged(player, "it returns another value");
	return transfers_publish(player, &result);
}
