// Finds which source iteration each access of an unrolled or vectorised loop stands for. The copies of one
// expression share a line and column; their addresses, or else their order, tell them apart.
#include "core/text.h"
#include "tracer/program/loop_map.h"

enum { MAX_LANE_SEARCH = 4 };

/** The accesses of one expression in one direction. */
struct group {
	const struct loop_step *first;
	uint32_t lanes;          // in all; 0 if the width of some is not known
	int64_t lowest, highest; // offsets of lanes
	bool is_strided, has_vectors, has_odd_lanes;
	uint32_t numbered;
};

struct grouping {
	VEC(struct group) groups;
	bool is_by_address; // alone, for copies that have lost their lines
};

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	return b ? common_divisor(b, a % b) : a;
}

/** Looks through moves for arithmetic, which shows the width of its lanes. */
static uint8_t lanes_near(const struct values *values, uint32_t index, bool follows_users, int depth)
{
	const struct value *value = &values->all.items[index];
	if (value->kind == VALUE_COMPUTED && value_effect(values, value)->lane_bytes)
		return value_effect(values, value)->lane_bytes;
	if (depth == MAX_LANE_SEARCH || value->kind == VALUE_STORE ||
	    (value->kind == VALUE_LOAD && !follows_users))
		return 0;
	vec_each(next, follows_users ? &value->users : &value->operands) {
		uint8_t found = *next == NO_INDEX ? 0 : lanes_near(values, *next, follows_users, depth + 1);
		if (found)
			return found;
	}
	return 0;
}

/** A remainder may be done with a part of a vector register. */
static bool may_be_scalar(const struct loop_step *step)
{
	const struct effect *effect = &loop_step_code(step)->effect;
	uint64_t places = effect->targets;
	for (size_t at = 0; at < effect->source_count; at++)
		places |= PLACE_BIT(effect->sources[at]);
	return !(places >> PLACE_VECTOR & UINT32_MAX) || effect->is_single_float;
}

/** The narrowest access of the same expression: the loop's scalar remainder has it at its true width. */
static uint16_t narrowest_twin(const struct loop_step *step)
{
	uint16_t size = loop_step_operand(step)->size;
	for (const struct loop_step *other = step->next_copy; other != step; other = other->next_copy)
		if (loop_steps_are_twins(step, other) && may_be_scalar(other))
			size = ph_min(size, loop_step_operand(other)->size);
	return size;
}

static bool is_stored(const struct values *values, uint32_t index)
{
	vec_each(user, &values->all.items[index].users)
		if (values->all.items[*user].kind == VALUE_STORE)
			return true;
	return false;
}

void loop_step_find_unused_half(struct loop_step *step, const struct values *values)
{
	uint32_t load = values->loads[loop_step_index(step)];
	if (load == NO_INDEX || loop_step_operand(step)->size != LEAST_VECTOR_BYTES ||
	    loop_step_operand(step)->shape != SHAPE_PLAIN)
		return;
	const index_list *users = &values->all.items[load].users;
	vec_each(user, users)
		if (values->all.items[*user].kind != VALUE_COMPUTED ||
		    !value_effect(values, &values->all.items[*user])->takes_low_halves)
			return;
	step->is_widened = users->count;
	step->lane_bytes = users->count ? LEAST_VECTOR_BYTES / 2 : 0;
}

static void find_lanes(struct loop_step *step, const struct values *values)
{
	const struct mem_operand *operand = loop_step_operand(step);
	uint32_t load = values->loads[loop_step_index(step)], store = values->stores[loop_step_index(step)];
	uint16_t narrowest = narrowest_twin(step);
	uint8_t own = loop_step_code(step)->effect.memory_lane_bytes;
	step->is_widened = operand->size == sizeof(uint32_t) && narrowest < operand->size &&
	                   load != NO_INDEX && store == NO_INDEX &&
	                   !(loop_step_code(step)->effect.targets >> PLACE_VECTOR & UINT32_MAX) &&
	                   !is_stored(values, load);
	if (narrowest < LEAST_VECTOR_BYTES && (narrowest < operand->size || !own))
		step->lane_bytes = narrowest;
	else if (own)
		step->lane_bytes = own;
	else if (store != NO_INDEX)
		step->lane_bytes = lanes_near(values, values->all.items[store].operands.items[1], false, 0);
	else if (load != NO_INDEX)
		step->lane_bytes = lanes_near(values, load, true, 0);
}

static void find_motion(struct loop_step *step, struct loop_motion *motion)
{
	const struct values *values = motion->values;
	uint32_t access = ph_min(values->loads[loop_step_index(step)], values->stores[loop_step_index(step)]);
	if (access == NO_INDEX)
		return;
	uint32_t store = values->stores[loop_step_index(step)];
	step->stores_count = store != NO_INDEX && values->loads[loop_step_index(step)] == NO_INDEX &&
	                     motion_of(motion, values->all.items[store].operands.items[1]) <= MOTION_COUNTED;
	struct linear form = linear_form(motion, values->all.items[access].operands.items[0]);
	step->offset = form.constant;
	step->stride = linear_stride(motion, &form);
	for (unsigned at = 0; at < form.count; at++)
		step->base = u64_mix(step->base ^ form.terms[at].value) + form.terms[at].factor;
}

/** Not one of an inner loop that was unrolled whole, nor a spill. */
static bool is_own_access(const struct loop_step *step, const struct machine_loop *loop)
{
	const struct source_loop *source = step->source;
	while (source && source != loop->source && source->text && source->text->is_macro)
		source = source->parent;
	return step->is_shadowed && step->position && (source == loop->source || !loop->source->text) &&
	       (loop_step_operand(step)->address.index != GPR_NONE || !step->is_in_frame);
}

static bool is_own_call(const struct loop_step *step, const struct machine_loop *loop)
{
	return insn_is_call(&loop_step_code(step)->insn) && step->position && step->source == loop->source &&
	       !(step->callee && starts_with(step->callee, "_ZGV")); // a vector of calls
}

void machine_loop_study_accesses(struct loop_map *map, struct machine_loop *loop, struct loop_motion *motion)
{
	vec_each(induction, &motion->inductions)
		if (induction->step)
			loop->step_divisor = common_divisor(loop->step_divisor, llabs(induction->step));
	machine_loop_each_step(step, map, loop) if (step->is_shadowed)
	{
		if (!step->is_widened)
			find_lanes(step, motion->values);
		find_motion(step, motion);
		step->is_copied = is_own_access(step, loop);
	}
}

static uint32_t lanes_of(const struct loop_step *step)
{
	const struct mem_operand *operand = loop_step_operand(step);
	if (operand->shape != SHAPE_PLAIN)
		return operand->lanes;
	return step->is_widened ? 1 : step->lane_bytes ? operand->size / step->lane_bytes : 0;
}

static struct group *group_of(struct grouping *grouping, const struct loop_step *step)
{
	vec_each(group, &grouping->groups) {
		const struct loop_step *first = group->first;
		if (loop_step_operand(first)->direction == loop_step_operand(step)->direction &&
		    (grouping->is_by_address || first->position == step->position) &&
		    (step->stride ? first->base == step->base : !first->stride))
			return group;
	}
	return NULL;
}

static bool is_grouped(const struct grouping *grouping, const struct loop_step *step)
{
	return grouping->is_by_address ? step->stride && step->copy == UNKNOWN_COPY : step->is_copied;
}

static void add_to_group(struct grouping *grouping, const struct loop_step *step)
{
	struct group *group = group_of(grouping, step);
	int64_t last = step->offset + (int64_t)(ph_max(lanes_of(step), 1) - 1) * step->lane_bytes;
	if (!group) {
		vec_push(&grouping->groups,
		         (struct group){ step, lanes_of(step), step->offset, last, step->stride != 0,
		                         .has_vectors = lanes_of(step) > 1 });
		return;
	}
	group->has_vectors |= lanes_of(step) > 1;
	group->has_odd_lanes |= step->lane_bytes != group->first->lane_bytes;
	// Accesses of one expression with unequal widths are the parts of one struct.
	bool is_copy = grouping->is_by_address || step->is_widened || group->first->is_widened ||
	               loop_step_operand(step)->size == loop_step_operand(group->first)->size;
	group->lanes = group->lanes && lanes_of(step) && is_copy ? group->lanes + lanes_of(step) : 0;
	group->lowest = ph_min(group->lowest, step->offset);
	group->highest = ph_max(group->highest, last);
}

/** Vectors that are widened may be loaded in pieces that overlap. */
static void count_covered_lanes(struct group *group)
{
	uint64_t stride = llabs(group->first->stride), lane = group->first->lane_bytes;
	if (group->has_vectors && !group->has_odd_lanes && lane &&
	    (uint64_t)(group->highest - group->lowest) + lane == stride &&
	    loop_step_operand(group->first)->direction == DIRECTION_READ)
		group->lanes = stride / lane;
}

static struct grouping find_groups(struct loop_map *map, const struct machine_loop *loop, bool is_by_address)
{
	struct grouping grouping = { .is_by_address = is_by_address };
	machine_loop_each_step(step, map, loop) if (is_grouped(&grouping, step))
		add_to_group(&grouping, step);
	vec_each(group, &grouping.groups)
		count_covered_lanes(group);
	return grouping;
}

/** True if its lanes are spread evenly over the way that it moves in an iteration. */
static bool tiles_stride(const struct group *group)
{
	uint64_t stride = llabs(group->first->stride), each = stride / group->lanes;
	return stride % group->lanes == 0 && each >= group->first->lane_bytes &&
	       (uint64_t)(group->highest - group->lowest) == stride - each;
}

/** An iteration is taken to move on by at least one element, so the fields of a struct are no copies. */
static uint64_t most_elements(const struct machine_loop *loop)
{
	uint64_t most = MAX_COPIES;
	machine_loop_each_step(step, loop->source->map,
	                       loop) if (step->is_copied && step->element_bytes > step->lane_bytes) most =
		ph_min(most, (uint64_t)llabs(step->stride) / step->element_bytes);
	return most;
}

/** A counter that goes up by one shows that scalar accesses at one position are a macro's, not copies. */
static bool could_be_copies(const struct machine_loop *loop, const struct group *group)
{
	if (!group->lanes || group->lanes > MAX_COPIES)
		return false;
	if (!group->is_strided)
		return loop->step_divisor % group->lanes == 0 || loop->copies == group->lanes;
	return tiles_stride(group) && group->lanes <= most_elements(loop) &&
	       (loop->step_divisor != 1 || group->lanes == 1 || lanes_of(group->first) > 1);
}

static void number_copy(const struct machine_loop *loop, struct group *group, struct loop_step *step)
{
	step->lane_step = 1;
	if (!group->is_strided) {
		step->copy = group->numbered;
		group->numbered += lanes_of(step);
	} else if (step->stride > 0) {
		step->copy = (step->offset - group->lowest) / (step->stride / loop->copies);
	} else {
		step->copy = (group->highest - step->offset) / (-step->stride / loop->copies);
		step->lane_step = -1;
	}
}

/** Blocks are not listed in the order of the code, which is that of the copies. */
static void number_copies(struct loop_map *map, struct machine_loop *loop, struct grouping *grouping)
{
	for (struct loop_step *step = map->steps + loop->source->first_step;
	     step < map->steps + loop->source->end_step; step++) {
		struct group *group =
			step->loop == loop && is_grouped(grouping, step) ? group_of(grouping, step) : NULL;
		if (!group)
			continue;
		step->copy = UNKNOWN_COPY;
		if (group->lanes == loop->copies && could_be_copies(loop, group))
			number_copy(loop, group, step);
	}
}

static uint32_t most_copies(const struct machine_loop *loop, const struct grouping *grouping,
                            enum direction direction, bool is_strided)
{
	uint32_t most = 0;
	vec_each(group, &grouping->groups)
		if (group->is_strided == is_strided &&
		    loop_step_operand(group->first)->direction & direction && could_be_copies(loop, group))
			most = ph_max(most, group->lanes);
	return most;
}

uint32_t machine_loop_copies_by_calls(struct loop_map *map, const struct machine_loop *loop)
{
	const struct loop_step *first = NULL;
	uint32_t count = 0;
	machine_loop_each_step(step, map,
	                       loop) if (is_own_call(step, loop) && loop_step_runs_in_each_pass(step))
	{
		first = first ?: step;
		count += step->position == first->position;
	}
	return count <= 1 || (count <= MAX_COPIES && loop->step_divisor && loop->step_divisor % count == 0)
	               ? count
	               : 0;
}

void machine_loop_find_copies(struct loop_map *map, struct machine_loop *loop)
{
	struct grouping grouping = find_groups(map, loop, false);
	// gcc gives one position to all the loads of a statement, so they say less than its store does.
	uint32_t by_stores = most_copies(loop, &grouping, DIRECTION_WRITE, true),
		 by_loads = most_copies(loop, &grouping, DIRECTION_READ, true);
	uint32_t by_calls = machine_loop_copies_by_calls(map, loop);
	loop->copies = by_calls ?: by_stores ?: by_loads ?: most_copies(loop, &grouping, DIRECTION_WRITE, false) ?: 1;
	loop->doubts |= !by_calls && by_loads > loop->copies ? DOUBT_MERGED_STORES : 0;
	machine_loop_each_step(step, map, loop) step->copy = UNKNOWN_COPY;
	if (loop->copies > 1) {
		number_copies(map, loop, &grouping);
		vec_free(&grouping.groups);
		grouping = find_groups(map, loop, true);
		number_copies(map, loop, &grouping);
	}
	vec_free(&grouping.groups);
}

void loop_step_learn_element(struct loop_step *step, uint64_t element_size)
{
	uint32_t size = loop_step_operand(step)->size, lane_bytes = step->lane_bytes;
	if (!step->is_copied || !element_size)
		return;
	if (step->stride && llabs(step->stride) % element_size == 0)
		step->element_bytes = element_size;
	// A vector has the lanes of its array, whatever the instructions that move it about suggest.
	if (size % element_size == 0 &&
	    (!lane_bytes || (element_size < lane_bytes && !may_be_scalar(step) && !step->is_widened)))
		step->lane_bytes = element_size;
	if (step->lane_bytes == lane_bytes && step->element_bytes <= lane_bytes)
		return;
	step->loop->copies_version++;
	machine_loop_find_copies(step->map, step->loop);
	machine_loop_count_peeled(step->map, step->loop);
}

static bool is_unnumbered_store(const struct loop_step *step, const struct machine_loop *loop)
{
	return step->loop == loop && step->copy == UNKNOWN_COPY && is_own_access(step, loop) &&
	       loop_step_operand(step)->direction & DIRECTION_WRITE;
}

bool machine_loop_hides_copies(struct loop_map *map, const struct machine_loop *loop)
{
	VEC(const struct loop_step *) stores = { 0 };
	bool found = false;
	if (loop->copies == 1 && machine_loop_copies_by_calls(map, loop) == 1)
		return false;
	machine_loop_each_step(step, map, loop)
	{
		if (found ||
		    !(is_unnumbered_store(step, loop) || (loop->copies > 1 && is_own_call(step, loop))))
			continue;
		found = loop->copies > 1;
		vec_each(other, &stores)
			found |= step->position == (*other)->position && loop_step_runs_in_each_pass(step) &&
			         loop_step_runs_in_each_pass(*other);
		vec_push(&stores, step);
	}
	vec_free(&stores);
	return found;
}

uint32_t machine_loop_absences(const struct loop_map *map, const struct machine_loop *loop)
{
	uint32_t absent = DOUBT_NO_LOADS | DOUBT_NO_CALLS;
	machine_loop_each_step(step, map, loop)
	{
		const struct insn *insn = &loop_step_code(step)->insn;
		if (insn_is_call(insn) && step->has_run)
			return 0;
		for (size_t at = 0; at < insn->operand_count; at++)
			if (insn->operands[at].direction & DIRECTION_READ &&
			    (!step->is_in_frame || insn->operands[at].address.index != GPR_NONE))
				absent = DOUBT_NO_CALLS;
	}
	return absent;
}
