// disasm/flow/routine.h: one function's code as a graph of blocks, with its loops. Blocks, instructions and
// loops are known by their indices. Exception handlers are blocks that nothing leads to.
#pragma once

#include "core/vec.h"
#include "disasm/decode/effect.h"

enum { NO_INDEX = UINT32_MAX };

typedef VEC(uint32_t) index_list;
typedef VEC(struct insn) insn_list;

/** What a call does to its caller's registers. Each set has a bit for each enum place. */
struct call_effects {
	uint64_t reads, may_read, writes;
	bool never_returns;
	bool shares; // it may do input or output or write static data, and then return
};

/** For a callee of which only the calling convention is known. */
struct call_effects call_effects_unknown(void);
/** The same, but with the arguments of the C library's usual functions. `name` may be NULL. */
struct call_effects call_effects_named(const char *name);

struct routine_context {
	struct decoder *decoder;
	void *context;
	bool (*read)(void *context, ph_addr address, void *into, size_t size);
	/** For a call, or a jump out of the function. */
	struct call_effects (*callee)(void *context, const struct insn *insn);
};

struct step {
	struct insn insn;
	struct effect effect;
	struct call_effects call; // of a call or tail call
	bool is_tail_call;
	uint32_t block;
	uint32_t slot; // the place that stands for its memory operand, or 0 if that is just memory
};

struct basic_block {
	uint32_t first, end; // steps
	index_list successors, predecessors;
	uint32_t loop; // the innermost, or NO_INDEX
	bool is_reachable;
};

/** Every cycle in it passes its header or lies in an inner loop. It may have other ways in. */
struct cycle {
	uint32_t header, parent;
	index_list blocks; // with those of its inner loops; none once it has been dissolved
};

struct routine {
	VEC(struct step) steps; // by address
	VEC(struct basic_block) blocks;
	VEC(struct cycle) loops; // each after its parent
	uint32_t entry;          // a block
};

/** `insns` are in order, and at least one. It does not look for loops. */
void routine_build(struct routine *routine, const struct routine_context *context, const insn_list *insns,
                   ph_addr entry);
void routine_free(struct routine *routine);
/** The step that begins at `address`, or NO_INDEX. */
uint32_t routine_step_at(const struct routine *routine, ph_addr address);
/** What calling this function does. */
struct call_effects routine_call_effects(const struct routine *routine);

// jump_tables.c
/** The steps that an indirect jump can lead to, if it goes through a table of the usual kinds. */
void routine_table_targets(const struct routine *routine, const struct routine_context *context,
                           uint32_t jump, index_list *ret);

// cycles.c
void routine_find_loops(struct routine *routine);
/** True if every cycle through the loop's header also passes `block`. */
bool loop_always_passes(const struct routine *routine, uint32_t loop, uint32_t block);
/** Makes an inner loop part of its parent, which takes over its header. */
void loop_dissolve(struct routine *routine, uint32_t loop);

static inline bool loop_holds(const struct routine *routine, uint32_t loop, uint32_t block)
{
	uint32_t inner = routine->blocks.items[block].loop;
	while (inner != NO_INDEX && inner > loop)
		inner = routine->loops.items[inner].parent;
	return inner == loop;
}

static inline bool insn_is_call(const struct insn *insn)
{
	return insn->flow == FLOW_CALL || insn->flow == FLOW_INDIRECT_CALL;
}

static inline const struct step *block_last_step(const struct routine *routine, uint32_t block)
{
	return &routine->steps.items[routine->blocks.items[block].end - 1];
}
