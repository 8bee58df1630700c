// An iteration that does nothing, such as the first of a triangle, may be gone from the machine's loop. gcc's
// line table still has a marker for each of its statements, and a test that passes it by has an inner line.
#include "tracer/program/loop_map.h"

struct search {
	struct loop_map *map;
	const struct loop_step *step;
	const struct machine_loop **stepped; // by block: the loop whose counter it steps, or NULL
};

/** Its peeled iterations are counted by their accesses. */
static bool counts_peeled(const struct source_loop *source)
{
	return source->iteration_bytes &&
	       (source->counted_direction == DIRECTION_WRITE || source->counted_by->copies > 1);
}

static bool tests_count_first(struct loop_map *map, const struct machine_loop *loop)
{
	machine_loop_each_step(step, map, loop) if (step->loop == loop && step->exits_before_body &&
	                                            step->exits_by_count) return true;
	return false;
}

/** With the loops in it, whose entries that iteration had. */
static void doubt_nest(struct loop_map *map, const struct text_loop *text)
{
	for (size_t at = 0; at < map->routine.loops.count; at++)
		for (const struct source_loop *source = map->machines[at].source; source;
		     source = source->parent)
			if (source->text == text && !counts_peeled(source))
				map->machines[at].source->record.has_unsure_count = true;
}

static void note_marker(void *context, const char *path, uint32_t line, uint32_t column)
{
	struct search *search = context;
	struct loop_map *map = search->map;
	const struct text_loop *text = column ? loop_map_text_at(map, path, line, column) : NULL;
	if (!text)
		return;
	bool is_in_body = !text_loop_controls(text, line, column),
	     is_step = !is_in_body && text->step_begin && text->step_begin <= text_at(line, column);
	const struct machine_loop *around = search->step->loop;
	while (around && around->source->text != text)
		around = around->parent;
	if (is_step && around)
		search->stepped[loop_step_code(search->step)->block] = around;
	else if (is_step)
		doubt_nest(map, text);
	// The first iteration's statements may have been put before the first test.
	for (size_t at = 0; is_in_body && !around && at < map->routine.loops.count; at++)
		if (map->machines[at].source && map->machines[at].source->text == text &&
		    tests_count_first(map, &map->machines[at]))
			doubt_nest(map, text);
}

/** Whether one pass can go on from `block` to another step of the same counter. */
static bool steps_again(const struct search *search, uint32_t block)
{
	const struct routine *routine = &search->map->routine;
	const struct machine_loop *loop = search->stepped[block];
	struct u64_map seen = { 0 };
	index_list pending = { 0 };
	bool found = false;
	for (vec_push(&pending, block); pending.count && !found;) {
		const struct basic_block *from = &routine->blocks.items[pending.items[--pending.count]];
		vec_each(next, &from->successors) {
			if (*next == routine->loops.items[loop->index].header ||
			    !loop_holds(routine, loop->index, *next) || u64_map_get(&seen, *next))
				continue;
			found |= search->stepped[*next] == loop;
			u64_map_put(&seen, *next, &seen);
			vec_push(&pending, *next);
		}
	}
	u64_map_free(&seen, NULL);
	vec_free(&pending);
	return found;
}

/** An inner loop's test that was hoisted out of a loop, which was then not entered each time. */
static bool may_pass_loop_by(const struct loop_step *step)
{
	const struct source_loop *passed = step->peeled_from;
	return passed && passed != step->source && step->loop && step->loop->source == passed->parent &&
	       loop_step_code(step)->insn.flow == FLOW_BRANCH &&
	       passed->record.entries < passed->parent->record.iterations;
}

void loop_map_doubt_empty_iterations(struct loop_map *map)
{
	struct search search = { map, .stepped = (const struct machine_loop **)ph_calloc(
					      map->routine.blocks.count, sizeof(void *)) };
	for (search.step = map->steps; search.step < map->steps + map->routine.steps.count; search.step++) {
		if (!search.step->has_run)
			continue;
		module_each_marker(map->image->module, loop_step_code(search.step)->insn.address, note_marker,
		                   &search);
		if (may_pass_loop_by(search.step))
			search.step->peeled_from->record.has_unsure_count = true;
	}
	for (uint32_t block = 0; block < map->routine.blocks.count; block++)
		if (search.stepped[block] && search.stepped[block]->copies == 1 &&
		    steps_again(&search, block))
			doubt_nest(map, search.stepped[block]->source->text);
	free((void *)search.stepped);
}
