#include "tracer/program/loop_map.h"

#include "tracer/program/call_marks.h"
#include "tracer/program/traits.h"

enum { MAX_STEPS_FOLLOWED = 100000, MAX_ORIGIN_SEARCH = 64 };

static struct loop_step *first_step(struct loop_map *map, uint32_t block)
{
	return &map->steps[map->routine.blocks.items[block].first];
}

static struct machine_loop *followed_loop(struct loop_map *map, uint32_t loop)
{
	while (loop != NO_INDEX && !map->machines[loop].source)
		loop = map->routine.loops.items[loop].parent;
	return loop == NO_INDEX ? NULL : &map->machines[loop];
}

static bool runs_source(const struct machine_loop *loop, const struct source_loop *source)
{
	while (loop && loop->source != source)
		loop = loop->parent;
	return loop;
}

/** The outermost loop around `source`, or itself, that has machine loops, but none around `loop`. */
static struct source_loop *left_behind(struct source_loop *source, const struct machine_loop *loop)
{
	struct source_loop *found = NULL;
	for (; source && !runs_source(loop, source); source = source->parent)
		if (source->machine_count && source->is_users)
			found = source;
	return found;
}

static void link_machine_loops(struct loop_map *map)
{
	const struct routine *routine = &map->routine;
	for (struct machine_loop *loop = map->machines; loop < map->machines + routine->loops.count; loop++) {
		if (loop->source && (loop->source->machine_count++, !loop->source->is_users))
			loop->source = NULL;
		loop->parent = followed_loop(map, routine->loops.items[loop->index].parent);
		loop->depth = (loop->parent ? loop->parent->depth : 0) + 1;
		loop->is_leaf = loop->is_innermost = true;
		for (struct machine_loop *outer = loop->parent;
		     outer && routine->loops.items[loop->index].blocks.count; outer = outer->parent) {
			outer->is_leaf &= !loop->source;
			outer->is_innermost = false;
		}
	}
	for (struct machine_loop *loop = map->machines; loop < map->machines + routine->loops.count; loop++)
		if (loop->source)
			loop->escapes = left_behind(loop->source->parent, loop->parent);
}

static void describe_step(struct loop_step *step)
{
	struct loop_map *map = step->map;
	const struct step *self = loop_step_code(step);
	const struct insn *insn = &self->insn;
	struct frame_offset at;
	step->loop = followed_loop(map, map->routine.blocks.items[self->block].loop);
	step->copy = UNKNOWN_COPY;
	step->is_in_frame = insn->operand_count == 1 &&
	                    loop_map_frame_offset(map, &insn->operands[0].address, insn->address, &at);
	// A frame is new to the loops of its callers, and stands still for those of its callees.
	step->is_shadowed = insn->operand_count && !self->slot && (step->loop || !step->is_in_frame);
	if (!step->is_in_frame || insn->operands[0].address.index != GPR_NONE)
		step->peeled_from = step->position ? left_behind(step->source, step->loop) : NULL;
	step->is_shadowed |= insn->operand_count && step->peeled_from;

	step->notice = function_reports_errno(step->callee) ? NOTICE_READS_ERRNO : NOTICE_NONE;
	map->uses_errno |= step->callee && strcmp(step->callee, "__errno_location") == 0;
	map->makes_calls |= insn_is_call(insn);
	if (step->loop && (insn_is_call(insn) || insn->stack_change))
		step->loop->is_leaf = false;
}

static bool has_one_path(const struct routine *routine, uint32_t loop)
{
	vec_each(block, &routine->loops.items[loop].blocks) {
		unsigned within = 0;
		vec_each(next, &routine->blocks.items[*block].successors)
			within += loop_holds(routine, loop, *next);
		if (within != 1)
			return false;
	}
	return true;
}

/** An array that outlives the loop is known by its region, but all else in the frame only by its place there.
 */
static bool needs_frame(struct loop_map *map, const struct machine_loop *loop)
{
	machine_loop_each_step(step, map, loop)
	{
		const struct mem_operand *operand = loop_step_operand(step);
		if (step->is_shadowed && operand->direction & DIRECTION_WRITE &&
		    operand->address.index == GPR_NONE && step->is_in_frame)
			return true;
	}
	vec_each(framed, &map->variables)
		if (framed->variable->type->kind == TYPE_ARRAY &&
		    source_loop_lifetime(loop->source, framed->variable) == LIFETIME_ITERATION)
			return true;
	return false;
}

static void mark_block(struct loop_map *map, uint32_t index)
{
	const struct routine *routine = &map->routine;
	const struct basic_block *block = &routine->blocks.items[index];
	struct loop_step *step = first_step(map, index);
	bool is_header = block->loop != NO_INDEX && routine->loops.items[block->loop].header == index,
	     has_left = false;
	step->is_header = is_header && map->machines[block->loop].source;
	step->is_restart = index == routine->entry ||
	                   (is_header && !step->is_header && !map->machines[block->loop].is_innermost);
	step->has_one_path = step->is_header && has_one_path(routine, block->loop);
	step->is_marked = step->is_header || step->is_restart;
	vec_each(from, &block->predecessors) {
		const struct machine_loop *before = first_step(map, *from)->loop;
		step->is_marked |= before != step->loop;
		has_left |= before && !loop_holds(routine, before->index, index);
		map->steps[routine->blocks.items[*from].end - 1].may_exit |=
			before && !loop_holds(routine, before->index, index);
	}
	step->knows_frame = step->is_header && step->loop->is_leaf && !has_left && !step->is_restart &&
	                    (step->loop->parent || !needs_frame(map, step->loop));
}

/** A loop that is not followed may still hold one that is, which then starts afresh in each iteration. */
static void mark_blocks(struct loop_map *map)
{
	for (uint32_t at = 0; at < map->routine.loops.count; at++)
		for (uint32_t outer = at; map->machines[at].source &&
		                          (outer = map->routine.loops.items[outer].parent) != NO_INDEX;)
			map->machines[outer].is_innermost = false;
	for (uint32_t at = 0; at < map->routine.blocks.count; at++)
		mark_block(map, at);
}

static bool leads_on(const struct routine *routine, const struct machine_loop *loop, uint32_t block)
{
	vec_each(next, &routine->blocks.items[block].successors)
		if (*next == routine->loops.items[loop->index].header)
			return false;
	return true;
}

/** Whether each way from the header to this block's end holds only the loop's test, which may branch. */
static bool is_only_tested(struct loop_map *map, const struct machine_loop *loop, uint32_t block, int *budget)
{
	const struct routine *routine = &map->routine;
	const struct basic_block *self = &routine->blocks.items[block];
	for (const struct loop_step *step = map->steps + self->first; step < map->steps + self->end; step++)
		if (step->position && step->source && !step->in_control)
			return false;
	if (block == routine->loops.items[loop->index].header)
		return true;
	vec_each(from, &self->predecessors)
		if (--*budget < 0 || !loop_holds(routine, loop->index, *from) ||
		    !is_only_tested(map, loop, *from, budget))
			return false;
	return true;
}

/** True if nothing of the body can have run between the header and this block's end. */
static bool precedes_body(struct loop_map *map, const struct machine_loop *loop, uint32_t block)
{
	return leads_on(&map->routine, loop, block) &&
	       is_only_tested(map, loop, block, &(int){ MAX_ORIGIN_SEARCH });
}

/** Whether straight code leads from `block` to the header of another machine loop of the same source. */
static bool enters_other_version(const struct loop_map *map, const struct machine_loop *loop, uint32_t block)
{
	enum { MOST_HOPS = 4 };
	const struct routine *routine = &map->routine;
	for (int hops = 0; hops < MOST_HOPS; hops++) {
		const struct basic_block *self = &routine->blocks.items[block];
		if (self->loop != NO_INDEX && routine->loops.items[self->loop].header == block)
			return self->loop != loop->index && map->machines[self->loop].source == loop->source;
		if (self->successors.count != 1)
			break;
		block = self->successors.items[0];
	}
	return false;
}

/** The header's first test picks a version of the loop, which does that very iteration and counts it. */
static bool hands_iteration_over(const struct loop_map *map, const struct machine_loop *loop, uint32_t block)
{
	const struct routine *routine = &map->routine;
	if (block != routine->loops.items[loop->index].header || !leads_on(routine, loop, block))
		return false;
	vec_each(next, &routine->blocks.items[block].successors)
		if (!loop_holds(routine, loop->index, *next) && enters_other_version(map, loop, *next))
			return true;
	return false;
}

/** As after a failed assertion. */
static bool is_dead_end(const struct routine *routine, uint32_t block)
{
	for (int hops = 0; routine->blocks.items[block].successors.count == 1 && hops < 4; hops++)
		block = routine->blocks.items[block].successors.items[0];
	const struct step *last = block_last_step(routine, block);
	return last->call.never_returns || last->insn.flow == FLOW_TRAP;
}

static void study_exit(struct loop_step *step, struct machine_loop *loop, struct loop_motion *motion)
{
	const struct routine *routine = &step->map->routine;
	uint32_t block = loop_step_code(step)->block,
		 branch = motion->values->branches[loop_step_index(step)];
	bool is_own = routine->blocks.items[block].loop == loop->index;
	if (is_own) {
		step->exits_by_count = branch != NO_INDEX && motion_of(motion, branch) == MOTION_COUNTED;
		loop->is_counted |= step->exits_by_count;
		loop->has_fixed_trips |= step->exits_by_count && motion_has_fixed_trips(motion, branch);
		step->exits_to_version = branch != NO_INDEX && motion_of(motion, branch) == MOTION_NONE;
		step->leads_on = leads_on(routine, loop, block) && !step->exits_to_version;
		step->exits_before_body =
			precedes_body(step->map, loop, block) ||
			(step->exits_to_version && hands_iteration_over(step->map, loop, block));
	}
	vec_each(next, &routine->blocks.items[block].successors)
		if (!(is_own && step->exits_by_count) && !loop_holds(routine, loop->index, *next) &&
		    !is_dead_end(routine, *next) &&
		    (branch == NO_INDEX || motion_of(motion, branch) != MOTION_NONE))
			loop->data_exit = step;
}

static void study_loop(struct loop_map *map, const struct values *values, struct machine_loop *loop)
{
	struct loop_motion motion;
	loop_motion_init(&motion, values, loop->index);
	find_carried_values(&motion, &map->roles, &loop->carried);
	machine_loop_each_step(step, map, loop) if (step->may_exit) study_exit(step, loop, &motion);
	vec_each(induction, &motion.inductions)
		loop->has_unit_step |= llabs(induction->step) == 1;
	machine_loop_find_head(map, loop, values);
	vec_each(value, &loop->carried)
		if (value->sunk_store_step != NO_INDEX)
			map->steps[value->sunk_store_step].needs_name = true;
	if (loop->is_innermost) {
		machine_loop_study_accesses(map, loop, &motion);
		machine_loop_find_copies(map, loop);
	}
	loop_motion_free(&motion);
}

static bool is_reduction_of(const struct loop_map *map, const struct value *join,
                            const struct source_loop *source)
{
	const struct loop_step *step = &map->steps[join->step];
	if (join->kind == VALUE_JOIN && step->loop && step->loop->source == source &&
	    loop_step_code(step)->insn.address == machine_loop_address(map, step->loop))
		vec_each(carried, &step->loop->carried)
			if (carried->place == join->place && carried->reduction)
				return true;
	return false;
}

static bool comes_from_reduction(const struct source_loop *source, const struct values *values,
                                 uint32_t stored)
{
	uint32_t waiting[MAX_ORIGIN_SEARCH] = { stored };
	for (size_t at = 0, count = 1; at < count; at++) {
		const struct value *value = &values->all.items[waiting[at]];
		if (is_reduction_of(source->map, value, source))
			return true;
		vec_each(operand, &value->operands)
			if (*operand != NO_INDEX && value->kind != VALUE_LOAD && count < MAX_ORIGIN_SEARCH)
				waiting[count++] = *operand;
	}
	return false;
}

/** A remainder's store has a twin in the loop, and a sum's is harmless. */
static bool is_moved_store(const struct loop_step *step, const struct values *values)
{
	uint32_t store = values->stores[loop_step_index(step)];
	if (store == NO_INDEX ||
	    comes_from_reduction(step->peeled_from, values, values->all.items[store].operands.items[1]))
		return false;
	for (const struct loop_step *copy = step->next_copy; copy != step; copy = copy->next_copy)
		if (values->stores[loop_step_index(copy)] != NO_INDEX &&
		    runs_source(copy->loop, step->peeled_from))
			return false;
	return true;
}

/** clang gives a store that it sinks no line, and puts it where the loop ends. */
static void find_sunk_stores(struct loop_map *map, const struct values *values, uint32_t index)
{
	const struct basic_block *block = &map->routine.blocks.items[index];
	for (struct loop_step *step = map->steps + block->first; step < map->steps + block->end; step++) {
		uint32_t store = values->stores[loop_step_index(step)];
		if (store == NO_INDEX || step->position || step->is_in_frame)
			continue;
		vec_each(from, &block->predecessors) {
			struct machine_loop *left = first_step(map, *from)->loop;
			if (left && !loop_holds(&map->routine, left->index, index) &&
			    !comes_from_reduction(left->source, values,
			                          values->all.items[store].operands.items[1]))
				left->doubts |= DOUBT_MOVED_STORE;
		}
	}
}

static void build_values(const struct loop_map *map, struct values *ret)
{
	const uint64_t integers = PLACE_BIT(GPR_RAX), floats = PLACE_BIT(PLACE_VECTOR);
	struct inline_frame frame;
	const struct type *type = module_inline_frames(map->image->module, map->function->entry, &frame, 1)
	                                  ? frame.returns
	                                  : NULL;
	if (!type || type->kind == TYPE_VOID)
		values_build(ret, &map->routine, 0, 0);
	else if (type->kind == TYPE_POINTER || (type->kind == TYPE_SCALAR && type->size <= sizeof(uint64_t)))
		values_build(ret, &map->routine, type->is_floating ? floats : integers, 0);
	else
		values_build(ret, &map->routine, 0, integers | PLACE_BIT(GPR_RDX) | floats | floats << 1);
}

static void follow_values(struct loop_map *map)
{
	struct values values;
	build_values(map, &values);
	find_memory_folds(&values, &map->roles);
	for (struct loop_step *step = map->steps; step < map->steps + map->routine.steps.count; step++)
		loop_step_find_unused_half(step, &values);
	for (struct machine_loop *loop = map->machines; loop < map->machines + map->routine.loops.count;
	     loop++)
		if (loop->source)
			study_loop(map, &values, loop);
	for (struct machine_loop *loop = map->machines; loop < map->machines + map->routine.loops.count;
	     loop++)
		if (loop->source && loop->is_innermost)
			machine_loop_count_peeled(map, loop);
	for (struct loop_step *step = map->steps; step < map->steps + map->routine.steps.count; step++)
		step->is_moved_store = step->peeled_from && is_moved_store(step, &values);
	for (uint32_t at = 0; at < map->routine.blocks.count; at++)
		find_sunk_stores(map, &values, at);
	loop_map_find_hoisted_loads(map, &values);
	loop_map_study_forks(map, &values);
	loop_map_find_initialisers(map, &values);
	values_free(&values);
}

static bool has_followed_loop(const struct loop_map *map)
{
	for (size_t at = 0; at < map->routine.loops.count; at++)
		if (map->machines[at].source)
			return true;
	return false;
}

static void extend_to(struct source_loop *source, uint32_t step)
{
	for (; source; source = source->parent) {
		source->first_step = source->end_step ? source->first_step : step;
		source->end_step = step + 1;
	}
}

/** So that no loop needs a pass over the whole function. */
static void index_steps(struct loop_map *map)
{
	struct u64_map firsts = { 0 };
	for (uint32_t at = 0; at < map->routine.steps.count; at++) {
		struct loop_step *step = &map->steps[at], *first = u64_map_get(&firsts, step->position);
		step->next_copy = first ? first->next_copy : step;
		if (first)
			first->next_copy = step;
		else if (step->position)
			u64_map_put(&firsts, step->position, step);
		extend_to(step->source, at);
		for (const struct machine_loop *loop = step->loop; loop; loop = loop->parent)
			extend_to(loop->source, at);
	}
	u64_map_free(&firsts, NULL);
}

static void fill(struct address_space *space, const struct code_mapping *code, struct loop_map *map)
{
	size_t count = map->routine.steps.count;
	routine_find_loops(&map->routine);
	map->steps = ph_calloc(count, sizeof(*map->steps));
	map->machines = ph_calloc(map->routine.loops.count + 1, sizeof(*map->machines));
	map->roles = (struct store_roles){ ph_calloc(count, sizeof(enum reduction)),
		                           ph_calloc(count, sizeof(bool)), ph_calloc(count, sizeof(bool)) };
	for (size_t at = 0; at < count; at++) {
		const struct step *step = &map->routine.steps.items[at];
		map->steps[at].map = map;
		if (insn_is_call(&step->insn) || step->is_tail_call)
			map->steps[at].callee = library_callee(space, code, &step->insn);
	}
	loop_map_find_sources(map);
	link_machine_loops(map);
	loop_map_find_slots(map);
	for (size_t at = 0; at < count; at++)
		describe_step(&map->steps[at]);
	index_steps(map);
	loop_map_mark_calls(map);
	if (has_followed_loop(map))
		mark_blocks(map);
	if (count <= MAX_STEPS_FOLLOWED)
		follow_values(map);
	for (size_t at = 0; count > MAX_STEPS_FOLLOWED && at < map->routine.loops.count; at++)
		map->machines[at].doubts |= DOUBT_UNREAD_CODE;
}

struct loop_map *loop_map_of(struct address_space *space, const struct code_mapping *code,
                             const struct function *function)
{
	struct image *image = code->placed.image;
	if (!image->forks_sought)
		image_find_forks(space, code);
	struct loop_map *map = u64_map_get(&image->loop_maps, (uintptr_t)function);
	insn_list insns = { 0 };
	if (!map)
		decode_function(space, code, function, &insns);
	if (insns.count) {
		u64_map_put(&image->loop_maps, (uintptr_t)function, map = ph_new(struct loop_map));
		*map = (struct loop_map){ .image = image, .function = function };
		loop_map_build_routine(space, code, &insns, function, &map->routine);
		fill(space, code, map);
	}
	vec_free(&insns);
	return map;
}

void loop_map_destroy(void *map)
{
	struct loop_map *self = map;
	for (size_t at = 0; at < self->routine.loops.count; at++) {
		vec_free(&self->machines[at].carried);
		vec_free(&self->machines[at].hoisted_loads);
	}
	u64_map_free(&self->lifetimes, NULL);
	for (size_t at = 0; at < self->routine.steps.count; at++) {
		free((void *)self->steps[at].touched);
		free(self->steps[at].call_mark);
	}
	routine_free(&self->routine);
	u64_map_free(&self->sources, free);
	vec_free(&self->variables);
	vec_free(&self->slots);
	free(self->roles.reductions);
	free(self->roles.are_local);
	free(self->roles.counts);
	free(self->machines);
	free(self->steps);
	free(self);
}

struct loop_step *loop_map_step_at(struct loop_map *map, ph_addr pc)
{
	uint32_t index = routine_step_at(&map->routine, pc);
	return index == NO_INDEX ? NULL : &map->steps[index];
}
