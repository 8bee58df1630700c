// tracer/translate/cache.h: the front's index of one process's code cache.
// Indirect branches hash their target into a table of chained entries, each of which checks for one
// address. Breaking an entry's check makes a return to it stop: that is a trap, and it uses no signal.
#pragma once

#include "tracer/objects/traced.h"
#include "tracer/translate/writer.h"

struct link {
	struct writer *writer;
	uint32_t displacement_at;
};

struct translation {
	ph_addr pc, address; // the address is 0 until it is translated
	enum code_mode mode;
	bool is_queued, wants_entry, is_chained;
	ph_addr entry;       // its look-up entry, or 0
	uint8_t *entry_gate; // the displacement of the jump that a match takes
	uint8_t open_gate;
	const variable_probes *looks; // if it begins with a stop for these
	struct link look_jump;        // to that stop
	unsigned look_count;
	VEC(struct link) waiting; // live jumps to patch
};

struct code_cache {
	uint64_t empty_blocks; // that naming has stopped for
	struct traced_process *process;
	uint8_t *control;
	ph_addr control_address;
	VEC(struct writer *) writers;
	struct u64_map translations[MODE_COUNT];
	struct u64_map traps;
};

struct ph_error *cache_create(struct traced_process *process, int fd, ph_addr control_address,
                              struct code_cache **ret);
void cache_destroy(struct code_cache *cache);
struct ph_error *cache_add_arena(struct code_cache *cache, int fd, ph_addr address);
/** An arena with room for code from `pc`, near it if possible. If NULL, one should be mapped at
 * `*address_ret`. */
struct writer *cache_writer_for(struct code_cache *cache, ph_addr pc, ph_addr *address_ret);
/** Forgets every translation. Threads leave the old code at their next indirect branch. */
void cache_flush(struct code_cache *cache);

struct translation *cache_translation(struct code_cache *cache, ph_addr pc, enum code_mode mode);
/** The table's slot for `pc`. */
uint64_t *cache_slot(const struct code_cache *cache, ph_addr pc, enum code_mode mode);
ph_addr cache_table_address(const struct code_cache *cache, enum code_mode mode);

void cache_arm_trap(struct code_cache *cache, ph_addr pc);
void cache_disarm_trap(struct code_cache *cache, ph_addr pc);
/** A thread that had no use for it stopped there. Enough of that removes the trap. */
void cache_note_idle_trap(struct code_cache *cache, ph_addr pc);
void cache_update_gate(const struct code_cache *cache, const struct translation *translation);

/** What a recorded call that returns to `return_address` adds to the call path. */
static inline int32_t call_path_key(ph_addr return_address)
{
	return (int32_t)(return_address * UINT64_C(0x9e3779b97f4a7c15) >> 33);
}

// One request may use this much of an arena.
enum { REQUEST_CODE_BYTES = 2 << 20, REQUEST_STATES = 128 << 10 };

// translator.c
/** Translates `wanted` and the rest of its function, or gives it a look-up entry. False if it must run
 * natively. */
bool translate(struct code_cache *cache, struct writer *writer, const struct code_mapping *code,
               struct translation *wanted);
