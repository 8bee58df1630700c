#include "tracer/program/site_uses.h"

enum { MOST_LOOP_INSNS = 12, MOST_FUNCTION_INSNS = 4000, CONDITION_EQUAL = 4 };

/** Few functions have a short loop with two branches, and only those are worth a graph. */
static bool may_search(const insn_list *insns)
{
	vec_each(last, insns) {
		unsigned branches = 0;
		if ((last->flow != FLOW_BRANCH && last->flow != FLOW_JUMP) || last->target > last->address)
			continue;
		for (const struct insn *insn = last; insn >= insns->items && last - insn < MOST_LOOP_INSNS;
		     insn--) {
			branches += insn->flow == FLOW_BRANCH;
			if (insn->address == last->target && branches >= 2)
				return true;
		}
	}
	return false;
}

/** The places that the loop changes; all if it calls or stores, as a search does not. */
static uint64_t changed_in(const struct routine *routine, uint32_t loop)
{
	uint64_t changed = 0;
	vec_each(index, &routine->loops.items[loop].blocks) {
		const struct basic_block *block = &routine->blocks.items[*index];
		for (uint32_t at = block->first; at < block->end; at++) {
			const struct step *step = &routine->steps.items[at];
			changed |= insn_is_call(&step->insn) || block->loop != loop ? UINT64_MAX
			                                                            : step->effect.targets;
		}
	}
	return changed & PLACE_BIT(PLACE_MEMORY) ? UINT64_MAX : changed;
}

static bool has_moving_address(const struct step *step, uint64_t changed)
{
	const struct address_form *form = &step->insn.operands[0].address;
	return step->insn.operand_count && ((form->base != GPR_NONE && changed & PLACE_BIT(form->base)) ||
	                                    (form->index != GPR_NONE && changed & PLACE_BIT(form->index)));
}

/** The last step from `first` up to `step` that sets the place, or NULL. */
static const struct step *setter_of(const struct step *first, const struct step *step, unsigned place)
{
	while (step-- > first)
		if (step->effect.targets & PLACE_BIT(place))
			return step;
	return NULL;
}

/** The load of what `step` compares with a fixed key, or NULL. */
static const struct step *compared_load(const struct step *first, const struct step *step, uint64_t changed)
{
	const struct step *found = NULL;
	if (step->effect.computation != COMPUTE_COMPARE || step->effect.source_count != 2)
		return NULL;
	for (int at = 0; at < 2; at++) {
		unsigned place = step->effect.sources[at];
		if (place == PLACE_IMMEDIATE)
			return NULL;
		if (place == PLACE_MEMORY ? !has_moving_address(step, changed)
		                          : !(changed & PLACE_BIT(place)))
			continue;
		const struct step *load = place == PLACE_MEMORY ? step : setter_of(first, step, place);
		if (found || !load || (load != step && load->effect.computation != COMPUTE_COPY) ||
		    !has_moving_address(load, changed))
			return NULL;
		found = load;
	}
	return found;
}

static void mark_block(const struct routine *routine, const struct basic_block *block, struct image *image)
{
	const struct step *first = &routine->steps.items[block->first],
			  *branch = &routine->steps.items[block->end - 1];
	bool leaves = false;
	if (block->loop == NO_INDEX || branch->insn.flow != FLOW_BRANCH)
		return;
	vec_each(next, &block->successors)
		leaves |= !loop_holds(routine, block->loop, *next);
	uint64_t changed = leaves ? changed_in(routine, block->loop) : UINT64_MAX;
	const struct step *test = changed != UINT64_MAX ? setter_of(first, branch, PLACE_FLAGS) : NULL,
			  *load = test ? compared_load(first, test, changed) : NULL;
	if (load)
		code_point_at(image, load->insn.address)->use =
			(branch->insn.condition & ~1) == CONDITION_EQUAL ? USE_EQUAL_KEY : USE_ORDERED_KEY;
}

/** Jump tables and callees do not matter to a loop that has neither. */
static bool read_nothing(void *context, uint64_t address, void *into, size_t size)
{
	(void)context, (void)address, (void)into, (void)size;
	return false;
}

static struct call_effects any_callee(void *context, const struct insn *insn)
{
	(void)context, (void)insn;
	return call_effects_unknown();
}

static void mark_keys(struct decoder *decoder, struct image *image, const struct function *function,
                      const insn_list *insns)
{
	struct routine routine;
	routine_build(&routine, &(struct routine_context){ decoder, NULL, read_nothing, any_callee }, insns,
	              function->entry);
	routine_find_loops(&routine);
	vec_each(block, &routine.blocks)
		mark_block(&routine, block, image);
	routine_free(&routine);
}

/** Whether one of the few instructions before the store has computed its value. */
static bool stores_result(struct decoder *decoder, const insn_list *insns, const struct insn *store)
{
	enum { REACH = 4 };
	struct effect effect;
	decoder_effect(decoder, store, &effect);
	if (effect.computation != COMPUTE_COPY || effect.source_count != 1)
		return false;
	uint64_t value = PLACE_BIT(effect.sources[0]);
	for (const struct insn *insn = store;
	     insn-- > insns->items && store - insn <= REACH && insn->flow == FLOW_NEXT;) {
		decoder_effect(decoder, insn, &effect);
		if (effect.targets & value)
			return effect.is_floating &&
			       (effect.computation == COMPUTE_ADD || effect.computation == COMPUTE_SUBTRACT ||
			        effect.computation == COMPUTE_MULTIPLY ||
			        effect.computation == COMPUTE_MULTIPLY_ADD);
	}
	return false;
}

static bool multiplies_or_divides(const struct effect *effect)
{
	enum { QUICKEST_DIVISION = 24 };
	return effect->computation == COMPUTE_MULTIPLY || effect->computation == COMPUTE_MULTIPLY_ADD ||
	       (effect->computation == COMPUTE_OTHER && effect->cycles >= QUICKEST_DIVISION);
}

/** Follows what the branch tests back through the few instructions before it. */
static void mark_operands(struct decoder *decoder, struct image *image, const insn_list *insns,
                          const struct insn *branch)
{
	enum { REACH = 20 };
	uint64_t tested = PLACE_BIT(PLACE_FLAGS), operands = 0;
	for (const struct insn *insn = branch;
	     tested && insn-- > insns->items && branch - insn <= REACH && insn->flow == FLOW_NEXT;) {
		struct effect effect;
		decoder_effect(decoder, insn, &effect);
		if (!(effect.targets & tested))
			continue;
		bool takes_operands = effect.targets & operands || multiplies_or_divides(&effect);
		tested &= ~effect.targets;
		operands &= ~effect.targets;
		for (unsigned at = 0; at < effect.source_count; at++) {
			unsigned place = effect.sources[at];
			if (place == PLACE_MEMORY && takes_operands)
				code_point_at(image, insn->address)->use = USE_OPERAND;
			if (place == PLACE_MEMORY || place == PLACE_IMMEDIATE)
				continue;
			tested |= PLACE_BIT(place);
			operands |= takes_operands ? PLACE_BIT(place) : 0;
		}
	}
}

void site_uses_mark(struct address_space *space, struct image *image, const struct function *function,
                    const insn_list *insns)
{
	struct decoder *decoder = space->program->decoder;
	vec_each(insn, insns)
		if (insn->operand_count == 1 && insn->operands[0].direction == DIRECTION_WRITE &&
		    insn->operands[0].address.base != GPR_RSP && stores_result(decoder, insns, insn))
			code_point_at(image, insn->address)->use = USE_COMPUTED;
	if (!function->in_system_header && insns->count <= MOST_FUNCTION_INSNS && may_search(insns))
		mark_keys(decoder, image, function, insns);
	vec_each(insn, insns)
		if (insn->flow == FLOW_BRANCH)
			mark_operands(decoder, image, insns, insn);
}
