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

/** The one step at which the head begins, or NULL. */
static struct loop_step *start_of_head(struct loop_map *map, const struct machine_loop *loop)
{
	const struct routine *routine = &map->routine;
	const struct cycle *cycle = &routine->loops.items[loop->index];
	struct loop_step *start = NULL;
	vec_each(block, &cycle->blocks)
		vec_each(next, &routine->blocks.items[*block].successors) {
			struct loop_step *to = &map->steps[routine->blocks.items[*next].first];
			if (map->steps[routine->blocks.items[*block].first].head_of == loop ||
			    (to->head_of != loop && *next != cycle->header))
				continue;
			if (to->head_of != loop || to->loop != loop || to->is_restart ||
			    (start && start != to))
				return NULL;
			start = to;
		}
	return start;
}

/** Then the run sees the source's iterations. A leaf's passes are taken whole, so it stays in doubt. */
static void tick_at_head(struct loop_map *map, struct machine_loop *loop)
{
	const struct routine *routine = &map->routine;
	struct loop_step *start = loop->is_leaf ? NULL : start_of_head(map, loop);
	if (!start)
		return;
	map->steps[routine->blocks.items[routine->loops.items[loop->index].header].first].is_header = false;
	start->is_header = start->is_marked = loop->ticks_at_head = true;
	for (struct loop_step *step = map->steps + loop->source->first_step;
	     step < map->steps + loop->source->end_step; step++)
		if (step->peeled_from == loop->source &&
		    leads_into(routine, loop, loop_step_code(step)->block))
			step->head_of = loop;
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
	if (loop->is_rotated)
		tick_at_head(map, loop);
	loop->doubts |= loop->is_rotated && !loop->ticks_at_head ? DOUBT_REORDERED : 0;
	machine_loop_each_step(step, map, loop) step->is_early |=
		!has_store && !loop->ticks_at_head && step->head_of == loop && step->loop == loop &&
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
