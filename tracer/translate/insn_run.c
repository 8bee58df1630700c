#include "tracer/translate/insn_run.h"

#include "tracer/program/loop_map.h"

enum { MAX_BLOCK_GPRS = 13 /* with rsp; leaves the cursor, a temporary and rcx */, FLAG_LOOK_AHEAD = 8 };

static bool is_repeated(const struct insn *insn)
{
	return insn->operand_count && insn->operands[0].shape == SHAPE_REPEATED;
}

static bool ends_block(const struct translator *translator, const struct insn *insn)
{
	return insn->flow != FLOW_NEXT || translator->mode == MODE_SINGLE ||
	       (mode_is_ordinary(translator->mode) && (insn->synchronises || is_repeated(insn)));
}

bool begins_block(struct translator *translator, const struct insn *insn)
{
	struct probe_context *probes = &translator->probes;
	if (translator->mode == MODE_QUIET)
		return false;
	probe_context_move(probes, insn->address);
	return insn->synchronises || is_function_edge(translator, insn) ||
	       probe_context_variables(probes, insn->address) ||
	       library_function_at(probes->space, &probes->code.placed, insn->address);
}

/** The kernel's use of registers does not matter here: a system call or trap runs after the block. */
static uint16_t registers_of(const struct insn *insn)
{
	return insn->flow == FLOW_SYSCALL || insn->flow == FLOW_TRAP || insn->flow == FLOW_FOREIGN
	               ? 0
	               : insn->gprs_used;
}

static void begin_run(struct translator *translator, struct insn_run *run)
{
	record_plan_reset(&translator->record);
	run->count = 0;
	run->gprs = 1 << GPR_RSP;
}

/** The first always fits. */
static bool add_insn(struct translator *translator, const struct insn *insn, struct insn_run *run)
{
	struct record_plan *record = &translator->record;
	uint16_t gprs = run->gprs | registers_of(insn);
	if (run->count && (__builtin_popcount(gprs) > MAX_BLOCK_GPRS || begins_block(translator, insn)))
		return false;
	if (translator->mode != MODE_QUIET && !record_plan_add(record, &translator->probes, insn) &&
	    run->count)
		return false;
	run->gprs = gprs;
	run->insns[run->count++] =
		(struct planned_insn){ *insn, record->capture_count, record->probe_count, 0 };
	return true;
}

static void gather(struct translator *translator, const struct insn *first, size_t most, struct insn_run *run)
{
	begin_run(translator, run);
	for (struct insn insn = *first; run->count < most && add_insn(translator, &insn, run);)
		if (ends_block(translator, &insn) ||
		    !translator_decode(translator, insn.address + insn.length, &insn))
			return;
}

/** 0 if the instruction cannot be part of a path. */
static uint64_t next_on_path(const struct translator *translator, const struct loop_step *top,
                             const struct insn *insn)
{
	uint64_t next = insn->address + insn->length;
	if (insn->flow == FLOW_JUMP)
		return insn->target;
	if (insn->flow != FLOW_BRANCH)
		return ends_block(translator, insn) ? 0 : next;
	const struct loop_step *taken =
		loop_map_step_at(top->map, insn->target - translator->probes.code.placed.bias);
	return taken && taken->loop == top->loop ? insn->target : next;
}

bool gather_loop_path(struct translator *translator, const struct insn *first, struct insn_run *run)
{
	if (!translator->probes.space->program->finds_loops)
		return false;
	probe_context_move(&translator->probes, first->address);
	const struct loop_step *top = probe_context_step(&translator->probes, first);
	if (!top || !top->has_one_path || top->map->routine.loops.items[top->loop->index].blocks.count == 1)
		return false;
	begin_run(translator, run);
	for (struct insn insn = *first; run->count < MAX_INSNS && add_insn(translator, &insn, run);) {
		uint64_t next = next_on_path(translator, top, &insn);
		if (next == first->address)
			return true;
		if (!next || !translator_decode(translator, next, &insn))
			break;
	}
	return false;
}

void gather_up_to_loop(struct translator *translator, const struct insn *first, struct insn_run *run)
{
	gather(translator, first, MAX_INSNS, run);
	// The run may have no room for all of a loop that would fit one of its own.
	struct insn last = run->insns[run->count - 1].insn;
	for (size_t more = 0; more < MAX_INSNS && !ends_block(translator, &last); more++)
		if (!translator_decode(translator, last.address + last.length, &last))
			return;
	for (size_t at = 1; last.flow == FLOW_BRANCH && mode_is_ordinary(translator->mode) && at < run->count;
	     at++)
		if (run->insns[at].insn.address == last.target) {
			gather(translator, first, at, run);
			return;
		}
}

bool flags_are_dead(struct translator *translator, const struct insn_run *run)
{
	struct insn insn = run->insns[0].insn;
	for (size_t at = 0; at < run->count + FLAG_LOOK_AHEAD; at++) {
		uint64_t next = insn.flow == FLOW_NEXT ? insn.address + insn.length : insn.target;
		if (at < run->count)
			insn = run->insns[at].insn;
		else if ((insn.flow != FLOW_NEXT && insn.flow != FLOW_JUMP && insn.flow != FLOW_CALL) ||
		         !translator_decode(translator, next, &insn))
			return false;
		if (insn.reads_flags || insn.kills_flags)
			return !insn.reads_flags;
	}
	return false;
}
