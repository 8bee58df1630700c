#include "disasm/flow/routine.h"

uint32_t routine_step_at(const struct routine *routine, ph_addr address)
{
	size_t low = 0, high = routine->steps.count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (routine->steps.items[middle].insn.address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < routine->steps.count && routine->steps.items[low].insn.address == address ? low
	                                                                                       : NO_INDEX;
}

static bool falls_through(const struct routine *routine, const struct step *step)
{
	enum flow flow = step->insn.flow;
	return flow != FLOW_JUMP && flow != FLOW_INDIRECT_JUMP && flow != FLOW_RETURN && flow != FLOW_TRAP &&
	       !(insn_is_call(&step->insn) && step->call.never_returns) &&
	       step != &vec_last(&routine->steps) &&
	       step[1].insn.address == step->insn.address + step->insn.length;
}

static void find_targets(struct routine *routine, const struct routine_context *context, uint32_t index,
                         index_list *ret)
{
	struct step *step = &routine->steps.items[index];
	enum flow flow = step->insn.flow;
	if (flow == FLOW_JUMP || flow == FLOW_BRANCH || flow == FLOW_COUNT_BRANCH ||
	    flow == FLOW_TRANSACTION) {
		uint32_t target = routine_step_at(routine, step->insn.target);
		if (target != NO_INDEX)
			vec_push(ret, target);
		step->is_tail_call = target == NO_INDEX;
	} else if (flow == FLOW_INDIRECT_JUMP) {
		routine_table_targets(routine, context, index, ret);
		step->is_tail_call = !ret->count;
	}
	if (step->is_tail_call || insn_is_call(&step->insn))
		step->call = context->callee(context->context, &step->insn);
}

static void add_edge(struct routine *routine, uint32_t from, uint32_t to)
{
	vec_each(known, &routine->blocks.items[from].successors)
		if (*known == to)
			return;
	vec_push(&routine->blocks.items[from].successors, to);
}

static void cut_blocks(struct routine *routine, const index_list *targets, uint32_t entry)
{
	bool *leads = ph_calloc(routine->steps.count + 1, sizeof(bool));
	leads[0] = leads[entry] = true;
	for (size_t at = 0; at < routine->steps.count; at++) {
		const struct step *step = &routine->steps.items[at];
		leads[at + 1] |= targets[at].count || step->is_tail_call || !falls_through(routine, step);
		vec_each(target, &targets[at])
			leads[*target] = true;
	}
	for (uint32_t at = 0; at < routine->steps.count; at++) {
		if (leads[at])
			vec_push(&routine->blocks, (struct basic_block){ .first = at, .loop = NO_INDEX });
		vec_last(&routine->blocks).end = at + 1;
		routine->steps.items[at].block = routine->blocks.count - 1;
	}
	free(leads);
}

static void reach_from(struct routine *routine, uint32_t start)
{
	index_list waiting = { 0 };
	vec_push(&waiting, start);
	while (waiting.count) {
		uint32_t index = waiting.items[--waiting.count];
		struct basic_block *block = &routine->blocks.items[index];
		if (block->is_reachable)
			continue;
		block->is_reachable = true;
		vec_each(next, &block->successors)
			vec_push(&waiting, *next);
	}
	vec_free(&waiting);
}

/** A branch's target comes before the block that it falls into. */
static void link_blocks(struct routine *routine, const index_list *targets)
{
	for (uint32_t at = 0; at < routine->blocks.count; at++) {
		vec_each(target, &targets[routine->blocks.items[at].end - 1])
			add_edge(routine, at, routine->steps.items[*target].block);
		if (falls_through(routine, block_last_step(routine, at)))
			add_edge(routine, at, at + 1);
	}
	reach_from(routine, routine->entry);
	for (uint32_t at = 0; at < routine->blocks.count; at++)
		if (routine->blocks.items[at].is_reachable)
			vec_each(next, &routine->blocks.items[at].successors)
				vec_push(&routine->blocks.items[*next].predecessors, at);
}

/** `punpcklwd` into a stale register, then a shift right, is how SSE2 extends signs. */
static void forget_stale_halves(struct routine *routine)
{
	enum { LOOK_AHEAD = 8 };
	vec_each(step, &routine->steps) {
		struct effect *effect = &step->effect;
		if (effect->computation != COMPUTE_SHUFFLE || effect->source_count != 2 ||
		    effect->targets != PLACE_BIT(effect->sources[0]))
			continue;
		const struct step *next = step + 1, *end = routine->steps.items + routine->steps.count;
		while (next < end && next < step + LOOK_AHEAD && !(next->effect.targets & effect->targets))
			next++;
		if (next < end && next->effect.computation == COMPUTE_SHIFT_LANES_RIGHT &&
		    next->effect.targets == effect->targets)
			effect->sources[0] = effect->sources[1];
	}
}

void routine_build(struct routine *routine, const struct routine_context *context, const insn_list *insns,
                   ph_addr entry)
{
	*routine = (struct routine){ 0 };
	vec_each(insn, insns)
		decoder_effect(context->decoder, insn,
		               &vec_push(&routine->steps, (struct step){ .insn = *insn })->effect);
	forget_stale_halves(routine);
	index_list *targets = ph_calloc(insns->count, sizeof(*targets));
	for (uint32_t at = 0; at < insns->count; at++)
		find_targets(routine, context, at, &targets[at]);
	uint32_t first = routine_step_at(routine, entry);
	first = first == NO_INDEX ? 0 : first;
	cut_blocks(routine, targets, first);
	routine->entry = routine->steps.items[first].block;
	link_blocks(routine, targets);
	for (size_t at = 0; at < insns->count; at++)
		vec_free(&targets[at]);
	free(targets);
}

void routine_free(struct routine *routine)
{
	vec_each(block, &routine->blocks) {
		vec_free(&block->successors);
		vec_free(&block->predecessors);
	}
	vec_each(loop, &routine->loops)
		vec_free(&loop->blocks);
	vec_free(&routine->steps);
	vec_free(&routine->blocks);
	vec_free(&routine->loops);
}
