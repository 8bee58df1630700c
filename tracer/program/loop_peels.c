// Counts the iterations that were peeled off a loop, as a vectorised one's remainder. Each iteration stores
// the same number of bytes, or else loads them, so the bytes of the peeled accesses give their number.
#include "tracer/program/loop_map.h"

static enum direction direction_of(const struct loop_step *step)
{
	return loop_step_operand(step)->direction & DIRECTION_WRITE ? DIRECTION_WRITE : DIRECTION_READ;
}

static bool is_regular(const struct loop_step *step)
{
	return step->stride && loop_step_operand(step)->shape == SHAPE_PLAIN &&
	       loop_step_runs_in_each_pass(step);
}

/** gcc loads a vector whole, and its lower half again to widen that. */
static bool is_loaded_again(const struct loop_step *step)
{
	const struct basic_block *block = &step->map->routine.blocks.items[loop_step_code(step)->block];
	const struct mem_operand *own = loop_step_operand(step);
	for (const struct loop_step *other = step->map->steps + block->first;
	     other < step->map->steps + block->end; other++) {
		const struct mem_operand *operand = loop_step_operand(other);
		if (other->is_shadowed && own->direction == DIRECTION_READ &&
		    operand->direction == DIRECTION_READ && operand->size > own->size &&
		    operand->address.base == own->address.base &&
		    operand->address.index == own->address.index &&
		    operand->address.displacement == own->address.displacement)
			return true;
	}
	return false;
}

static uint32_t bytes_of(const struct loop_step *step)
{
	return is_loaded_again(step) ? 0
	       : step->is_widened    ? step->lane_bytes
	                             : loop_step_operand(step)->size;
}

uint32_t machine_loop_iteration_bytes(struct loop_map *map, const struct machine_loop *loop,
                                      enum direction direction)
{
	uint32_t bytes = 0;
	machine_loop_each_step(step, map, loop)
	{
		if (!step->is_copied || direction_of(step) != direction ||
		    (direction == DIRECTION_READ && !step->stride))
			continue;
		if (!is_regular(step))
			return 0;
		bytes += bytes_of(step);
	}
	return bytes % loop->copies ? 0 : bytes / loop->copies;
}

static bool leads_into(const struct routine *routine, uint32_t block, uint32_t loop, int hops)
{
	vec_each(next, &routine->blocks.items[block].successors)
		if (loop_holds(routine, loop, *next) || (hops && leads_into(routine, *next, loop, hops - 1)))
			return true;
	return false;
}

/** The columns of peeled code are often a neighbour's. A load with no index may be of something fixed. */
static bool is_peeled(const struct loop_step *peeled_from, const struct machine_loop *loop,
                      enum direction direction)
{
	if (peeled_from->peeled_from != loop->source || peeled_from->source != loop->source ||
	    !peeled_from->is_shadowed || direction_of(peeled_from) != direction)
		return false;
	// A load before a loop is mostly one that was hoisted, or that the loop takes over in a register.
	if (direction == DIRECTION_READ &&
	    (loop->copies == 1 ||
	     leads_into(&peeled_from->map->routine, loop_step_code(peeled_from)->block, loop->index, 1)))
		return false;
	machine_loop_each_step(
		step, peeled_from->map,
		loop) if (step->is_copied && step->stride && direction_of(step) == direction &&
	                  step->lines == peeled_from->lines &&
	                  (direction == DIRECTION_WRITE || step->position == peeled_from->position ||
	                   loop_step_operand(peeled_from)->address.index != GPR_NONE)) return true;
	return false;
}

static void count_by(struct loop_map *map, const struct machine_loop *loop, enum direction direction)
{
	struct source_loop *source = loop->source;
	source->counted_by = loop;
	source->counted_direction = direction;
	source->iteration_bytes = machine_loop_iteration_bytes(map, loop, direction);
	for (struct loop_step *step = map->steps + source->first_step; step < map->steps + source->end_step;
	     step++)
		if (step->peeled_from == source)
			step->peeled_bytes = source->iteration_bytes && is_peeled(step, loop, direction)
			                             ? bytes_of(step)
			                             : 0;
}

void machine_loop_count_peeled(struct loop_map *map, const struct machine_loop *loop)
{
	const struct source_loop *source = loop->source;
	if (source->iteration_bytes && source->counted_by != loop &&
	    source->counted_by->copies >= loop->copies)
		return;
	if (machine_loop_iteration_bytes(map, loop, DIRECTION_WRITE))
		count_by(map, loop, DIRECTION_WRITE);
	else if (machine_loop_iteration_bytes(map, loop, DIRECTION_READ) || source->counted_by == loop)
		count_by(map, loop, DIRECTION_READ);
}
