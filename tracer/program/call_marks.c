#include "tracer/program/call_marks.h"

static const struct call_path UNKNOWN_PATH = { .depth = UINT32_MAX };

struct marker {
	struct loop_map *map;
	text_position start;     // of the function's body
	struct call_mark *marks; // by step
};

static bool are_same(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

bool functions_are_twins(const struct function *a, const struct function *b)
{
	return a == b || (a->place.line == b->place.line && are_same(a->place.function, b->place.function) &&
	                  are_same(a->place.file, b->place.file));
}

static bool calls_itself(const struct loop_map *map, const struct step *code)
{
	const struct function *callee =
		code->insn.flow == FLOW_CALL || (code->is_tail_call && code->insn.flow == FLOW_JUMP)
			? module_function_at(map->image->module, code->insn.target)
			: NULL;
	return callee && functions_are_twins(callee, map->function);
}

/** gcc splits a function after its first test, and places the call of the rest at the declaration. */
static text_position site_in(const struct marker *marker, const struct inline_frame *frame)
{
	text_position position = text_at(frame->place.line, frame->column);
	return position > marker->start ? position : 0;
}

static struct call_mark mark_of(const struct marker *marker, const struct step *code)
{
	const struct loop_map *map = marker->map;
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = module_inline_frames(map->image->module, code->insn.address, frames, MAX_INLINE_DEPTH);
	struct call_mark mark = { .calls_itself = calls_itself(map, code), .is_jump = code->is_tail_call };
	for (; count > 1 && are_same(frames[count - 2].place.function, map->function->place.function);
	     count--)
		if (site_in(marker, &frames[count - 1]) && mark.path.depth < WATCHED_DEPTHS)
			mark.path.sites[mark.path.depth++] = site_in(marker, &frames[count - 1]);
	mark.site = mark.calls_itself && count ? site_in(marker, &frames[count - 1]) : 0;
	mark.is_entry = code->insn.address == map->function->entry;
	mark.is_exit = code->insn.flow == FLOW_RETURN ||
	               (code->is_tail_call && code->insn.flow != FLOW_BRANCH && !mark.calls_itself);
	return mark;
}

/** Other instructions wander between neighbouring calls. */
static bool keeps_its_place(const struct loop_step *step)
{
	const struct insn *insn = &loop_step_code(step)->insn;
	return (step->is_shadowed && !step->is_in_frame) || insn_is_call(insn) || insn->flow == FLOW_BRANCH;
}

static bool makes_call(const struct call_mark *mark, unsigned depth)
{
	return mark->site || mark->path.depth > depth;
}

static void find_tail_loop(struct marker *marker, const struct machine_loop *loop)
{
	struct loop_map *map = marker->map;
	const struct call_path *own = &UNKNOWN_PATH;
	bool has_calls = false;
	machine_loop_each_step(step, map, loop)
	{
		const struct call_path *path = &marker->marks[loop_step_index(step)].path;
		own = keeps_its_place(step) && path->depth < own->depth ? path : own;
	}
	machine_loop_each_step(step, map, loop) has_calls |=
		makes_call(&marker->marks[loop_step_index(step)], own->depth);
	if (!has_calls)
		return;
	struct call_mark *header =
		&marker->marks[routine_step_at(&map->routine, machine_loop_address(map, loop))];
	header->path = *own;
	header->tail_loop = loop->index + 1;
}

static bool may_fork(const struct marker *marker)
{
	text_position first = 0;
	// gfortran gives the calls of a statement one position.
	bool is_fortran = function_unit(marker->map->function).is_fortran, has_call = false;
	for (size_t at = 0; at < marker->map->routine.steps.count; at++) {
		const struct call_mark *mark = &marker->marks[at];
		if (is_fortran && has_call && mark->calls_itself)
			return true;
		has_call |= mark->calls_itself;
		text_position site = mark->path.depth ? mark->path.sites[0] : mark->site;
		first = first ?: site;
		if (mark->tail_loop || (site && (site != first || marker->map->steps[at].source)))
			return true;
	}
	return false;
}

static bool paths_differ(const struct call_path *a, const struct call_path *b)
{
	return a->depth != b->depth || memcmp(a->sites, b->sites, sizeof(a->sites)) != 0;
}

/** Whether the step follows a call, and the next mark might not show that this has returned. */
static bool needs_return_mark(const struct marker *marker, const struct basic_block *block, uint32_t at)
{
	bool has_moved_stack = false; // perhaps down, for another call's arguments
	if (!at || !marker->marks[at - 1].calls_itself || marker->marks[at - 1].is_jump)
		return false;
	for (; at < block->end; at++) {
		const struct loop_step *step = &marker->map->steps[at];
		if (marker->marks[at].is_exit || marker->marks[at].calls_itself)
			return marker->marks[at].calls_itself && has_moved_stack;
		if (keeps_its_place(step))
			break;
		const struct insn *insn = &loop_step_code(step)->insn;
		has_moved_stack |= insn->stack_change || insn->pushes;
	}
	return true;
}

/** Marks the steps at which the path is not the one that the last mark gave, and returns the last. */
static const struct call_path *mark_block(struct marker *marker, const struct basic_block *block,
                                          const struct call_path *path, bool is_final)
{
	for (uint32_t at = block->first; at < block->end; at++) {
		struct loop_step *step = &marker->map->steps[at];
		const struct call_mark *mark = &marker->marks[at];
		bool moves = mark->is_entry || mark->is_exit || mark->calls_itself || mark->tail_loop ||
		             (keeps_its_place(step) && paths_differ(path, &mark->path));
		path = moves ? &mark->path : path;
		if (is_final && (moves || needs_return_mark(marker, block, at))) {
			step->call_mark = ph_memdup(mark, sizeof(*mark));
			step->call_mark->only_returns = !moves;
		}
	}
	return path;
}

__attribute__((nonnull)) static bool
spread_path(const struct basic_block *block, const struct call_path *path, const struct call_path **starts)
{
	bool has_changed = false;
	vec_each(next, &block->successors) {
		const struct call_path *before = starts[*next];
		starts[*next] = !before ? path : paths_differ(before, path) ? &UNKNOWN_PATH : before;
		has_changed |= starts[*next] != before;
	}
	return has_changed;
}

static void mark_blocks(struct marker *marker)
{
	const struct routine *routine = &marker->map->routine;
	const struct basic_block *blocks = routine->blocks.items;
	const struct call_path **starts = ph_calloc(routine->blocks.count, sizeof(const struct call_path *));
	starts[routine->entry] = &UNKNOWN_PATH;
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		for (size_t at = 0; at < routine->blocks.count; at++)
			has_changed |=
				starts[at] &&
				spread_path(&blocks[at], mark_block(marker, &blocks[at], starts[at], false),
			                    starts);
	}
	for (size_t at = 0; at < routine->blocks.count; at++)
		mark_block(marker, &blocks[at], starts[at] ?: &UNKNOWN_PATH, true);
	free(starts);
}

static bool only_reads(const struct loop_map *map)
{
	vec_each(code, &map->routine.steps) {
		const struct loop_step *step = &map->steps[code - map->routine.steps.items];
		if (insn_is_call(&code->insn) || code->is_tail_call
		            ? code->insn.target != map->function->entry
		            : step->is_shadowed && !step->is_in_frame &&
		                      code->effect.targets & PLACE_BIT(PLACE_MEMORY))
			return false;
	}
	return true;
}

void loop_map_mark_calls(struct loop_map *map)
{
	const struct routine *routine = &map->routine;
	struct inline_frame start;
	bool is_recursive = false;
	vec_each(code, &routine->steps)
		is_recursive |= calls_itself(map, code);
	if (!is_recursive || map->function->in_system_header ||
	    !module_inline_frames(map->image->module, map->function->entry, &start, 1))
		return;
	struct marker marker = { map, text_at(start.place.line, start.column),
		                 ph_calloc(routine->steps.count, sizeof(struct call_mark)) };
	for (size_t at = 0; at < routine->steps.count; at++)
		marker.marks[at] = mark_of(&marker, &routine->steps.items[at]);
	for (size_t at = 0; at < routine->loops.count; at++)
		if (!map->machines[at].source)
			find_tail_loop(&marker, &map->machines[at]);
	map->only_reads = only_reads(map);
	if (may_fork(&marker))
		mark_blocks(&marker);
	free(marker.marks);
}
