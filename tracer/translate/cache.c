#include "tracer/translate/cache.h"

#include <errno.h>
#include <sys/mman.h>

enum { MAX_IDLE_STOPS = 64, LOWEST_ADDRESS = 1 << 20 };
// Leaves some of a RIP-relative operand's 2 GiB for the module's data.
static const uint64_t NEAR = UINT64_C(1536) << 20;

struct trap {
	unsigned users, idle_stops;
};

struct ph_error *cache_create(struct traced_process *process, int fd, ph_addr control_address,
                              struct code_cache **ret)
{
	void *control = mmap(NULL, CONTROL_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
	if (control == MAP_FAILED)
		return ph_error_os(errno, "cannot map the look-up tables");
	*ret = ph_new(struct code_cache);
	**ret = (struct code_cache){ .process = process,
		                     .control = control,
		                     .control_address = control_address };
	return NULL;
}

static void destroy_translation(void *translation)
{
	vec_free(&((struct translation *)translation)->waiting);
	free(translation);
}

static void forget_translations(struct code_cache *cache)
{
	for (int mode = 0; mode < MODE_COUNT; mode++)
		u64_map_free(&cache->translations[mode], destroy_translation);
}

void cache_destroy(struct code_cache *cache)
{
	forget_translations(cache);
	u64_map_free(&cache->traps, free);
	vec_each(writer, &cache->writers) {
		arena_unmap(&(*writer)->arena);
		free(*writer);
	}
	vec_free(&cache->writers);
	munmap(cache->control, CONTROL_BYTES);
	free(cache);
}

void cache_flush(struct code_cache *cache)
{
	uint64_t miss = arena_routine(&cache->writers.items[0]->arena, runtime_lookup_miss);
	for (size_t slot = 0; slot < CONTROL_SEEN_PATHS / sizeof(miss); slot++)
		__atomic_store_n((uint64_t *)cache->control + slot, miss, __ATOMIC_RELAXED);
	forget_translations(cache);
}

struct ph_error *cache_add_arena(struct code_cache *cache, int fd, ph_addr address)
{
	struct arena arena;
	struct ph_error *err = arena_map(fd, address, &arena);
	if (err)
		return err;
	struct writer *writer = *vec_push(&cache->writers, ph_new(struct writer));
	writer->arena = arena;
	writer->code = (struct x86_code){ arena.file->code, arena.address, 0 };
	size_t state_count = ((uintptr_t)runtime_states_end - (uintptr_t)runtime_states_begin) /
	                     sizeof(struct runtime_state);
	for (const struct runtime_state *state = runtime_states_begin;
	     state < runtime_states_begin + state_count; state++) {
		writer->code.at = state->offset;
		writer->state = (struct cache_state){ .spilled = state->spilled, .flags = state->flags };
		writer_mark(writer);
	}
	writer->code.at = 0;
	x86_bytes(&writer->code, runtime_begin, (uintptr_t)runtime_end - (uintptr_t)runtime_begin);
	__atomic_store_n(&arena.file->state_count, writer->state_count, __ATOMIC_RELEASE);
	if (cache->writers.count == 1)
		cache_flush(cache);
	return NULL;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/**
 * Just below a mapping, since heaps grow up into the gaps; but never below a stack, which grows down. So a
 * program at a fixed, low address may have no arena near it, and is reached by absolute addresses.
 */
static uint64_t place_in_gap(uint64_t gap_begin, const struct mapping *above)
{
	bool fits = above->begin >= gap_begin + ARENA_CODE_BYTES && !(above->begin >> 47);
	return fits && strcmp(above->path, "[stack]") != 0 ? above->begin - ARENA_CODE_BYTES : 0;
}

static uint64_t find_place(const struct code_cache *cache, ph_addr pc)
{
	mappings list = { 0 };
	ph_error_free(procfs_mappings(cache->process->space.live_tid, &list));
	uint64_t best = 0, gap_begin = LOWEST_ADDRESS;
	vec_each(mapping, &list) {
		uint64_t place = place_in_gap(gap_begin, mapping);
		if (place && (!best || distance(place, pc) < distance(best, pc)))
			best = place;
		gap_begin = ph_max(gap_begin, mapping->end);
	}
	mappings_free(&list);
	return best;
}

struct writer *cache_writer_for(struct code_cache *cache, ph_addr pc, ph_addr *address_ret)
{
	struct writer *any = NULL;
	vec_each(each, &cache->writers) {
		if ((*each)->code.at > ARENA_CODE_BYTES - 2 * REQUEST_CODE_BYTES ||
		    (*each)->state_count > ARENA_MAX_STATES - 2 * REQUEST_STATES)
			continue;
		any = *each;
		if (distance(any->arena.address, pc) < NEAR)
			return any;
	}
	*address_ret = find_place(cache, pc);
	return distance(*address_ret, pc) < NEAR ? NULL : any;
}

struct translation *cache_translation(struct code_cache *cache, ph_addr pc, enum code_mode mode)
{
	struct translation *translation = u64_map_get(&cache->translations[mode], pc);
	if (!translation) {
		translation = ph_new(struct translation);
		translation->pc = pc;
		translation->mode = mode;
		u64_map_put(&cache->translations[mode], pc, translation);
	}
	return translation;
}

uint64_t *cache_slot(const struct code_cache *cache, ph_addr pc, enum code_mode mode)
{
	return (uint64_t *)cache->control + (size_t)mode * LOOKUP_SLOTS + pc % LOOKUP_SLOTS;
}

ph_addr cache_table_address(const struct code_cache *cache, enum code_mode mode)
{
	return cache->control_address + (size_t)mode * LOOKUP_SLOTS * sizeof(uint64_t);
}

void cache_update_gate(const struct code_cache *cache, const struct translation *translation)
{
	if (!translation || !translation->entry_gate || !mode_is_ordinary(translation->mode))
		return;
	bool is_trapped = u64_map_get(&cache->traps, translation->pc);
	__atomic_store_n(translation->entry_gate, is_trapped ? 0 : translation->open_gate, __ATOMIC_RELAXED);
}

static void update_gates(const struct code_cache *cache, ph_addr pc)
{
	for (int mode = 0; mode < MODE_COUNT; mode++)
		cache_update_gate(cache, u64_map_get(&cache->translations[mode], pc));
}

void cache_arm_trap(struct code_cache *cache, ph_addr pc)
{
	struct trap *trap = u64_map_get(&cache->traps, pc);
	if (!trap)
		u64_map_put(&cache->traps, pc, trap = ph_new(struct trap));
	trap->users++;
	update_gates(cache, pc);
}

static void remove_trap(struct code_cache *cache, ph_addr pc)
{
	free(u64_map_remove(&cache->traps, pc));
	update_gates(cache, pc);
}

void cache_disarm_trap(struct code_cache *cache, ph_addr pc)
{
	struct trap *trap = u64_map_get(&cache->traps, pc);
	if (trap && --trap->users == 0)
		remove_trap(cache, pc);
}

void cache_note_idle_trap(struct code_cache *cache, ph_addr pc)
{
	struct trap *trap = u64_map_get(&cache->traps, pc);
	if (trap && ++trap->idle_stops == MAX_IDLE_STOPS)
		remove_trap(cache, pc);
}
