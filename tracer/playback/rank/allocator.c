// Allocation inside calls. Only the leader has a real heap: when it skips a call, it repeats that call's
// allocations, so that the heap goes on as recorded. The other ranks hand out the recorded addresses.
#include <sys/mman.h>

#include "tracer/playback/rank/player.h"
#include "tracer/process/procfs.h"

extern const uint8_t allocator_serve[], allocator_starved[], allocator_repeat[], allocator_repeated[],
	allocator_code_end[];

struct table_row {
	uint64_t entry, args[3], block, copied, zeroed;
	uint64_t through; // where the block's address goes, or 0
	uint64_t result;
};

enum { PAGE_BYTES = 4096, TABLE_ROWS = 16384, STACK_CLEARANCE = 256, STACK_ALIGNMENT = 16 };

// Far from all that the program maps.
#define CODE (UINT64_C(1) << 44)
#define BOUNDS (CODE + PAGE_BYTES)
#define TABLE (BOUNDS + PAGE_BYTES)

static uint64_t address_of(const uint8_t *label)
{
	return CODE + (label - allocator_serve);
}

static bool divert(const struct replica *replica, uint64_t entry)
{
	uint8_t jump[14] = { 0xff, 0x25 }; // through the word that follows
	memcpy(jump + 6, &(uint64_t){ address_of(allocator_serve) }, sizeof(uint64_t));
	return memory_write(replica->memory, entry, jump, sizeof(jump));
}

struct ph_error *allocator_install(struct player *player)
{
	struct replica *replica = &player->replica;
	if (!player->playback->allocators.count)
		return NULL;
	struct ph_error *err =
		replica_map(replica, (struct extent){ CODE, BOUNDS }, PROT_READ | PROT_EXEC)
			?: replica_map(
				   replica,
				   (struct extent){ BOUNDS, TABLE + TABLE_ROWS * sizeof(struct table_row) },
				   PROT_READ | PROT_WRITE);
	if (err)
		return err;
	bool is_in_place =
		memory_write(replica->memory, CODE, allocator_serve, allocator_code_end - allocator_serve) &&
		replica_plant(replica, address_of(allocator_starved)) &&
		replica_plant(replica, address_of(allocator_repeated));
	vec_each(allocator, &player->playback->allocators)
		is_in_place &= player->exchange.rank == LEADER || divert(replica, allocator->entry);
	return is_in_place ? NULL : player_diverged(player, "its allocator is not loaded");
}

static struct table_row row_for(const struct player *player, struct allocation allocation)
{
	const struct play_allocator *allocator = &player->playback->allocators.items[allocation.allocator];
	const uint64_t *args = allocation.args;
	return (struct table_row){ allocator->entry,
		                   { args[0], args[1], args[2] },
		                   allocation.block,
		                   allocation.copied,
		                   allocator->kind == ALLOCATOR_ZEROES ? args[0] * args[1] : 0,
		                   allocator->kind == ALLOCATOR_THROUGH ? args[0] : 0,
		                   allocator->kind == ALLOCATOR_THROUGH ? 0 : allocation.block };
}

/** Takes the next of the step's allocations. Returns how many. */
static size_t fill_table(struct player *player)
{
	struct table_row *rows = (void *)vec_reserve(&player->table, TABLE_ROWS * sizeof(*rows));
	size_t count = 0;
	for (; count < TABLE_ROWS && player->allocations.at < player->allocations.end; count++) {
		rows[count] = row_for(player, allocation_get(&player->allocations));
		// The skipped call's variable may lie where the allocator's own frames will.
		if (rows[count].through && player->exchange.rank == LEADER)
			rows[count].args[0] =
				TABLE + count * sizeof(*rows) + offsetof(struct table_row, through);
	}
	memory_write(player->replica.memory, TABLE, rows, count * sizeof(*rows));
	memory_write(player->replica.memory, BOUNDS, (uint64_t[]){ TABLE, TABLE + count * sizeof(*rows) },
	             2 * sizeof(uint64_t));
	return count;
}

void allocator_begin_step(struct player *player)
{
	const byte_buffer *list = &player->playback->steps.items[player->step].allocations;
	player->allocations = list->count
	                              ? (struct byte_reader){ list->items, list->items + list->count, false }
	                              : (struct byte_reader){ 0 };
	if (list->count && player->exchange.rank != LEADER)
		fill_table(player);
}

bool allocator_is_starved(struct player *player)
{
	return replica_regs(&player->replica)->rip == address_of(allocator_starved);
}

struct ph_error *allocator_refill(struct player *player)
{
	return fill_table(player) ? NULL : player_diverged(player, "it allocates more often");
}

static bool results_are_alike(struct player *player, size_t count)
{
	struct table_row *rows = (void *)player->table.items;
	bool are_alike = memory_read(player->replica.memory, TABLE, rows, count * sizeof(*rows));
	for (const struct table_row *row = rows; row < rows + count; row++)
		are_alike &= !row->block || row->block == (row->through ?: row->result);
	return are_alike;
}

struct ph_error *allocator_repeat_step(struct player *player, const struct call_state *state)
{
	struct replica *replica = &player->replica;
	allocator_begin_step(player);
	while (player->allocations.at < player->allocations.end) {
		size_t count = fill_table(player);
		struct user_regs_struct *regs = replica_regs_to_change(replica);
		regs->rip = address_of(allocator_repeat);
		regs->rsp = (state->general.rsp - STACK_CLEARANCE) & -(uint64_t)STACK_ALIGNMENT;
		struct ph_error *err = player_advance(player);
		if (err)
			return err;
		if (!replica->pid || replica_regs(replica)->rip != address_of(allocator_repeated) ||
		    !results_are_alike(player, count))
			return player_diverged(player, "its memory is allocated elsewhere");
	}
	return NULL;
}
