// The ranks above 0. They take each call's arguments from the recording, so they need not wait for the
// leader to get there; nothing of theirs has an effect unless it does.
#include <elf.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "tracer/playback/rank/player.h"
#include "tracer/process/fixed_layout.h"
#include "tracer/process/procfs.h"

// Whole blocks keep the mappings few, and leave room for the frames of library functions.
enum { BLOCK_BYTES = 1 << 16 };

static void add_blocks(extents *blocks, struct extent range)
{
	extents_add(blocks, range.begin & -(uint64_t)BLOCK_BYTES,
	            ph_min((range.end + BLOCK_BYTES - 1) & -(uint64_t)BLOCK_BYTES, STACK_TOP));
}

static extents touched_blocks(const struct player *player)
{
	const struct playback *playback = player->playback;
	extents blocks = { 0 };
	uint64_t lowest = playback->lowest_frame;
	add_blocks(&blocks,
	           (struct extent){ playback->thread_pointer, playback->thread_pointer + BLOCK_BYTES });
	for (uint32_t id = 0; id < playback->steps.count; id++) {
		const struct play_step *step = &playback->steps.items[id];
		if (!player_owns(player, id))
			continue;
		lowest = ph_min(lowest, step->stack);
		vec_each(range, &step->writes)
			add_blocks(&blocks, *range);
		vec_each(input, &step->inputs)
			vec_each(range, &input->bytes)
				add_blocks(&blocks, *range);
	}
	add_blocks(&blocks, (struct extent){ lowest - BLOCK_BYTES, STACK_TOP });
	extents_normalise(&blocks);
	return blocks;
}

static struct ph_error *map_holes(struct replica *replica, const mappings *present, struct extent range)
{
	struct ph_error *err = NULL;
	vec_each(mapping, present) {
		if (err || mapping->end <= range.begin || mapping->begin >= range.end)
			continue;
		if (mapping->begin > range.begin)
			err = replica_map(replica, (struct extent){ range.begin, mapping->begin },
			                  PROT_READ | PROT_WRITE);
		range.begin = mapping->end;
	}
	return err || range.begin >= range.end ? err : replica_map(replica, range, PROT_READ | PROT_WRITE);
}

/** In place of what the program would have allocated. */
static struct ph_error *provide_memory(struct player *player)
{
	mappings present = { 0 };
	extents blocks = touched_blocks(player);
	struct ph_error *err = procfs_mappings(player->replica.pid, &present);
	vec_each(range, &blocks)
		err = err ?: map_holes(&player->replica, &present, *range);
	mappings_free(&present);
	vec_free(&blocks);
	return err;
}

/** A static program sets its C library up itself, and has done so when it protects its relocated data. */
static struct ph_error *finish_static_start(struct player *player)
{
	struct replica *replica = &player->replica;
	struct ph_error *err = NULL;
	enum replica_event event;
	do
		err = player_await(player, &event);
	while (!err && replica->pid &&
	       (event != REPLICA_SYSTEM_RETURN || replica->stopped->tracee.call.number != SYS_mprotect));
	ph_addr pc = !err && replica->pid ? replica_regs(replica)->rip : 0;
	if (err || !pc || !replica_plant(replica, pc) || (err = player_advance(player)) || !replica->pid)
		return err
		               ?: ph_error_hint(
					  ph_error_new("the static program cannot be stopped before main"),
					  "link it with -z relro");
	replica_lift(replica, pc);
	return NULL;
}

static struct ph_error *make_call(struct player *player)
{
	const struct play_step *step = &player->playback->steps.items[player->step];
	const struct play_function *function = player_function(player, player->step);
	struct ph_error *err = transfers_obtain(player);
	if (err)
		return err;
	struct call_state state = call_state_get(&player->replica);
	if (!function->is_loop)
		call_prepare(&state, function, step);
	if (function->is_loop ? !chunk_prepare(step, function, &player->replica, &state)
	                      : !memory_write(player->replica.memory, step->stack, &step->return_address,
	                                      sizeof(step->return_address)))
		return player_diverged(player, "its stack is not there");
	state.general.fs_base = player->playback->thread_pointer;
	call_state_set(&player->replica, &state);
	return player_run_call(player, &state);
}

struct ph_error *player_follow(struct player *player)
{
	struct ph_error *err =
		procfs_auxiliary(player->replica.pid, AT_BASE) ? NULL : finish_static_start(player);
	err = err ?: provide_memory(player) ?: allocator_install(player);
	for (player->step = 1; !err && player->step < player->playback->steps.count; player->step += 2)
		if (player_owns(player, player->step))
			err = make_call(player);
	return err;
}
