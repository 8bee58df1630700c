#include "tracer/playback/loop_traits.h"

#include "tracer/playback/counter_code.h"

#define REGISTERS (PLACE_BIT(PLACE_FLAGS) - 1)

/** A callee of which nothing is known is taken to read no register, since most hold garbage. */
static uint64_t places_read(const struct step *step)
{
	const struct insn *insn = &step->insn;
	uint64_t places = insn_is_call(insn) ? step->call.reads : 0;
	for (size_t at = 0; at < step->effect.source_count; at++)
		places |= step->effect.sources[at] < PLACE_FLAGS ? PLACE_BIT(step->effect.sources[at]) : 0;
	for (const struct mem_operand *operand = insn->operands;
	     operand < insn->operands + insn->operand_count; operand++) {
		places |= operand->address.base == GPR_NONE ? 0 : PLACE_BIT(operand->address.base);
		places |= operand->address.index == GPR_NONE ? 0 : PLACE_BIT(operand->address.index);
	}
	return places |
	       (insn->flow == FLOW_INDIRECT_CALL && insn->target_gpr != GPR_NONE ? PLACE_BIT(insn->target_gpr)
	                                                                         : 0);
}

static uint64_t places_written(const struct step *step)
{
	return step->effect.targets | (insn_is_call(&step->insn) ? step->call.writes : 0);
}

/** Liveness, by the uses within the loop alone. */
static void find_registers(const struct routine *routine, const struct cycle *cycle, struct play_loop *ret)
{
	uint64_t *live = ph_calloc(routine->blocks.count, sizeof(*live));
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		for (size_t at = cycle->blocks.count; at-- > 0;) {
			uint32_t index = cycle->blocks.items[at];
			const struct basic_block *block = &routine->blocks.items[index];
			uint64_t places = 0;
			vec_each(next, &block->successors)
				places |= live[*next];
			for (uint32_t step = block->end; step-- > block->first;) {
				places = (places & ~places_written(&routine->steps.items[step])) |
				         places_read(&routine->steps.items[step]);
				ret->writes |= places_written(&routine->steps.items[step]) & REGISTERS;
			}
			has_grown |= places != live[index];
			live[index] = places;
		}
	}
	ret->reads = live[cycle->header] & REGISTERS;
	free(live);
}

struct play_function loop_describe(const struct address_space *space, const struct fragment_loop *loop,
                                   size_t number)
{
	const struct routine *routine = &loop->host->map->routine;
	const struct cycle *cycle = &routine->loops.items[loop->machine->index];
	const struct source_place *place = &loop->machine->source->record.place;
	struct play_function function = {
		.name = ph_format("%s:%u", place->file ?: "?", place->line),
		.entry = loop->host->placed.bias + machine_loop_address(loop->host->map, loop->machine),
		.is_loop = true,
	};
	find_registers(routine, cycle, &function.loop);
	vec_each(value, &loop->machine->carried)
		if (value->reduction && value->place < PLACE_FLAGS)
			function.loop.reductions |= PLACE_BIT(value->place);
	counter_write(space, &loop->host->placed, routine, cycle->header, number, &function.loop.counter);
	return function;
}

const char *loop_carried_name(const struct fragment_loop *loop)
{
	if (loop->machine->doubts & DOUBT_UNREAD_CODE)
		return "unknown values";
	vec_each(value, &loop->machine->carried) {
		if (value->reduction || value->kind == DEPENDENCE_OUTPUT ||
		    value->flags & (CARRIED_STEP | CARRIED_RELOADED | CARRIED_DOUBTFUL))
			continue;
		const struct variable *variable = machine_loop_name_value(loop->machine, value).variable;
		return variable && variable->name ? variable->name : "a value";
	}
	return NULL;
}

bool loop_has_results(const struct fragment_loop *loop)
{
	vec_each(value, &loop->machine->carried)
		if (value->outlives_loop && !value->is_guess &&
		    !(value->flags & (CARRIED_STEP | CARRIED_RELOADED)))
			return true;
	return loop->machine->data_exit;
}
