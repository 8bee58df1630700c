// gcc may put the beginning of a loop's body after its test, where it works for the next iteration. What it
// leaves in registers then crosses the back edge, though nothing passes between the source's iterations.
#include "core/text.h"
#include "tracer/program/loop_map.h"

static bool is_test(const struct loop_map *map, const struct machine_loop *loop, uint32_t block)
{
	const struct loop_step *last = &map->steps[map->routine.blocks.items[block].end - 1];
	return last->may_exit && last->loop == loop && !last->exits_before_body &&
	       (last->exits_by_count || (last->source == loop->source && last->in_control));
}

/** Marks the blocks that lead to a test, or with `forward` those that a pass can come to before any. */
static void mark_body(const struct loop_map *map, const struct machine_loop *loop, bool forward, bool *marked)
{
	const struct routine *routine = &map->routine;
	const struct cycle *cycle = &routine->loops.items[loop->index];
	index_list waiting = { 0 };
	vec_each(block, &cycle->blocks)
		if (forward ? *block == cycle->header : is_test(map, loop, *block))
			vec_push(&waiting, *block);
	while (waiting.count) {
		uint32_t at = waiting.items[--waiting.count];
		bool goes_on = !marked[at] && (forward ? !is_test(map, loop, at) : at != cycle->header);
		marked[at] = true;
		vec_each(next, forward ? &routine->blocks.items[at].successors
		                       : &routine->blocks.items[at].predecessors)
			if (goes_on && loop_holds(routine, loop->index, *next))
				vec_push(&waiting, *next);
	}
	vec_free(&waiting);
}

/** True if the block lies on a short straight way into the loop. */
static bool leads_into(const struct routine *routine, const struct machine_loop *loop, uint32_t block)
{
	enum { MOST_HOPS = 4 };
	for (int hops = 0; hops < MOST_HOPS && !loop_holds(routine, loop->index, block); hops++) {
		const index_list *successors = &routine->blocks.items[block].successors;
		vec_each(next, successors)
			if (*next == routine->loops.items[loop->index].header)
				return true;
		if (successors->count != 1)
			break;
		block = successors->items[0];
	}
	return false;
}

static bool writes_memory(const struct loop_step *step, const struct values *values)
{
	return values->stores[loop_step_index(step)] != NO_INDEX || starts_with(step->callee ?: "", "mem");
}

/** The first iteration's write then stands before the loop. One that was only sunk below the test has none
 * there. */
static bool writes_for_next(const struct loop_step *step, const struct machine_loop *loop,
                            const struct values *values)
{
	if (!step->position || !writes_memory(step, values))
		return false;
	for (const struct loop_step *copy = step->next_copy; copy != step; copy = copy->next_copy)
		if (writes_memory(copy, values) &&
		    leads_into(&step->map->routine, loop, loop_step_code(copy)->block))
			return true;
	return false;
}

static void mark_head(struct loop_map *map, struct machine_loop *loop, const struct values *values)
{
	size_t count = map->routine.blocks.count;
	bool *before = ph_calloc(2 * count, sizeof(bool)), *leading = before + count, has_store = false;
	mark_body(map, loop, true, before);
	mark_body(map, loop, false, leading);
	machine_loop_each_step(step, map, loop)
	{
		uint32_t block = loop_step_code(step)->block;
		if (before[block] || leading[block])
			continue;
		step->head_of = loop;
		has_store |= values->stores[loop_step_index(step)] != NO_INDEX;
		loop->is_rotated |= writes_for_next(step, loop, values);
	}
	loop->doubts |= loop->is_rotated ? DOUBT_REORDERED : 0;
	machine_loop_each_step(step, map, loop) step->is_early |=
		!has_store && step->head_of == loop && step->loop == loop &&
		values->loads[loop_step_index(step)] != NO_INDEX;
	free(before);
}

/** As `previous = f(i)` at the end of a body, which the compiler may also sink below the test. */
static bool is_made_after_use(const struct machine_loop *loop, const struct carried_value *value)
{
	const struct loop_step *steps = loop->source->map->steps;
	return loop_step_line_within(&steps[value->source_step], loop->source) >
	       loop_step_line_within(&steps[value->sink_step], loop->source);
}

static bool is_next_iterations(const struct machine_loop *loop, const struct carried_value *value)
{
	const struct variable *variable = machine_loop_name_value(loop, value).variable;
	return loop->source->map->steps[value->source_step].head_of == loop && !value->is_recurrence &&
	       (loop->is_rotated || (!variable && !is_made_after_use(loop, value)));
}

void machine_loop_find_head(struct loop_map *map, struct machine_loop *loop, const struct values *values)
{
	size_t kept = 0;
	mark_head(map, loop, values);
	vec_each(value, &loop->carried)
		if (!is_next_iterations(loop, value))
			loop->carried.items[kept++] = *value;
	loop->carried.count = kept;
}
