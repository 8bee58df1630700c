// Rank 0. A call is a function of its arguments and inputs, so one whose arguments and inputs are as recorded
// touches the recorded bytes, wherever it runs. The leader checks that of every call as the program makes it.
#include <sys/wait.h>

#include "tracer/playback/rank/player.h"
#include "tracer/process/procfs.h"

static bool set_entries(struct player *player, bool are_wanted)
{
	bool are_set = true;
	vec_each(function, &player->playback->functions) {
		if (function->is_loop || are_wanted == player->has_entries)
			continue;
		if (are_wanted)
			are_set &= replica_plant(&player->replica, function->entry);
		else
			replica_lift(&player->replica, function->entry);
	}
	player->has_entries = are_wanted;
	return are_set;
}

static struct ph_error *check_files_read(const struct player *player)
{
	const play_files *files = &player->playback->files;
	if (player->checked_files < files->count && files->items[player->checked_files].step <= player->step)
		return player_diverged(player, "it has not read %s",
		                       files->items[player->checked_files].path);
	return NULL;
}

static bool has_arguments(struct player *player, uint32_t id, const struct call_state *state)
{
	const struct play_step *step = &player->playback->steps.items[id];
	const struct play_function *function = player_function(player, id);
	if (function->is_loop)
		return chunk_begins_alike(step, function, &player->replica, state);
	call_pack_arguments(state, function, &player->scratch);
	return !step->arguments.count ||
	       memcmp(player->scratch.items, step->arguments.items, step->arguments.count) == 0;
}

static struct ph_error *check_call(struct player *player, const struct call_state *state)
{
	uint32_t id = player->step + 1;
	ph_addr return_address = 0;
	if (id == player->playback->steps.count)
		return player_diverged(player, "it makes more calls");
	const struct play_step *step = &player->playback->steps.items[id];
	const struct play_function *function = player_function(player, id);
	if (!function->is_loop)
		memory_read(player->replica.memory, state->general.rsp, &return_address,
		            sizeof(return_address));
	if (state->general.rip != function->entry || state->general.rsp != step->stack ||
	    return_address != step->return_address)
		return player_diverged(player, "it makes another call");
	if (call_modes(state) != step->modes || !has_arguments(player, id, state))
		return player_diverged(player, function->is_loop ? "the loop has other values"
		                                                 : "the call has other arguments");
	if (step->input_digest &&
	    call_input_digest(&player->replica, step, &player->scratch) != step->input_digest)
		return player_diverged(player, "the call has other data to read");
	return NULL;
}

static struct ph_error *run_call(struct player *player, const struct call_state *state)
{
	set_entries(player, false);
	struct ph_error *err = transfers_obtain(player) ?: player_run_call(player, state);
	player->step++;
	return err;
}

/** Only a call with a result is waited for here. */
static struct ph_error *skip_call(struct player *player, struct call_state *state)
{
	const struct play_step *step = &player->playback->steps.items[player->step];
	const struct play_function *function = player_function(player, player->step);
	struct call_result result;
	struct ph_error *err = allocator_repeat_step(player, state);
	player->step++;
	if (err || (function->result != RESULT_NONE && (err = transfers_obtain_result(player, &result))))
		return err;
	if (!function->is_loop)
		call_skip(state, step);
	else if (!chunk_skip(step, function, &player->replica, state))
		return player_diverged(player, "its stack is not there");
	if (function->result != RESULT_NONE)
		call_apply_result(state, &result);
	call_state_set(&player->replica, state);
	return NULL;
}

static struct ph_error *on_call(struct player *player)
{
	struct call_state state = call_state_get(&player->replica);
	struct ph_error *err = check_files_read(player) ?: check_call(player, &state) ?: transfers_publish(player, NULL);
	if (err)
		return err;
	err = player_owns(player, ++player->step) ? run_call(player, &state) : skip_call(player, &state);
	return err ?: transfers_obtain(player);
}

static struct ph_error *run_between_calls(struct player *player)
{
	bool has_stop = player->playback->steps.items[player->step].stop.arrivals;
	if (!set_entries(player, !has_stop))
		return player_diverged(player, "its code is not loaded");
	return has_stop ? player_run_to_stop(player) : player_advance(player);
}

struct ph_error *player_lead(struct player *player)
{
	if (!player->moved_calls) // no fragment needs a stop, and the plan has priced none
		return player_advance(player);
	struct ph_error *err = allocator_install(player);
	while (!err && !(err = run_between_calls(player)) && player->replica.pid)
		err = on_call(player);
	int status = player->replica.wait_status;
	if (err || player->step + 1 == player->playback->steps.count)
		return err || WIFSIGNALED(status) ? err : check_files_read(player);
	return WIFSIGNALED(status)
	               ? player_diverged(player, "the program was killed (%s)", strsignal(WTERMSIG(status)))
	               : player_diverged(player, "the program has exited with status %d",
	                                 WEXITSTATUS(status));
}
